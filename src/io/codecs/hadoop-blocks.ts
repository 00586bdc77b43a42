// Snappy and LZ4 compress one buffer at a time, so Hadoop puts lengths around the buffers (32 bits, big-endian):
//
//     content length │ piece length │ piece │ piece length │ piece … │ content length │ …
import { chunkSink } from '../chunks.ts';
import type { ByteSink } from '../file-system.ts';
import type { CompressedInput } from './compressed-input.ts';

/** Even if it grows, a piece of this size fits the 256 KiB buffer in which Hadoop reads it. */
const PIECE_SIZE = 128 * 1024;

export function* readHadoopBlocks(
  input: CompressedInput,
  decompress: (piece: Buffer, maxLength: number) => Uint8Array,
): Iterable<Uint8Array> {
  while (!input.isAtEnd) {
    for (let left = input.take(4).readUInt32BE(); left > 0; ) {
      const piece = input.take(input.take(4).readUInt32BE());
      const content = input.decode(() => decompress(piece, left));
      if (content.length > left) throw input.corrupt('a block is longer than it says');
      left -= content.length;
      yield content;
    }
  }
}

export function writeHadoopBlocks(sink: ByteSink, compress: (content: Uint8Array) => Uint8Array): ByteSink {
  return chunkSink(PIECE_SIZE, {
    write(content) {
      const piece = compress(content);
      const lengths = Buffer.alloc(8);
      lengths.writeUInt32BE(content.length, 0);
      lengths.writeUInt32BE(piece.length, 4);
      sink.write(Buffer.concat([lengths, piece]));
    },
    close: () => sink.close(),
    abort: () => sink.abort(),
  });
}
