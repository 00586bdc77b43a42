// A staging directory is named after its owner, `._temporary-MACHINE-PID-RANDOM`, so that a later save can tell
// whether the run that made it is still alive.
import { machineId, processId } from '../../base/machine.ts';
import { randomSeed } from '../../base/random.ts';
import { isRunning } from '../../base/scratch.ts';
import { UserError } from '../../core/support/errors.ts';
import { log } from '../../core/support/log.ts';
import type { FileSystem } from '../file-system.ts';
import { joinPath, parentPath, pathName } from '../path.ts';

export const STAGING_PREFIX = '._temporary-';
const ABANDONED_AFTER = 7 * 24 * 3600_000;

function machinePrefix(): string {
  return `${STAGING_PREFIX}${machineId()}-`;
}

/** A path beside `target` for a new staging directory. */
export function newStaging(target: string): string {
  return joinPath(parentPath(target), `${machinePrefix()}${processId()}-${randomSeed().toString(36)}`);
}

export function isStaging(path: string): boolean {
  return pathName(path).startsWith(STAGING_PREFIX);
}

/** Whether the owner of a staging directory ran on this machine and has ended. */
export function isAbandoned(staging: string): boolean {
  const [, machine, pid] = /^(.*-)(\d+)-\w+$/.exec(pathName(staging)) ?? [];
  return machine === machinePrefix() && !isRunning(Number(pid));
}

/** A save on another machine that has written nothing since this time is taken to be dead. 0 is an unknown time. */
export function isLongAgo(time: number): boolean {
  return time > 0 && time < Date.now() - ABANDONED_AFTER;
}

/** The staging directories in `directory`, whoever owns them. */
export function stagingIn(directory: string, fs: FileSystem): string[] {
  try {
    return fs
      .list(directory, STAGING_PREFIX)
      .flatMap(({ path, isDirectory }) => (isDirectory && isStaging(path) ? path : []));
  } catch (error) {
    // One may be allowed to write in a directory and not to list it, or it may not be there yet.
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** The abandoned staging directories beside `target`. */
export function abandonedStaging(target: string, fs: FileSystem): string[] {
  return stagingIn(parentPath(target), fs).filter(isAbandoned);
}

/** What cannot be removed may be another user's, or another save may be removing it too. Neither fails this save. */
export function tryToRemove(remove: () => void): void {
  try {
    remove();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log.info('OutputCommitter', error.message);
  }
}
