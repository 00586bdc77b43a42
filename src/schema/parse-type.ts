// The types that a user writes in the option `schema` of a save.
import { isRecord } from '../base/rows.ts';
import { badArgument } from '../core/support/arguments.ts';
import { BOOLEAN, DAY, type DataType, DOUBLE, INT64, type Schema, STRING, struct, timestamp } from './data-type.ts';
import { MAX_PRECISION } from './widening.ts';

const NAMED_TYPES = {
  string: STRING,
  boolean: BOOLEAN,
  number: DOUBLE,
  double: DOUBLE,
  float: { kind: 'float' },
  bigint: INT64,
  int64: INT64,
  int32: { kind: 'int32' },
  int16: { kind: 'int16' },
  int8: { kind: 'int8' },
  day: DAY,
  date: timestamp('ms'),
  timestamp: timestamp('us'),
  timestamp_ntz: timestamp('us', false),
  time: { kind: 'time', unit: 'us', utc: false },
  uuid: { kind: 'uuid' },
  binary: { kind: 'binary' },
} as const satisfies Record<string, DataType>;

type ScalarName = keyof typeof NAMED_TYPES | `decimal(${string})`;

/** A name, `[type]` for a list, an object for a struct, or `new Map([[keyType, valueType]])`. */
export type ParquetType =
  | ScalarName
  | Uppercase<ScalarName>
  | readonly [ParquetType]
  | ReadonlyMap<ParquetType, ParquetType>
  | { readonly [field: string]: ParquetType };

/** Checks the types that a user has written for the fields of the struct at `path`. */
export function parseSchema(given: object, path: string): Schema {
  return struct(Object.entries(given).map(([name, type]) => [name, parseType(type, `${path}.${name}`)]));
}

function parseType(given: unknown, path: string): DataType {
  const inner = (name: string, type: unknown): DataType => parseType(type, `${path}.${name}`);
  if (isRecord(given)) return parseSchema(given, path);
  if (Array.isArray(given) && given.length === 1) return { kind: 'list', element: inner('element', given[0]) };
  if (given instanceof Map && given.size === 1) {
    const [[key, value]] = given;
    return { kind: 'map', key: inner('key', key), value: inner('value', value) };
  }
  const name = typeof given === 'string' ? given.toLowerCase() : '';
  if (Object.hasOwn(NAMED_TYPES, name)) return NAMED_TYPES[name as keyof typeof NAMED_TYPES];
  if (name.startsWith('decimal')) return parseDecimal(name, path);
  const names = [...Object.keys(NAMED_TYPES), 'decimal(p,s)'];
  const hint = `The types are "${names.join('", "')}", [type] for a list, and an object of types for a struct.`;
  throw badArgument(path, 'a type', given, hint);
}

function parseDecimal(name: string, path: string): DataType {
  const [, digits = '0', fraction = '0'] = /^decimal\( *(\d+) *(?:, *(\d+) *)?\)$/.exec(name) ?? [];
  const [precision, scale] = [Number(digits), Number(fraction)];
  if (precision >= 1 && precision <= MAX_PRECISION && scale <= precision) return { kind: 'decimal', precision, scale };
  const hint = `In "decimal(10,2)", 10 is the number of digits (at most ${MAX_PRECISION}), and 2 of them follow the point.`;
  throw badArgument(path, 'a type', name, hint);
}
