import type { Configuration } from '../../base/configuration.ts';
import { END, type End } from '../../base/iterators.ts';
import { printable } from '../../base/text.ts';
import { travelsByName } from '../../serializer/registry.ts';
import { LineRecordReader } from '../lines/line-reader.ts';
import { type RecordPosition, RecordReader, type SkippedRecords } from '../record-reader.ts';
import type { SplitBytes } from '../split-bytes.ts';
import { type BadRecordMode, BadRecords, SKIP_HINT } from './bad-records.ts';
import { LineInputFormat } from './line-input-format.ts';

export interface JsonOptions {
  /** A usual label, such as `gbk` or `utf-16le`. UTF-8 by default. */
  encoding?: string;
  /** Whether a line that is not JSON fails the job (the default), or is left out and reported. */
  badRecords?: BadRecordMode;
}

/** JSON Lines: one value on each line that is not blank. */
export class JsonInputFormat<V> extends LineInputFormat<V> {
  constructor(private readonly options: JsonOptions) {
    super(options.encoding);
  }

  /** @internal */
  override readRecords(bytes: SplitBytes, conf: Configuration): RecordReader<number, V> {
    const lineOptions = this.lineOptions(bytes.path, conf);
    const bad = new BadRecords(bytes, lineOptions, this.options.badRecords ?? 'fail');
    return new JsonRecordReader(new LineRecordReader(bytes, lineOptions), bad);
  }
}

travelsByName('JsonInputFormat', JsonInputFormat);

/** Turns lines into values, and does not care where the lines come from. */
class JsonRecordReader<V> extends RecordReader<number, V> {
  constructor(
    private readonly lines: RecordReader<number, string>,
    private readonly bad: BadRecords,
  ) {
    super();
  }

  pull(): [number, V] | End {
    for (let record = this.lines.pull(); record !== END; record = this.lines.pull()) {
      // Files that were joined with `cat` have byte-order marks in the middle, which `trim` takes off too.
      const text = record[1].trim();
      if (text === '') continue;
      try {
        return [record[0], JSON.parse(text)];
      } catch (error) {
        this.bad.reject(record[0], `is not JSON (${printable((error as Error).message)})`, hintFor(text));
      }
    }
    return END;
  }

  position(): RecordPosition | undefined {
    return this.lines.position();
  }

  get bytesRead(): number {
    return this.lines.bytesRead;
  }

  override get skipped(): SkippedRecords {
    return this.bad.skipped;
  }

  close(): void {
    this.lines.close();
  }
}

function hintFor(line: string): string {
  if (!/^[\]}]$|[[{,]$|^"[^"]*"\s*:/.test(line)) return SKIP_HINT;
  return (
    'jsonFile reads JSON Lines, a whole value on each line. If a value of this file spans lines, use ' +
    `sc.wholeTextFiles(path).values().map(JSON.parse). ${SKIP_HINT}`
  );
}
