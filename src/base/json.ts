import { UserError } from '../core/support/errors.ts';
import { whyNotCopyable } from './obstacles.ts';
import { isAnyArrayBuffer, isBoxedPrimitive } from './values.ts';

/** Below this depth a value is checked for cycles. Data is rarely so deep, and a cycle always is. */
const PLAIN_DEPTH = 32;

/** Gives the text for NaN or an infinity. `field` is the nearest property that holds it, if there is one. */
type NonFiniteWriter = (value: number, field: string | undefined) => string;

interface Encoding {
  readonly ancestors: Set<unknown>;
  readonly writeNonFinite: NonFiniteWriter;
}

/**
 * Any value as one line of JSON. Plain data reads as from `JSON.stringify`, and what that would lose or refuse
 * has a form too: a Map is an array of `[key, value]`, a Set, a byte array or any other iterable is an array,
 * a BigInt is a number with all its digits, and `undefined` is `null` unless it is a property, which is left out.
 * By default NaN and Infinity are written as those words, which Spark, DuckDB and Python read.
 * A value that has no such form, such as a promise or a function, is refused.
 */
export function toJson(value: unknown, writeNonFinite: NonFiniteWriter = String): string {
  const text = isPlain(value, 0)
    ? JSON.stringify(value)
    : encode(value, undefined, { ancestors: new Set(), writeNonFinite });
  return text ?? 'null';
}

/** Whether `JSON.stringify`, which is several times faster than `encode`, gives the same text. */
function isPlain(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object')
    return typeof value !== 'bigint' && typeof value !== 'function' && typeof value !== 'symbol';
  if (value === null) return true;
  if (depth === PLAIN_DEPTH) return false;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (!isPlain(value[i], depth + 1)) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype || hasToJson(value)) return false;
  for (const key in value) if (!isPlain(value[key as keyof object], depth + 1)) return false;
  return true;
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof (value as { toJSON?: unknown } | null | undefined)?.toJSON === 'function';
}

/** The data that stands for `value`, one level down. */
function standIn(value: unknown): unknown {
  // A Buffer's own `toJSON` gives `{ type, data }`, which a Uint8Array with the same bytes does not.
  if (value instanceof DataView) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (ArrayBuffer.isView(value)) return value;
  if (hasToJson(value)) return value.toJSON();
  if (isAnyArrayBuffer(value)) return new Uint8Array(value);
  if (isBoxedPrimitive(value)) return (value as object).valueOf();
  if (value instanceof RegExp) return String(value);
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  return value;
}

function encode(original: unknown, field: string | undefined, encoding: Encoding): string | undefined {
  const { ancestors } = encoding;
  const value = standIn(original);
  if (typeof value === 'number' && !Number.isFinite(value)) return encoding.writeNonFinite(value, field);
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'function') throw noJsonForm(value.name ? `the function ${value.name}` : 'a function');
  if (typeof value === 'symbol') throw noJsonForm(`the symbol ${String(value)}`);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (ancestors.has(original)) {
    throw new UserError('CIRCULAR_VALUE', 'The value contains itself, so it cannot be written as JSON.', {
      hint: 'Pick the fields that you need, or give the object a toJSON() method.',
    });
  }
  ancestors.add(original);
  const text =
    Symbol.iterator in value ? encodeItems(value as Iterable<unknown>, field, encoding) : encodeFields(value, encoding);
  ancestors.delete(original);
  return text;
}

function encodeItems(items: Iterable<unknown>, field: string | undefined, encoding: Encoding): string {
  return `[${Array.from(items, item => encode(item, field, encoding) ?? 'null').join(',')}]`;
}

function encodeFields(object: object, encoding: Encoding): string {
  const obstacle = (object instanceof Promise || Object.keys(object).length === 0) && whyNotCopyable(object);
  if (obstacle) throw noJsonForm(obstacle.replace(/,.*/, ''));
  const fields = Object.entries(object).flatMap(([key, field]) => {
    const text = encode(field, key, encoding);
    return text === undefined ? [] : `${JSON.stringify(key)}:${text}`;
  });
  return `{${fields.join(',')}}`;
}

function noJsonForm(thing: string): UserError {
  return new UserError('NO_JSON_FORM', `The value cannot be written as JSON, because it holds ${thing}.`, {
    hint:
      thing === 'a promise'
        ? 'Await it, in an async function.'
        : 'Pick the fields that you need, or give the object a toJSON() method.',
  });
}
