// A split that starts in the middle of a CSV file cannot see whether its first line begins a row or continues a
// quoted field. So it goes back a little and follows both possibilities. They soon agree: after a line such as
// `7,"tea",2` no quote is open, whichever was true before it. In a file without quotes they agree once the field
// that might be open has passed the limit on its length. Nothing is guessed, and nobody reads the whole file.
import { LineRecordReader } from '../lines/line-reader.ts';
import { withRange } from '../split-bytes.ts';
import type { CsvFile } from './rows.ts';

const FIRST_LOOK = 32 * 1024;

/** Whether the first line of a split that starts at `start` continues a quoted field. */
export function startsInQuotes(file: CsvFile, start: number): boolean {
  if (start === 0 || !file.dialect.hasQuotes) return false;
  for (let distance = FIRST_LOOK; ; distance = Math.max(2 * distance, file.maxQuotedLength + FIRST_LOOK)) {
    const from = start - distance;
    if (from <= file.firstOffset) return follow(file, 0, start, [false])[0];
    const [ifOutside, ifInside] = follow(file, from, start, [false, true]);
    if (ifOutside === ifInside) return ifOutside;
  }
}

/** Whether a quote is open after the lines of a range, for each assumption about one being open before them. */
function follow(file: CsvFile, from: number, to: number, assumptions: boolean[]): boolean[] {
  const states = assumptions.map(isOpen => ({ isOpen, since: Infinity }));
  const lines = new LineRecordReader(withRange(file.bytes, from, to), { ...file.lineOptions, onInvalid: undefined });
  try {
    for (const [offset, line] of lines) {
      if (offset < file.firstOffset) continue;
      for (const state of states) {
        // If a field really is this long, the task in whose split it begins fails the job.
        if (offset - state.since > file.maxQuotedLength) state.isOpen = false;
        state.since = state.isOpen ? Math.min(state.since, offset) : offset;
        state.isOpen = file.dialect.endsInQuotes(line, state.isOpen);
      }
    }
  } finally {
    lines.close();
  }
  return states.map(state => state.isOpen);
}
