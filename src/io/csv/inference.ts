// The second half of `inferSchema`. The driver adds up the tallies of all rows of all files, and gives each column one
// reading. A column about which there is any doubt stays text.

import { log } from '../../core/support/log.ts';
import { preview } from '../../core/support/text.ts';
import { BOOLEAN, DAY, type DataType, DOUBLE, INT64, STRING, timestamp, UNKNOWN } from '../../schema/data-type.ts';
import {
  type CellOptions,
  type ColumnType,
  cellFault,
  DECIMAL_REMEDY,
  ORDER_REMEDY,
  remedyFor,
} from './cells/cell-types.ts';
import type { DecimalMark } from './cells/numbers.ts';
import { type ColumnTally, emptyTally, READINGS, type Reading, type Score } from './tally.ts';

interface InferredColumn extends Pick<CellOptions, 'decimal' | 'dateOrder'> {
  readonly type: ColumnType;
  /** What a save keeps it as. It is unknown if the column has no values. */
  readonly dataType: DataType;
  readonly hasNulls: boolean;
}

/** By name. They include the columns that stay text. */
export type InferredColumns = Readonly<Record<string, InferredColumn>>;

type Scored = Reading & Score;
/** The reason for a warning, which follows "stays text, since". Without one, the column is plainly text. */
type Doubt = { readonly reason?: string };

const EXPLAINED_COLUMNS = 3;
const SCHEMA_REMEDY = 'To decide for yourself, name the column in a schema.';
const MISFIT_REMEDY =
  'Convert the column yourself. To leave such rows out instead, name it in a schema and pass { badRecords: "skip" }.';

/** `input` names the files in a warning. */
export function inferColumns(tallies: readonly ColumnTally[], options: CellOptions, input: string): InferredColumns {
  const totals = addUp(tallies);
  const table = new Evidence(totals, new Set(tallies.map(({ separator }) => separator)), options);
  const doubts: { name: string; reason: string }[] = [];
  const columns = totals.map((total): [string, InferredColumn] => {
    const { name, hasNulls } = total;
    const hasValues = total.scores.some(({ hits, misses }) => hits + misses > 0);
    if (hasNulls && !hasValues) return [name, { type: 'string', dataType: UNKNOWN, hasNulls }];
    const choice = table.choose(total);
    if ('type' in choice) {
      const spelling =
        'decimal' in choice ? { decimal: choice.decimal } : 'dateOrder' in choice && { dateOrder: choice.dateOrder };
      return [name, { type: choice.type, ...spelling, dataType: dataTypeOf(choice), hasNulls }];
    }
    // As text, 9992 is more than 13788. Whoever asked for types should hear why this column has none.
    if (choice.reason) doubts.push({ name: preview(name), reason: choice.reason });
    return [name, { type: 'string', dataType: STRING, hasNulls }];
  });
  if (doubts.length > 0) log.warn('CsvInputFormat', describeDoubts(doubts, input));
  return Object.fromEntries(columns);
}

/** Whether an empty cell is null. It is not in a column of text, but a column without any value is not known to be text. */
export function isTyped({ dataType }: InferredColumn): boolean {
  return dataType.kind !== 'string';
}

function describeDoubts(doubts: readonly { name: string; reason: string }[], input: string): string {
  if (doubts.length === 1) return `The column ${doubts[0].name} of ${input} stays text, since ${doubts[0].reason}`;
  const lines = doubts.slice(0, EXPLAINED_COLUMNS).map(({ name, reason }) => `  ${name}, since ${reason}`);
  const others = doubts.slice(EXPLAINED_COLUMNS).map(({ name }) => name);
  if (others.length > 0) lines.push(`  The others are ${others.join(', ')}.`);
  return [`${doubts.length} columns of ${input} stay text:`, ...lines].join('\n');
}

function addUp(tallies: readonly ColumnTally[]): ColumnTally[] {
  const totals = new Map<string, ColumnTally>();
  for (const { name, separator, hasNulls, scores } of tallies) {
    const total = totals.get(name) ?? emptyTally(name, separator);
    totals.set(name, total);
    total.hasNulls ||= hasNulls;
    for (const [i, score] of total.scores.entries()) {
      score.hits += scores[i].hits;
      score.misses += scores[i].misses;
      score.firstMisfit ??= scores[i].firstMisfit;
      Object.assign(score.signs, { ...scores[i].signs, ...score.signs });
    }
  }
  return [...totals.values()];
}

/** The readings of one type that fit every cell of a column. */
function fitting({ scores }: ColumnTally, type: ColumnType): Scored[] {
  const scored = READINGS.map((reading, i) => ({ ...reading, ...scores[i] }));
  return scored.filter(each => each.type === type && each.hits > 0 && each.firstMisfit === undefined);
}

/** What is known of the whole table, by which each column is judged. */
class Evidence {
  /** The decimal marks that some column cannot do without. */
  private readonly marks = new Set<DecimalMark>();

  constructor(
    columns: readonly ColumnTally[],
    private readonly separators: ReadonlySet<string>,
    private readonly options: CellOptions,
  ) {
    for (const column of columns) {
      const [only, other] = fitting(column, 'number');
      if (only && !other && 'decimal' in only && !this.doubtAbout(only)) this.marks.add(only.decimal);
    }
  }

  choose(column: ColumnTally): Scored | Doubt {
    const [boolean] = fitting(column, 'boolean');
    if (boolean) return boolean;
    const dates = fitting(column, 'date');
    // With the pattern "yyyyMMdd", a date looks like a number.
    if (dates.length > 0 && !dates[0].signs.lacksFormat) return dates[0];
    const [numbers, bigInts] = [fitting(column, 'number'), fitting(column, 'bigint')];
    const needsBigInts = bigInts.length > 0 && (numbers.length === 0 || numbers[0].signs.tooPrecise);
    if (needsBigInts || numbers.length > 0) return this.chooseMark(needsBigInts ? bigInts : numbers);
    if (dates.length === 0) return explainMisfit(column);
    const { twoReadings } = dates[0].signs;
    const isOpen = dates.length > 1 && twoReadings && !this.options.dateOrder && !this.options.dateFormat;
    return isOpen ? { reason: `${preview(twoReadings)} could be two days. ${ORDER_REMEDY}` } : dates[0];
  }

  private chooseMark([first, second]: Scored[]): Scored | Doubt {
    const { decimal } = this.options;
    const { twoReadings, comma } = first.signs;
    if (!second || !twoReadings || decimal || first.signs.code) {
      const reading = decimal === ',' ? (second ?? first) : first;
      return this.doubtAbout(reading) ?? reading;
    }
    // Other columns are believed only if the separator agrees. Spreadsheets write ";" where the mark is a comma.
    const { marks, separators } = this;
    const isComma = marks.has(',') && !marks.has('.') && !separators.has(',');
    const isPoint =
      !marks.has(',') && (marks.has('.') ? !comma || !separators.has(';') : !comma && !separators.has(';'));
    if (!isComma && !isPoint) return { reason: `${preview(twoReadings)} could be two numbers. ${DECIMAL_REMEDY}` };
    const reading = isComma ? second : first;
    return this.doubtAbout(reading) ?? reading;
  }

  /** Why a column may not be numbers, although each of its cells can be read as one. */
  private doubtAbout(reading: Scored): Doubt | undefined {
    const { digits, code, bareExponent, measured, tooPrecise, comma, noList, trailingZero } = reading.signs;
    if (!digits || code) return {};
    if (bareExponent && !measured) return { reason: `${preview(bareExponent)} may be a code. ${SCHEMA_REMEDY}` };
    if (tooPrecise) return { reason: `a number cannot hold ${preview(tooPrecise)} exactly. ${SCHEMA_REMEDY}` };
    if (!('decimal' in reading) || reading.decimal === '.' || !comma || noList || this.options.decimal)
      return undefined;
    const hasFixedPlaces = Object.keys(reading.signs).filter(sign => sign.startsWith('places')).length === 1;
    const mayBeList = this.separators.has(',') || (trailingZero && !hasFixedPlaces && !this.separators.has(';'));
    if (!mayBeList) return undefined;
    return { reason: `${preview(comma)} may be a list. If the comma is a decimal mark, pass { decimal: "," }.` };
  }
}

/** Names the cell that keeps a column from a type which most of its cells have. */
function explainMisfit({ name, scores }: ColumnTally): Doubt {
  const nearly = scores.findIndex(({ hits, misses }) => hits > misses);
  if (nearly < 0 || scores[nearly].signs.code) return {};
  const [{ type }, { firstMisfit = '' }] = [READINGS[nearly], scores[nearly]];
  // The first reading may fail on a cell that is sound under the second.
  const other = READINGS[nearly + 1]?.type === type ? scores[nearly + 1].firstMisfit : undefined;
  const isSound = (text: string): boolean => [DECIMAL_REMEDY, ORDER_REMEDY].includes(remedyFor(text, type) ?? '');
  if (other !== undefined && other !== firstMisfit && isSound(firstMisfit) && isSound(other)) {
    const what = type === 'date' ? 'the order of day and month' : 'the decimal mark';
    return {
      reason: `${preview(other)} and ${preview(firstMisfit)} disagree on ${what}. Convert the column yourself.`,
    };
  }
  const misfit = other !== undefined && isSound(firstMisfit) ? other : firstMisfit;
  const { remedy, hint = '' } = cellFault(misfit, type, name);
  const advice = remedy ?? (hint.includes('nullValue') ? hint : MISFIT_REMEDY);
  return { reason: `${preview(misfit)} cannot be read as a ${type}. ${advice}` };
}

function dataTypeOf({ type, signs }: Scored): DataType {
  if (type === 'boolean') return BOOLEAN;
  if (type === 'date') return signs.time ? timestamp(signs.nanoseconds ? 'ns' : 'us', signs.zone !== undefined) : DAY;
  return type === 'number' && signs.notWhole ? DOUBLE : INT64;
}
