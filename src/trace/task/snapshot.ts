import { isDate, isMap, isRegExp, isSet, isTypedArray } from 'node:util/types';
import { preview } from '../../base/text.ts';

/** An element can be a whole partition, so a copy stops at this many values, */
const MAX_VALUES = 200;
/** and at this many characters in all. */
const MAX_CHARACTERS = 2_000;
const MAX_DEPTH = 8;
const MAX_TEXT = 120;
const CUT = '…';

/** An element as it is now. The next function may well change the original. */
export interface Snapshot {
  readonly value: unknown;
  readonly text: string;
}

/** Copies any value into small, plain data. It calls no getter and advances no iterator. */
export function snapshot(element: unknown): Snapshot {
  let values = MAX_VALUES;
  let characters = MAX_CHARACTERS;

  function copyText(text: string): string {
    const kept = text.slice(0, characters);
    characters -= kept.length;
    return kept === text ? text : kept + CUT;
  }

  function copyAll<Item, Copy>(items: Iterable<Item>, copyOne: (item: Item) => Copy, cut: Copy): Copy[] {
    const copies: Copy[] = [];
    for (const item of items) {
      if (values <= 0) return [...copies, cut];
      copies.push(copyOne(item));
    }
    return copies;
  }

  function copy(value: unknown, depth: number): unknown {
    values--;
    if (typeof value === 'string') return copyText(value);
    if (typeof value === 'function' || typeof value === 'symbol') return preview(value);
    if (typeof value !== 'object' || value === null) return value;
    if (isDate(value)) return new Date(value);
    if (isRegExp(value)) return new RegExp(value);
    if (depth === MAX_DEPTH) return CUT;
    const inner = (item: unknown): unknown => copy(item, depth + 1);
    if (isTypedArray(value) && value.length <= values) {
      values -= value.length;
      return Buffer.isBuffer(value) ? Buffer.from(value) : value.slice();
    }
    if (Array.isArray(value) || isTypedArray(value)) return copyAll<unknown, unknown>(value, inner, CUT);
    if (isSet(value)) return new Set(copyAll(value, inner, CUT));
    if (isMap(value)) return new Map(copyAll(value, ([k, v]): [unknown, unknown] => [inner(k), inner(v)], [CUT, CUT]));
    const field = (key: string): [string, unknown] => {
      const descriptor = Object.getOwnPropertyDescriptor(value, key);
      return [key.slice(0, MAX_TEXT), inner(descriptor?.get ? '[Getter]' : descriptor?.value)];
    };
    return Object.fromEntries(copyAll(Object.keys(value), field, [CUT, CUT]));
  }

  return { value: copy(element, 0), text: preview(element, MAX_TEXT) };
}
