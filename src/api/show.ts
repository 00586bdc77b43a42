import { badArgument, requireInteger } from '../base/arguments.ts';
import { STDOUT, writeFully } from '../base/output.ts';
import { formatTable, textWidth } from '../base/table.ts';
import { formatCount, plural, preview } from '../base/text.ts';
import type { RDD } from '../rdd/rdd.ts';

/** The longest text of an object or array in a cell. */
const MAX_NESTED_LENGTH = 1000;
const LONGEST_BAR = 40;
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/** Elements laid out for a person to read. */
export class Show {
  /**
   * Prints the first `n` elements as a table that fits the terminal. An object's properties and an array's items
   * each get a column. A cell that is too wide is cut short or, with `truncate: false`, wrapped. It costs what
   * `take(n + 1)` does.
   *
   * @example
   * sc.parallelize([{ name: 'Ada', born: 1815 }]).show();
   */
  show<T>(this: RDD<T>, n = 20, options: { truncate?: boolean } = {}): void {
    requireInteger('The number of rows', n, 0);
    if (typeof options !== 'object') throw badArgument('The second argument of show()', '{ truncate: false }', options);
    const taken = this.take(n + 1);
    const { head, rows } = toColumns(taken.slice(0, n));
    const table = formatTable(
      rows.map(row => row.map(cellText)),
      {
        head,
        width: outputWidth(),
        align: head.map((_, column) => (rows.every(row => isNumberOrMissing(row[column])) ? 'right' : 'left')),
        overflow: options.truncate === false ? 'wrap' : 'truncate',
      },
    );
    writeFully(STDOUT, `${table}\n${taken.length > n ? `only showing the first ${plural(n, 'row')}\n` : ''}`);
  }
}

/** The columns of the terminal, or of a wide one if the output goes elsewhere. */
export function outputWidth(): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || 120;
}

function toColumns(elements: unknown[]): { head: string[]; rows: unknown[][] } {
  if (elements.every(element => Array.isArray(element) || isRecord(element))) {
    const records = elements as Record<string, unknown>[];
    const head = [...new Set(records.flatMap(record => Object.keys(record)))];
    const rows = records.map(record => head.map(key => (Object.hasOwn(record, key) ? record[key] : undefined)));
    if (head.length > 0) return { head, rows };
  }
  return { head: ['value'], rows: elements.map(element => [element]) };
}

/** Not a Date, a Map or a byte array, whose content is not in their properties. */
function isRecord(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function isNumberOrMissing(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint' || value === undefined || value === null;
}

function cellText(value: unknown): string {
  if (value === undefined) return '';
  return typeof value === 'string' ? value : preview(value, MAX_NESTED_LENGTH);
}

/** What `histogram` returns stays plain arrays. This is how the prompt knows to draw them. */
const histograms = new WeakMap<object, { edges: readonly number[]; counts: readonly number[] }>();

export function markHistogram<Result extends object>(
  result: Result,
  edges: readonly number[],
  counts: number[],
): Result {
  histograms.set(result, { edges: [...edges], counts });
  return result;
}

/** A line for each bucket, if `value` came from `histogram` and has not been reshaped since. */
export function histogramBars(value: unknown, width: number): string[] | undefined {
  const { edges, counts } = histograms.get(value as object) ?? {};
  if (!edges || !counts || counts.length !== edges.length - 1) return undefined;
  const marks = edgeLabels(edges);
  const labels = counts.map((_, at) => `[${marks[at]}, ${marks[at + 1]}${at === counts.length - 1 ? ']' : ')'}`);
  const labelWidth = labels.reduce((widest, label) => Math.max(widest, textWidth(label)), 0);
  const most = counts.reduce((a, b) => Math.max(a, b), 1);
  const countWidth = formatCount(most).length;
  const room = Math.max(1, Math.min(LONGEST_BAR, width - labelWidth - countWidth - 4));
  return counts.map((count, at) => {
    const eighths = Math.ceil((count / most) * room * 8);
    const bar = '█'.repeat(Math.max(0, eighths >> 3)) + EIGHTHS[eighths & 7];
    return `${labels[at].padEnd(labelWidth)}  ${formatCount(count).padStart(countWidth)} ${bar}`.trimEnd();
  });
}

/** With as few decimals as tell the edges apart, but four digits at least. */
function edgeLabels(edges: readonly number[]): string[] {
  for (let digits = 4; ; digits++) {
    const rounded = edges.map(edge => (Math.abs(edge) >= 10 ** digits ? Math.round(edge) : +edge.toPrecision(digits)));
    if (digits === 17 || new Set(rounded).size === new Set(edges).size) return rounded.map(String);
  }
}
