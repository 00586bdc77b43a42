import { closeSync, openSync, readdirSync, readSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import type { BlockLocation, ByteSource, FileStatus } from '../core/io/files.ts';
import { errorCode, UserError } from '../core/support/errors.ts';
import { attempt } from './file-errors.ts';
import type { ByteSink, FileSystem } from './file-system.ts';
import { makeDirectories, renameIfFree } from './local-writes.ts';
import { displayPath, joinPath, nativePath, parentPath } from './path.ts';

/** A disk has no blocks in HDFS's sense, so Hadoop makes up a size, which then bounds the size of a split. */
export const LOCAL_BLOCK_SIZE = 32 * 1024 * 1024;

/** In milliseconds, how long after its last change a file may count as still being written. */
const WRITER_PAUSE = { least: 1000, most: 3_600_000 };

/** The files of this machine, under `file:`. */
export class LocalFileSystem implements FileSystem {
  constructor(private readonly blockSize = LOCAL_BLOCK_SIZE) {}

  status(path: string): FileStatus | undefined {
    const stats = attempt('look at', path, () => statIfPresent(nativePath(path)));
    if (!stats) return undefined;
    const isDirectory = stats.isDirectory();
    const status = {
      path,
      isDirectory,
      length: stats.size,
      blockSize: this.blockSize,
      modificationTime: stats.mtimeMs,
    };
    if (isDirectory) return { ...status, identity: `${stats.dev}:${stats.ino}` };
    if (!stats.isFile()) return { ...status, special: 'stream' };
    // The device's number is left out, since it differs between the machines that mount one disk.
    // A program can set a file's modification time back, but not its change time.
    return { ...status, identity: String(stats.ino), version: `${stats.ino}-${stats.mtimeMs}-${stats.ctimeMs}` };
  }

  list(path: string, prefix = ''): FileStatus[] {
    const names = attempt('list', path, () => readdirSync(nativePath(path)));
    return names
      .filter(name => name.startsWith(prefix))
      .sort()
      .map(name => joinPath(path, name))
      .map(child => this.status(child) ?? this.unreachable(child));
  }

  blockLocations(): BlockLocation[] {
    return [];
  }

  open(path: string, start: number): ByteSource {
    const fd = attempt('read', path, () => openSync(nativePath(path), 'r'));
    return new LocalSource(path, fd, start);
  }

  /** The longer a file has been written to, the longer its writer may pause. A download soon counts as finished. */
  isBeingWritten(path: string): boolean {
    const stats = attempt('look at', path, () => statIfPresent(nativePath(path)));
    if (!stats) return false;
    const pause = Math.min(Math.max(stats.mtimeMs - stats.birthtimeMs, WRITER_PAUSE.least), WRITER_PAUSE.most);
    return Math.abs(Date.now() - stats.mtimeMs) < pause;
  }

  create(path: string): ByteSink {
    this.makeDirectories(parentPath(path));
    const fd = attempt('create', path, () => openSync(nativePath(path), 'wx'));
    return new LocalSink(path, fd);
  }

  makeDirectories(path: string): void {
    attempt('create the directory', path, () => makeDirectories(nativePath(path)));
  }

  rename(from: string, to: string): void {
    attempt(`move ${displayPath(from)} to`, to, () => {
      if (!renameIfFree(nativePath(from), nativePath(to))) {
        throw new UserError('PATH_EXISTS', `${displayPath(to)} already exists.`);
      }
    });
  }

  delete(path: string): void {
    attempt('delete', path, () => rmSync(nativePath(path), { recursive: true, force: true }));
  }

  private unreachable(path: string): FileStatus {
    const { blockSize } = this;
    return { path, isDirectory: false, length: 0, blockSize, modificationTime: 0, special: 'unreachable' };
  }
}

function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR' || errorCode(error) === 'ELOOP') return undefined;
    throw error;
  }
}

class LocalSource implements ByteSource {
  private isOpen = true;

  constructor(
    private readonly path: string,
    private readonly fd: number,
    private position: number,
  ) {}

  read(target: Uint8Array): number {
    // The system reuses descriptors, so a read after closing could return the bytes of another file.
    if (!this.isOpen) throw new Error(`${displayPath(this.path)} was read after it was closed`);
    const count = attempt('read', this.path, () => readSync(this.fd, target, 0, target.length, this.position));
    this.position += count;
    return count;
  }

  close(): void {
    if (this.isOpen) closeSync(this.fd);
    this.isOpen = false;
  }
}

class LocalSink implements ByteSink {
  private isOpen = true;

  constructor(
    private readonly path: string,
    private readonly fd: number,
  ) {}

  write(bytes: Uint8Array): void {
    if (!this.isOpen) throw new Error(`${displayPath(this.path)} was written after it was closed`);
    attempt('write', this.path, () => writeFileSync(this.fd, bytes));
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    attempt('write', this.path, () => closeSync(this.fd));
  }

  abort(): void {
    if (!this.isOpen) return;
    try {
      this.close();
      rmSync(nativePath(this.path), { force: true });
    } catch {
      // The caller is already dealing with the failure that matters.
    }
  }
}
