// When a value does not fit the type that its column was expected to have, the column gets a wider type.
import {
  type DataType,
  type DecimalType,
  DOUBLE,
  INT64,
  INTEGER_RANGES,
  isInteger,
  isSameType,
  type ScalarType,
  type Schema,
  STRING,
  struct,
  type TimeUnit,
  timestamp,
} from './data-type.ts';

const UNITS: readonly TimeUnit[] = ['ms', 'us', 'ns'];
/** Spark and DuckDB have no longer decimals. */
export const MAX_PRECISION = 38;

/** A column of doubles that has held only whole numbers. Together with BigInts it makes an int64. */
export const WHOLE_DOUBLES: ScalarType & { isWhole: true } = { ...DOUBLE, isWhole: true };

/** The types to try, in order, when `type` cannot hold a value. */
export function widerTypes(type: ScalarType): ScalarType[] {
  if (isInteger(type)) return [INT64, DOUBLE];
  switch (type.kind) {
    case 'double':
      return [INT64];
    case 'float':
    case 'float16':
    case 'decimal':
      return [DOUBLE, INT64, STRING];
    case 'day':
      return UNITS.map(unit => timestamp(unit));
    case 'timestamp':
      return UNITS.map(unit => timestamp(unit, type.utc));
    case 'time':
    case 'uuid':
      return [STRING];
    case 'binary':
      return [{ kind: 'binary' }];
    default:
      return [];
  }
}

/** A type that holds the values of both. If there is none, the result is `a`, which refuses the values of `b`. */
export function mergeTypes(a: DataType, b: DataType): DataType {
  if (a.kind === 'unknown' || b.kind === 'unknown') return a.kind === 'unknown' ? b : a;
  if (a.kind === 'null' || b.kind === 'null') return a.kind === 'null' ? b : a;
  if (a.kind === 'struct' && b.kind === 'struct') return mergeSchemas(a, b);
  if (a.kind === 'list' && b.kind === 'list') return { kind: 'list', element: mergeTypes(a.element, b.element) };
  if (a.kind === 'map' && b.kind === 'map') {
    return { kind: 'map', key: mergeTypes(a.key, b.key), value: mergeTypes(a.value, b.value) };
  }
  if (isSameType(a, b)) return 'isWhole' in a ? b : a;
  return mergeScalars(a, b) ?? mergeScalars(b, a) ?? a;
}

/** The fields of both, in the order in which they first appear. */
export function mergeSchemas(a: Schema, b: Schema): Schema {
  if (a === b) return a;
  const fields = new Map(a.fields);
  for (const [name, type] of b.fields) fields.set(name, mergeTypes(fields.get(name) ?? type, type));
  return struct(fields);
}

function mergeScalars(a: DataType, b: DataType): DataType | undefined {
  // An int64 cannot hold the greater half of a uint64.
  if ([a, b].every(({ kind }) => kind.startsWith('uint')) && [a, b].some(({ kind }) => kind === 'uint64'))
    return { kind: 'uint64' };
  const decimal = mergeDecimals(a, b) ?? mergeDecimals(b, a);
  if (decimal) return decimal;
  if (isNumeric(a) && isNumeric(b)) return [a, b].every(each => isInteger(each) || 'isWhole' in each) ? INT64 : DOUBLE;
  if (a.kind === 'timestamp' && b.kind === 'day') return a;
  if (a.kind === 'timestamp' && b.kind === 'timestamp') {
    return timestamp(UNITS[Math.max(UNITS.indexOf(a.unit), UNITS.indexOf(b.unit))], a.utc || b.utc);
  }
  if (a.kind === 'binary' && b.kind === 'binary') return { kind: 'binary' };
  return a.kind === 'string' && ['time', 'uuid', 'decimal'].includes(b.kind) ? a : undefined;
}

/** The shortest decimal that holds the values of the decimal `a`, and those of a decimal or an integer `b`. */
function mergeDecimals(a: DataType, b: DataType): DecimalType | undefined {
  if (a.kind !== 'decimal') return undefined;
  const other = isInteger(b) ? { precision: String(INTEGER_RANGES[b.kind][1]).length, scale: 0 } : b;
  if (!('precision' in other)) return undefined;
  const scale = Math.max(a.scale, other.scale);
  const precision = Math.max(a.precision - a.scale, other.precision - other.scale) + scale;
  // If a value needs more digits than that, the save widens its column.
  const limit = Math.max(MAX_PRECISION, a.precision, other.precision);
  return { kind: 'decimal', precision: Math.min(precision, limit), scale };
}

export function isNumeric(type: DataType): boolean {
  return isInteger(type) || ['double', 'float', 'float16', 'decimal'].includes(type.kind);
}
