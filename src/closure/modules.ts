// Loads modules, on the driver for the shell and in an executor for its tasks, and keeps track of their versions.

import { loadLibrary } from '../base/installation.ts';
import { UserError } from '../core/support/errors.ts';
import { addExporter } from './exports.ts';
import { type Exports, enableTypeScript, importerIn, importOwnFile, requireIn } from './loaders.ts';
import {
  type FileVersion,
  forgetOwnFiles,
  isOwnFile,
  noteOwnFiles,
  prepareOwnFiles,
  resolveOwnFile,
} from './own-files.ts';
import { newId, role } from './role.ts';
import { variableOf } from './scope-values.ts';
import { shippedModules } from './shipped-modules.ts';

/** How to load a module: what was written after `import` or `require`, and in which folder. */
export interface ModuleSource {
  readonly kind: 'import' | 'require';
  readonly specifier: string;
  readonly directory: string;
  /** For a module of the user's own: the files as the driver loaded them, and after how many reloads. */
  readonly version?: { readonly files: readonly FileVersion[]; readonly reloads: number };
  /**
   * Its place in the order of the driver's modules and setups. It is missing if the module is loaded only when a task
   * asks for it.
   */
  readonly loadedAt?: number;
  /** Set if Node can load it without tsx, which is slow to start. */
  readonly isPlainJavaScript?: boolean;
  /** For a file inside a package: the file that the program imported. It is loaded first, since it may configure the rest. */
  readonly packageEntry?: ModuleSource;
}

/** A module's export or, with no `name`, the module itself. */
export interface ModuleExport {
  readonly source: ModuleSource;
  readonly name?: string;
  /** The properties that lead from the export to a value inside it. */
  readonly path?: readonly string[];
  /** Set if the value is not the export itself, but this outer variable of it. */
  readonly variable?: string;
  /** For a package: a digest of each of its settings, as the driver has it. */
  readonly state?: readonly [name: string, digest: number][];
}

/** Called for each module that the shell loads or reloads. */
export const moduleListeners = new Set<(source: ModuleSource) => void>();

/** In an executor: the error for each export whose module could not be brought to the driver's state. */
export const staleExports = new WeakMap<object, unknown>();

const loaded = new Map<string, Exports>();
/** The version of each module that the driver loaded last. */
const latest = new Map<string, ModuleSource>();
const failures = new Map<string, unknown>();
const loaderPlaces = new WeakMap<object, Omit<ModuleSource, 'specifier'>>();
let reloads = 0;

/** `import(specifier)`, as if it stood in a file of `directory`. */
export async function importModule(specifier: string, directory: string): Promise<Exports> {
  const request = { kind: 'import', specifier, directory } as const;
  if (role.isExecutor) return unlessStale(await importVersion(latestVersion(request)));
  const exports = await importAsItIs(request, reloads);
  noteLoaded(exports, request);
  return exports;
}

/** An `import` for `directory`, as a function that can travel. */
export function importFrom(directory: string): (specifier: string) => Promise<Exports> {
  const load = (specifier: string): Promise<Exports> => importModule(specifier, directory);
  loaderPlaces.set(load, { kind: 'import', directory });
  return load;
}

/** A `require` for `directory` that reads TypeScript too. */
export function requireFrom(directory: string): NodeJS.Require {
  const plain = requireIn(directory);
  const require = Object.assign((specifier: string): unknown => {
    const request = { kind: 'require', specifier, directory } as const;
    if (role.isExecutor) return unlessStale(loadExport({ source: latestVersion(request) }));
    const exports = requireAsItIs(request, plain);
    noteLoaded(exports, request);
    return exports;
  }, plain);
  loaderPlaces.set(require, { kind: 'require', directory });
  return require;
}

/** The kind and the folder of a function that `requireFrom` or `importFrom` made. */
export function placeOfLoader(value: object): Omit<ModuleSource, 'specifier'> | undefined {
  return loaderPlaces.get(value);
}

/** In an executor: loads a module that the driver uses. If that fails, only the tasks that need the module fail. */
export async function adoptModule(source: ModuleSource): Promise<void> {
  const known = latest.get(moduleKey(withoutVersion(source)));
  if (!known || versionId(known) < versionId(source)) latest.set(moduleKey(withoutVersion(source)), source);
  if (source.loadedAt === undefined) return;
  try {
    if (source.kind === 'import') await importVersion(source);
    else loadExport({ source });
  } catch (error) {
    failures.set(moduleKey(source), error);
  }
}

/** On the driver: makes the next import of the user's files read them again. Returns the files that have been edited. */
export function forgetOwnModules(): string[] {
  reloads++;
  return forgetOwnFiles();
}

/** The same export in this process. A module of the kind `import` must have been imported before. */
export function loadExport({ source, name, path = [], variable }: ModuleExport): unknown {
  const key = moduleKey(source);
  if (failures.has(key)) throw failures.get(key);
  if (!loaded.has(key)) noteExports(requireAsItIs(source), source);
  const names = name === undefined ? [] : [name, ...path];
  const value = names.reduce((holder: unknown, each) => (holder as Exports | undefined)?.[each], loaded.get(key));
  return variable === undefined || typeof value !== 'function' ? value : variableOf(value, variable);
}

/** As `loadExport`, for a task. The driver had an object there, so the executor must have one too. */
export function requireExport(where: ModuleExport): unknown {
  const value = unlessStale(loadExport(where));
  if (value !== undefined && value !== null) return value;
  const name = [where.name, ...(where.path ?? [])].join('.');
  const message = `An executor has imported ${where.source.specifier}, but "${name}" is ${value} there.`;
  throw new UserError('CANNOT_TRAVEL', message, {
    hint: 'The program sets it after the module is loaded. Do that inside sc.setup(), which runs on every executor.',
  });
}

/** Records a module that something else has loaded in this process, so that it is not loaded again. */
export function rememberModule(source: ModuleSource, exports: unknown): void {
  loaded.set(moduleKey(source), exports as Exports);
}

export function latestVersion(request: ModuleSource): ModuleSource {
  return latest.get(moduleKey(request)) ?? request;
}

export function withoutVersion({ kind, specifier, directory }: ModuleSource): ModuleSource {
  return { kind, specifier, directory };
}

export function wasLoaded(source: ModuleSource): boolean {
  return loaded.has(moduleKey(source));
}

export function moduleKey(source: ModuleSource): string {
  return `${source.kind} ${source.specifier} ${source.directory} ${versionId(source)}`;
}

function unlessStale<Value>(exported: Value): Value {
  if (staleExports.has(exported as object)) throw staleExports.get(exported as object);
  return exported;
}

function versionId({ version }: ModuleSource): number {
  return Math.max(0, ...(version?.files ?? []).map(({ id }) => id));
}

async function importVersion(source: ModuleSource): Promise<Exports> {
  if (!wasLoaded(source)) noteExports(await importAsItIs(source, source.version?.reloads), source);
  return loadExport({ source }) as Exports;
}

async function importAsItIs(source: ModuleSource, reloads = 0): Promise<Exports> {
  const { specifier, directory, version } = source;
  const load = standInFor(source);
  if (load) return (await load()) as Exports;
  if (!isOwnFile(specifier)) return importerIn(directory)(specifier);
  prepareOwnFiles(version?.files ?? []);
  if (source.isPlainJavaScript && reloads === 0) return importerIn(directory)(specifier);
  return importOwnFile(specifier, directory, reloads);
}

function requireAsItIs(source: ModuleSource, plain = requireIn(source.directory)): unknown {
  const load = standInFor(source);
  if (load) return load();
  if (isOwnFile(source.specifier) && !source.specifier.endsWith('.json') && !source.isPlainJavaScript)
    enableTypeScript();
  prepareOwnFiles(source.version?.files ?? []);
  // tsx takes "./a.js" for "./a.ts" only when a TypeScript file asks for it.
  return plain(
    /^\..*\.js$/.test(source.specifier) ? resolveOwnFile(`${source.directory}/${source.specifier}`) : source.specifier,
  );
}

/** The loader of a module that does not come from the disk: tsshell itself, or a copy that Spark has brought. */
function standInFor(source: ModuleSource): (() => unknown) | undefined {
  return source.specifier === 'tsshell' ? () => loadLibrary('tsshell') : shippedModules.get(moduleKey(source));
}

/** On the driver: gives a version to what the shell has just loaded, unless it is the module that it had before. */
function noteLoaded(exports: unknown, request: ModuleSource): void {
  const known = latest.get(moduleKey(request));
  if (known && loaded.get(moduleKey(known)) === exports) return;
  const version = isOwnFile(request.specifier)
    ? { files: noteOwnFiles(request.specifier, request.directory), reloads }
    : undefined;
  const source = { ...request, version, loadedAt: newId() };
  latest.set(moduleKey(request), source);
  noteExports(exports, source);
  for (const listener of moduleListeners) listener(source);
}

function noteExports(exports: unknown, source: ModuleSource): void {
  if (wasLoaded(source) && loaded.get(moduleKey(source)) === exports) return;
  rememberModule(source, exports);
  addExporter({ exports, isOwn: isOwnFile(source.specifier), source: () => source });
}
