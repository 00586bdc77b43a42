import type { BlockLocation, ByteSource, FileStatus } from '../../core/io/files.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { errorCode, UserError } from '../../core/support/errors.ts';
import { redact } from '../../core/support/secrets.ts';
import type { AccessControl, ByteSink, FileSystem, MultipartUploader } from '../../io/file-system.ts';
import { aclOf, aclSpecOf } from '../../io/hdfs/permissions.ts';
import { displayPath, HDFS_SCHEMES, joinPath, parsePath } from '../../io/path.ts';
import { JavaException, type WireValue } from './wire.ts';

/** How much crosses to or from the JVM at once. */
const CHUNK_SIZE = 256 * 1024;

const CONNECTOR_HINT = 'Give Spark the jars for this file system, for example with --conf spark.jars.packages=…';
const KNOWN_FAULTS: Record<string, { code: string; hint?: string }> = {
  FileNotFoundException: { code: 'PATH_NOT_FOUND' },
  FileAlreadyExistsException: { code: 'PATH_EXISTS' },
  AccessControlException: { code: 'PERMISSION_DENIED' },
  AccessDeniedException: { code: 'PERMISSION_DENIED' },
  UnsupportedFileSystemException: { code: 'UNSUPPORTED_SCHEME', hint: CONNECTOR_HINT },
};

type Status = [
  name: string,
  isDirectory: boolean,
  length: number,
  blockSize: number,
  modificationTime: number,
  etag: string | null,
  fileId: string | null,
];

/** Calls `HadoopFiles.java`, in the JVM of the driver or of an executor. */
type CallHadoop = (args: WireValue[]) => WireValue;

/** Whatever Spark's Hadoop can reach, with its own connectors and credentials. */
export class HadoopFileSystem implements FileSystem {
  private readonly settings: string[];

  constructor(
    private readonly hadoop: CallHadoop,
    conf: Configuration,
  ) {
    this.settings = Object.entries(conf.getAll()).flat();
  }

  status(path: string): FileStatus | undefined {
    const status = this.onPath<Status | null>('look at', 'status', path);
    return status ? toFileStatus(path, status) : undefined;
  }

  list(path: string): FileStatus[] {
    return this.onPath<Status[]>('list', 'list', path)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(status => toFileStatus(joinPath(path, status[0]), status));
  }

  blockLocations({ path, length }: FileStatus): BlockLocation[] {
    try {
      const blocks = this.onPath<[number, number, string[]][]>('look at', 'blockLocations', path, length);
      return blocks.map(([offset, length, hosts]) => ({ offset, length, hosts }));
    } catch (error) {
      // What a file that has vanished means, the task that reads it decides.
      if (errorCode(error) === 'PATH_NOT_FOUND') return [];
      throw error;
    }
  }

  open(path: string, start: number): ByteSource {
    const stream = this.onPath<number>('read', 'open', path, start);
    let chunk: Uint8Array = new Uint8Array();
    return {
      read: target => {
        if (chunk.length === 0) chunk = this.call('read', path, ['read', stream, CHUNK_SIZE]);
        const count = Math.min(chunk.length, target.length);
        target.set(chunk.subarray(0, count));
        chunk = chunk.subarray(count);
        return count;
      },
      close: () => this.call('read', path, ['close', stream, null]),
    };
  }

  create(path: string): ByteSink {
    const stream = this.onPath<number>('create', 'create', path);
    let isOpen = true;
    const close = (): void => {
      isOpen = false;
      this.call('write', path, ['close', stream, null]);
    };
    const abort = (): void => {
      if (!isOpen) return;
      try {
        close();
        this.delete(path);
      } catch {
        // The caller is already dealing with the failure that matters.
      }
    };
    return { write: bytes => this.call('write', path, ['write', stream, bytes]), close, abort };
  }

  makeDirectories(path: string): void {
    this.change('create the directory', 'makeDirectories', path);
  }

  rename(from: string, to: string): void {
    this.change('move', 'rename', from, to);
  }

  delete(path: string): void {
    this.change('delete', 'delete', path);
  }

  /** The connectors of object stores only make up their permissions. `viewfs` is a table of HDFS mounts. */
  accessControl(target: string): AccessControl | undefined {
    if (![...HDFS_SCHEMES, 'viewfs'].includes(parsePath(target).scheme)) return undefined;
    return {
      permissionsOf: path => {
        const [uid, gid, mode, entries] = this.onPath<[string, string, number, string[]]>(
          'look at',
          'permissions',
          path,
        );
        return { uid, gid, mode, acl: aclOf(entries) };
      },
      setAcl: (path, acl) => this.onPath('set the access control list of', 'setAcl', path, aclSpecOf(acl)),
      setMode: (path, mode) => this.onPath('set the permissions of', 'setMode', path, mode),
      setOwner: (path, { uid = null, gid = null }) => this.onPath('set the owner of', 'setOwner', path, [uid, gid]),
    };
  }

  /** HDFS offers such uploads too, but there a rename is better. */
  multipartUploader(target: string): MultipartUploader | undefined {
    if (!parsePath(target).scheme.startsWith('s3') || !this.onPath('look at', 'offersUploads', target))
      return undefined;
    const step = (path: string, ...args: WireValue[]): Buffer =>
      Buffer.from(this.onPath<Uint8Array | null>('write', 'upload', path, args) ?? []);
    // The handle is the id that S3 gave, so either engine can abort what the other has left.
    const handle = (id: string): Buffer => Buffer.from(id, 'latin1');
    return {
      start: path => ({ path, id: step(path, 'start').toString('latin1') }),
      putBlock: ({ path, id }, number, bytes) => step(path, 'putBlock', handle(id), number, bytes).toString('latin1'),
      complete(uploads, _overwrite, isStored) {
        for (const upload of uploads) {
          try {
            step(upload.path, 'complete', handle(upload.id), upload.blocks.map(handle));
          } catch (error) {
            if (errorCode(error) !== 'PATH_NOT_FOUND' || !isStored(upload)) throw error;
          }
        }
      },
      abort(uploads) {
        for (const { path, id } of uploads) step(path, 'abort', handle(id));
      },
      deleteFiles: paths => {
        for (const path of paths) if (this.status(path)?.isDirectory === false) this.delete(path);
      },
    };
  }

  /** Hadoop reports some failures only by returning false. */
  private change(verb: string, method: string, path: string, argument?: string): void {
    if (this.onPath(verb, method, path, argument)) return;
    throw new UserError('IO_ERROR', `Cannot ${verb} ${displayPath(path)}: the file system refused.`);
  }

  private onPath<Reply>(verb: string, method: string, path: string, argument: WireValue = null): Reply {
    return this.call(verb, path, [method, path, this.settings, argument]);
  }

  private call<Reply>(verb: string, path: string, args: WireValue[]): Reply {
    try {
      return this.hadoop(args) as Reply;
    } catch (error) {
      if (!(error instanceof JavaException)) throw error;
      const type = /ClassNotFoundException/.test(error.message) ? 'UnsupportedFileSystemException' : error.name;
      const { code, hint } = KNOWN_FAULTS[type] ?? { code: 'IO_ERROR' };
      const [reason] = redact(error.message).split('\n');
      throw new UserError(code, `Cannot ${verb} ${displayPath(path)}: ${reason}`, { hint });
    }
  }
}

function toFileStatus(
  path: string,
  [, isDirectory, length, blockSize, modificationTime, etag, id]: Status,
): FileStatus {
  return {
    path,
    isDirectory,
    length,
    blockSize,
    modificationTime,
    version: etag ?? undefined,
    identity: id ?? undefined,
  };
}
