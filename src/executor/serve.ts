import { existsSync } from 'node:fs';
import { STDERR, writeFully } from '../base/output.ts';

/** The main loop of a process that runs tasks. A fault of its own ends it, or the driver would wait for ever. */
export async function serve(handleNext: () => Promise<void>): Promise<never> {
  // What a task leaves behind for the event loop must not take the process, and its cache, down.
  process.on('uncaughtException', () => {});
  try {
    for (;;) {
      await handleNext();
      // Lets the ticks that a task queued run, or they would pile up.
      await new Promise(setImmediate);
    }
  } catch (error) {
    writeFully(STDERR, `${(error as Error)?.stack ?? error}\n`);
    process.exit(1);
  }
}

/** Moves to the driver's working folder, unless that has been removed or is on another machine. */
export function followDriverTo(cwd: string): void {
  if (existsSync(cwd)) process.chdir(cwd);
}
