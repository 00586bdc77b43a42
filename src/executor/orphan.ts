import { removeTree } from '../base/scratch.ts';

/** Ends an executor whose driver is gone, with whatever it started, after clearing up in the driver's place. */
export function endOrphan(scratch: string | undefined): never {
  try {
    if (scratch) removeTree(scratch);
  } finally {
    // An executor leads its own process group, which holds the commands of `pipe` too.
    process.kill(-process.pid, 'SIGKILL');
  }
  throw new Error('The executor outlived SIGKILL.');
}
