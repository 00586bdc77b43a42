// What the core knows of files. A host's file systems list them and open them.

export interface FileStatus {
  /** The qualified path, as Hadoop prints it: `file:/data/a.txt`, `hdfs://host:8020/data/a.txt`. */
  readonly path: string;
  readonly isDirectory: boolean;
  readonly length: number;
  readonly blockSize: number;
  readonly modificationTime: number;
  /** What is neither file nor directory: a pipe or device, or a listed name that leads nowhere, like a broken link. */
  readonly special?: 'stream' | 'unreachable';
  /** The same for every path that leads to this file or directory, and different for one that replaces it. */
  readonly identity?: string;
  /** Changes whenever the content does, where the file system has such a thing: an ETag, or a local file's times. */
  readonly version?: string;
  /** A listing of input may have the hash of each block of the file, or else a hash of some samples. */
  readonly blockHashes?: readonly number[];
  readonly fingerprint?: number;
  /** Why it can be read only from its start, whatever its format. */
  readonly unsplittable?: string;
}

export interface BlockLocation {
  readonly offset: number;
  readonly length: number;
  readonly hosts: readonly string[];
}

export interface SkippedFile {
  readonly path: string;
  readonly reason: 'hidden' | 'empty' | 'directory' | 'loop' | 'stream' | 'unreachable' | 'modified' | 'uncommitted';
}

export interface Listing {
  readonly files: readonly FileStatus[];
  readonly skipped: readonly SkippedFile[];
  /** Where the tables begin. Only the folders below these can be columns. */
  readonly roots?: readonly string[];
}

/** Bytes, read in order. Calls block, whether the bytes come from a disk, a decompressor or a server. */
export interface ByteSource {
  /** Fills the start of `target` and returns how many bytes it put there: 0 only at the end. */
  read(target: Uint8Array): number;
  close(): void;
}

/** What a reader needs to read a split: the content of its file, decompressed, and which range of that is its own. */
export interface SplitBytes {
  readonly path: string;
  readonly start: number;
  /** Readers look at it again after every read, so it may be `Infinity` until the end has been found. */
  readonly end: number;
  /** How many bytes have been taken from the file, if that differs from the number that were read here. */
  readonly compressedBytesRead?: number;
  /** Set if offsets count from the start of the split. `offsetOf` has to decompress all that comes before it. */
  readonly within?: { readonly file: SplitBytes; readonly splitStart: number; offsetOf(offset: number): number };
  /** The content from `position` to the end of the file: a record may run past the end of the split. */
  open(position: number): ByteSource;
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
