// A module's code is not shipped as text: the executor imports the module too. For that we must know which module
// a value came from, so exports are noted as they are imported.

import { readFileSync } from 'node:fs';
import Module, { createRequire, isBuiltin } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { isModuleNamespaceObject } from 'node:util/types';
import { loadLibrary, packageFile } from '../base/installation.ts';

/** How to load a module: what was written after `import` or `require`, and in which folder. */
export interface ModuleSource {
  readonly kind: 'import' | 'require';
  readonly specifier: string;
  readonly directory: string;
}

/** A module's export or, with no `name`, the module itself. */
export interface ModuleExport {
  readonly source: ModuleSource;
  readonly name?: string;
}

type Exports = Record<string, unknown>;

/** On a machine that cannot see the driver's disk: how to load the copy of each module that was sent, by its key. */
export const shippedModules = new Map<string, () => unknown>();
const IMPORT_STATEMENT = /^import (?!type )[^'"]*from ['"]([^'"]+)/gm;

const noted = new WeakMap<object, ModuleExport>();
const loaded = new Map<string, Exports>();
const failures = new Map<string, unknown>();
const searched = new Set<string>();
const requireDirectories = new WeakMap<object, string>();
let readsTypeScript = false;
let importsTypeScript: Promise<unknown> | undefined;

/** `import(specifier)`, as if it stood in a file of `directory`. */
export async function importModule(specifier: string, directory: string): Promise<Exports> {
  const source = { kind: 'import', specifier, directory } as const;
  const load = standInFor(source);
  if (!load && isOwnFile(specifier)) await enableTypeScriptImports();
  const exports = (load ? await load() : await importerIn(directory)(specifier)) as Exports;
  noteExports(exports, source);
  // Functions in the user's own files use packages too, and nothing tells us when those are imported.
  for (const each of isOwnFile(specifier) ? packagesImportedBy(source) : []) {
    await importModule(each.specifier, each.directory).catch(() => {});
  }
  return exports;
}

/** A `require` for `directory` that reads TypeScript too. */
export function requireFrom(directory: string): NodeJS.Require {
  const plain = createRequire(join(directory, 'tsshell.js'));
  const require = Object.assign((specifier: string): unknown => {
    const source = { kind: 'require', specifier, directory } as const;
    const load = standInFor(source);
    if (!load && isOwnFile(specifier) && !specifier.endsWith('.json')) enableTypeScript();
    const exports = load ? load() : plain(specifier);
    noteExports(exports, source);
    return exports;
  }, plain);
  requireDirectories.set(require, directory);
  return require;
}

/** The folder of a function that `requireFrom` made. */
export function directoryOfRequire(value: object): string | undefined {
  return requireDirectories.get(value);
}

/** Where a value was exported, if it was. */
export function findExport(value: object): ModuleExport | undefined {
  return noted.get(value);
}

/** The same export in this process. What `import` loads must have been imported before. */
export function loadExport({ source, name }: ModuleExport): unknown {
  const key = moduleKey(source);
  if (failures.has(key)) throw failures.get(key);
  const exports = loaded.get(key) ?? requireFrom(source.directory)(source.specifier);
  return name === undefined ? exports : exports[name];
}

export function noteImportFailure(source: ModuleSource, error: unknown): void {
  failures.set(moduleKey(source), error);
}

export function wasLoaded(source: ModuleSource): boolean {
  return loaded.has(moduleKey(source));
}

export function moduleKey({ kind, specifier, directory }: ModuleSource): string {
  return `${kind} ${specifier} ${directory}`;
}

/** Notes the exports of Node's modules and of CommonJS packages that were loaded behind our back, as by a library. */
export function noteLoadedModules(): void {
  const builtIns = (process as { moduleLoadList?: string[] }).moduleLoadList ?? [];
  const names = builtIns.map(entry => entry.replace('NativeModule ', 'node:')).filter(name => isBuiltin(name));
  const { cache } = createRequire(import.meta.url);
  const packages = Object.keys(cache).filter(file => file.includes(`${sep}node_modules${sep}`) && cache[file]?.loaded);
  for (const specifier of [...names, ...packages]) {
    if (searched.size === searched.add(specifier).size) continue;
    const exports = cache[specifier] ? cache[specifier].exports : loadLibrary(specifier);
    noteExports(exports, { kind: 'require', specifier, directory: sep });
  }
}

/** How to load a module that is not to be looked for on the disk. */
function standInFor(source: ModuleSource): (() => unknown) | undefined {
  return source.specifier === 'tsshell' ? () => loadLibrary('tsshell') : shippedModules.get(moduleKey(source));
}

function noteExports(exports: unknown, source: ModuleSource): void {
  if (loaded.get(moduleKey(source)) === exports) return;
  loaded.set(moduleKey(source), exports as Exports);
  // The user's own data is copied as it is now. Only their code is loaded again.
  const isLoadedAgain = (value: unknown): value is object =>
    Object(value) === value && (!isOwnFile(source.specifier) || typeof value === 'function' || isInstance(value));
  const note = (value: unknown, name?: string): void => {
    if (isLoadedAgain(value) && !noted.has(value)) noted.set(value, { source, name });
  };
  note(exports);
  if (Object(exports) !== exports) return;
  // Node's modules have getters that load more, or warn. Compiled ES modules export through getters.
  const readsGetters = isModuleNamespaceObject(exports) || (exports as Exports).__esModule;
  for (const name of Object.keys(exports as Exports)) {
    if (readsGetters || !Object.getOwnPropertyDescriptor(exports, name)?.get) note((exports as Exports)[name], name);
  }
}

function packagesImportedBy(ownFile: ModuleSource, seen = new Set<string>()): ModuleSource[] {
  try {
    const file = createRequire(join(ownFile.directory, 'tsshell.js')).resolve(ownFile.specifier);
    if (seen.size === seen.add(file).size) return [];
    return [...readFileSync(file, 'utf8').matchAll(IMPORT_STATEMENT)].flatMap(([, specifier]) => {
      const source = { kind: 'import', specifier, directory: dirname(file) } as const;
      return isOwnFile(specifier) ? packagesImportedBy(source, seen) : [source];
    });
  } catch {
    // What is missed here travels as text.
    return [];
  }
}

function isInstance(value: unknown): boolean {
  const type = Object.getPrototypeOf(value)?.constructor;
  return typeof type === 'function' && Function.prototype.toString.call(type).startsWith('class');
}

function isOwnFile(specifier: string): boolean {
  return /^(\.|\/|file:)/.test(specifier) && !specifier.includes('/node_modules/');
}

/** tsx takes a fifth of a second to start, so it waits for the first file of the user's own. */
function enableTypeScript(): void {
  if (readsTypeScript) return;
  readsTypeScript = true;
  loadLibrary<{ register(): unknown }>('tsx/cjs/api').register();
}

/** Imported and not required: on Node 20, the CommonJS build of this part of tsx does not find its own hooks. */
function enableTypeScriptImports(): Promise<unknown> {
  enableTypeScript();
  importsTypeScript ??= importerIn(packageFile())('tsx/esm/api').then(tsx => (tsx.register as () => unknown)());
  return importsTypeScript;
}

/** `import()` resolves from the file in which it is written, so we write one, in memory. The bundle itself has none. */
export function importerIn(directory: string): (specifier: string) => Promise<Exports> {
  const file = join(directory, 'tsshell.cjs');
  const module = new Module(file) as Module & { _compile(code: string, file: string): void };
  module._compile('module.exports = specifier => import(specifier);', file);
  return async specifier => {
    const namespace = await module.exports(specifier);
    // Outside a package of "type": "module", tsx makes CommonJS of a .ts file, and Node 20 then sees only a default.
    return isOwnFile(specifier) && namespace.default?.__esModule ? namespace.default : namespace;
  };
}
