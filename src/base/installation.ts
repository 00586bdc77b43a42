import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const requireHere = createRequire(import.meta.url);

/** A file of this package, such as `packageFile('src', 'rdd', 'rdd.ts')`, wherever it is installed. */
export function packageFile(...segments: string[]): string {
  return join(dirname(requireHere.resolve('tsshell/package.json')), ...segments);
}

/** The bundle that the build makes of `<name>.thread.ts`, for `new Worker`. */
export function threadFile(name: string): string {
  return packageFile('dist', `${name}.thread.cjs`);
}

/**
 * Loads a dependency or one of Node's modules on first use, so that start-up does not pay for it:
 * `loadLibrary<typeof import('cli-table3')>('cli-table3')`.
 */
export function loadLibrary<Library>(name: string): Library {
  return requireHere(name) as Library;
}
