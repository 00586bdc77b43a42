// Turns a program's source into a function, and supplies the helpers that it calls.
import { evaluateHere } from '../../base/contexts.ts';
import { Memo } from '../../base/memo.ts';
import { capturedObject } from '../../closure/open.ts';
import { detachKey } from '../../core/support/keys.ts';
import { Broadcast } from '../../rdd/shared-variables/broadcast.ts';
import { roundingError, unitOf, unitWith } from '../../rdd/summaries/sums.ts';
import type { Program } from '../compiler/unit.ts';
import { unlessItFails } from '../failure.ts';
import type { Arena } from './arena.ts';
import { BAIL_OUT } from './bail-out.ts';
import { dataTester } from './captured-data.ts';
import { CodeCache, fewCodes } from './code-cache.ts';
import { isoTime } from './iso-dates.ts';
import { JsonTape } from './json-tape.ts';
import { KeyCache } from './key-cache.ts';
import { writeStored } from './stored-strings.ts';
import { StringJoiner } from './string-joiner.ts';
import * as tokenizers from './tokenizers.ts';
import { UTC_METHODS } from './utc-dates.ts';

/** Runs all the steps on the source's rows from `start` up to `end`. Returns false to bail out. */
export type RecordFunction = (start: number, end: number) => boolean;

/** Cached by source, so that V8 can reuse its optimized code from one task to the next. */
const cache = new Memo<string, unknown>(200);
const { __lookupGetter__: getterOf } = Object.prototype as { __lookupGetter__(name: unknown): unknown };
const { valueOf: dateValueOf, [Symbol.toPrimitive]: dateToPrimitive } = Date.prototype;
const SIZE_GETTERS = new Set([Set, Map].map(({ prototype }) => getterOf.call(prototype, 'size')));

/** Returns undefined if a built-in that the program relies on has been replaced, for example by `sc.setup`. */
export function instantiate(
  program: Program,
  arena: Arena | undefined,
  source: object,
  output: object,
  findCaptured: (version: number) => unknown = capturedObject,
): RecordFunction | undefined {
  return unlessItFails('instantiate', () => {
    const builtIns = evaluate<() => unknown[]>(`() => [${program.builtIns}]`)();
    if (!builtIns.every((f, index) => isOriginal(f, program.builtIns[index]))) return undefined;
    const tools = {
      arena,
      captured: program.captured.map(findCaptured),
      roundingError,
      unitOf,
      unitWith,
      detachKey,
      isPrimitive,
      numeric,
      read,
      CodeCache,
      dataTester,
      fewCodes,
      utc: UTC_METHODS,
      writeStored,
      JsonTape,
      KeyCache,
      StringJoiner,
      isoTime,
      ...tokenizers,
    };
    return evaluate<(...args: object[]) => RecordFunction>(program.code)(tools, source, output);
  });
}

function evaluate<T>(code: string): T {
  return cache.get(code, () => evaluateHere(code)) as T;
}

/** A replacement, a bound function and a proxy all print differently from the native function of that name. */
export function isOriginal(f: unknown, path: string): boolean {
  const key = path.slice(path.endsWith(']') ? path.indexOf('[') : path.lastIndexOf('.') + 1);
  const name = key === '[Symbol.iterator]' ? 'values' : key;
  return typeof f === 'function' && Function.prototype.toString.call(f) === `function ${name}() { [native code] }`;
}

function isPrimitive(value: unknown): boolean {
  return (
    typeof value === 'string' ||
    typeof value === 'number' ||
    typeof value === 'boolean' ||
    value === null ||
    value === undefined
  );
}

/** What an operator that wants a number makes of a primitive or a date. Any other object bails out. */
function numeric(value: unknown): unknown {
  if (isPrimitive(value)) return value;
  const isOrdinaryDate =
    value instanceof Date && value.valueOf === dateValueOf && value[Symbol.toPrimitive] === dateToPrimitive;
  if (!isOrdinaryDate) throw BAIL_OUT;
  return value.valueOf();
}

/** Reads a property of a captured value. A getter could have side effects, so it bails out. */
function read(object: Record<string, unknown>, key: string): unknown {
  if (object instanceof Broadcast && key === 'value') return object.value;
  const getter = getterOf.call(object, key);
  if (getter && !SIZE_GETTERS.has(getter)) throw BAIL_OUT;
  return object[key];
}
