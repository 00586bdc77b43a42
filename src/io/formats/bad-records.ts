import { UserError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import type { LineOptions } from '../lines/line-reader.ts';
import { locateLines } from '../lines/locate-lines.ts';
import { displayPath } from '../path.ts';
import type { RecordPosition, SkippedRecords, SourceLine } from '../record-reader.ts';
import { type SplitBytes, withRange } from '../split-bytes.ts';

export type BadRecordMode = 'fail' | 'skip';

/** How many skipped records are reported by place. The rest are only counted. */
export const PLACES_REPORTED = 10;

export const SKIP_HINT = 'To leave such records out and have them reported, pass { badRecords: "skip" }.';

/** What a reader does about the records of one split that it cannot make sense of. */
export class BadRecords {
  readonly skipped: SkippedRecords = { count: 0, first: [] };

  constructor(
    private readonly bytes: SplitBytes,
    private readonly options: LineOptions,
    private readonly mode: BadRecordMode,
  ) {}

  /** Throws, or notes that the record at `offset` was skipped. `problem` follows the place: "is not JSON". */
  reject(offset: number, problem: string, hint: string): void {
    if (this.mode === 'fail') throw this.error(offset, problem, hint);
    const { path, within } = this.bytes;
    if (this.skipped.count++ >= PLACES_REPORTED) return;
    this.skipped.first.push(within ? { path, offset, splitStart: within.splitStart } : { path, offset });
  }

  error(offset: number, problem: string, hint: string): UserError {
    const found = this.lineAt(offset);
    const place = describePlace({ path: this.bytes.path, offset: this.inFile(offset) }, found);
    const ending = found ? `:\n  ${printable(found.text.slice(0, 200))}${found.text.length > 200 ? '…' : ''}` : '.';
    return new UserError('BAD_RECORD', `${place} ${problem}${ending}`, { hint });
  }

  lineAt(offset: number): SourceLine | undefined {
    const file = this.bytes.within?.file ?? withRange(this.bytes, 0, Infinity);
    return locateLines(file, this.options, [this.inFile(offset)])[0];
  }

  private inFile(offset: number): number {
    return this.bytes.within?.offsetOf(offset) ?? offset;
  }
}

/** `a.txt:12`, or the offset if the line is not known. */
export function describePlace({ path, offset }: RecordPosition, found: SourceLine | undefined): string {
  return found ? `${displayPath(path)}:${found.line}` : `${displayPath(path)} at byte ${offset}`;
}
