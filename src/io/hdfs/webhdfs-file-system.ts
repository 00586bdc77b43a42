import type { BlockLocation, ByteSource, FileStatus } from '../../core/io/files.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { UserError } from '../../core/support/errors.ts';
import { CHUNK_SIZE } from '../async/protocol.ts';
import { chunkSink, chunkSource } from '../chunks.ts';
import type { AccessControl, ByteSink, FileSystem } from '../file-system.ts';
import { displayPath, joinPath, parsePath } from '../path.ts';
import { HdfsFailure } from './exchange.ts';
import { attemptOnHdfs, isFailure, isUnknownOperation } from './hdfs-errors.ts';
import { HdfsReader } from './hdfs-reader.ts';
import { HdfsWriter } from './hdfs-writer.ts';
import { NameNodes } from './name-nodes.ts';
import { aclOf, aclSpecOf, permissionsOf } from './permissions.ts';

interface StatusJson {
  pathSuffix: string;
  type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  length: number;
  blockSize: number;
  modificationTime: number;
  /** The inode's number. An append keeps it, and an overwrite does not. */
  fileId?: number;
  owner: string;
  group: string;
  /** In octal. */
  permission: string;
  /** Set if there is an access control list. */
  aclBit?: boolean;
}

interface AclJson {
  AclStatus: { entries: string[] };
}

interface ListingJson {
  FileStatuses: { FileStatus: StatusJson[] };
}

interface PageJson {
  DirectoryListing: { partialListing: ListingJson; remainingEntries: number };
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
    const entries = attemptOnHdfs('list', path, () => {
      try {
        return this.listInPages(path);
      } catch (error) {
        if (!isUnknownOperation(error)) throw error;
        return this.nameNodes.ask<ListingJson>('GET', 'LISTSTATUS', path).FileStatuses.FileStatus;
      }
    });
    return entries
      .map(json => toStatus(joinPath(path, json.pathSuffix), json))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  blockLocations({ path, length }: FileStatus): BlockLocation[] {
    if (length === 0) return [];
    return attemptOnHdfs('find the blocks of', path, () => {
      try {
        type Answer = { LocatedBlocks?: { locatedBlocks: LocatedBlockJson[] } };
        const { LocatedBlocks } = this.nameNodes.ask<Answer>('GET', 'GET_BLOCK_LOCATIONS', path, { offset: 0, length });
        return (LocatedBlocks?.locatedBlocks ?? []).map(({ startOffset, block, locations }) => ({
          offset: startOffset,
          length: block.numBytes,
          hosts: locations.map(({ hostName }) => hostName),
        }));
      } catch (error) {
        // Reading can do without them. What a file that has vanished means, the task that reads it decides.
        if (isUnknownOperation(error) || isFailure(error, 'FileNotFoundException')) return [];
        throw error;
      }
    });
  }

  open(path: string, start: number, length = Infinity): ByteSource {
    const reader = new HdfsReader(this.nameNodes, path, start, start + length);
    return chunkSource(
      () => attemptOnHdfs('read', path, () => reader.nextChunk()),
      () => reader.close(),
    );
  }

  create(path: string): ByteSink {
    // The DataNode would say so too, but only after we had begun to write.
    this.requireFree(path);
    const { conf } = this;
    const layout = {
      blocksize: conf.getBytes('dfs.blocksize', 0) || undefined,
      replication: conf.get('dfs.replication'),
    };
    return chunkSink(CHUNK_SIZE, new HdfsWriter(this.nameNodes, path, { ...layout, ...permissionsOf('file', conf) }));
  }

  makeDirectories(path: string): void {
    attemptOnHdfs('create the directory', path, () => {
      const permissions = permissionsOf('directory', this.conf);
      if (!this.nameNodes.ask<{ boolean: boolean }>('PUT', 'MKDIRS', path, permissions).boolean) throw declined();
    });
  }

  rename(from: string, to: string): void {
    // Without an option, which HttpFS ignores, HDFS would move `from` into a directory that is in the way.
    this.requireFree(to);
    const parameters = { destination: parsePath(to).pathname, renameoptions: 'NONE' };
    const isDone = (): boolean => !this.status(from) && this.status(to) !== undefined;
    attemptOnHdfs(`move ${displayPath(from)} to`, to, () => {
      if (!this.nameNodes.change('RENAME', from, parameters, isDone)) throw declined();
    });
  }

  delete(path: string): void {
    attemptOnHdfs('delete', path, () => {
      const answer = this.nameNodes.ask<{ boolean: boolean }>('DELETE', 'DELETE', path, { recursive: true });
      if (!answer.boolean && this.status(path)) throw declined();
    });
  }

  accessControl(): AccessControl {
    const { nameNodes } = this;
    return {
      permissionsOf: path =>
        attemptOnHdfs('look at', path, () => {
          const { FileStatus: json } = nameNodes.ask<{ FileStatus: StatusJson }>('GET', 'GETFILESTATUS', path);
          const entries = json.aclBit ? nameNodes.ask<AclJson>('GET', 'GETACLSTATUS', path).AclStatus.entries : [];
          return { uid: json.owner, gid: json.group, mode: Number.parseInt(json.permission, 8), acl: aclOf(entries) };
        }),
      setAcl: (path, acl) =>
        attemptOnHdfs('set the access control list of', path, () => {
          nameNodes.ask('PUT', 'SETACL', path, { aclspec: aclSpecOf(acl) });
        }),
      setMode: (path, mode) =>
        attemptOnHdfs('set the permissions of', path, () => {
          nameNodes.ask('PUT', 'SETPERMISSION', path, { permission: mode.toString(8) });
        }),
      setOwner: (path, { uid, gid }) =>
        attemptOnHdfs('set the owner of', path, () => {
          try {
            nameNodes.ask('PUT', 'SETOWNER', path, { owner: uid, group: gid });
            return true;
          } catch (error) {
            if (isFailure(error, 'AccessControlException')) return false;
            throw error;
          }
        }),
    };
  }

  private listInPages(path: string): StatusJson[] {
    const entries: StatusJson[] = [];
    for (let remaining = Infinity; remaining > 0; ) {
      const startAfter = entries.at(-1)?.pathSuffix;
      const { DirectoryListing: page } = this.nameNodes.ask<PageJson>('GET', 'LISTSTATUS_BATCH', path, { startAfter });
      const found = page.partialListing.FileStatuses.FileStatus;
      for (const entry of found) entries.push(entry);
      remaining = found.length > 0 ? page.remainingEntries : 0;
    }
    return entries;
  }

  private requireFree(path: string): void {
    if (this.status(path)) throw new UserError('PATH_EXISTS', `${displayPath(path)} already exists.`);
  }
}

function toStatus(path: string, { type, length, blockSize, modificationTime, fileId }: StatusJson): FileStatus {
  const status = {
    path,
    isDirectory: type === 'DIRECTORY',
    length,
    blockSize,
    modificationTime,
    ...(fileId ? { identity: String(fileId) } : {}),
  };
  return type === 'SYMLINK' ? { ...status, special: 'unreachable' } : status;
}

function declined(): HdfsFailure {
  return new HdfsFailure('Refused', 'the NameNode declined', false);
}
