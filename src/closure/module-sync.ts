// Keeps the user's modules in the executors in the state that they have on the driver.
import { exportKey, type ModuleExport, type ModuleSource } from './modules.ts';
import { type Moment, restoreSnapshot } from './state-restore.ts';
import { takeSnapshot } from './state-snapshot.ts';

/** The exports of the user's modules that tasks may use. */
const imported = new Map<string, ModuleExport>();

export function noteImported(where: ModuleExport): void {
  if (where.source.version) imported.set(exportKey(where), where);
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
