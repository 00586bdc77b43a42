// How an executor changes one variable, field or collection of a module. `state-restore.ts` decides which.
import { isDeepStrictEqual } from 'node:util';
import { isDate, isMap } from '../base/values.ts';
import { KINDS, kindOf } from '../serializer/kinds.ts';
import { holdsBytes } from './contents.ts';
import { membersOf, ownModulesExporting } from './exports.ts';
import { setVariable, sourceAround } from './inspector.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { asPattern } from './reassigned-exports.ts';
import { variableOf } from './scope-values.ts';
import type { Variable } from './state-places.ts';
import type { StateNode } from './state-snapshot.ts';

/** Thrown for a value of the driver that the executor neither has nor can make. */
export class Unavailable {
  constructor(readonly node?: StateNode) {}
}

export function presentValue(f: object, { name, module }: Variable): unknown {
  return module ? Reflect.get(module, name) : variableOf(f, name);
}

/** An import cannot be assigned to, so it is changed through a function of the module that exports it. */
export function writeVariable(f: object, variable: Variable, value: unknown, isWritten: () => boolean): void {
  if (variable.module) Reflect.set(variable.module, variable.name, value);
  else setVariable(f, variable.name, value);
  if (isWritten()) return;
  const alias = new RegExp(`([\\w$]+)\\s+as\\s+${asPattern(variable.name)}\\s*[,}]`).exec(sourceAround(f)[0]);
  const name = alias?.[1] ?? variable.name;
  noteLoadedModules();
  for (const exports of ownModulesExporting(name, variable.value)) {
    const getter = Object.getOwnPropertyDescriptor(exports, name)?.get;
    for (const neighbour of [getter, ...membersOf(exports).map(([, member]) => member)]) {
      if (typeof neighbour !== 'function' || !Object.is(variableOf(neighbour, name), variable.value)) continue;
      setVariable(neighbour, name, value);
      if (isWritten()) return;
    }
  }
}

export function writeField(holder: object, key: string, value: unknown): void {
  const added = Object.hasOwn(holder, key) ? {} : { enumerable: true, writable: true, configurable: true };
  Reflect.defineProperty(holder, key, { ...added, value });
}

export function setItems(collection: object, items: unknown[]): void {
  const { contents, fill } = KINDS[kindOf(collection)];
  const present = contents?.(collection) ?? [];
  if (present.length === items.length && present.every((item, at) => Object.is(item, items[at]))) return;
  if (Array.isArray(collection) && !Reflect.set(collection, 'length', 0)) throw new Unavailable();
  if (!Array.isArray(collection)) (isMap(collection) ? Map : Set).prototype.clear.call(collection);
  fill?.(collection, items);
}

export function canRefill(own: object, value: object): boolean {
  if (kindOf(own) !== kindOf(value)) return false;
  if (holdsBytes(own)) return own.byteLength === (value as ArrayBuffer).byteLength;
  if (Object.isFrozen(own)) return isDeepStrictEqual(own, value);
  return /^(object|array|map|set|date)$/.test(kindOf(own)) || String(own) === String(value);
}

/** Gives an object the contents of another, so that everything that refers to it sees them. */
export function refill(own: object, value: object): void {
  if (!canRefill(own, value)) throw new Unavailable();
  const kind = kindOf(own);
  if (holdsBytes(own)) bytesOf(own).set(bytesOf(value as ArrayBuffer));
  else if (isDate(own)) own.setTime(Number(value));
  else if (KINDS[kind].contents) setItems(own, KINDS[kind].contents(value));
  else if (kind === 'object') {
    for (const key of Object.keys(own)) Reflect.deleteProperty(own, key);
    Object.defineProperties(own, Object.getOwnPropertyDescriptors(value));
  }
}

function bytesOf(value: ArrayBufferView | ArrayBufferLike): Uint8Array {
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}
