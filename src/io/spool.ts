// A pipe can be read once, by one process, from its head. Tasks need a file, so the driver first copies it to one.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { errorCode, UserError } from '../base/errors.ts';
import { sleep } from '../base/output.ts';
import { privateDirectory } from '../base/scratch.ts';
import { formatBytes } from '../base/text.ts';
import { attempt } from './file-errors.ts';
import type { FileStatus } from './file-system.ts';
import { displayPath, parsePath, pathName } from './path.ts';

export const MAX_SPOOL_SIZE_KEY = 'spark.tsshell.stdin.maxSize';

/** Whether tasks could not read this file themselves. The kernel's files give no true length. */
export function needsSpooling({ path, special }: FileStatus): boolean {
  return special === 'stream' || descriptorOf(path) !== undefined || /^file:\/(proc|sys)\//.test(path);
}

/** In an executor, `/dev/stdin` and `/dev/fd/63` would be its own descriptors and not the driver's. */
export function descriptorOf(path: string): number | undefined {
  const match = /^file:\/(?:dev\/stdin|(?:dev|proc\/self)\/fd\/(\d+))$/.exec(path);
  return match ? Number(match[1] ?? 0) : undefined;
}

/** Copies all of `path` to a file under `scratch`, and returns that file's path. */
export function spool(path: string, scratch: string, maxSize: number): string {
  const descriptor = descriptorOf(path);
  const name = descriptor === 0 ? 'standard input' : displayPath(path);
  // What a descriptor has given is gone from it, so its copy is kept, and a later call only adds to that.
  const copy =
    descriptor === undefined
      ? join(fs.mkdtempSync(join(scratch, 'input_')), pathName(path))
      : join(privateDirectory(scratch, 'input'), descriptor === 0 ? 'stdin' : `fd_${descriptor}`);
  const flags = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;
  const from = descriptor ?? attempt('read', path, () => fs.openSync(parsePath(path).pathname, flags));
  const to = fs.openSync(copy, 'a');
  try {
    if (isatty(from)) {
      throw new UserError('INPUT_IS_TERMINAL', `Cannot read ${name}: it is a terminal.`, {
        hint: `Pipe the data in: cat data.txt | tsshell -e 'sc.textFile("-").count()'`,
      });
    }
    const disk = fs.statfsSync(scratch);
    const limit = Math.min(maxSize, (disk.bavail * disk.bsize) / 2);
    let size = fs.fstatSync(to).size;
    for (const chunk of chunksOf(from, path, descriptor === undefined && fs.fstatSync(from).isFIFO())) {
      attempt('write', `file:${copy}`, () => fs.writeFileSync(to, chunk));
      size += chunk.length;
      if (size > limit) break;
    }
    if (size > limit) throw tooLarge(name, limit, limit < maxSize);
    return `file:${copy}`;
  } finally {
    fs.closeSync(to);
    if (descriptor === undefined) fs.closeSync(from);
  }
}

/** A named pipe that nobody has opened for writing yet reads as if it had ended, hence `awaitsWriter`. */
function* chunksOf(fd: number, path: string, awaitsWriter: boolean): Iterable<Buffer> {
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (let isWaiting = awaitsWriter, misses = 0; ; ) {
    const count = attempt('read', path, () => readIfReady(fd, buffer));
    if (count === 0 && !isWaiting) return;
    if (count !== 0) isWaiting = false;
    if (count) yield buffer.subarray(0, count);
    // A fast writer refills the pipe within microseconds; a slow one should not cost a core.
    misses = count ? 0 : misses + 1;
    if (misses > 0) sleep(Math.min(0.02 * misses, 5));
  }
}

function readIfReady(fd: number, buffer: Buffer): number | undefined {
  try {
    return fs.readSync(fd, buffer, 0, buffer.length, null);
  } catch (error) {
    if (errorCode(error) === 'EAGAIN' || errorCode(error) === 'EINTR') return undefined;
    throw error;
  }
}

function tooLarge(name: string, limit: number, isDiskShort: boolean): UserError {
  const remedy = isDiskShort ? 'spark.local.dir=DIR names a larger disk' : `${MAX_SPOOL_SIZE_KEY}=20g raises the limit`;
  return new UserError('INPUT_TOO_LARGE', `Cannot read ${name}: it has not ended after ${formatBytes(limit)}.`, {
    hint: `A pipe is copied whole to the scratch folder before a job starts. Cut an endless one with head; otherwise --conf ${remedy}.`,
  });
}
