import { runInNewContext } from 'node:vm';
import { loadLibrary } from './installation.ts';

let gc: (() => void) | undefined;

/** Runs a full garbage collection now. */
export function collectGarbage(): void {
  if (!gc) {
    // The flag only affects contexts made after it is set.
    loadLibrary<typeof import('node:v8')>('node:v8').setFlagsFromString('--expose-gc');
    gc = runInNewContext('gc') as () => void;
  }
  gc();
}
