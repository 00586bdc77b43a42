import type { SplitBytes } from '../../core/io/files.ts';
import type { LineOptions } from '../../core/io/line-reader.ts';
import { type RecordPosition, RecordReader, type SkippedRecords } from '../../core/io/record-reader.ts';
import { END, type End } from '../../core/support/iterators.ts';
import { log } from '../../core/support/log.ts';
import { formatCount, printable } from '../../core/support/text.ts';
import type { BadRecordMode, BadRecords, Fault } from '../formats/bad-records.ts';
import { ScannableLineReader } from '../lines/scannable-reader.ts';
import { displayPath } from '../path.ts';
import { hasIndentedValues, IndentedValues, mayBePartOfValue } from './indented-values.ts';
import { isTooDeep, MAX_DEPTH } from './nesting.ts';
import { JsonParser } from './parse.ts';

export interface JsonOptions {
  /** A usual label, such as `gbk` or `utf-16le`. UTF-8 by default. */
  encoding?: string;
  /** Whether a record that is not JSON fails the job (the default), or is left out and reported. */
  badRecords?: BadRecordMode;
  /**
   * If true, every whole number past 2^53 becomes a BigInt, and if false it is rounded. By default only those that
   * would lose digits become BigInts, with a warning.
   */
  bigInt?: boolean;
  /** Whether each file is one document, whose items are the records if it is an array. */
  multiLine?: boolean;
}

/** Turns texts into values, and does not care where the texts come from. */
export class JsonRecordReader<V> extends RecordReader<number, V> {
  private readonly parser: JsonParser;
  private isFirst = true;
  private isAtStart = true;
  /** Whether the values are indented over several lines. It is found out only if a line suggests so. */
  private isIndented: boolean | undefined;

  constructor(
    private texts: RecordReader<number, string>,
    private readonly bytes: SplitBytes,
    private readonly bad: BadRecords,
    private readonly options: JsonOptions,
    private readonly lineOptions: LineOptions,
    /** Gives the texts of the whole file. */
    private readonly reopen: () => RecordReader<number, string>,
  ) {
    super();
    this.parser = new JsonParser(bytes.path, options.bigInt);
  }

  pull(): [number, V] | End {
    for (let record = this.texts.pull(); record !== END; record = this.texts.pull()) {
      // Files that were joined with `cat` have byte-order marks in the middle, which `trim` takes off too.
      const text = record[1].trim();
      if (text === '') continue;
      // The end of an indented value may be a whole value itself, such as the last item of an array.
      if (this.isFirst && this.switchToIndented(record)) continue;
      if (isTooDeep(text)) {
        this.bad.reject(record[0], { problem: `is nested deeper than the limit of ${formatCount(MAX_DEPTH)} levels` });
        continue;
      }
      let value: unknown;
      try {
        value = this.parser.parse(text);
      } catch (error) {
        if (!this.switchToIndented(record)) this.bad.reject(record[0], this.fault(text, error as Error));
        this.isAtStart = false;
        continue;
      }
      if (this.isFirst && Array.isArray(value)) this.checkIfAlone(record[0]);
      this.isFirst = false;
      this.isAtStart = false;
      return [record[0], value as V];
    }
    return END;
  }

  /** The reader of its lines, while each further line is a record by itself. A compiled loop may then take some. */
  get lines(): ScannableLineReader | undefined {
    return this.texts instanceof ScannableLineReader ? this.texts : undefined;
  }

  position(): RecordPosition | undefined {
    return this.texts.position();
  }

  get bytesRead(): number {
    return this.texts.bytesRead;
  }

  override get skipped(): SkippedRecords {
    return this.bad.skipped;
  }

  close(): void {
    this.texts.close();
  }

  /** If this line is a part of an indented value, whole values are read from here on, starting with this line. */
  private switchToIndented(line: [number, string]): boolean {
    if (this.isIndented !== undefined || this.options.multiLine || !mayBePartOfValue(line[1])) return false;
    this.isIndented = hasIndentedValues(this.bytes.within?.file ?? this.bytes, this.lineOptions);
    if (this.isIndented)
      this.texts = new IndentedValues(this.texts, line, this.isAtStart, this.bytes, this.lineOptions);
    return this.isIndented;
  }

  private fault(text: string, error: Error): Fault {
    const problem = `is not JSON (${printable(error.message)})`;
    if (this.options.multiLine || this.isIndented) return { problem };
    const hint = 'If the file is one JSON document, and has no whole value on each line, pass { multiLine: true }.';
    if (/^[[\]{}],?$/.test(text)) return { problem, remedy: hint };
    return { problem, hint: /[[{,]$|^"[^"]*"\s*:/.test(text) ? hint : undefined };
  }

  /** An array that is a file's only value is most likely meant as a list of records. */
  private checkIfAlone(offset: number): void {
    if (this.options.multiLine !== undefined || this.bytes.start > 0 || this.hasSeveralValues()) return;
    const choices = 'Pass { multiLine: true } to read its items, or { multiLine: false } to keep it whole.';
    if (this.isIndented) throw this.bad.error(offset, { problem: 'begins a single JSON array', hint: choices });
    this.warn(`is a single JSON array, which makes one element. ${choices}`);
  }

  private hasSeveralValues(): boolean {
    const lines = this.reopen();
    const startsValue = this.isIndented ? /^[^\s\]}]/ : /\S/;
    try {
      return (
        lines
          .filter(([, line]) => startsValue.test(line))
          .drop(1)
          .pull() !== END
      );
    } finally {
      lines.close();
    }
  }

  private warn(text: string): void {
    log.warn('JsonInputFormat', `${displayPath(this.bytes.path)} ${text}`);
  }
}
