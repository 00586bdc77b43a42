// The codecs of Spark's event logs. Except for Zstandard, their framing is that of a Java library and not Hadoop's.
import { loadLibrary } from '../base/installation.ts';
import type { Codec } from '../io/codecs/codec.ts';
import { CODECS } from '../io/codecs/codecs.ts';
import type { CompressedInput } from '../io/codecs/compressed-input.ts';
import { decompressBlock } from '../io/codecs/lz4.ts';
import { snappyUncompress } from '../io/codecs/snappy.ts';

const LZ4_STORED = 0x10;

/** lz4-java: "LZ4Block", a method, then the two lengths and a checksum, little-endian. */
function* readLz4Blocks(input: CompressedInput): Iterable<Uint8Array> {
  while (!input.isAtEnd) {
    const header = input.take(21);
    if (header.toString('latin1', 0, 8) !== 'LZ4Block') throw input.corrupt('a block has no header');
    const block = input.take(header.readUInt32LE(9));
    if ((header[8] & 0xf0) === LZ4_STORED) yield block;
    else yield input.decode(() => decompressBlock(loadLibrary('lz4-napi'), block, header.readUInt32LE(13)));
  }
}

/** snappy-java: a header of 16 bytes, then blocks that each follow their length. */
function* readSnappyStream(input: CompressedInput): Iterable<Uint8Array> {
  if (input.take(16).toString('latin1', 1, 7) !== 'SNAPPY') throw input.corrupt('it has no header');
  while (!input.isAtEnd) {
    const block = input.take(input.take(4).readUInt32BE());
    yield input.decode(() => snappyUncompress(block));
  }
}

/** compress-lzf: "ZV", whether the chunk is compressed, its length and, if it is, the length of its content. */
function* readLzfChunks(input: CompressedInput): Iterable<Uint8Array> {
  while (!input.isAtEnd) {
    const header = input.take(5);
    if (header.toString('latin1', 0, 2) !== 'ZV') throw input.corrupt('a chunk has no header');
    const length = header[2] === 0 ? undefined : input.take(2).readUInt16BE();
    const chunk = input.take(header.readUInt16BE(3));
    yield length === undefined ? chunk : input.decode(() => decompressLzf(chunk, length));
  }
}

/** A control byte below 32 begins a run of literal bytes. Any other gives the length and distance of a repeat. */
function decompressLzf(chunk: Buffer, length: number): Buffer {
  const content = Buffer.allocUnsafe(length);
  let filled = 0;
  for (let at = 0; at < chunk.length; ) {
    const control = chunk[at++];
    if (control < 32) {
      for (const end = at + control + 1; at < end; ) content[filled++] = chunk[at++];
    } else {
      const end = filled + 2 + (control >> 5) + (control >> 5 === 7 ? chunk[at++] : 0);
      for (let from = filled - 1 - ((control & 31) << 8) - chunk[at++]; filled < end; )
        content[filled++] = content[from++];
    }
  }
  if (filled !== length) throw new Error('a chunk has the wrong length');
  return content;
}

/** Ours come last, for a log that was compressed afterwards, as with gzip. */
export const LOG_CODECS: readonly Codec[] = [
  { name: 'lz4', suffixes: ['.lz4'], decompress: readLz4Blocks },
  { name: 'snappy', suffixes: ['.snappy'], decompress: readSnappyStream },
  { name: 'lzf', suffixes: ['.lzf'], decompress: readLzfChunks },
  ...CODECS,
];
