import { ByteBuffer } from '../../output/byte-buffer.ts';
import { type PlainValues, viewOf } from '../plain-values.ts';

const MAX_BYTES = 2 ** 20;
const MAX_ENTRIES = 2 ** 16;
/** If nearly all of so many first values differ, the rest are not looked at. */
const TRIAL = 4096;
const MAX_IN_TRIAL = 3900;

export interface Dictionary {
  /** Each different value, once. */
  readonly entries: PlainValues;
  /** For each value, the index of its entry. */
  readonly codes: Int32Array;
}

/** A hash table with open addressing. A slot holds the code of an entry plus 1, or 0 if it is free. */
let slots = new Int32Array(0);
/** For each entry, where it first occurs among the values, and its first and last four bytes. */
let [starts, heads, tails] = [slots, slots, slots];

/** Undefined if the values are too varied to be smaller with a dictionary. Values are compared as bytes. */
export function dictionaryOf({ bytes, count, width }: PlainValues): Dictionary | undefined {
  if (count < 2 || (width > 0 && width < 4)) return undefined;
  // The arrays are made on first use, because every process loads this file.
  if (slots.length === 0) [slots, starts, heads, tails] = [4, 1, 1, 1].map(n => new Int32Array(n * MAX_ENTRIES));
  const view = viewOf(bytes);
  const maxEntries = Math.min(MAX_ENTRIES, count >> 1);
  const shift = Math.clz32(4 * maxEntries - 1);
  slots.fill(0, 0, (-1 >>> shift) + 1);
  const codes = new Int32Array(count);
  const size =
    width === 4 || width === 8
      ? findNumbers(view, width, codes, maxEntries, shift)
      : findValues(view, width, codes, maxEntries, shift);
  if (size < 0) return undefined;
  const entries = new ByteBuffer();
  for (let code = 0; code < size && entries.length <= MAX_BYTES; code++) {
    const start = starts[code];
    entries.addBytes(bytes, start, start + (width || 4 + view.getInt32(start, true)));
  }
  return entries.length > MAX_BYTES ? undefined : { entries: { bytes: entries.contents(), count: size, width }, codes };
}

/** Fills `codes`, and returns the number of entries, or -1 if there are too many. */
function findValues(view: DataView, width: number, codes: Int32Array, maxEntries: number, shift: number): number {
  const mask = -1 >>> shift;
  let size = 0;
  for (let i = 0, at = 0; i < codes.length; i++) {
    const length = width > 0 ? width : 4 + view.getInt32(at, true);
    let slot = hashOf(view, at, length) >>> shift;
    while (slots[slot] !== 0 && !isSame(view, starts[slots[slot] - 1], at, length)) slot = (slot + 1) & mask;
    if (slots[slot] === 0) {
      if (size === maxEntries || (i < TRIAL && size > MAX_IN_TRIAL)) return -1;
      starts[size] = at;
      slots[slot] = ++size;
    }
    codes[i] = slots[slot] - 1;
    at += length;
  }
  return size;
}

/** The same as `findValues`, without a loop over the bytes of each value. */
function findNumbers(view: DataView, width: number, codes: Int32Array, maxEntries: number, shift: number): number {
  const mask = -1 >>> shift;
  let size = 0;
  for (let i = 0, at = 0; i < codes.length; i++, at += width) {
    const head = view.getInt32(at, true);
    const tail = view.getInt32(at + width - 4, true);
    const mixed = Math.imul(head, 0x85ebca6b) + (tail ^ (tail >>> 15));
    let slot = Math.imul(mixed, 0x9e3779b1) >>> shift;
    let code = slots[slot] - 1;
    while (code >= 0 && (heads[code] !== head || tails[code] !== tail)) {
      slot = (slot + 1) & mask;
      code = slots[slot] - 1;
    }
    if (code < 0) {
      if (size === maxEntries || (i < TRIAL && size > MAX_IN_TRIAL)) return -1;
      starts[size] = at;
      heads[size] = head;
      tails[size] = tail;
      code = size++;
      slots[slot] = size;
    }
    codes[i] = code;
  }
  return size;
}

/** Reads four bytes at a time. The last four may overlap those before them. */
function hashOf(view: DataView, at: number, length: number): number {
  const last = at + length - 4;
  let hash = 0;
  for (let word = at; word < last; word += 4) {
    hash = Math.imul(hash ^ view.getInt32(word, true), 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash ^ view.getInt32(last, true), 0x9e3779b1);
  return Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
}

/** Values of different lengths differ in their first four bytes. */
function isSame(view: DataView, first: number, second: number, length: number): boolean {
  const last = length - 4;
  for (let step = 0; step < last; step += 4) {
    if (view.getInt32(first + step, true) !== view.getInt32(second + step, true)) return false;
  }
  return view.getInt32(first + last, true) === view.getInt32(second + last, true);
}
