// The classes, modules and setups that executors load before a stage. A task may meet an instance of a class that none
// of its functions mentions, for example after a shuffle, so executors get all of them.

import { programArguments } from '../base/machine.ts';
import { UserError } from '../core/support/errors.ts';
import { KeyMap } from '../core/support/key-map.ts';
import { spreadKey } from '../core/support/keys.ts';
import { log } from '../core/support/log.ts';
import { travelsByName } from '../core/support/registry.ts';
import { encodePlain } from '../serializer/encoder.ts';
import { keepingOriginals, userClasses } from '../serializer/instances.ts';
import { ClosureCleaner, type Definer } from './closure-cleaner.ts';
import { findExport, findPrivateClass, membersOf } from './exports.ts';
import type { Callable, FunctionNode } from './graph.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { adoptState, captureState, countImported, noteImported } from './module-sync.ts';
import {
  adoptModule,
  latestVersion,
  loadExport,
  type ModuleExport,
  type ModuleSource,
  moduleKey,
  moduleListeners,
  requireExport,
  wasLoaded,
  withoutVersion,
} from './modules.ts';
import { openValue, realm } from './open.ts';
import { role } from './role.ts';
import { currentSetups, type PackedSetup, runSetups } from './setups.ts';
import { findShippedModules } from './shipped-modules.ts';

/** What an executor must load before it can open closures and decode records. */
export interface Definitions {
  /** Changes whenever the rest does. */
  readonly version: number;
  readonly modules: readonly ModuleSource[];
  /** The user's classes by id, each as an encoded graph. */
  readonly classes: ReadonlyMap<string, Uint8Array>;
  readonly setups: readonly PackedSetup[];
  /** The state of the user's modules when the job started. */
  readonly state: Uint8Array | undefined;
  /** The driver's `process.argv`. A module may read it while it is loaded. */
  readonly argv: readonly string[];
}

const modules = new Map<string, ModuleSource>();
const packedClasses = new Map<string, Uint8Array>();
const idsByClass = new WeakMap<object, string | undefined>();
/** The state of the user's modules at one moment, and the definitions that were last made with it. */
interface Captured {
  readonly state: Uint8Array | undefined;
  /** The ids of the setups that had run by then. */
  readonly setupIds: string;
  made?: { summary: string; definitions: Definitions };
}

/** Jobs that run at the same time may have started with different states. */
let capturedForJobs = new WeakMap<object, Captured>();
let latest: Captured = { state: undefined, setupIds: '' };
/** Set if encoding an instance has added to what executors import, so that the captured states lack something. */
let isCaptureIncomplete = false;
let moduleChanges = 0;
let lastVersion = 0;
let adopted: Definitions | undefined;

/** On the driver, the definitions to send for a job. In an executor, the definitions that it has received. */
export function currentDefinitions(job?: object): Definitions {
  if (adopted) return adopted;
  const captured = job ? capturedFor(job) : latest;
  const [setups, argv] = [currentSetups(), [...programArguments()]];
  const summary = JSON.stringify([moduleChanges, packedClasses.size, presentSetupIds(), argv]);
  if (captured.made?.summary !== summary) {
    const [version, { state }] = [++lastVersion, captured];
    const inOrder = [...modules.values()].sort((a, b) => (a.loadedAt ?? 0) - (b.loadedAt ?? 0));
    captured.made = {
      summary,
      definitions: { version, modules: inOrder, classes: packedClasses, setups, state, argv },
    };
  }
  return captured.made.definitions;
}

/** Call this as a job starts. Its tasks see the modules as they are now, even if they have to wait for an executor. */
export function captureStateFor(job: object): Captured {
  const [state, setupIds] = [captureState(undefined, addModule), presentSetupIds()];
  const isSame = state && latest.state ? Buffer.compare(state, latest.state) === 0 : state === latest.state;
  if (!isSame || setupIds !== latest.setupIds) latest = { state, setupIds };
  isCaptureIncomplete = false;
  capturedForJobs.set(job, latest);
  return latest;
}

function capturedFor(job: object): Captured {
  if (isCaptureIncomplete) capturedForJobs = new WeakMap();
  const captured = capturedForJobs.get(job);
  // A state from before a setup would undo that setup.
  return captured?.setupIds === presentSetupIds() ? captured : captureStateFor(job);
}

function presentSetupIds(): string {
  return String(currentSetups().map(({ id }) => id));
}

/** Call this on each thread that runs users' functions, before its first task and whenever the version has changed. */
export async function adoptDefinitions(definitions: Definitions): Promise<void> {
  role.isExecutor = true;
  exportedClasses.clear();
  adopted = definitions;
  programArguments().splice(0, Infinity, ...definitions.argv);
  for (const [id, bytes] of definitions.classes) packedClasses.set(id, bytes);
  await findShippedModules();
  // Modules and setups run in the same order as on the driver, because a module may read what a setup has set.
  const adoptModulesBefore = async (moment: number): Promise<void> => {
    for (const source of definitions.modules)
      if ((source.loadedAt ?? 0) < moment && addModule(source)) await adoptModule(source);
  };
  await runSetups(definitions.setups, adoptModulesBefore);
  await adoptModulesBefore(Infinity);
  adoptState(definitions.state, 'job');
}

/** Returns whether the module was not known before. */
function addModule(source: ModuleSource): boolean {
  if (source.packageEntry && !role.isExecutor) addModule(source.packageEntry);
  const known = modules.get(moduleKey(source));
  if (known && (known.loadedAt !== undefined || source.loadedAt === undefined)) return false;
  modules.set(moduleKey(source), source);
  moduleChanges++;
  exportedClasses.clear();
  return true;
}

export function packValue(value: unknown, op: string): Uint8Array {
  const undefinedClasses: object[] = [];
  const definer: Definer = {
    defineModule: addModule,
    defineClass(type) {
      if (!idsByClass.get(type)) undefinedClasses.push(type);
      return idOf(type);
    },
    knownClasses: () => [...packedClasses.keys()].flatMap(id => realm.classesById.get(id)?.f ?? []),
  };
  try {
    let carried: unknown[] = [];
    const bytes = keepingOriginals(() => {
      const graph = ClosureCleaner.clean(value, op, definer);
      carried = graph.classes.map(index => (graph.nodes[index][1] as FunctionNode).classId);
      return encodePlain(graph);
    });
    for (const type of undefinedClasses.filter(each => carried.includes(idOf(each)))) {
      packedClasses.set(idOf(type), type === value ? bytes : packValue(type, op));
    }
    return bytes;
  } finally {
    for (const type of undefinedClasses) if (!packedClasses.has(idOf(type))) idsByClass.delete(type);
  }
}

/**
 * The id is made from the class's text, so that another program with the same class can read its instances from an
 * object file.
 */
function idOf(type: object): string {
  let id = idsByClass.get(type);
  if (id !== undefined) return id;
  id = idFromText(type);
  if (realm.classesById.has(id) && realm.classesById.get(id)?.f !== type) id += `#${realm.classesById.size}`;
  idsByClass.set(type, id);
  realm.classesById.set(id, { f: type as Callable });
  return id;
}

function idFromText(type: object): string {
  return `${(type as Callable).name}#${(spreadKey(String(type)) >>> 0).toString(36)}`;
}

userClasses.nameOf = type => {
  if (!idsByClass.has(type)) {
    const importedBefore = countImported();
    idsByClass.set(type, newNameFor(type));
    isCaptureIncomplete ||= countImported() > importedBefore;
  }
  return idsByClass.get(type);
};

function newNameFor(type: object): string | undefined {
  for (const [id, { f }] of realm.classesById) if (f === type) return id;
  noteLoadedModules();
  const where = findExport(type) ?? findPrivateClass(type);
  if (where) {
    if (!role.isExecutor) {
      addModule(where.source);
      noteImported(where);
    }
    // The name holds no version, because stored records may be read after the module has changed.
    return JSON.stringify({ ...where, source: withoutVersion(where.source) });
  }
  if (!role.isExecutor) return packValue(type, 'parallelize') && idOf(type);
  log.warn(
    'Serializer',
    `The class ${(type as Callable).name} is defined inside a task or a module, where the driver cannot see it, so ` +
      'its instances go on as plain objects. To keep their methods, define or export it at the top level.',
  );
  return undefined;
}

userClasses.named = id => {
  if (id?.startsWith('{')) return exportedClass(id);
  const packed = packedClasses.get(id);
  return realm.classesById.get(id)?.f ?? (packed ? (openValue(packed) as object) : exportedClassWithText(id));
};

const exportedClasses = new Map<string, object | undefined>();
moduleListeners.add(() => exportedClasses.clear());

/** An instance that was cached before its module was loaded again gets the new methods. */
function exportedClass(id: string): object | undefined {
  if (!exportedClasses.has(id)) {
    const { source: request, name, variable } = JSON.parse(id) as ModuleExport;
    const source = latestVersion(withoutVersion(request));
    if (!wasLoaded(source)) noteLoadedModules();
    // Only modules that this program has used are looked at: a stored file must not choose what code is loaded.
    if (!wasLoaded(source) && !modules.has(moduleKey(source))) return undefined;
    exportedClasses.set(id, (role.isExecutor ? requireExport : loadExport)({ source, name, variable }) as object);
  }
  return exportedClasses.get(id);
}

/** An object file may have been written by a program that defined the class itself, while this one imports it. */
function exportedClassWithText(id: string): object | undefined {
  if (!exportedClasses.has(id)) {
    const exported = [...modules.values()].filter(wasLoaded).flatMap(source => membersOf(loadExport({ source })));
    const found = exported.find(
      ([, value]) => typeof value === 'function' && id.startsWith(`${value.name}#`) && idFromText(value) === id,
    );
    exportedClasses.set(id, found?.[1] as object | undefined);
  }
  return exportedClasses.get(id);
}

travelsByName('KeyMap', KeyMap);
travelsByName('UserError', UserError);
