// The process and the machine on which this code runs. The browser has its own version, in `src/browser/host`.
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import timers from 'node:timers';
import { UserError } from '../core/support/errors.ts';
import { digest } from './bytes.ts';

export { isBuiltin } from 'node:module';
export { availableParallelism, hostname } from 'node:os';

/** Where tasks run, unless a setting says otherwise. */
export const DEFAULT_BACKEND: string = 'local';

export const workingDirectory = (): string => process.cwd();
export const environment = (): Record<string, string | undefined> => process.env;
export const programArguments = (): string[] => process.argv;
export const processId = (): number => process.pid;

/** Tells apart the places in which a process id has different meanings: hosts, and the containers on one host. */
export function machineId(): string {
  let namespace = '';
  try {
    namespace = readlinkSync('/proc/self/ns/pid');
  } catch {
    // Only Linux has them.
  }
  return digest('sha256', hostname() + namespace).toString('hex', 0, 6);
}

export function requireSupportedSystem(): void {
  if (process.platform !== 'win32') return;
  throw new UserError('UNSUPPORTED_PLATFORM', 'tsshell does not run on native Windows.', {
    hint: 'Run it inside WSL: see https://learn.microsoft.com/windows/wsl/install',
  });
}

/** Has `callback` called when the process ends. The returned function undoes that. */
export function onExit(callback: () => void): () => void {
  process.on('exit', callback);
  return () => void process.off('exit', callback);
}

/** Makes the process end with status 1, unless it is ending with another failure. */
export function exitWithFailure(): void {
  process.exitCode ||= 1;
}

/** Calls `callback` as soon as the running script has ended. */
export function afterScript(callback: () => void): void {
  process.nextTick(callback);
}

/** Kept from the start, so that jobs still run while a user's test has fake timers. */
const { setImmediate } = timers;

/** Calls `callback` from the event loop, after the events that are waiting. */
export function defer(callback: () => void): void {
  setImmediate(callback);
}
