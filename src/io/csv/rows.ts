// A line that leaves a quote open is joined with those up to the closing quote. If there is none, or it is out of
// place, only that first line is bad, and the lines after it are read again as rows:
//
//     3,"oops      bad
//     4,ok         a row
//     5,"a, b"     a row: its first quote cannot close the one above, since a letter follows it

import type { SplitBytes } from '../../core/io/files.ts';
import type { LineOptions } from '../../core/io/line-reader.ts';
import { END, type End } from '../../core/support/iterators.ts';
import type { BadRecords } from '../formats/bad-records.ts';
import { ScannableLineReader } from '../lines/scannable-reader.ts';
import { withRange } from '../split-bytes.ts';
import { type Dialect, MAX_COLUMNS } from './dialect.ts';
import { isGuarded } from './formula-guard.ts';

export const MAX_QUOTED_LENGTH_KEY = 'tsshell.csv.multiline.maxlength';

export interface Row {
  readonly offset: number;
  readonly fields: string[];
}

/** What it takes to read rows from any part of one file. */
export interface CsvFile {
  readonly bytes: SplitBytes;
  readonly lineOptions: LineOptions;
  readonly dialect: Dialect;
  readonly bad: BadRecords;
  /** Rows begin here, below the lines that the user asked to skip. */
  readonly firstOffset: number;
  /** The header, or whichever row comes first. Undefined until it has been found. */
  readonly firstRow?: Row;
  /** How many bytes a record's last line may lie from its first. */
  readonly maxQuotedLength: number;
}

type QuoteFault = 'misplaced' | 'unclosed' | 'tooLong';
export type RowFault = QuoteFault | 'tooWide';

interface Line {
  readonly offset: number;
  readonly breakBefore: string;
  readonly text: string;
}

/** Joins lines into rows of fields, and passes over empty ones. A row belongs to the split of its first line. */
export class CsvRows {
  /** Where the row last pulled begins. After the last, where the first row of the next split does. */
  offset = 0;
  /** How many formula guards were removed from the row last pulled. */
  removedGuards = 0;
  /** Called when a quoted field has taken in lines that look like rows. */
  onJoinedRows: ((lineCount: number) => void) | undefined;
  /** For each column, whether nobody will look at it. */
  unwanted: readonly boolean[] | undefined;
  readonly lines: ScannableLineReader;
  private line = '';
  /** The whole text of the row last pulled, which may have several lines. */
  record = '';
  /** From `next` on, the lines that were read in search of a closing quote. None before `searched` has one. */
  private readonly ahead: Line[] = [];
  private next = 0;
  private searched = 0;
  private isDone = false;

  constructor(
    private readonly file: CsvFile,
    start: number,
    private readonly end: number,
    private readonly firstOffset = file.firstOffset,
  ) {
    this.lines = new ScannableLineReader(withRange(file.bytes, start, Infinity), file.lineOptions);
  }

  pull(): string[] | RowFault | End {
    const { dialect } = this.file;
    while (!this.isDone && this.nextLine() && this.ownsLineAt(this.offset)) {
      if (this.offset < this.firstOffset || this.isBlankRow()) continue;
      this.record = this.line;
      const fields = dialect.split(this.line, this.unwanted) ?? this.joinLines();
      if (typeof fields === 'string') return fields;
      return fields.length > MAX_COLUMNS ? 'tooWide' : this.clean(fields);
    }
    this.isDone = true;
    return END;
  }

  /** Whether it has lines in hand that it read in search of a closing quote. */
  get hasReadAhead(): boolean {
    return this.next < this.ahead.length;
  }

  /** For a caller that takes rows from `lines` by itself. */
  standAtLatestLine(): void {
    this.offset = this.lines.latestOffset;
  }

  /** Whether a row that begins at this offset is this split's, and not the next one's. */
  ownsLineAt(offset: number): boolean {
    return this.lines.comesBefore(offset, this.end);
  }

  /** Passes over up to `limit` lines of the current chunk, while `takes` finds that each is a row. Returns how many. */
  skipWhile(takes: (line: string) => boolean, limit: number): number {
    const { lines } = this.lines;
    let count = 0;
    while (count < limit && !lines.isUsedUp && !this.hasReadAhead) {
      const line = lines.take();
      if (!this.ownsLineAt(this.lines.latestOffset) || !takes(line)) {
        lines.next--;
        break;
      }
      this.standAtLatestLine();
      count++;
    }
    return count;
  }

  /** Supposes that the first line continues a quoted field, and passes over the rest of that row. False if it cannot. */
  skipRestOfRow(): boolean {
    this.offset = this.peek(0)?.offset ?? Infinity;
    const last = this.findLastLine();
    if (typeof last === 'number') this.next = last + 1;
    return typeof last === 'number';
  }

  /** The line last pulled, and the one at which its quote ended, if it had to be searched for. */
  text(): string {
    const isSearched = this.file.dialect.endOf(this.line, false) === 'open';
    return isSearched ? `${this.line}\n${this.ahead[this.searched]?.text ?? ''}` : this.line;
  }

  close(): void {
    this.lines.close();
  }

  /** A line with more separators than the limit allows is refused, even if it has nothing else. */
  private isBlankRow(): boolean {
    const { line, file } = this;
    const isTooWide = line.length >= MAX_COLUMNS && (file.dialect.split(line)?.length ?? 0) > MAX_COLUMNS;
    return !isTooWide && file.dialect.isBlank(line);
  }

  private clean(fields: string[]): string[] {
    const { removesGuards, trims } = this.file.dialect;
    this.removedGuards = 0;
    let quoted: Set<number> | undefined;
    for (let index = 0; removesGuards && index < fields.length; index++) {
      if (!isGuarded(fields[index])) continue;
      quoted ??= new Set(this.quotedFields());
      if (!quoted.has(index)) continue;
      fields[index] = fields[index].slice(1);
      this.removedGuards++;
    }
    return trims ? fields.map(field => field.trim()) : fields;
  }

  /** The writer always quotes a cell that it guards, so an apostrophe outside quotes is data. */
  private quotedFields(): number[] {
    const quoted: number[] = [];
    this.file.dialect.split(this.record, this.unwanted, quoted);
    return quoted;
  }

  private nextLine(): boolean {
    if (this.next < this.ahead.length) {
      ({ offset: this.offset, text: this.line } = this.ahead[this.next++]);
      return true;
    }
    const record = this.lines.pull();
    this.offset = record === END ? Infinity : record[0];
    if (record !== END) this.line = record[1];
    return record !== END;
  }

  private joinLines(): string[] | QuoteFault {
    const { dialect } = this.file;
    if (dialect.endOf(this.line, false) === 'misplaced') return 'misplaced';
    this.forgetUsedLines();
    const last = this.findLastLine();
    if (typeof last !== 'number') return last;

    const rest = this.ahead.slice(this.next, last + 1);
    this.record += rest.map(line => line.breakBefore + line.text).join('');
    const fields = dialect.split(this.record) as string[];
    if (this.lookLikeRows(rest)) {
      // Two stray quotes have met. If even the number of fields is right, only the user can tell.
      if (!this.hasTableWidth(fields)) return 'misplaced';
      this.onJoinedRows?.(rest.length + 1);
    }
    this.next = last + 1;
    return fields;
  }

  /** The index in `ahead` of the line that ends the open row. No line is searched twice, however many quotes are stray. */
  private findLastLine(): number | QuoteFault {
    for (this.searched = Math.max(this.searched, this.next); ; this.searched++) {
      const line = this.peek(this.searched);
      if (!line) return 'unclosed';
      if (line.offset - this.offset > this.file.maxQuotedLength) return 'tooLong';
      const end = line.text.includes('"') ? this.file.dialect.endOf(line.text, true) : 'open';
      if (end !== 'open') return end === 'closed' ? this.searched : end;
    }
  }

  private peek(index: number): Line | undefined {
    if (index === this.ahead.length) {
      const breakBefore = this.lines.lineBreak();
      const record = this.lines.pull();
      if (record !== END) this.ahead.push({ offset: record[0], breakBefore, text: record[1] });
    }
    return this.ahead[index];
  }

  private forgetUsedLines(): void {
    if (this.next < this.ahead.length / 2) return;
    this.ahead.splice(0, this.next);
    this.searched -= this.next;
    this.next = 0;
  }

  /** Whether most of the lines that continue a row would be rows themselves, were quotes ordinary characters. */
  private lookLikeRows(rest: readonly Line[]): boolean {
    const { dialect, firstRow } = this.file;
    if (!firstRow || firstRow.fields.length < 2 || this.offset === firstRow.offset) return false;
    const isSpaced = (fields: string[]): boolean => fields.slice(1).every(field => field.startsWith(' '));
    const filled = rest.filter(({ text }) => !dialect.isBlank(text)).map(({ text }) => text.split(dialect.separator));
    // Prose has a space after its commas.
    const rows = filled.filter(
      fields => this.hasTableWidth(fields) && (!isSpaced(fields) || isSpaced(firstRow.fields)),
    );
    const beginsAsRow = this.line.split(dialect.separator).length >= firstRow.fields.length;
    return rows.length > filled.length / 2 && (beginsAsRow || rows.length > 1);
  }

  private hasTableWidth(fields: readonly string[]): boolean {
    const model = this.file.firstRow?.fields ?? fields;
    const [shorter, longer] = fields.length < model.length ? [fields, model] : [model, fields];
    return areEmptyFrom(longer, shorter.length);
  }
}

/** Some programs end each row in the separator, and spreadsheets leave empty columns at the edge of a table. */
export function areEmptyFrom(fields: readonly string[], index: number): boolean {
  return fields.slice(index).every(field => field.trim() === '');
}
