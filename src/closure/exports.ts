// Finds the module that exports a value. Such a value is not copied: the executor imports the module and takes it from
// there. Values are matched by identity, so it does not matter how a function came by one, or how it was compiled.
import { isModuleNamespaceObject, isProxy } from '../base/values.ts';
import { hasBuiltInPrototype } from '../serializer/object-description.ts';
import { managesBuffer } from './buffer-uses.ts';
import { scopesOf } from './inspector.ts';
import type { ModuleExport, ModuleSource } from './modules.ts';
import { readVariable, variableOf } from './scope-values.ts';

/** A loaded module. */
export interface Exporter {
  readonly exports: unknown;
  /** Whether it is one of the user's files, and not part of a package or of Node. */
  readonly isOwn: boolean;
  /** How an executor loads it. Undefined if it must not. */
  source(): ModuleSource | undefined;
  /** Whether the program may have given this export another value since the module was loaded. */
  isVariable?(name: string): boolean;
}

/** Limits the search through exported data, which may be large. */
const MAX_NESTED_VALUES = 10_000;

const places = new WeakMap<object, { exporter: Exporter; name?: string; isOwnData: boolean }[]>();
const ownExporters: Exporter[] = [];

export function addExporter(exporter: Exporter): void {
  if (exporter.isOwn) ownExporters.push(exporter);
  for (const [name, value] of [[undefined, exporter.exports] as const, ...membersOf(exporter.exports)]) {
    if (!hasIdentity(value)) continue;
    const isOwnData = exporter.isOwn && isData(value);
    places.set(value, [...(places.get(value) ?? []), { exporter, name, isOwnData }]);
  }
}

/** Where a value is exported, if it is. Of several modules, the one that was added first is chosen. */
export function findExport(
  value: object | symbol,
  isWanted: (exporter: Exporter) => boolean = () => true,
): ModuleExport | undefined {
  for (const { exporter, name, isOwnData } of places.get(value as object) ?? []) {
    // The user's own data is copied as it is now, so that tasks see settings that the program has changed.
    const source = isWanted(exporter) && (!isOwnData || isWriter(value as object)) && exporter.source();
    if (source && !(name && exporter.isVariable?.(name))) return { source, name };
  }
  return undefined;
}

/**
 * Finds a class that a package keeps to itself, such as the `Locale` inside each `DateTime` of Luxon. It is a variable
 * in the scope of something that the package does export, and the executor looks it up there.
 */
export function findPrivateClass(type: object): ModuleExport | undefined {
  const scope = scopesOf(type)
    .filter(each => each !== globalThis)
    .map(each => Object.fromEntries(Object.keys(each).map(name => [name, readVariable(each, name)])))
    .find(each => Object.values(each).includes(type) && Object.keys(each).length > 1);
  const variable = Object.keys(scope ?? {}).find(name => scope?.[name] === type);
  if (!scope || variable === undefined) return undefined;
  for (const neighbour of Object.values(scope)) {
    const place = typeof neighbour === 'function' && places.get(neighbour)?.find(({ exporter }) => !exporter.isOwn);
    const source = place && variableOf(neighbour, variable) === type && place.exporter.source();
    if (source) return { source, name: place.name, variable };
  }
  return undefined;
}

/**
 * The values that the user's modules export in a way that the program can change: in a variable, or inside a plain
 * object or array, and those objects and arrays themselves. These are usually copied, but they can be imported.
 */
export function changeableExports(): Map<unknown, () => ModuleExport | undefined> {
  const found = new Map<unknown, () => ModuleExport | undefined>();
  for (const exporter of ownExporters.toReversed()) {
    const queue = membersOf(exporter.exports).map(([name, value]) => ({ value, path: [name] }));
    // The loop also visits what it adds.
    for (const { value, path } of queue) {
      if (!hasIdentity(value) || found.has(value)) continue;
      if (isContainer(value)) {
        const members = queue.length < MAX_NESTED_VALUES ? membersOf(value).slice(0, MAX_NESTED_VALUES) : [];
        for (const [key, member] of members) queue.push({ value: member, path: [...path, key] });
      }
      found.set(value, () => {
        const source = exporter.source();
        return source && { source, name: path[0], path: path.slice(1) };
      });
    }
  }
  return found;
}

/** The user's modules that an executor may import. */
export function ownSources(): ModuleSource[] {
  return ownExporters.flatMap(exporter => exporter.source() ?? []);
}

/** The exports of each of the user's modules that has this value under this name. */
export function ownModulesExporting(name: string, value: unknown): object[] {
  const hasIt = ({ exports }: Exporter): boolean =>
    membersOf(exports).some(([key, member]) => key === name && Object.is(member, value));
  return ownExporters.filter(hasIt).map(({ exports }) => exports as object);
}

/** Whether a value is a plain object or an array. */
export function isContainer(value: object): boolean {
  return Array.isArray(value) || (isData(value) && Object.prototype.toString.call(value) === '[object Object]');
}

/** Whether a value is a module's namespace, or the object of getters that a compiler or Vitest makes in its place. */
export function isNamespace(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    isModuleNamespaceObject(value) ||
    Object.hasOwn(value, '__esModule') ||
    Object.getOwnPropertyDescriptor(value, Symbol.toStringTag)?.value === 'Module' ||
    Object.getOwnPropertyDescriptor(value, 'default')?.writable === false
  );
}

/** Only a namespace has its getters called. Those of other objects may load more modules, or print warnings. */
export function membersOf(holder: unknown): [name: string, value: unknown][] {
  if (Object(holder) !== holder || ArrayBuffer.isView(holder)) return [];
  const callsGetters = isNamespace(holder);
  return Object.keys(holder as object).flatMap(name => {
    try {
      const value = callsGetters
        ? Reflect.get(holder as object, name)
        : Object.getOwnPropertyDescriptor(holder, name)?.value;
      return [[name, value]];
    } catch {
      // The module has not initialized this export yet.
      return [];
    }
  });
}

/** Whether a plain object collects rows and writes them in batches. A task's copy would lose those that still wait. */
function isWriter(value: object): boolean {
  if (Array.isArray(value) || isNamespace(value)) return false;
  const methods = membersOf(value).filter(([, member]) => typeof member === 'function');
  return managesBuffer(methods.map(([, method]) => Function.prototype.toString.call(method)));
}

function hasIdentity(value: unknown): value is object {
  return Object(value) === value || (typeof value === 'symbol' && Symbol.keyFor(value) === undefined);
}

/** A plain object, an array, a Map, a Date and the like. */
function isData(value: object): boolean {
  if (typeof value !== 'object' || isProxy(value)) return false;
  return Object.getPrototypeOf(value) === null || hasBuiltInPrototype(value);
}
