/** Bytes, read in order. Calls block, whether the bytes come from a disk, a decompressor or a server. */
export interface ByteSource {
  /** Fills the start of `target` and returns how many bytes it put there: 0 only at the end. */
  read(target: Uint8Array): number;
  close(): void;
}

export interface ByteSink {
  /** Takes the bytes before it returns, so their buffer can be reused. */
  write(bytes: Uint8Array): void;
  /** Finishes the output, and throws if any of it could not be stored. */
  close(): void;
  /** Gives up on the output and frees what it holds. It never throws, and does nothing after `close`. */
  abort(): void;
}

export interface FileStatus {
  /** The qualified path, as Hadoop prints it: `file:/data/a.txt`, `hdfs://host:8020/data/a.txt`. */
  readonly path: string;
  readonly isDirectory: boolean;
  readonly length: number;
  readonly blockSize: number;
  readonly modificationTime: number;
  /** What is neither file nor directory: a pipe or device, or a listed name that leads nowhere, like a broken link. */
  readonly special?: 'stream' | 'unreachable';
  /** The same for every path that leads to one directory, where links make that possible. */
  readonly identity?: string;
}

export interface BlockLocation {
  readonly offset: number;
  readonly length: number;
  readonly hosts: readonly string[];
}

/** Where files live. Every path is qualified, as in `FileStatus`, and literal: no glob and no percent escapes. */
export interface FileSystem {
  /** Undefined if there is nothing at `path`. */
  status(path: string): FileStatus | undefined;
  /** A directory's entries, in name order. */
  list(path: string): FileStatus[];
  /** Which hosts hold each block of a file. Empty where that has no meaning. */
  blockLocations(file: FileStatus): BlockLocation[];
  open(path: string, start: number): ByteSource;
  /** Makes a new file, and the directories above it. It fails if the file exists. */
  create(path: string): ByteSink;
  makeDirectories(path: string): void;
  /** Moves a file or directory in one step. It fails if `to` exists. */
  rename(from: string, to: string): void;
  /** Removes a file, or a directory and all in it. Nothing there is no error. */
  delete(path: string): void;
}
