// The hash of each block of a file, taken when the file is listed. A task hashes each block again before it uses any of
// its bytes, so it gets exactly the listed bytes, whatever has been done to the file since.
import { type ByteSource, type FileStatus, readFully } from '../core/io/files.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { UserError } from '../core/support/errors.ts';
import { chunkSource } from './chunks.ts';
import { fileSystemFor } from './file-systems.ts';
import { fingerprintOf, hashOf } from './fingerprint.ts';
import { isPart } from './output/target.ts';
import { isUrl } from './path.ts';

const MIN_BLOCK_SIZE = 64 * 1024;
/** Every split carries all the hashes of its file, so a large file has larger blocks. */
const MAX_BLOCKS = 1024;
/** Hashing this much of an input takes a few milliseconds. */
const BUDGET = 8 * 2 ** 20;
/** A file that is still being written gets more, but `first()` on a huge log must not wait for all of it to be read. */
const LARGEST_LIVE_FILE = 256 * 2 ** 20;
/** Hashing a file of this size costs little more than opening it. */
const TINY = 32 * 1024;

/**
 * Hashing reads a whole file, so it is done only where that is cheap or needed. It is needed for a local file that
 * another program is still writing, and for a URL whose server cannot say whether it has changed. `finished` has the
 * paths of files that are known not to change.
 */
export function withHashes(files: readonly FileStatus[], finished: Set<string>, conf: Configuration): FileStatus[] {
  let budget = BUDGET;
  return files.map(file => {
    const { path, length } = file;
    const fs = fileSystemFor(path, conf);
    const hashed = (): FileStatus => ({ ...file, blockHashes: hashBlocks(fs.open(path, 0, length, file), length) });
    if (isUrl(path)) return file.version || file.modificationTime ? file : hashed();
    if (!path.startsWith('file:') || finished.has(path)) return file;
    const isCheap = length <= Math.max(TINY, budget);
    const mayGrow = length <= LARGEST_LIVE_FILE && !isPart(path) && !/\.parquet$/i.test(path);
    if (!isCheap && !(mayGrow && fs.isBeingWritten?.(path)))
      return { ...file, fingerprint: fingerprintOf(fs, path, length) };
    if (isCheap) budget -= length;
    try {
      return hashed();
    } catch (error) {
      // The task that reads this file will say what is wrong with it.
      if (error instanceof UserError) return file;
      throw error;
    }
  });
}

function blockSizeOf(fileLength: number): number {
  return MIN_BLOCK_SIZE * Math.max(1, Math.ceil(fileLength / MAX_BLOCKS / MIN_BLOCK_SIZE));
}

/** Reads one block after the other into the same buffer. A block is shorter than it should be if the file has shrunk. */
function blockReader(source: ByteSource, fileLength: number): (index: number) => Uint8Array {
  const size = blockSizeOf(fileLength);
  const buffer = Buffer.allocUnsafeSlow(Math.min(size, fileLength));
  return index => buffer.subarray(0, readFully(source, buffer.subarray(0, fileLength - index * size)));
}

function hashBlocks(source: ByteSource, fileLength: number): number[] {
  const readBlock = blockReader(source, fileLength);
  try {
    return Array.from({ length: Math.ceil(fileLength / blockSizeOf(fileLength)) }, (_, at) => hashOf(readBlock(at)));
  } finally {
    source.close();
  }
}

/** The bytes of a file from `start` to `end`. It throws the error of `changed` at the first block that differs. */
export function verifiedBytes(
  open: (start: number, length: number) => ByteSource,
  { start, end, fileLength }: { start: number; end: number; fileLength: number },
  hashes: readonly number[],
  changed: () => Error,
): ByteSource {
  const size = blockSizeOf(fileLength);
  let index = Math.floor(start / size);
  const source = open(index * size, Math.min(Math.ceil(end / size) * size, fileLength) - index * size);
  const readBlock = blockReader(source, fileLength);
  const nextBlock = (): Uint8Array | undefined => {
    const offset = index * size;
    if (offset >= end) return undefined;
    const block = readBlock(index);
    if (hashOf(block) !== hashes[index]) throw changed();
    index++;
    return block.subarray(Math.max(0, start - offset), end - offset);
  };
  return chunkSource(nextBlock, () => source.close());
}
