import { END, type End } from '../../base/iterators.ts';
import { formatBytes } from '../../base/text.ts';
import type { BadRecords } from '../formats/bad-records.ts';
import { type LineOptions, LineRecordReader } from '../lines/line-reader.ts';
import { type SplitBytes, withRange } from '../split-bytes.ts';
import type { Dialect } from './dialect.ts';

export const MAX_QUOTED_LENGTH_KEY = 'tsshell.csv.multiline.maxlength';
export const QUOTE_HINT = 'If quotation marks mean nothing in this file, pass { quote: false }.';

/** What it takes to read rows from any part of one file. */
export interface CsvFile {
  readonly bytes: SplitBytes;
  readonly lineOptions: LineOptions;
  readonly dialect: Dialect;
  readonly bad: BadRecords;
  /** Rows begin here, below the lines that the user asked to skip. */
  readonly firstOffset: number;
  /** How many bytes a record's last line may lie from its first. */
  readonly maxQuotedLength: number;
}

/** Joins lines into rows of fields, and passes over empty ones. A row belongs to the split of its first line. */
export class CsvRows {
  /** Where the row last pulled begins. */
  offset = 0;
  private readonly lines: LineRecordReader;
  private isDone = false;

  constructor(
    private readonly file: CsvFile,
    start: number,
    private readonly end: number,
    private isInForeignRow = false,
  ) {
    this.lines = new LineRecordReader(withRange(file.bytes, start, Infinity), file.lineOptions);
  }

  /** The fields of the next row. Undefined stands for a row whose quotes are out of place. */
  pull(): string[] | undefined | End {
    const { lines } = this;
    const { dialect, firstOffset } = this.file;
    while (!this.isDone) {
      const record = lines.pull();
      if (record === END || !lines.comesBefore(record[0], this.end)) break;
      const line = record[1];
      this.offset = record[0];
      if (this.offset < firstOffset) continue;
      if (this.isInForeignRow) this.isInForeignRow = dialect.endsInQuotes(line, true);
      else if (dialect.isQuoted(line)) return dialect.parseQuoted(this.wholeRecord(line));
      else {
        const fields = dialect.parsePlain(line);
        if (!fields.every(isBlank)) return fields;
      }
    }
    this.isDone = true;
    return END;
  }

  close(): void {
    this.lines.close();
  }

  private wholeRecord(firstLine: string): string {
    const { dialect, bad, maxQuotedLength } = this.file;
    let text = firstLine;
    for (let goesOn = dialect.endsInQuotes(text, false); goesOn; ) {
      text += this.lines.lineBreak();
      const next = this.lines.pull();
      // These two fail even under badRecords: "skip", since nobody can say how many rows would be lost.
      if (next === END) throw bad.error(this.offset, 'opens a quote that is never closed', QUOTE_HINT);
      if (next[0] - this.offset > maxQuotedLength) {
        const hint = `${QUOTE_HINT} If the field is that long, raise --conf spark.hadoop.${MAX_QUOTED_LENGTH_KEY}`;
        throw bad.error(this.offset, `opens a quote that is still open after ${formatBytes(maxQuotedLength)}`, hint);
      }
      text += next[1];
      goesOn = dialect.endsInQuotes(next[1], true);
    }
    return text;
  }
}

function isBlank(field: string): boolean {
  return field.trim() === '';
}
