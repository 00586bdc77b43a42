// A pipe can be read once, by one process, from its head. Tasks need a file, so the driver copies it to one.

import {
  appendFileSync,
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statfsSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isatty } from 'node:tty';
import { now } from '../base/clock.ts';
import { loadLibrary } from '../base/installation.ts';
import { sleep } from '../base/output.ts';
import { privateDirectory } from '../base/scratch.ts';
import type { FileStatus } from '../core/io/files.ts';
import { type FileSplit, makeSplit, type SplitPlan } from '../core/io/splits.ts';
import { errorCode, UserError } from '../core/support/errors.ts';
import { formatBytes } from '../core/support/text.ts';
import { copyBytes } from './chunks.ts';
import { attempt } from './file-errors.ts';
import { LocalFileSystem } from './local-file-system.ts';
import { displayPath, parsePath, pathName } from './path.ts';

export const MAX_SPOOL_SIZE_KEY = 'spark.tsshell.stdin.maxSize';

/** Whether tasks could not read this file themselves. The kernel's files give no true length. */
export function needsSpooling({ path, special }: FileStatus): boolean {
  return special === 'stream' || descriptorOf(path) !== undefined || /^file:\/(proc|sys)\//.test(path);
}

/** In an executor, `/dev/stdin` and `/dev/fd/63` would be its own descriptors and not the driver's. */
function descriptorOf(path: string): number | undefined {
  const match = /^file:\/(?:dev\/stdin|(?:dev|proc\/self)\/fd\/(\d+))$/.exec(path);
  return match ? Number(match[1] ?? 0) : undefined;
}

const LINE_FEED = 10;
const BUFFER_SIZE = 2 ** 20;
const SPLIT_SIZE = 8 * 2 ** 20;

/** What a descriptor has given is gone from it, so all who read it share one copy. */
const ofDescriptors = new Map<string, Spool>();

export function spoolOf(path: string, scratch: string, maxSize: number): Spool {
  const descriptor = descriptorOf(path);
  if (descriptor === undefined)
    return new Spool(path, join(mkdtempSync(join(scratch, 'input_')), pathName(path)), maxSize);
  const copy = join(privateDirectory(scratch, 'input'), descriptor === 0 ? 'stdin' : `fd_${descriptor}`);
  const spool = ofDescriptors.get(copy) ?? new Spool(path, copy, maxSize);
  ofDescriptors.set(copy, spool);
  return spool;
}

/** The copy of a pipe. It grows only while someone calls for it to, and by whole lines where it can. */
export class Spool {
  readonly name: string;
  /** The copy's qualified path. */
  path: string;
  hasEnded = false;
  length = 0;
  /** Where the last line feed in the copy ends. */
  linesEnd = 0;
  private readonly fd: number;
  private readonly limit: number;
  private readonly buffer = Buffer.allocUnsafe(BUFFER_SIZE);
  /** So many bytes of an unfinished line wait in the buffer. */
  private held = 0;
  /** A named pipe that nobody has opened for writing yet reads as if it had ended. */
  private awaitsWriter: boolean;
  /** The bytes before this offset have been streamed and dropped, and do not count towards the limit. */
  private dropped = 0;
  private readonly trimmedCopy: string;
  private stream: object | undefined;

  constructor(
    private readonly source: string,
    private copy: string,
    private readonly maxSize: number,
  ) {
    const descriptor = descriptorOf(source);
    const flags = constants.O_RDONLY | constants.O_NONBLOCK;
    this.name = descriptor === 0 ? 'standard input' : displayPath(source);
    this.path = `file:${copy}`;
    this.trimmedCopy = join(dirname(copy), 'trimmed', basename(copy));
    this.fd = descriptor ?? attempt('read', source, () => openSync(parsePath(source).pathname, flags));
    if (isatty(this.fd)) {
      this.closeSource();
      throw new UserError('INPUT_IS_TERMINAL', `Cannot read ${this.name}: it is a terminal.`, {
        hint: `Pipe the data in: cat data.txt | tsshell -e 'sc.textFile("-").count()'`,
      });
    }
    this.awaitsWriter = descriptor === undefined && fstatSync(this.fd).isFIFO();
    attempt('write', this.path, () => writeFileSync(copy, ''));
    const disk = statfsSync(copy);
    this.limit = Math.min(maxSize, (disk.bavail * disk.bsize) / 2);
  }

  /** Copies until the pipe ends, the time is up, or nothing has come for `quietMilliseconds`. A call with a
   * time limit also returns when the copy is full, so that its caller can `trim` it. */
  copyFor(milliseconds: number, quietMilliseconds = milliseconds): void {
    if (milliseconds < Infinity) this.stopBlocking();
    const began = now();
    const lengthBefore = this.length;
    for (let misses = 0, time = began, lastHeard = began; !this.hasEnded; time = now()) {
      if (this.isFull && milliseconds < Infinity && this.length > lengthBefore) return;
      if (this.isFull) throw tooLarge(this.name, this.limit, this.limit < this.maxSize);
      if (time - began > milliseconds || time - lastHeard > quietMilliseconds) return;
      if (this.copySome()) [misses, lastHeard] = [0, time];
      // A fast writer refills the pipe within microseconds; a slow one should not cost a core.
      else sleep(Math.min(0.02 * 1.5 ** misses++, 10));
    }
  }

  /**
   * If the copy is full, drops what lies before `offset`, except for `context` bytes at each end of that. The gap is a
   * hole in a sparse file, so it takes no disk space and all offsets stay the same.
   */
  trim(offset: number, context: number): void {
    if (!this.isFull) return;
    this.dropped = offset;
    if (offset <= 2 * context) return;
    const { copy, trimmedCopy } = this;
    attempt('write', this.path, () => {
      mkdirSync(dirname(trimmedCopy), { recursive: true });
      const fd = openSync(`${trimmedCopy}.new`, 'w');
      const keep = (start: number, end: number): void => {
        let position = start;
        const write = (bytes: Uint8Array): void => {
          for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, undefined, position + done);
          position += bytes.length;
        };
        copyBytes(new LocalFileSystem().open(this.path, start), { write }, end - start);
      };
      try {
        keep(0, context);
        keep(offset - context, this.length);
      } finally {
        closeSync(fd);
      }
      rmSync(copy);
      renameSync(`${trimmedCopy}.new`, trimmedCopy);
    });
    this.copy = trimmedCopy;
    this.path = `file:${trimmedCopy}`;
  }

  /** Throws if the pipe can no longer be read from its start. */
  requireWhole(): void {
    if (this.dropped === 0) return;
    const reason = `an earlier action streamed more than ${formatBytes(this.limit)} of it, which was not kept`;
    throw new UserError('INPUT_TOO_LARGE', `Cannot read ${this.name} again: ${reason}.`, {
      hint: `Save the data to a file first, or raise the limit with --conf ${MAX_SPOOL_SIZE_KEY}=20g`,
    });
  }

  private get isFull(): boolean {
    return this.length - this.dropped > this.limit;
  }

  /** Splits for a range of the copy as it is now, so that what a fast pipe brings is still read on every core. */
  splitsOf(start: number, end: number): SplitPlan {
    // The copy is only ever added to, so it needs no version.
    const file = { ...(new LocalFileSystem().status(this.path) as FileStatus), version: undefined };
    const splits: FileSplit[] = [];
    for (let at = start; at < end; at += SPLIT_SIZE)
      splits.push(makeSplit(file, at, Math.min(SPLIT_SIZE, end - at), []));
    const sizes = { totalSize: end - start, goalSize: SPLIT_SIZE, minSize: 1 };
    return { kind: 'split', minPartitions: 1, ...sizes, files: [], skipped: [], splits };
  }

  private copySome(): boolean {
    const { buffer, held } = this;
    const count = attempt('read', this.source, () => readIfReady(this.fd, buffer.subarray(held)));
    if (count === 0 && this.awaitsWriter) return false;
    this.awaitsWriter = false;
    if (count === undefined) return false;

    const filled = held + count;
    const lines = buffer.subarray(0, filled).lastIndexOf(LINE_FEED) + 1;
    const taken = count === 0 || (lines === 0 && filled === buffer.length) ? filled : lines;
    if (taken > 0) attempt('write', this.path, () => appendFileSync(this.copy, buffer.subarray(0, taken)));
    if (lines > 0) this.linesEnd = this.length + lines;
    this.length += taken;
    this.held = buffer.copy(buffer, 0, taken, filled);
    this.hasEnded = count === 0 && !this.isFull;
    if (this.hasEnded) this.closeSource();
    return true;
  }

  /** Node has no call for this, but does it to a pipe of which it makes a stream. That reads nothing unless asked. */
  private stopBlocking(): void {
    if (this.fd === 0) void process.stdin;
    else if (!this.hasEnded && descriptorOf(this.source) !== undefined && !this.stream && fstatSync(this.fd).isFIFO()) {
      const { Socket } = loadLibrary<typeof import('node:net')>('node:net');
      this.stream = new Socket({ fd: this.fd, readable: false, writable: false }).unref();
    }
  }

  private closeSource(): void {
    if (descriptorOf(this.source) === undefined) closeSync(this.fd);
  }
}

function readIfReady(fd: number, buffer: Buffer): number | undefined {
  try {
    return readSync(fd, buffer, 0, buffer.length, null);
  } catch (error) {
    if (errorCode(error) === 'EAGAIN' || errorCode(error) === 'EINTR') return undefined;
    throw error;
  }
}

function tooLarge(name: string, limit: number, isDiskShort: boolean): UserError {
  const remedy = isDiskShort ? 'spark.local.dir=DIR names a larger disk' : `${MAX_SPOOL_SIZE_KEY}=20g raises the limit`;
  return new UserError('INPUT_TOO_LARGE', `Cannot read ${name}: it has not ended after ${formatBytes(limit)}.`, {
    hint: `This action needs the whole pipe, which is kept in the scratch folder. Cut an endless one with head; otherwise --conf ${remedy}.`,
  });
}
