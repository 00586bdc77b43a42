import type { BlockLocation, ByteSource, FileStatus } from '../../../core/io/files.ts';
import { UserError } from '../../../core/support/errors.ts';
import { attempt } from '../../../io/file-errors.ts';
import type { ByteSink, FileSystem } from '../../../io/file-system.ts';
import { displayPath, joinPath, parsePath } from '../../../io/path.ts';
import { entryAt, fileError, MemoryFile, MemoryFolder, makeFolder, put, remove } from '../../memory-files.ts';

export const LOCAL_BLOCK_SIZE = 32 * 1024 * 1024;

const inMemory = (path: string): string => parsePath(path).pathname;

/** The worker's files, under `file:`. */
export class LocalFileSystem implements FileSystem {
  constructor(private readonly blockSize = LOCAL_BLOCK_SIZE) {}

  status(path: string): FileStatus | undefined {
    const entry = entryAt(inMemory(path));
    if (!entry) return undefined;
    const isDirectory = entry instanceof MemoryFolder;
    const { modificationTime, identity } = entry;
    const { blockSize } = this;
    return {
      path,
      isDirectory,
      length: isDirectory ? 0 : entry.length,
      blockSize,
      modificationTime,
      identity: String(identity),
      version: `${identity}-${modificationTime}`,
    };
  }

  list(path: string, prefix = ''): FileStatus[] {
    const names = attempt('list', path, () => {
      const entry = entryAt(inMemory(path));
      if (entry instanceof MemoryFolder) return [...entry.entries.keys()];
      throw fileError(entry ? 'ENOTDIR' : 'ENOENT');
    });
    return names
      .filter(name => name.startsWith(prefix))
      .sort()
      .flatMap(name => this.status(joinPath(path, name)) ?? []);
  }

  blockLocations(): BlockLocation[] {
    return [];
  }

  open(path: string, start: number): ByteSource {
    const file = attempt('read', path, () => {
      const entry = entryAt(inMemory(path));
      if (entry instanceof MemoryFile) return entry;
      throw fileError(entry ? 'EISDIR' : 'ENOENT');
    });
    let position = start;
    const read = (target: Uint8Array): number => {
      const count = file.read(target, position);
      position += count;
      return count;
    };
    return { read, close() {} };
  }

  create(path: string): ByteSink {
    const file = attempt('create', path, () => {
      if (entryAt(inMemory(path))) throw fileError('EEXIST');
      return put(inMemory(path), new MemoryFile());
    });
    let isOpen = true;
    return {
      write: bytes => file.append(bytes),
      close() {
        isOpen = false;
      },
      abort() {
        if (isOpen) remove(inMemory(path));
        isOpen = false;
      },
    };
  }

  makeDirectories(path: string): void {
    attempt('create the directory', path, () => makeFolder(inMemory(path)));
  }

  rename(from: string, to: string): void {
    attempt(`move ${displayPath(from)} to`, to, () => {
      if (entryAt(inMemory(to))) throw new UserError('PATH_EXISTS', `${displayPath(to)} already exists.`);
      const entry = entryAt(inMemory(from));
      if (!entry) throw fileError('ENOENT');
      put(inMemory(to), entry);
      remove(inMemory(from));
    });
  }

  delete(path: string): void {
    remove(inMemory(path));
  }
}
