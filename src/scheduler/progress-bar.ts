import { STDERR, writeFully } from '../base/output.ts';
import type { StageRecord } from './job-history.ts';

/** A job that ends sooner shows no bar. The same pause follows any other output, so that the bar does not flicker. */
const QUIET_MILLISECONDS = 500;
const REDRAW_MILLISECONDS = 200;
const MAX_WIDTH = 80;
const CLEAR_LINE = '\r\x1b[K';

/** `[Stage 0:=====>      (3 + 2) / 8]`: three of eight tasks are done, and two are running. */
export function progressLine(
  { id, succeeded, running, numTasks }: StageRecord,
  seconds: number,
  width: number,
): string {
  const head = `[Stage ${id}:`;
  const tail = `(${succeeded} + ${running}) / ${numTasks}] ${Math.floor(seconds)} s`;
  const room = width - head.length - tail.length;
  const bar = room > 0 ? `${'='.repeat(Math.floor(((room - 1) * succeeded) / numTasks))}>`.padEnd(room) : '';
  return `${head}${bar}${tail}`.slice(0, width);
}

/** One line at the bottom of the terminal, on stderr. */
export class ProgressBar {
  private readonly startedAt = performance.now();
  private nextDrawAt = this.startedAt + QUIET_MILLISECONDS;
  private isShown = false;

  update(stages: readonly StageRecord[]): void {
    const now = performance.now();
    if (now < this.nextDrawAt) return;
    const stage = stages.find(({ running }) => running > 0);
    if (!stage) return;
    // The last column stays empty: writing there makes some terminals wrap.
    const width = Math.min(process.stderr.columns || MAX_WIDTH, MAX_WIDTH) - 1;
    this.isShown = true;
    this.nextDrawAt = now + REDRAW_MILLISECONDS;
    writeFully(STDERR, CLEAR_LINE + progressLine(stage, (now - this.startedAt) / 1000, width));
  }

  hide(): void {
    if (this.isShown) writeFully(STDERR, CLEAR_LINE);
    this.isShown = false;
    this.nextDrawAt = performance.now() + QUIET_MILLISECONDS;
  }
}
