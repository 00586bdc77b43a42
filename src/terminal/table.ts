import { loadLibrary } from '../base/installation.ts';
import { printable } from '../core/support/text.ts';

export interface TableOptions {
  head?: readonly string[];
  /** The terminal columns that the table may take, borders included. */
  width: number;
  /** By column; left where none is given. */
  align?: readonly ('left' | 'right')[];
  /**
   * What becomes of a cell that is too wide: it goes on in further lines (the default), or it ends in "…". With
   * "words" it wraps only between words, and columns that then do not fit follow in a table that repeats the first.
   */
  overflow?: 'wrap' | 'words' | 'truncate';
  /** Colours for the head and the borders, such as `chalk.bold`. */
  paintHead?: (text: string) => string;
  paintBorder?: (text: string) => string;
}

/** A border and a space on either side. */
const FRAME_PER_COLUMN = 3;
/** No column is squeezed below this. Those that are left over go into a further table. */
const NARROWEST_COLUMN = 6;
/** A longer word is broken in any case. */
const LONGEST_WORD = 20;
/** cli-table3 takes time by the square of its rows, so a long table is drawn in slices. */
const ROWS_PER_SLICE = 32;

/** The terminal columns that `text` takes: two for a Chinese character, none for an accent or a colour. */
export function textWidth(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : loadLibrary<(text: string) => number>('string-width')(text);
}

/** `text` in lines of at most `width` terminal columns, broken between words where it can be. */
export function wrapText(text: string, width: number, options = { wordWrap: true, trim: true }): string {
  if (textWidth(text) <= width) return text;
  const wrap = loadLibrary<(text: string, width: number, options: object) => string>('wrap-ansi');
  return wrap(text, width, { hard: true, ...options });
}

/** One line of text, cut to at most `width` terminal columns with "…" for what is missing. */
export function truncateText(text: string, width: number): string {
  // Characters without width are few, so this much of a long line is enough to fill the space.
  const start = text.slice(0, 8 * width + 64);
  if (start === text && textWidth(text) <= width) return text;
  if (width < 3) return '…';
  return `${wrapText(start, width - 1, { wordWrap: false, trim: false }).split('\n')[0]}…`;
}

/** A table with borders that fits `width`, without a final line break. Control characters in cells become text. */
export function formatTable(rows: readonly (readonly (string | number)[])[], options: TableOptions): string {
  const lines = (options.head ? [options.head, ...rows] : rows).map(row => row.map(cell => printable(String(cell))));
  const wanted: number[] = [];
  for (const line of lines) {
    for (const [column, cell] of line.entries()) wanted[column] = Math.max(wanted[column] ?? 1, textWidth(cell));
  }
  const keepsWords = options.overflow === 'words';
  const words = wanted.map((_, column) => (keepsWords ? longestWord(lines.map(line => line[column] ?? '')) : 0));
  const least = wanted.map((width, column) => Math.max(Math.min(width, NARROWEST_COLUMN), words[column]));
  return groupColumns(least, options.width, keepsWords)
    .map(columns => {
      const room = options.width - 1 - FRAME_PER_COLUMN * columns.length;
      const widths = shareOutAbove(room, pick(wanted, columns, 1), pick(keepsWords ? least : [], columns, 0));
      const cells = lines.map(line => pick(line, columns, ''));
      return draw(cells, widths, { ...options, align: pick(options.align ?? [], columns, 'left') });
    })
    .join('\n');
}

function pick<T>(row: readonly T[], columns: number[], fallback: T): T[] {
  return columns.map(column => row[column] ?? fallback);
}

function longestWord(cells: string[]): number {
  const widths = cells.flatMap(cell => cell.split(' ').map(textWidth));
  return Math.min(
    widths.reduce((a, b) => Math.max(a, b)),
    LONGEST_WORD,
  );
}

/** The indexes of the columns, in as many groups as it takes for each to get its least width. */
function groupColumns(leastWidths: number[], width: number, repeatsFirst: boolean): number[][] {
  const groups: number[][] = [];
  let room = 0;
  for (const [column, columnWidth] of leastWidths.entries()) {
    const least = columnWidth + FRAME_PER_COLUMN;
    if (least > room) {
      const repeats = repeatsFirst && column > 0;
      groups.push(repeats ? [0] : []);
      room = width - 1 - (repeats ? leastWidths[0] + FRAME_PER_COLUMN : 0);
    }
    groups[groups.length - 1].push(column);
    room -= least;
  }
  return groups;
}

/** As `shareOut`, but a column whose share is below its least width gets that, and the others share what is left. */
function shareOutAbove(room: number, wanted: number[], least: number[]): number[] {
  const widths = shareOut(room, wanted);
  const short = widths.findIndex((width, column) => width < least[column]);
  if (short < 0) return widths;
  const others = shareOutAbove(room - least[short], wanted.toSpliced(short, 1), least.toSpliced(short, 1));
  return others.toSpliced(short, 0, least[short]);
}

/** Narrow columns get all that they want, and the wide ones share the rest evenly. */
function shareOut(room: number, wanted: number[]): number[] {
  const widths = [...wanted];
  const narrowestFirst = [...wanted.keys()].sort((a, b) => wanted[a] - wanted[b]);
  let left = room;
  for (const [done, column] of narrowestFirst.entries()) {
    widths[column] = Math.min(wanted[column], Math.max(2, Math.floor(left / (wanted.length - done))));
    left -= widths[column];
  }
  return widths;
}

function draw(lines: string[][], widths: number[], options: TableOptions): string {
  const Table = loadLibrary<typeof import('cli-table3')>('cli-table3');
  const { paintHead = String, paintBorder = String } = options;
  const fit = options.overflow === 'truncate' ? truncateText : wrapText;
  const rows = lines.map(line => line.map((cell, column) => fit(cell, widths[column])));
  const head = options.head && rows.shift()?.map(cell => paintHead(cell));
  const drawSlice = (slice: string[][]): string[] => {
    const table = new Table({
      colWidths: widths.map(width => width + 2),
      colAligns: [...(options.align ?? [])],
      chars: { left: paintBorder('│'), middle: paintBorder('│'), right: paintBorder('│') },
      style: { head: [], border: [], compact: true },
    });
    table.push(...slice);
    return table.toString().split('\n').slice(1, -1);
  };
  const rule = ([left, join, right]: string): string =>
    paintBorder(left + widths.map(width => '─'.repeat(width + 2)).join(join) + right);

  const slices = [[rule('┌┬┐')]];
  if (head) slices.push(drawSlice([head]), rows.length > 0 ? [rule('├┼┤')] : []);
  for (let at = 0; at < rows.length; at += ROWS_PER_SLICE) slices.push(drawSlice(rows.slice(at, at + ROWS_PER_SLICE)));
  return [...slices.flat(), rule('└┴┘')].join('\n');
}
