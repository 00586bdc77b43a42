import type { Configuration } from '../../base/configuration.ts';
import { UserError } from '../../base/errors.ts';
import { CHUNK_SIZE } from '../async/protocol.ts';
import { chunkSink, chunkSource } from '../chunks.ts';
import type { BlockLocation, ByteSink, ByteSource, FileStatus, FileSystem } from '../file-system.ts';
import { displayPath, joinPath, parsePath } from '../path.ts';
import { Exchange, HdfsFailure } from './exchange.ts';
import { attemptOnHdfs, isFailure } from './hdfs-errors.ts';
import { HdfsReader } from './hdfs-reader.ts';
import { NameNodes } from './name-nodes.ts';

interface StatusJson {
  pathSuffix: string;
  type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  length: number;
  blockSize: number;
  modificationTime: number;
}

interface PageJson {
  DirectoryListing: { partialListing: { FileStatuses: { FileStatus: StatusJson[] } }; remainingEntries: number };
}

interface LocatedBlockJson {
  startOffset: number;
  block: { numBytes: number };
  locations: { hostName: string }[];
}

/** HDFS through its REST interface, which needs no JVM on this side. */
export class WebHdfsFileSystem implements FileSystem {
  private readonly nameNodes: NameNodes;

  /** `path` is any qualified path on the file system. */
  constructor(
    path: string,
    private readonly conf: Configuration,
  ) {
    this.nameNodes = attemptOnHdfs('reach', path, () => new NameNodes(path, conf));
  }

  status(path: string): FileStatus | undefined {
    return attemptOnHdfs('look at', path, () => {
      try {
        const { FileStatus: json } = this.nameNodes.ask<{ FileStatus?: StatusJson }>('GET', 'GETFILESTATUS', path);
        if (json) return toStatus(path, json);
        throw new HdfsFailure('Not WebHDFS', 'the server does not answer as WebHDFS does', false);
      } catch (error) {
        // A path that leads through a file is refused as if we had no right to it.
        const isBelowFile = isFailure(error, 'AccessControlException') && /is not a directory/.test(String(error));
        if (isFailure(error, 'FileNotFoundException') || isBelowFile) return undefined;
        throw error;
      }
    });
  }

  list(path: string): FileStatus[] {
    const entries: StatusJson[] = [];
    for (let remaining = Infinity; remaining > 0; ) {
      const startAfter = entries.at(-1)?.pathSuffix;
      const { DirectoryListing: page } = attemptOnHdfs('list', path, () =>
        this.nameNodes.ask<PageJson>('GET', 'LISTSTATUS_BATCH', path, { startAfter }),
      );
      const found = page.partialListing.FileStatuses.FileStatus;
      for (const entry of found) entries.push(entry);
      remaining = found.length > 0 ? page.remainingEntries : 0;
    }
    return entries
      .map(json => toStatus(joinPath(path, json.pathSuffix), json))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  blockLocations({ path, length }: FileStatus): BlockLocation[] {
    if (length === 0) return [];
    return attemptOnHdfs('find the blocks of', path, () => {
      try {
        type Answer = { LocatedBlocks: { locatedBlocks: LocatedBlockJson[] } };
        const { LocatedBlocks } = this.nameNodes.ask<Answer>('GET', 'GET_BLOCK_LOCATIONS', path, { offset: 0, length });
        return LocatedBlocks.locatedBlocks.map(({ startOffset, block, locations }) => ({
          offset: startOffset,
          length: block.numBytes,
          hosts: locations.map(({ hostName }) => hostName),
        }));
      } catch (error) {
        // Gateways in front of HDFS do not know this operation, and reading can do without it.
        if (error instanceof HdfsFailure && /^(IllegalArgument|Param|Query|Unsupported)/.test(error.kind)) return [];
        throw error;
      }
    });
  }

  open(path: string, start: number): ByteSource {
    const reader = new HdfsReader(this.nameNodes, path, start);
    return chunkSource(
      () => attemptOnHdfs('read', path, () => reader.nextChunk()),
      () => reader.close(),
    );
  }

  create(path: string): ByteSink {
    // The DataNode would say so too, but only after we had begun to write.
    if (this.status(path)) throw new UserError('PATH_EXISTS', `${displayPath(path)} already exists.`);
    const blocksize = this.conf.getBytes('dfs.blocksize', 0) || undefined;
    const parameters = { overwrite: false, blocksize, replication: this.conf.get('dfs.replication') };
    const upload = attemptOnHdfs('create', path, () => {
      return new Exchange(
        'PUT',
        this.nameNodes.locate('PUT', 'CREATE', path, parameters),
        this.nameNodes.timeoutSeconds,
      );
    });
    let isOurs = true;
    const step = (call: () => unknown): void => {
      attemptOnHdfs('write', path, () => {
        try {
          call();
        } catch (error) {
          isOurs &&= !isFailure(error, 'FileAlreadyExistsException');
          upload.close();
          throw error;
        }
      });
    };
    const close = (): void => {
      step(() => upload.json());
      upload.close();
    };
    return chunkSink(CHUNK_SIZE, {
      write: bytes => step(() => upload.write(bytes)),
      close,
      abort: () => {
        // It is the DataNode that creates the file. If we merely hung up, it could do so after we had deleted it.
        tryToCleanUp(close);
        if (isOurs) tryToCleanUp(() => this.delete(path));
      },
    });
  }

  makeDirectories(path: string): void {
    attemptOnHdfs('create the directory', path, () => {
      const { boolean: isDone } = this.nameNodes.ask<{ boolean: boolean }>('PUT', 'MKDIRS', path);
      if (!isDone) throw new HdfsFailure('Refused', 'the NameNode declined', false);
    });
  }

  rename(from: string, to: string): void {
    // Without an option, HDFS would move `from` into a directory that is in the way.
    const parameters = { destination: parsePath(to).pathname, renameoptions: 'NONE' };
    attemptOnHdfs(`move ${displayPath(from)} to`, to, () => {
      const answer = this.nameNodes.ask<{ boolean?: boolean }>('PUT', 'RENAME', from, parameters);
      if (answer.boolean === false) throw new HdfsFailure('Refused', 'the NameNode declined', false);
    });
  }

  delete(path: string): void {
    attemptOnHdfs('delete', path, () => {
      const answer = this.nameNodes.ask<{ boolean: boolean }>('DELETE', 'DELETE', path, { recursive: true });
      if (!answer.boolean && this.status(path)) throw new HdfsFailure('Refused', 'the NameNode declined', false);
    });
  }
}

function toStatus(path: string, { type, length, blockSize, modificationTime }: StatusJson): FileStatus {
  const status = { path, isDirectory: type === 'DIRECTORY', length, blockSize, modificationTime };
  return type === 'SYMLINK' ? { ...status, special: 'unreachable' } : status;
}

function tryToCleanUp(step: () => void): void {
  try {
    step();
  } catch {
    // The caller is already dealing with the failure that matters.
  }
}
