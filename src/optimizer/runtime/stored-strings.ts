import type { Strings } from '../../columns/strings.ts';
import type { Encoder } from '../../serializer/encoder.ts';
import * as Tag from '../../serializer/tags.ts';
import { SHORT_STRING } from '../../serializer/value-writer.ts';

/** Does the same as `output.write(strings.get(index))`. Most strings are copied as bytes, and never created. */
export function writeStored(output: Encoder, strings: Strings, index: number): void {
  const { bytes, encoding } = strings;
  const start = strings.starts[index];
  const count = strings.ends[index] - start;
  if (count < SHORT_STRING && encoding !== 'utf16le') {
    output.reserve(SHORT_STRING);
    const { buffer, length } = output;
    let bits = 0;
    for (let at = 0; at < count; at++) {
      const byte = bytes[start + at];
      buffer[length + 1 + at] = byte;
      bits |= byte;
    }
    if (bits < 128 || encoding === 'latin1') {
      buffer[length] = Tag.SHORT_LATIN1 + count;
      output.length = length + 1 + count;
      return;
    }
  }
  output.write(strings.get(index));
}
