// Nearly all data is plain: its items or fields are all there is to it. The encoder asks that of every object, so
// these tests are written for speed. What fails them is taken apart at leisure, in `anatomy.ts`.
import { isDeepStrictEqual } from 'node:util';

/** Up to this length, an array's named fields are found fastest by lifting its items out. */
const FEW_ITEMS = 16;
const lifted = new Array<unknown>(FEW_ITEMS).fill(undefined);
const { pop, push } = Array.prototype;
const { __lookupGetter__: getterOf } = Object.prototype as { __lookupGetter__(name: string): unknown };

/** Whether an extensible array has neither holes nor fields with a name, such as the `index` of a match. */
export function hasOnlyItems(items: unknown[]): boolean {
  if (hasHoles(items)) return false;
  const { length } = items;
  if (length > FEW_ITEMS || items.pop !== pop || items.push !== push) return Object.values(items).length === length;
  // V8 lists the keys of an empty array from a cache, five times faster than it lists those of a pair.
  for (let index = length - 1; index >= 0; index--) lifted[index] = items.pop();
  let isBare = true;
  for (const _ in items) isBare = false;
  for (let index = 0; index < length; index++) {
    items.push(lifted[index]);
    lifted[index] = undefined;
  }
  return isBare;
}

export function hasHoles(items: readonly unknown[]): boolean {
  for (let index = 0; index < items.length; index++) if (items[index] === undefined && !(index in items)) return true;
  return false;
}

/** Whether an array has a symbol for a key, or a field that is not enumerable. This one is slow. */
export function hidesFields(items: readonly unknown[]): boolean {
  return Reflect.ownKeys(items).length > Object.keys(items).length + 1;
}

/** Whether each of an object's properties is among `names`, and holds a value where it might have a getter. */
export function hasOnlyFields(object: object, names: readonly string[]): boolean {
  if (Object.getOwnPropertyNames(object).length > names.length) return false;
  return Object.getOwnPropertySymbols(object).length === 0 && areValues(object, names);
}

export function areValues(object: object, names: readonly string[]): boolean {
  for (let index = 0; index < names.length; index++) if (getterOf.call(object, names[index])) return false;
  return true;
}

/** Whether a typed array has no named fields. Listing the keys of a long one would make a string for each item. */
export function hasOnlyBytes(view: ArrayBufferView): boolean {
  const length = view instanceof DataView ? 0 : (view as Uint8Array).length;
  if (length <= FEW_ITEMS) return Reflect.ownKeys(view).length === length;
  const type = Reflect.get(globalThis, Reflect.get(view, Symbol.toStringTag)) as Uint8ArrayConstructor;
  const prototype = Object.getPrototypeOf(view);
  const bare = new type(view.buffer, view.byteOffset, view.byteLength / type.BYTES_PER_ELEMENT);
  return isDeepStrictEqual(view, prototype === type.prototype ? bare : Object.setPrototypeOf(bare, prototype));
}

const FEW_OBJECTS = 16;

/** The objects met so far in one value. Most values have a handful, which a list searches faster than a `Set`. */
export class SeenObjects {
  private readonly few = new Array<object | undefined>(FEW_OBJECTS).fill(undefined);
  private count = 0;
  private many: Set<object | undefined> | undefined;

  /** False if it was met before. */
  add(object: object): boolean {
    const { few, count } = this;
    if (count === FEW_OBJECTS) {
      this.many ??= new Set(few);
      return this.many.size < this.many.add(object).size;
    }
    for (let index = 0; index < count; index++) if (few[index] === object) return false;
    few[this.count++] = object;
    return true;
  }

  clear(): void {
    while (this.count > 0) this.few[--this.count] = undefined;
    this.many = undefined;
  }
}
