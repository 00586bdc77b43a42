// Reads valid UTF-8 as the UTF-16 code units that JavaScript counts, without making a string.
import type { Encoder } from '../../serializer/encoder.ts';
import * as Tag from '../../serializer/tags.ts';
import { SHORT_STRING } from '../../serializer/value-writer.ts';
import { BAIL_OUT } from './bail-out.ts';

/** By the high four bits of a byte, how many code units it begins. */
const UNITS = Uint8Array.of(1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 2);
const units = new Uint16Array(SHORT_STRING);

export function countUnits(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) count += UNITS[bytes[at] >> 4];
  return count;
}

/** The index after `count` code units, or `end`. It bails out in the middle of a surrogate pair, which has no index. */
export function skipUnits(bytes: Uint8Array, start: number, end: number, count: number): number {
  let left = count;
  for (let at = start; at < end; at++) {
    const size = UNITS[bytes[at] >> 4];
    if (size > left) {
      if (left > 0) throw BAIL_OUT;
      return at;
    }
    left -= size;
  }
  return end;
}

/** Does the same as `output.write(text)`, for a text of fewer than `SHORT_STRING` bytes. */
export function writeUtf8(output: Encoder, bytes: Uint8Array, start: number, end: number): void {
  let count = 0;
  let bits = 0;
  for (let at = start; at < end; ) {
    let code = bytes[at++];
    if (code >= 0xc0) {
      code &= code < 0xe0 ? 0x1f : code < 0xf0 ? 0x0f : 0x07;
      while (at < end && (bytes[at] & 0xc0) === 0x80) code = (code << 6) | (bytes[at++] & 0x3f);
      bits |= code;
      if (code > 0xffff) {
        units[count++] = 0xd800 + ((code - 0x10000) >> 10);
        code = 0xdc00 + (code & 0x3ff);
      }
    }
    units[count++] = code;
  }
  output.reserve(2 * SHORT_STRING + 2);
  const { buffer, view, length } = output;
  if (bits < 256) {
    buffer[length] = Tag.SHORT_LATIN1 + count;
    for (let index = 0; index < count; index++) buffer[length + 1 + index] = units[index];
    output.length = length + 1 + count;
  } else {
    buffer[length] = Tag.UTF16;
    buffer[length + 1] = count;
    for (let index = 0; index < count; index++) view.setUint16(length + 2 + 2 * index, units[index], true);
    output.length = length + 2 + 2 * count;
  }
}
