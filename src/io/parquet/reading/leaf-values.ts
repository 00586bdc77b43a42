// From what a page holds (integers, doubles, bytes) to what the schema says that they mean.
import type { SchemaElement } from 'hyparquet';
import type { BooleanColumn, DateColumn, NumberColumn, OtherColumn, StringColumn } from '../../../columns/batch.ts';
import { Strings } from '../../../columns/strings.ts';
import { UserError } from '../../../core/support/errors.ts';
import { preview } from '../../../core/support/text.ts';
import type { DecimalType } from '../../../schema/data-type.ts';
import { decimalText, EXACT_BELOW, MAX_EXACT_SCALE, unscaledOf } from '../../../schema/decimals.ts';
import { JsonParser } from '../../json/parse.ts';
import { displayPath } from '../../path.ts';
import { typeOfLeaf } from '../column-types.ts';
import { hyparquet } from '../library.ts';
import {
  asBuffer,
  INTERVAL_FIELDS,
  type PlainValues,
  signedBigEndian,
  TICKS_PER_MILLISECOND,
  timeOfDay,
  uuid,
  viewOf,
} from '../plain-values.ts';
import { type Dates, datesOf } from './date-values.ts';
import type { LegacyCalendar } from './legacy-calendar.ts';

/**
 * What a decimal becomes. By default it is a number, and one that has too many digits for that is refused. With
 * `"round"` it is the nearest number, and with `"string"` it is text with all its digits.
 */
type DecimalMode = 'exact' | 'round' | 'string';

export interface ValueOptions {
  readonly bigInt: boolean;
  readonly decimals?: DecimalMode;
}

export interface Leaf extends ValueOptions {
  readonly element: SchemaElement;
  /** For messages. */
  readonly name: string;
  readonly path: string;
  readonly calendar: LegacyCalendar;
}

/** The values of a page or of a dictionary. There are no nulls among them. */
export type LeafValues = NumberColumn | BooleanColumn | (DateColumn & Dates) | StringColumn | OtherColumn;

export function convertValues(plain: PlainValues, leaf: Leaf): LeafValues {
  const { bytes, count, width } = plain;
  const type = typeOfLeaf(leaf.element);
  const view = viewOf(bytes);
  const numbers = (values: Float64Array | Int32Array): LeafValues => ({ kind: 'number', values });
  const others = (get: (index: number) => unknown): LeafValues => ({ kind: 'other', get });
  const fromBytes = (convert: (value: Buffer) => unknown): LeafValues => {
    const ranges = rangesOf(plain);
    return others(index => convert(ranges.bytes.subarray(ranges.starts[index], ranges.ends[index])));
  };
  /** A typed array must begin at a multiple of its width, which the values of a page need not. */
  const aligned = (): ArrayBuffer => new Uint8Array(bytes).buffer;
  switch (type.kind) {
    case 'boolean':
      return { kind: 'boolean', values: bytes };
    case 'double':
      return numbers(new Float64Array(aligned()));
    case 'float':
      return numbers(new Float64Array(new Float32Array(aligned())));
    case 'int8':
    case 'int16':
    case 'int32':
    case 'uint8':
    case 'uint16':
      return numbers(new Int32Array(aligned()));
    case 'uint32':
      return numbers(new Float64Array(new Uint32Array(aligned())));
    case 'int64':
    case 'uint64': {
      const isUnsigned = type.kind === 'uint64';
      if (!leaf.bigInt) return numbers(safeLongs(view, count, isUnsigned, leaf));
      return others(index => (isUnsigned ? view.getBigUint64(8 * index, true) : view.getBigInt64(8 * index, true)));
    }
    case 'decimal':
      return decimals(plain, type, leaf);
    case 'day':
    case 'timestamp':
      return { kind: 'date', ...datesOf(plain, type, leaf.calendar) };
    case 'time': {
      const ticks = (index: number): number => (width === 4 ? view.getInt32(4 * index, true) : longAt(view, index));
      return others(index => timeOfDay(ticks(index), TICKS_PER_MILLISECOND[type.unit]));
    }
    case 'string':
      return { kind: 'string', strings: rangesOf(plain) };
    case 'json': {
      const parser = new JsonParser(leaf.path, true);
      return fromBytes(text => parser.parse(text.toString()));
    }
    case 'uuid':
      return fromBytes(uuid);
    case 'float16':
      return fromBytes(hyparquet().parseFloat16);
    case 'interval':
      return fromBytes(value =>
        Object.fromEntries(INTERVAL_FIELDS.map((name, i) => [name, value.readUInt32LE(4 * i)])),
      );
    case 'binary':
      return fromBytes(value => Buffer.from(value));
    default:
      return others(() => null);
  }
}

function describeLeaf({ name, path }: Leaf): string {
  return `The column ${preview(name)} of ${displayPath(path)}`;
}

/** Where the bytes of each value lie. */
function rangesOf({ bytes, count, width }: PlainValues): Strings {
  const view = viewOf(bytes);
  const [starts, ends] = [new Int32Array(count), new Int32Array(count)];
  const { length } = bytes;
  for (let i = 0, at = 0; i < count; i++) {
    const start = width > 0 ? at : at + 4;
    at = start + (width > 0 ? width : view.getUint32(at, true));
    if (at > length) throw new Error('a value is cut short');
    starts[i] = start;
    ends[i] = at;
  }
  return new Strings(asBuffer(bytes), starts, ends);
}

/** An INT64 as the nearest number. It is made from the two halves, since making a BigInt takes many times as long. */
function longAt(view: DataView, index: number): number {
  return view.getInt32(8 * index + 4, true) * 2 ** 32 + view.getUint32(8 * index, true);
}

function safeLongs(view: DataView, count: number, isUnsigned: boolean, leaf: Leaf): Float64Array {
  const numbers = new Float64Array(count);
  const least = isUnsigned ? 0 : Number.MIN_SAFE_INTEGER;
  for (let i = 0; i < count; i++) {
    const number = longAt(view, i);
    if (number < least || number > Number.MAX_SAFE_INTEGER) {
      throw tooLarge(leaf, isUnsigned ? view.getBigUint64(8 * i, true) : view.getBigInt64(8 * i, true));
    }
    numbers[i] = number;
  }
  return numbers;
}

function tooLarge(leaf: Leaf, value: bigint): UserError {
  return new UserError('UNSAFE_INTEGER', `${describeLeaf(leaf)} holds ${value}, which is too large for a number.`, {
    hint: 'Pass { bigInt: true } to read whole numbers of 64 bits as BigInts.',
  });
}

/** A decimal is a whole number and a scale. One without a fraction and as wide as an INT64 is treated as that. */
function decimals(plain: PlainValues, { precision, scale }: DecimalType, leaf: Leaf): LeafValues {
  const { count, width } = plain;
  const view = viewOf(plain.bytes);
  const ranges = leaf.element.type?.endsWith('BYTE_ARRAY') ? rangesOf(plain) : undefined;
  const exactly = (index: number): bigint => {
    if (ranges) return signedBigEndian(ranges.bytes.subarray(ranges.starts[index], ranges.ends[index]));
    return width === 4 ? BigInt(view.getInt32(4 * index, true)) : view.getBigInt64(8 * index, true);
  };
  if (leaf.decimals === 'string') return { kind: 'other', get: index => decimalText(exactly(index), scale) };
  if (scale === 0 && precision > 9 && leaf.bigInt) return { kind: 'other', get: exactly };

  const values = new Float64Array(count);
  const divisor = Number(`1e${scale}`);
  const limit = scale <= MAX_EXACT_SCALE ? EXACT_BELOW : 0;
  const done = !ranges && width === 8 ? divideLongs(view, divisor, limit, values) : 0;
  for (let i = done; i < count; i++) {
    const unscaled = ranges ? bigEndianAt(ranges, i) : width === 4 ? view.getInt32(4 * i, true) : longAt(view, i);
    values[i] = Math.abs(unscaled) < limit ? unscaled / divisor : longDecimal(exactly(i), scale, leaf);
  }
  return { kind: 'number', values };
}

/** The usual case in a loop of its own. It stops at the first number that is not below `limit`, and returns its index. */
function divideLongs(view: DataView, divisor: number, limit: number, quotients: Float64Array): number {
  let i = 0;
  for (const { length } = quotients; i < length; i++) {
    const unscaled = longAt(view, i);
    if (Math.abs(unscaled) >= limit) break;
    quotients[i] = unscaled / divisor;
  }
  return i;
}

/** A signed number of any length, as the nearest double or close to it. */
function bigEndianAt({ bytes, starts, ends }: Strings, index: number): number {
  const [start, end] = [starts[index], ends[index]];
  let number = start < end && bytes[start] > 127 ? -1 : 0;
  for (let at = start; at < end; at++) number = 256 * number + bytes[at];
  return number;
}

function longDecimal(unscaled: bigint, scale: number, leaf: Leaf): number {
  const number = Number(`${unscaled}e-${scale}`);
  if (leaf.decimals === 'round') return number;
  if (scale === 0 && !Number.isSafeInteger(number)) throw tooLarge(leaf, unscaled);
  if (unscaledOf(number, scale) === unscaled) return number;
  const problem = `holds ${decimalText(unscaled, scale)}, which has too many digits for a number`;
  throw new UserError('INEXACT_DECIMAL', `${describeLeaf(leaf)} ${problem}.`, {
    hint: 'Pass { decimals: "string" } to read decimals as text, which a save writes back exactly, or { decimals: "round" }.',
  });
}

/** The error for a time that `datesOf` has given as NaN. */
export function beyondAnyDate(leaf: Leaf): UserError {
  const message = `${describeLeaf(leaf)} holds a time that is beyond any Date, such as infinity.`;
  return new UserError('UNSUPPORTED_FILE', message, { hint: 'Choose the other columns with { columns: […] }.' });
}
