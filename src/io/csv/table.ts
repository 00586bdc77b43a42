import { literalKey } from '../../base/rows.ts';
import { log } from '../../core/support/log.ts';
import { preview } from '../../core/support/text.ts';
import {
  BOOLEAN,
  DAY,
  type DataType,
  DOUBLE,
  INT64,
  type Schema,
  STRING,
  struct,
  timestamp,
} from '../../schema/data-type.ts';
import type { Fault } from '../formats/bad-records.ts';
import { displayPath } from '../path.ts';
import {
  AMBIGUOUS_POINT,
  type CellParser,
  type ColumnType,
  cellFault,
  cellParser,
  nullMarkers,
  type Spelling,
} from './cells/cell-types.ts';
import { Spellings } from './cells/spellings.ts';
import { firstRows, refuseTitle } from './head.ts';
import { columnNames, freeName, indexOfColumn, warnOfRepeats, warnOfSpaces } from './header.ts';
import { type InferredColumns, isTyped } from './inference.ts';
import type { CsvOptions, CsvSchema } from './options.ts';
import { areEmptyFrom, type CsvFile } from './rows.ts';

export type CsvRow = Record<string, unknown> | unknown[];

/** The rows that show whether a column is empty, and how its numbers and dates are spelled. */
export const LARGE_SAMPLE = 500;
const SMALL_SAMPLE = 12;

const DATA_TYPES = { number: DOUBLE, bigint: INT64, boolean: BOOLEAN, string: STRING };

/** What is known of a table beyond the head of one file. */
interface KnownOfTable {
  /** What `inferSchema` found. Unlike the columns of `schema`, these need not be in every file. */
  readonly inferred: InferredColumns;
  /** The spellings by which earlier rows of a pipe were read. */
  readonly settled: Readonly<Record<string, Spelling>>;
  /** A few of the other files. */
  otherFiles(): readonly CsvTable[];
}

export interface TypedColumn {
  readonly index: number;
  readonly type: ColumnType;
  readonly parse: CellParser;
  /** Whether a point in a number is certain to be the decimal mark. */
  readonly readsPoints: boolean;
  /** Whether a date such as `2024-03-01` is certain to have its month first. A pattern may say otherwise. */
  readonly readsIso: boolean;
  /** Matches the trimmed cells for which `parse` may log a warning. */
  readonly warnsOf: RegExp | undefined;
}

/** The columns of one file: their names and types, and how the fields of a row become an element. */
export class CsvTable {
  readonly hasHeader: boolean;
  /** Without a header, the indexes. */
  readonly names: readonly string[];
  private readonly spellings: Spellings;
  /** For each column, whether nobody will look at it. */
  readonly unwanted: readonly boolean[] | undefined;
  private readonly sample: readonly string[][];
  private readonly keepsRaggedRows: boolean;
  /** The columns that rows leave out, because they have no name and seem to be empty. */
  readonly blanks: readonly number[];
  private readonly blankSet: ReadonlySet<number>;
  readonly typed: readonly TypedColumn[];
  readonly nullMarkers: readonly string[];
  /** The text columns in which those stand for null. */
  readonly nullableText: readonly number[];
  /** The columns that every row has. */
  readonly given: readonly number[];
  private readonly makeRow: (cells: unknown[]) => CsvRow;
  private readonly warnings = new Set<string>();
  private hasLookedAtRowEnds = false;

  constructor(
    readonly file: CsvFile,
    private readonly options: CsvOptions,
    private readonly known: KnownOfTable,
  ) {
    const { header = true, columns } = options;
    const first = file.firstRow?.fields ?? [];
    this.names = columnNames(first, options);
    const found = this.names.flatMap(name => {
      const column = ownValue(known.inferred, name);
      return column && isTyped(column) ? [[name, column.type]] : [];
    });
    const schema: CsvSchema = { ...Object.fromEntries(found), ...options.schema };
    const looksFurther = Object.keys(options.schema ?? {}).length > 0 || first.includes('');
    const rows = firstRows(file, looksFurther ? LARGE_SAMPLE : SMALL_SAMPLE);
    this.hasHeader = header;
    this.keepsRaggedRows = options.badRecords === 'keep';
    this.sample = rows.slice(header ? 1 : 0).map(row => row.fields);
    this.spellings = new Spellings(this.sample, file.dialect.separator, options);
    if (header && rows.length > 0) {
      if (options.skipLines === undefined) refuseTitle(file, rows.slice(0, SMALL_SAMPLE), this.keepsRaggedRows);
      if (options.trim === undefined) warnOfSpaces(first, file.bytes.path);
      warnOfRepeats(first, this.names, file.bytes.path);
    }

    // A file without rows has no columns that an option could miss.
    const indexes = new Map(this.names.map((name, index) => [name, index]));
    const find = (name: string, option: string): number[] =>
      rows.length > 0 ? [indexOfColumn(name, indexes, option, file.bytes.path)] : [];
    const wanted = columns?.flatMap(name => find(name, 'columns'));
    this.typed = Object.entries(schema).flatMap(([name, type]) =>
      find(name, 'schema').map(index => ({ index, type, ...this.parserFor(index, type) })),
    );
    const typed = new Set(this.typed.map(({ index }) => index));
    const isBlank = (index: number): boolean => first[index] === '' && this.sample.every(fields => !fields[index]);
    this.blanks = header && !wanted ? [...first.keys()].filter(index => isBlank(index) && !typed.has(index)) : [];
    this.blankSet = new Set(this.blanks);
    this.given = wanted ?? [...first.keys()].filter(index => !this.blankSet.has(index));
    const needed = new Set([...this.given, ...typed]);
    this.nullMarkers = nullMarkers(options);
    const mayBeNull = this.nullMarkers.length > 0 ? this.given : [];
    this.nullableText = mayBeNull.filter(index => !typed.has(index));
    this.unwanted = wanted && first.map((_, index) => !needed.has(index));
    if (header) this.makeRow = objectMaker(this.names, this.given);
    else this.makeRow = wanted ? cells => wanted.map(index => cells[index]) : cells => cells;
  }

  /** The columns of its rows, with the types that a save gives them. */
  get schema(): Schema {
    return struct(this.given.map(index => [this.names[index], this.dataTypeOf(index)]));
  }

  private dataTypeOf(column: number): DataType {
    const name = this.names[column];
    const type = this.typed.find(({ index }) => index === column)?.type ?? 'string';
    const inferred = ownValue(this.known.inferred, name);
    if (inferred?.type === type) return inferred.dataType;
    if (type !== 'date') return DATA_TYPES[type];
    return this.firstCells(name).some(cell => cell.includes(':')) ? timestamp('us') : DAY;
  }

  /** The cells of a column in the first rows. */
  firstCells(name: string): string[] {
    const index = this.names.indexOf(name);
    return this.sample.map(fields => fields[index] ?? '');
  }

  private parserFor(index: number, type: ColumnType): Omit<TypedColumn, 'index' | 'type'> {
    const { options, known } = this;
    const name = this.names[index];
    const place = `The column ${preview(name)} of ${displayPath(this.file.bytes.path)}`;
    const inferred = ownValue(known.inferred, name);
    // A file with another separator was written with other settings, so it says nothing about this one.
    const isAlike = ({ file }: CsvTable): boolean => file.dialect.separator === this.file.dialect.separator;
    const found: Spelling =
      (inferred?.type === type ? inferred : ownValue(known.settled, name)) ??
      this.spellings.of(index, type, () =>
        known
          .otherFiles()
          .filter(isAlike)
          .flatMap(table => table.firstCells(name)),
      );
    const { decimal = found.decimal, dateOrder = options.dateFormat ? undefined : found.dateOrder } = options;
    const parse = cellParser(type, { ...options, decimal, dateOrder, doubtsPoints: found.doubtsPoints }, place);
    return {
      parse,
      readsPoints: decimal !== ',' && !found.doubtsPoints,
      readsIso: options.dateFormat === undefined,
      warnsOf: found.doubtsPoints ? AMBIGUOUS_POINT : undefined,
    };
  }

  /** Whether a row that is not as wide as the first is good all the same. If so, it may be cut or filled up. */
  mendWidth(fields: string[]): boolean {
    const width = this.names.length;
    if (fields.length > width && areEmptyFrom(fields, width) && (this.hasHeader || !this.keepsRaggedRows)) {
      this.warnOfOddRowEnds();
      fields.length = width;
    }
    while (this.blankSet.has(fields.length)) fields.push('');
    return fields.length === width || this.keepsRaggedRows;
  }

  /** Replaces the text of the typed columns by their values, unless one has none. */
  convert(cells: unknown[]): Fault | undefined {
    for (const { index, type, parse } of this.typed) {
      if (index >= cells.length) continue;
      const value = parse(cells[index] as string);
      if (value === undefined) return cellFault(cells[index] as string, type, this.names[index]);
      cells[index] = value;
    }
    for (const index of this.nullableText) if (this.nullMarkers.includes(cells[index] as string)) cells[index] = null;
    return undefined;
  }

  toRow(cells: unknown[]): CsvRow {
    const width = this.names.length;
    if (this.hasHeader) while (cells.length < width) cells.push(null);
    const row = this.makeRow(cells);
    if (cells.length > width || this.blanks.length > 0) this.addStrayCells(row as Record<string, unknown>, cells);
    return row;
  }

  private addStrayCells(row: Record<string, unknown>, cells: unknown[]): void {
    const { names } = this;
    if (!this.hasHeader || this.options.columns) return;
    for (const index of this.blanks) {
      if (!cells[index]) continue;
      row[names[index]] = cells[index];
      this.warn(
        `has an unnamed column that is empty in its first ${this.sample.length} rows, so only the rows with a ` +
          `value have the field ${names[index]}. To give it to all, pass { schema: { ${names[index]}: "string" } }.`,
      );
    }
    if (cells.length <= names.length) return;
    const taken = new Set(names);
    for (let index = names.length; index < cells.length; index++) row[freeName('', index, taken)] = cells[index];
  }

  /** If only some rows end in the separator, it may be that one inside a value has shifted an empty last field. */
  private warnOfOddRowEnds(): void {
    if (this.hasLookedAtRowEnds) return;
    this.hasLookedAtRowEnds = true;
    if (this.keepsRaggedRows || this.sample.every(fields => fields.length > this.names.length)) return;
    this.warn(
      'has some rows with more fields than the first. Those fields are empty, and were left out. Check that no value ' +
        `holds ${preview(this.file.dialect.separator)} without quotes.`,
    );
  }

  private warn(text: string): void {
    if (!this.warnings.has(text)) log.warn('CsvInputFormat', `${displayPath(this.file.bytes.path)} ${text}`);
    this.warnings.add(text);
  }
}

function ownValue<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

/** A function with an object literal for just these columns, which V8 runs several times as fast as a loop over names. */
function objectMaker(names: readonly string[], indexes: readonly number[]): (cells: unknown[]) => CsvRow {
  const fields = indexes.map(index => `${literalKey(names[index])}: cells[${index}]`);
  return new Function('cells', `return { ${fields.join(', ')} };`) as (cells: unknown[]) => CsvRow;
}
