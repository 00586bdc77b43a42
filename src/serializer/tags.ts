// The first byte of an encoded value. Stored files hold these, so a tag never changes its meaning.

export const UNDEFINED = 0;
export const NULL = 1;
export const FALSE = 2;
export const TRUE = 3;
export const INT32 = 4;
export const DOUBLE = 5;
export const LATIN1 = 6;
export const UTF16 = 7;
export const ARRAY = 8;
export const OBJECT = 9;
export const INSTANCE = 10;
export const BIGINT = 11;
export const DATE = 12;
export const REGEXP = 13;
export const MAP = 14;
export const SET = 15;
export const BYTES = 16;
/** This tag and those above it are the numbers from 0 up. */
export const SMALL_INT = 128;

export const BYTE_ARRAYS = [
  Buffer,
  Uint8Array,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  Uint8ClampedArray,
] as const;
