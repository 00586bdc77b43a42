import { now } from '../../base/clock.ts';

/** A task that died with its executor says nothing, and those that wait for it hold slots that its retry may need. */
const PATIENCE_MILLISECONDS = 60_000;

/**
 * Which task was the first to need each missing block. Spark would let two executors compute one block at once, and
 * the two may differ. So the second task begins when the first has ended, and Spark fetches the block for it.
 */
export class CacheFills {
  private readonly fillers = new Map<string, { readonly since: number; readonly isRunning: () => boolean }>();

  /** A new job has found these blocks missing. One that was filled before has been lost, and needs a new filler. */
  expect(blocks: Iterable<string>): void {
    for (const name of blocks) if (!this.fillers.get(name)?.isRunning()) this.fillers.delete(name);
  }

  mustWait(blocks: Iterable<string>): boolean {
    return [...blocks].some(name => {
      const filler = this.fillers.get(name);
      return filler?.isRunning() && now() - filler.since < PATIENCE_MILLISECONDS;
    });
  }

  begin(blocks: Iterable<string>, isRunning: () => boolean): void {
    for (const name of blocks) {
      if (!this.fillers.has(name)) this.fillers.set(name, { since: now(), isRunning });
    }
  }

  /** When no job runs, so that finished jobs are not kept in memory. */
  clear(): void {
    this.fillers.clear();
  }
}
