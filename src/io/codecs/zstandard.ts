import { UserError } from '../../base/errors.ts';
import { loadLibrary } from '../../base/installation.ts';
import { formatBytes } from '../../base/text.ts';
import type { Codec } from './codec.ts';
import type { CompressedInput } from './compressed-input.ts';
import { readFrames } from './frames.ts';

const MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const FLAGS = { singleSegment: 0x20, checksum: 0x04 };
const RUN_LENGTH_BLOCK = 1;
/** The decoder holds a whole window in memory. The `zstd` command stops at the same size. */
const LARGEST_WINDOW = 128 * 2 ** 20;

export const ZSTANDARD: Codec = {
  name: 'zstd',
  suffixes: ['.zst', '.zstd'],
  decompress: input => readFrames(input, MAGIC.readUInt32LE(), readFrame),
};

/**
 * The library is given a block at a time, since a few kilobytes of input can stand for gigabytes. It does not look
 * at the checksum, so that is done here.
 */
function* readFrame(input: CompressedInput): Iterable<Uint8Array> {
  const { Decompress } = loadLibrary<typeof import('fzstd')>('fzstd');
  const { Xxh64 } = loadLibrary<typeof import('@node-rs/xxhash')>('@node-rs/xxhash');
  const checksum = new Xxh64();
  const output: Uint8Array[] = [];
  const decoder = new Decompress(content => output.push(content));
  const header = readHeader(input);
  input.decode(() => decoder.push(Buffer.concat([MAGIC, header])));

  for (let isLast = false; !isLast; ) {
    const head = input.take(3);
    const bits = head.readUIntLE(0, 3);
    isLast = (bits & 1) === 1;
    const body = input.take(((bits >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : bits >> 3);
    const trailer = input.take(isLast && header[0] & FLAGS.checksum ? 4 : 0);
    input.decode(() => decoder.push(new Uint8Array(Buffer.concat([head, body, trailer])), isLast));
    for (const content of output) checksum.update(content);
    if (trailer.length > 0 && trailer.readUInt32LE() !== Number(checksum.digest() & 0xffff_ffffn)) {
      throw input.corrupt('incorrect data check');
    }
    yield* output.splice(0);
  }
}

function readHeader(input: CompressedInput): Buffer {
  const [flags = 0] = input.peek(1);
  const isSingleSegment = (flags & FLAGS.singleSegment) !== 0;
  if (flags & 3) throw input.corrupt('it needs a dictionary');
  const sizeLength = [isSingleSegment ? 1 : 0, 2, 4, 8][flags >> 6];
  const header = input.take((isSingleSegment ? 1 : 2) + sizeLength);
  const window = isSingleSegment
    ? header.subarray(1).reduceRight((size, byte) => 256 * size + byte, 0)
    : 2 ** (10 + (header[1] >> 3)) * (1 + (header[1] & 7) / 8);
  if (window <= LARGEST_WINDOW) return header;
  const { message } = input.corrupt(`its window is over the limit of ${formatBytes(LARGEST_WINDOW)}`);
  throw new UserError('UNSUPPORTED_CODEC', message, { hint: 'If it was made with zstd --long, unpack it first.' });
}
