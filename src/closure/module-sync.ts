// Keeps the user's modules in the executors in the state that they have on the driver.

import { ownSources } from './exports.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { type ModuleExport, type ModuleSource, moduleKey } from './modules.ts';
import { isOwnFile, noteOwnFiles } from './own-files.ts';
import { type Moment, restoreSnapshot } from './state-restore.ts';
import { takeSnapshot } from './state-snapshot.ts';

/** The exports of the user's modules that tasks may use. */
const imported = new Map<string, ModuleExport>();

export function noteImported(where: ModuleExport): void {
  if (where.source.version) imported.set(JSON.stringify([moduleKey(where.source), where.name, where.path]), where);
}

export function countImported(): number {
  return imported.size;
}

/** For an `import()` or `require()` inside a function: the user's module that it names, if the driver has loaded that too. */
export function noteLoadedByTask({ specifier, directory }: ModuleSource): ModuleSource | undefined {
  if (!isOwnFile(specifier)) return undefined;
  noteLoadedModules();
  const file = noteOwnFiles(specifier, directory)[0]?.file;
  const source = ownSources().findLast(({ version }) => version?.files[0].file === file);
  if (source) noteImported({ source });
  return source;
}

/** On the driver: the state that these exports can reach. It is undefined if none of them is the user's own. */
export function captureState(
  exports: Iterable<ModuleExport> = imported.values(),
  addModule: (source: ModuleSource) => void = () => {},
): Uint8Array | undefined {
  const own = [...exports].filter(({ source }) => source.version);
  return own.length === 0 ? undefined : takeSnapshot(own, ({ source }) => addModule(source));
}

/** In an executor: takes on a state that the driver has captured. */
export function adoptState(state: Uint8Array | undefined, moment: Moment): void {
  if (state) restoreSnapshot(state, moment);
}
