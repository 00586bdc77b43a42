import type { CompressedInput } from './compressed-input.ts';

/** LZ4 and Zstandard files are both a row of frames, among which those with these numbers hold no content. */
const SKIPPABLE = 0x184d2a5;

export function isSkippable(magic: number): boolean {
  return magic >>> 4 === SKIPPABLE;
}

/** The content of all frames. `readFrame` starts after the magic number. */
export function* readFrames(
  input: CompressedInput,
  magic: number,
  readFrame: (input: CompressedInput) => Iterable<Uint8Array>,
): Iterable<Uint8Array> {
  while (!input.isAtEnd) {
    const found = input.take(4).readUInt32LE();
    if (found === magic) yield* readFrame(input);
    else if (isSkippable(found)) input.take(input.take(4).readUInt32LE());
    else throw input.corrupt('incorrect header');
  }
}
