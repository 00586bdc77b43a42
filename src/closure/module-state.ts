// Records the state that a module's functions can reach, to tell later whether it has changed. The search is limited
// and may miss some state, which is acceptable because the result only decides on a warning.
import { EventEmitter } from 'node:events';
import { builtinModules } from 'node:module';
import { isMap, isModuleNamespaceObject, isProxy } from 'node:util/types';
import { loadLibrary } from '../base/installation.ts';
import { isNative } from '../base/obstacles.ts';
import { Contents } from './contents.ts';
import { readFunction } from './function-text.ts';
import { withValues } from './outer-variables.ts';
import { variableOf } from './scope-values.ts';

const MAX_OBJECTS = 3000;
/** Each takes a call to the debugger. */
const MAX_FUNCTIONS = 40;

/** Something that can change: an object, or the name of a variable. */
export type Place = object | string;

interface Variable {
  readonly name: string;
  /** A function that has it in scope. */
  readonly user: object;
  readonly value: unknown;
}

export class ModuleState {
  private readonly objects = new Map<object, Contents>();
  /** The names of the variables that the functions use, and those variables that they assign to. */
  private readonly names = new Set<string>();
  private readonly assigned: Variable[] = [];
  private functionsRead = 0;

  /** Records the present state of everything that `roots` can reach. */
  constructor(roots: readonly unknown[]) {
    const reached = new Set(roots);
    const ofNode = exportsOfNode();
    // The loop also visits what it adds.
    for (const value of reached) {
      if (this.objects.size >= MAX_OBJECTS) break;
      if (!isModulesOwn(value) || ofNode.has(value)) continue;
      this.objects.set(value, new Contents(value));
      for (const part of [...this.readVariables(value), ...partsOf(value)])
        if (Object(part) === part) reached.add(part);
    }
  }

  /** What has changed since. */
  changes(): Place[] {
    const objects = [...this.objects].filter(([, contents]) => !contents.areUnchanged());
    const variables = this.assigned.filter(({ name, user, value }) => !Object.is(value, variableOf(user, name)));
    return [...objects.map(([object]) => object), ...variables.map(({ name }) => name)];
  }

  includes(place: Place): boolean {
    return typeof place === 'string' ? this.names.has(place) : this.objects.has(place);
  }

  private readVariables(user: object): unknown[] {
    if (typeof user !== 'function' || this.functionsRead >= MAX_FUNCTIONS) return [];
    const { uses } = readFunction(Function.prototype.toString.call(user));
    if (uses.length === 0) return [];
    this.functionsRead++;
    const used = withValues(user, uses);
    const assigned = new Map(used.flatMap(([use, value]) => (use.assigns === 'variable' ? [[use.name, value]] : [])));
    for (const [name, value] of assigned) this.assigned.push({ name, user, value });
    for (const [{ name }] of used) this.names.add(name);
    return used.map(([, value]) => value);
  }
}

/** Leaves out what belongs to JavaScript or to the process, and what cannot be looked at without running code. */
function isModulesOwn(value: unknown): value is object {
  if (Object(value) !== value || isProxy(value) || isNative(value)) return false;
  if (value instanceof EventEmitter && 'pipe' in value) return false;
  const isBuiltInPrototype = isNative(Object.getOwnPropertyDescriptor(value, 'constructor')?.value);
  return !isBuiltInPrototype && value !== globalThis && value !== process && !(value instanceof RegExp);
}

/**
 * Node's loaded modules and their members. They are ignored, because their state changes all the time and most code
 * can reach it.
 */
function exportsOfNode(): Set<unknown> {
  const loaded = new Set<string>(Reflect.get(process, 'moduleLoadList'));
  const modules = builtinModules.filter(name => loaded.has(`NativeModule ${name}`)).map(loadLibrary<object>);
  return new Set(modules.flatMap(exports => [exports, ...partsOf(exports)]));
}

function partsOf(object: object): unknown[] {
  if (ArrayBuffer.isView(object)) return [];
  const items = Array.isArray(object) ? object : isMap(object) ? [...Map.prototype.values.call(object)] : undefined;
  if (items) return items.slice(0, MAX_OBJECTS);
  const keys = (isModuleNamespaceObject(object) ? Object.keys(object) : Reflect.ownKeys(object)).slice(0, MAX_OBJECTS);
  const descriptors = keys.map(key => Object.getOwnPropertyDescriptor(object, key));
  return [...descriptors.map(each => each?.get ?? each?.value), Object.getPrototypeOf(object)];
}
