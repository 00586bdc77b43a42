// Keys compare by value, as Scala's tuples and case classes do: ['a', 1] is the same key as another ['a', 1].
import { UserError } from './errors.ts';

const MAX_DEPTH = 1000;
const BOXES = [Number, String, Boolean, BigInt, Symbol];
const number = new Float64Array(1);
const numberWords = new Int32Array(number.buffer);

/** As in a `Map`, NaN equals itself and 0 equals -0. The order of an object's fields does not count. */
export function keysEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b);
  if (a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) return Array.isArray(a) && Array.isArray(b) && itemsEqual(a, b);
  if (kindOf(a) !== kindOf(b)) return false;
  if (hasOwnEquality(a)) return a.equals(b);
  if (ArrayBuffer.isView(a)) return bytesOf(a).equals(bytesOf(b as ArrayBufferView));
  const [ours, theirs] = [partsOf(a), partsOf(b)];
  if (ours.length !== theirs.length) return false;
  return itemsEqual(ours, theirs) || ours.every(part => theirs.some(other => keysEqual(part, other)));
}

/** The `hashCode` that the key has in Scala, where an array is a tuple. It decides the key's partition. */
export function hashKey(key: unknown, depth = 0): number {
  if (typeof key === 'string') {
    let hash = 0;
    for (let index = 0; index < key.length; index++) hash = (Math.imul(hash, 31) + key.charCodeAt(index)) | 0;
    return hash;
  }
  if (typeof key === 'number') return (key | 0) === key ? key | 0 : hashWideNumber(key);
  if (typeof key === 'boolean') return key ? 1231 : 1237;
  if (typeof key === 'bigint') return hashLong(key);
  if (key === null || key === undefined) return 0;
  if (key instanceof Date) return hashWideNumber(key.getTime());
  return Array.isArray(key) ? hashTuple(key, deeper(depth)) : spreadKey(key, depth);
}

/**
 * A hash for hash tables. `hashKey` would collide too often there: all keys of one partition have the same remainder,
 * and many short strings, such as "Aa" and "BB", have the same hash code.
 */
export function spreadKey(key: unknown, depth = 0): number {
  if (typeof key === 'string') {
    let hash = 0x811c9dc5 | 0;
    for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193);
    return mixBits(hash);
  }
  if (typeof key !== 'number') return spreadOther(key, deeper(depth));
  if ((key | 0) === key) return mixBits(key);
  if (Number.isNaN(key)) return 1;
  number[0] = key;
  return mixBits(mixBits(numberWords[0]) ^ numberWords[1]);
}

/** A key that keeps nothing else alive. */
export function detachKey<K>(key: K): K {
  if (typeof key === 'string') return detachString(key) as K;
  const isTuple = Array.isArray(key) && key.constructor === Array && Object.keys(key).length === key.length;
  return (isTuple ? key.map(detachKey) : key) as K;
}

/**
 * A slice of 13 characters or more is a view of the text that it came from. Keep this function separate: if one variable's
 * `length` is read for both strings and arrays, Node 20 may move the read above the type test, and crash on a number.
 */
function detachString(text: string): string {
  return text.length < 13 ? text : ` ${text}`.slice(1);
}

function spreadOther(key: unknown, depth: number): number {
  if (typeof key !== 'object' || key === null) return (spreadKey(String(key)) + 1) | 0;
  let hash = 0x2545f491;
  if (Array.isArray(key))
    for (let index = 0; index < key.length; index++)
      hash = mixBits((Math.imul(hash, 31) + spreadKey(key[index], depth)) | 0);
  else if (ArrayBuffer.isView(key)) hash = spreadKey(bytesOf(key).toString('latin1'));
  else if (hasOwnEquality(key)) hash = spreadKey(key.valueOf());
  else for (const part of partsOf(key)) hash = (hash + spreadKey(part, depth)) | 0;
  return hash;
}

function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new UserError('NOT_A_KEY', `A key contains itself, or is nested over ${MAX_DEPTH} deep.`, {
    hint: 'Keys compare by value. Use a part of it, such as its id.',
  });
}

function itemsEqual(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (!keysEqual(a[index], b[index])) return false;
  return true;
}

/** A library's date or decimal may keep caches in its fields. Its `valueOf` stands in for Scala's `hashCode`. */
function hasOwnEquality(key: object): key is { equals(other: unknown): boolean } {
  return typeof Reflect.get(key, 'equals') === 'function' && typeof key.valueOf() !== 'object';
}

function kindOf(key: object): unknown {
  if (key instanceof Date) return Date;
  return key instanceof Uint8Array ? Uint8Array : (Object.getPrototypeOf(key) ?? Object.prototype);
}

/** What an object holds, in no particular order. */
function partsOf(key: object): unknown[] {
  const fields = Object.entries(key);
  const prototype = Object.getPrototypeOf(key);
  if (prototype === Object.prototype) return fields;
  const content = contentOf(key);
  // Fields are marked, so that a field of a Map cannot be confused with one of its entries.
  return content ? [...content, ...fields.map(field => ['field', ...field])] : fields;
}

/** What a built-in object holds outside its fields. */
function contentOf(key: object): unknown[] | undefined {
  if (key instanceof Map || key instanceof Set) return [...key];
  if (key instanceof Date || BOXES.some(type => key instanceof type)) return [key.valueOf()];
  if (key instanceof ArrayBuffer) return [new Uint8Array(key)];
  const isText = key instanceof RegExp || key instanceof URL || key instanceof URLSearchParams || key instanceof Error;
  return isText ? [String(key)] : undefined;
}

function bytesOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** A whole number hashes as a Long, and any other as a Double. */
function hashWideNumber(key: number): number {
  if (Number.isSafeInteger(key)) return key ^ Math.floor(key / 2 ** 32);
  if (Number.isNaN(key)) return 0x7ff80000;
  number[0] = key;
  return numberWords[0] ^ numberWords[1];
}

function hashLong(key: bigint): number {
  return Number(BigInt.asIntN(32, key ^ (key >> 32n)));
}

/** By length. Scala's tuples end at 22 items. */
export const TUPLE_SEEDS = Array.from({ length: 32 }, (_, n) =>
  murmurStep(0xcafebabe, n < 23 ? hashKey(`Tuple${n}`) : 0),
);

/** MurmurHash3 over the name of the tuple's class and its items. */
function hashTuple(items: readonly unknown[], depth: number): number {
  let hash = TUPLE_SEEDS[Math.min(items.length, 31)];
  for (let index = 0; index < items.length; index++) hash = murmurStep(hash, hashItem(items[index], depth));
  return mixBits(hash ^ items.length);
}

/** Inside a tuple, Scala hashes a number as the narrowest type that holds it exactly. */
function hashItem(item: unknown, depth: number): number {
  if (typeof item === 'bigint' && BigInt.asIntN(32, item) === item) return Number(item);
  const isFloat = typeof item === 'number' && !Number.isSafeInteger(item) && Math.fround(item) === item;
  return isFloat ? new Int32Array(Float32Array.of(item).buffer)[0] : hashKey(item, depth);
}

export function murmurStep(hash: number, word: number): number {
  const scaled = Math.imul(word, 0xcc9e2d51);
  const mixed = hash ^ Math.imul((scaled << 15) | (scaled >>> 17), 0x1b873593);
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + 0xe6546b64) | 0;
}

/** Spreads the bits of a 32-bit number, so that neighbours give unrelated results. */
export function mixBits(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
