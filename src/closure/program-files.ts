// Tells the files that run the program from the modules that it uses. An executor must not import the former, because
// that would run the program again. What they export is copied, like any other value.
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { packageFile } from '../base/installation.ts';
import { filesLoadedWith, filesReachedFrom, textOf } from './import-graph.ts';
import { callers } from './module-caches.ts';
import { type FileVersion, isOwnFile, ownFile } from './own-files.ts';

const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;
const TEST_RUNNER = /^(vitest|@jest\/globals|node:test)$/;

const programFiles = new Set<string>();
/** For each of the user's files, its functions that have led to a context or a capture. An anonymous one is null. */
const driverFunctions = new Map<string, Set<string | null>>();
let entry: string | undefined;

/** Call it when a context is made or a function is captured. A file that does so while it loads runs the program. */
export function noteProgramFiles(): void {
  for (const { file, functionName, isLoading } of callers()) {
    if (isLoading) programFiles.add(file);
    else if (isOwnFile(file)) driverFunctions.set(file, (driverFunctions.get(file) ?? new Set()).add(functionName));
  }
}

/** Whether importing these files would run the program or a test again. */
export function includesProgram(files: readonly FileVersion[]): boolean {
  const isProgram = (file: string): boolean =>
    runsProgram(file) || startsDriverFunction(file) || TEST_FILE.test(file) || isEngineFile(file);
  const usesRunner = (version: FileVersion): unknown =>
    ownFile(version)?.specifiers.some(name => TEST_RUNNER.test(name));
  const paths = files.map(({ file }) => file);
  return paths.some(isProgram) || files.some(usesRunner) || [...filesReachedFrom(paths)].some(isProgram);
}

/** The user's files that were loaded as the program started, in the order in which loading reached them. */
export function filesOfProgram(): Set<string> {
  return filesLoadedWith([entryFile(), ...programFiles].filter(isUsersFile));
}

/** Whether one of these files was loaded with the entry file and has been edited since. The disk then has other code than the driver. */
export function includesEditedFile(files: readonly FileVersion[]): boolean {
  const edited = [...filesReachedFrom(files.map(({ file }) => file))].filter(file => {
    const time = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    // A time in the future comes from another machine's clock.
    return time > performance.timeOrigin && time <= Date.now() + 1;
  });
  if (edited.length === 0) return false;
  const loadedAtStart = filesLoadedWith([entryFile()].filter(isUsersFile));
  return edited.some(file => loadedAtStart.has(file));
}

/** A file that calls an async `main()` has finished loading by the time that `main` makes its context. */
function startsDriverFunction(file: string): boolean {
  return [...(driverFunctions.get(file) ?? [])].some(name => {
    const call = name === null ? '\\(async\\b' : `${name.replace(/\W/g, '\\$&')}\\(`;
    return new RegExp(`^(?:;|void |await )?${call}`, 'm').test(textOf(file));
  });
}

function isUsersFile(file: string): boolean {
  return isOwnFile(file) && !file.startsWith(packageFile('/'));
}

/** The file may be in a package, as that of an installed command is. */
export function runsProgram(file: string): boolean {
  return file === entryFile() || programFiles.has(file);
}

/** Whether a file runs the program, or holds a test or its mocks. */
export function isProgramOrTest(file: string): boolean {
  return runsProgram(file) || TEST_FILE.test(file) || file.includes('/__mocks__/');
}

/** An executor runs tsshell already, and must not load a second copy from its files. */
export function isEngineFile(file: string): boolean {
  return file.startsWith(packageFile('dist', '/')) || file.startsWith(packageFile('src', '/'));
}

function entryFile(): string {
  try {
    entry ??= createRequire(import.meta.url).resolve(process.argv[1]);
  } catch {
    // There is none under `node -e`.
    entry = '';
  }
  return entry;
}
