import { type DataType, isInteger, type ScalarType, typeName } from '../../../schema/data-type.ts';
import { BinaryValues, IntervalValues, JsonValues, StringValues, UuidValues } from './byte-values.ts';
import { BooleanValues, DecimalValues, DoubleValues, FloatValues, IntegerValues } from './number-values.ts';
import { DayValues, TimeOfDayValues, TimestampValues } from './time-values.ts';
import type { GroupState, Values } from './values.ts';

const CLASSES = {
  boolean: BooleanValues,
  double: DoubleValues,
  float: FloatValues,
  float16: FloatValues,
  decimal: DecimalValues,
  day: DayValues,
  timestamp: TimestampValues,
  time: TimeOfDayValues,
  string: StringValues,
  json: JsonValues,
  uuid: UuidValues,
  binary: BinaryValues,
  interval: IntervalValues,
};

/** An empty list of values. Undefined for a type that holds only nulls. */
export function valuesOfType(type: ScalarType, state: GroupState, isGiven: boolean): Values | undefined {
  if (isInteger(type)) return new IntegerValues(type, state, isGiven);
  return type.kind === 'unknown' || type.kind === 'null' ? undefined : new CLASSES[type.kind](type, state, isGiven);
}

const DESCRIPTIONS: Partial<Record<string, string>> = {
  string: 'strings',
  double: 'numbers (DOUBLE)',
  float: 'numbers of 32 bits',
  boolean: 'booleans',
  day: 'Dates at midnight UTC',
  uuid: 'UUIDs',
  binary: 'bytes',
  struct: 'objects',
  list: 'arrays',
  map: 'Maps',
};
const UNIT_NAMES = { ms: 'millisecond', us: 'microsecond', ns: 'nanosecond' };

/** What a column holds, in words that can follow "a column of". */
export function describeValues(type: DataType): string {
  if (isInteger(type)) return `whole numbers of ${type.kind.replace(/\D+/, '')} bits`;
  if (type.kind === 'time') return `times such as "08:15:00.25", to the ${UNIT_NAMES[type.unit]},`;
  if (type.kind === 'timestamp')
    return type.unit === 'ms' ? 'valid Dates' : `valid Dates, to the ${UNIT_NAMES[type.unit]},`;
  return DESCRIPTIONS[type.kind] ?? `the type ${typeName(type)}`;
}

const NEW_TYPE_HINT =
  'An append cannot change a type, so an existing table must first be saved again with that schema.';

/** What to do about a value that a column of this type cannot hold. */
export function misfitHint(value: unknown, type: DataType): string {
  if (typeof value === 'number' && Number.isFinite(value)) {
    if (isInteger(type) && !Number.isInteger(value)) {
      return `Round it, or give the column the type "number" in { schema }. ${NEW_TYPE_HINT}`;
    }
    if (isInteger(type) && !Number.isSafeInteger(value)) {
      return 'A number past 2^53 may have lost digits. Read and compute it as a BigInt, or give the column the type "number" in { schema }.';
    }
    if (type.kind === 'float' && Number.isFinite(Math.fround(value))) {
      return 'A FLOAT keeps only about 7 digits. To round to it, give the column the type "float" in { schema }, or use Math.fround().';
    }
    if (type.kind === 'decimal' && Number(value.toFixed(type.scale)) !== value) {
      return `A save does not round decimals. Round the value with map(), as in Number(x.toFixed(${type.scale})).`;
    }
  }
  if (typeof value === 'string' && (type.kind === 'day' || type.kind === 'timestamp')) {
    return 'It is text. Convert it with map() and new Date(), which takes a time without a zone as local time.';
  }
  if (type.kind === 'string' && typeof value !== 'object')
    return 'A column has one type. Convert the value with map() and String().';
  return 'A column has one type. Convert the value with map(), or use null in its place.';
}
