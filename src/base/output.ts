import { writeSync } from 'node:fs';
import { CLOSED_PIPE, errorCode, UserError } from './errors.ts';

export const STDOUT = 1;
export const STDERR = 2;

const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** Blocks this thread. */
export function sleep(milliseconds: number): void {
  Atomics.wait(neverSignalled, 0, 0, milliseconds);
}

/**
 * Writes everything before it returns. Actions block the event loop, so whatever `process.stdout` had queued
 * would pile up in memory, and be cut off at exit.
 */
export function writeFully(fd: number, data: string | Uint8Array): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      if (errorCode(error) === 'EPIPE') throw new UserError(CLOSED_PIPE, 'The output was closed by its reader.');
      if (errorCode(error) !== 'EAGAIN') throw error;
      sleep(1);
    }
  }
}
