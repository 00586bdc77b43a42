import type { BlockLocation, ByteSource, FileStatus } from '../core/io/files.ts';

export interface ByteSink {
  /** Takes the bytes before it returns, so their buffer can be reused. */
  write(bytes: Uint8Array): void;
  /** Finishes the output, and throws if any of it could not be stored. */
  close(): void;
  /** Gives up on the output and frees what it holds. It never throws, and does nothing after `close`. */
  abort(): void;
}

/** What tells one version of a file from another. A server may leave any of it out. */
export type Validators = Partial<Pick<FileStatus, 'length' | 'modificationTime' | 'version'>>;

/** Where files live. Every path is qualified, as in `FileStatus`, and literal: no glob and no percent escapes. */
export interface FileSystem {
  /** Set if `open` itself refuses a file that has changed since it was listed. */
  readonly checksEachRead?: boolean;
  /** Undefined if there is nothing at `path`. */
  status(path: string): FileStatus | undefined;
  /** A directory's entries, in name order. Those whose names do not begin with `prefix` may be left out. */
  list(path: string, prefix?: string): FileStatus[];
  /** Which hosts hold each block of a file. Empty where that has no meaning. */
  blockLocations(file: FileStatus): BlockLocation[];
  /**
   * A caller that wants only `length` bytes may say so, and spare a server the rest. S3 and HTTP refuse to read
   * another version than the `listed` one.
   */
  open(path: string, start: number, length?: number, listed?: Validators): ByteSource;
  /** Whether another program seems to be still adding to a file. It exists where files can also be edited. */
  isBeingWritten?(path: string): boolean;
  /** Makes a new file, and the directories above it. It fails if the file exists. */
  create(path: string): ByteSink;
  makeDirectories(path: string): void;
  /** Moves a file or directory in one step. It fails if `to` exists. */
  rename(from: string, to: string): void;
  /** Removes a file, or a directory and all in it. Nothing there is no error. */
  delete(path: string): void;
  /** Only HDFS has one. An overwrite uses it to keep the permissions of the old output. */
  accessControl?(path: string): AccessControl | undefined;
  /** Only an object store has one, and saves then go through it. */
  multipartUploader?(path: string): MultipartUploader | undefined;
}

/** Owners and groups have numbers on a local disk, and names on HDFS. */
export interface Permissions {
  readonly uid: number | string;
  readonly gid: number | string;
  readonly mode: number;
  /** The access control list of a file on Linux or HDFS. With one, the mode's group bits are only an upper limit. */
  readonly acl?: Buffer | undefined;
  /** The other extended attributes of a local file, such as its security label. */
  readonly attributes?: ReadonlyMap<string, Buffer> | undefined;
}

/** Reads and changes the permissions of qualified paths. */
export interface AccessControl {
  permissionsOf(path: string): Permissions;
  setMode(path: string, mode: number): void;
  setAttribute?(path: string, name: string, value: Buffer): void;
  setAcl?(path: string, acl: Buffer | undefined): void;
  /** Returns false if this user may not do that. Only an administrator may give a file to another user. */
  setOwner(path: string, owner: Partial<Pick<Permissions, 'uid' | 'gid'>>): boolean;
}

export interface Upload {
  readonly path: string;
  readonly id: string;
}

export interface FilledUpload extends Upload {
  /** What `putBlock` returned for each block, in order. */
  readonly blocks: readonly string[];
}

/** Writes a file that appears only when it is completed, which another process may do. */
export interface MultipartUploader {
  start(path: string): Upload;
  /** `number` counts from 1, and `md5` is in base64. Returns what `complete` needs to know of the block. */
  putBlock(upload: Upload, number: number, bytes: Uint8Array, md5: string): string;
  /**
   * Without `overwrite`, a store that can tell refuses to replace a file. An upload that the store no longer knows
   * counts as completed if `isStored` says so.
   */
  complete<U extends FilledUpload>(uploads: readonly U[], overwrite: boolean, isStored: (upload: U) => boolean): void;
  /** An upload that has ended already is no error. */
  abort(uploads: readonly Upload[]): void;
  /** Removes these files, and not the directories that may have the same names. */
  deleteFiles(paths: readonly string[]): void;
}
