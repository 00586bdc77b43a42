import type { Configuration } from '../base/configuration.ts';
import { codecFor } from './codecs/codecs.ts';
import type { ByteSource } from './file-system.ts';
import { fileSystemFor } from './file-systems.ts';
import type { FileSplit } from './splits.ts';

/** What a reader needs to read a split: the content of its file, decompressed, and which range of that is its own. */
export interface SplitBytes {
  readonly path: string;
  readonly start: number;
  /** Readers look at it again after every read, so it may be `Infinity` until the end has been found. */
  readonly end: number;
  /** How many bytes have been taken from the file, if that differs from the number that were read here. */
  readonly compressedBytesRead?: number;
  /** The content from `position` to the end of the file: a record may run past the end of the split. */
  open(position: number): ByteSource;
}

export function bytesOfSplit(split: Pick<FileSplit, 'path' | 'start' | 'length'>, conf: Configuration): SplitBytes {
  const { path, start, length } = split;
  const fs = fileSystemFor(path, conf);
  const codec = codecFor(path);
  if (!codec) return { path, start, end: start + length, open: position => fs.open(path, position) };

  // A compressed stream can be entered only at its head, so the first split has all of it.
  const bytes = {
    path,
    start: 0,
    end: start === 0 ? Infinity : 0,
    compressedBytesRead: 0,
    open(position: number): ByteSource {
      const file = fs.open(path, 0);
      const read = (target: Uint8Array): number => {
        const count = file.read(target);
        bytes.compressedBytesRead += count;
        return count;
      };
      return skipping(position, codec.decompress({ read, close: () => file.close() }, path));
    },
  };
  return bytes;
}

export function bytesOfFile(path: string, conf: Configuration): SplitBytes {
  return bytesOfSplit({ path, start: 0, length: Infinity }, conf);
}

/** Another range of the same file. */
export function withRange(bytes: SplitBytes, start: number, end: number): SplitBytes {
  return { path: bytes.path, start, end, open: position => bytes.open(position) };
}

/** Reads until `target` is full or the source has ended, and returns how many bytes that was. */
export function readFully(source: ByteSource, target: Uint8Array): number {
  let filled = 0;
  for (let count = -1; count !== 0 && filled < target.length; filled += count) {
    count = source.read(target.subarray(filled));
  }
  return filled;
}

/** Up to `length` bytes from `position` on. */
export function readRange(bytes: SplitBytes, position: number, length: number): Buffer {
  const source = bytes.open(position);
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readFully(source, buffer));
  } finally {
    source.close();
  }
}

function skipping(unwanted: number, source: ByteSource): ByteSource {
  let left = unwanted;
  return {
    read(target) {
      while (left > 0) {
        const count = source.read(target.subarray(0, Math.min(left, target.length)));
        if (count === 0) return 0;
        left -= count;
      }
      return source.read(target);
    },
    close: () => source.close(),
  };
}
