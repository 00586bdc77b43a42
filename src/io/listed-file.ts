// Splits are worked out from a listing, and tasks read them later, perhaps many times. If the file were rewritten in
// between, a job would get some rows of each version. So the listed bytes must stay as they were. There are two ways
// to know that they have:
//
//   - If the listing has the hashes of the file's blocks, each block is checked as it is read (block-hashes.ts).
//   - Otherwise the file's status must be unchanged, unless it has grown. A local file that has grown must have the same
//     samples (fingerprint.ts). A file on HDFS or the copy of a pipe cannot be edited, and has an identity but no version.
//
// What was added to a file is not read.
import { now } from '../base/clock.ts';
import type { ByteSource, FileStatus } from '../core/io/files.ts';
import type { ListedStatus } from '../core/io/splits.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { formatCount } from '../core/support/text.ts';
import { verifiedBytes } from './block-hashes.ts';
import type { FileSystem } from './file-system.ts';
import { fileSystemFor } from './file-systems.ts';
import { fingerprintOf } from './fingerprint.ts';
import { isSameVersion } from './http/remote-files.ts';
import { displayPath, isUrl } from './path.ts';

const REMEDY = 'An RDD keeps its first listing. Make the RDD again to read the file as it is now.';
const URL_REMEDY = `${REMEDY} If the server answers differently each time, download the file and read the copy.`;
/** A check after every read of a local file would slow a fast scan by a tenth. */
const CHECK_MILLISECONDS = 2;

/** Gives the bytes that a file had when it was listed, or throws a `UserError` with the code `FILE_CHANGED`. */
export class ListedFile {
  private readonly fs: FileSystem;
  private readonly isLocal: boolean;
  private needsLastCheck = false;
  private lastCheck = 0;
  /** The status of the file when this was made. It is undefined if the file is missing. */
  readonly status: FileStatus | undefined;

  constructor(
    private readonly path: string,
    private listed: ListedStatus,
    conf: Configuration,
  ) {
    this.fs = fileSystemFor(path, conf);
    this.isLocal = path.startsWith('file:');
    const { fs } = this;
    const status = fs.checksEachRead
      ? { path, isDirectory: false, blockSize: 0, modificationTime: 0, ...listed }
      : fs.status(path);
    this.status = status;
    if (!status) return;
    if (this.isLocal && listed.modificationTime === undefined && !listed.blockHashes) this.adoptCopy(status);
    this.verify(status);
    if (status.length === listed.length) return;
    const what = `Only its first ${formatCount(listed.length)} bytes are read.`;
    log.warn('HadoopRDD', `${displayPath(path)} has grown since it was listed. ${what} ${REMEDY}`);
  }

  open(start: number, length = Infinity): ByteSource {
    const { fs, path, listed } = this;
    const end = Math.min(start + length, listed.length);
    if (start >= end && this.status) return { read: () => 0, close() {} };
    const open = (from: number, count: number): ByteSource => fs.open(path, from, count, listed);
    if (!listed.blockHashes) return this.watched(open(start, end - start), end - start);
    const changed = (): UserError => this.changed('it was rewritten or replaced');
    return verifiedBytes(open, { start, end, fileLength: listed.length }, listed.blockHashes, changed);
  }

  /** A reader calls this when it closes, so a change always fails its task. S3 and HTTP check each response instead. */
  finish(): void {
    if (!this.needsLastCheck) return;
    this.needsLastCheck = false;
    this.verify();
  }

  /** The status of a local file is checked as it is read, so that a task stops soon after a change. */
  private watched(source: ByteSource, length: number): ByteSource {
    let left = length;
    const read = (target: Uint8Array): number => {
      if (left <= 0 || target.length === 0) return 0;
      const count = source.read(target.subarray(0, left));
      left -= count;
      if (count === 0) throw this.shrunk();
      this.needsLastCheck = !this.fs.checksEachRead;
      if (this.isLocal && now() - this.lastCheck >= CHECK_MILLISECONDS) this.verify();
      return count;
    };
    return { read, close: () => source.close() };
  }

  /** This machine's copy of a file has an inode and times of its own. If it looks the same, those must now stay. */
  private adoptCopy(copy: FileStatus): void {
    const { length, fingerprint } = this.listed;
    const isAlike = fingerprint === undefined ? copy.length === length : copy.length >= length && this.hasSameSamples();
    if (!isAlike) throw this.changed("this machine's copy differs from the driver's");
    this.listed = { ...copy, length, fingerprint };
  }

  private verify(current = this.fs.status(this.path)): void {
    const { listed } = this;
    this.lastCheck = now();
    // A file that is deleted while it is open still gives its old bytes.
    if (!current || isUnchanged(listed, current)) return;
    if (current.length < listed.length) throw this.shrunk();
    const hasGrown = current.length > listed.length;
    const isReplaced = listed.identity !== undefined && listed.identity !== current.identity;
    if (hasGrown && isReplaced) throw this.changed('it was replaced');
    if (listed.blockHashes) return;
    const isAppendOnly = listed.identity !== undefined && !isReplaced && !listed.version;
    // An append to the copy of a pipe sets its time just before its length.
    if (isAppendOnly && (hasGrown || this.isLocal)) return;
    if (hasGrown && this.isLocal && this.hasSameSamples()) return;
    throw this.changed(hasGrown ? 'it was rewritten or replaced' : 'it was touched, rewritten or replaced');
  }

  private hasSameSamples(): boolean {
    const { length, fingerprint } = this.listed;
    return fingerprint !== undefined && fingerprint === fingerprintOf(this.fs, this.path, length);
  }

  private shrunk(): UserError {
    return this.changed(`it has shrunk from ${formatCount(this.listed.length)} bytes`);
  }

  private changed(how: string): UserError {
    const message = `${displayPath(this.path)} has changed since it was listed: ${how}.`;
    return new UserError('FILE_CHANGED', message, { hint: isUrl(this.path) ? URL_REMEDY : REMEDY });
  }
}

function isUnchanged(before: ListedStatus, current: FileStatus): boolean {
  if (before.length !== current.length) return false;
  if (before.version) return isSameVersion(before, current);
  if (before.identity && before.identity !== current.identity) return false;
  return before.modificationTime === current.modificationTime;
}
