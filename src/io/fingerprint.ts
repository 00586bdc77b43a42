import { readFully } from '../core/io/files.ts';
import { UserError } from '../core/support/errors.ts';
import type { FileSystem } from './file-system.ts';

const SAMPLES = 8;
const SAMPLE_SIZE = 4096;

/**
 * A hash of evenly spaced samples of a large file, which include both ends. It tells a log that has grown from a file
 * that was rewritten, and whether another machine's copy is of the same file. It is undefined if the file cannot be read,
 * which its task will report.
 */
export function fingerprintOf(fs: FileSystem, path: string, length: number): number | undefined {
  const bytes = new Uint8Array(SAMPLES * SAMPLE_SIZE);
  try {
    for (let sample = 0; sample < SAMPLES; sample++) {
      const source = fs.open(path, Math.floor((sample / (SAMPLES - 1)) * (length - SAMPLE_SIZE)));
      try {
        readFully(source, bytes.subarray(sample * SAMPLE_SIZE, (sample + 1) * SAMPLE_SIZE));
      } finally {
        source.close();
      }
    }
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  return hashOf(bytes);
}

/** A fast hash that detects edits, and is no defence against tampering. `bytes` must begin at a multiple of four. */
export function hashOf(bytes: Uint8Array): number {
  const words = new Int32Array(bytes.buffer, bytes.byteOffset, 4 * Math.floor(bytes.length / 16));
  // The processor works on these four at the same time.
  let a = bytes.length | 0;
  let b = 1;
  let c = 2;
  let d = 3;
  for (let at = 0; at < words.length; at += 4) {
    a = Math.imul(a ^ (a >>> 15) ^ words[at], 0x9e37_79b1);
    b = Math.imul(b ^ (b >>> 15) ^ words[at + 1], 0x9e37_79b1);
    c = Math.imul(c ^ (c >>> 15) ^ words[at + 2], 0x9e37_79b1);
    d = Math.imul(d ^ (d >>> 15) ^ words[at + 3], 0x9e37_79b1);
  }
  const rest = [b, c, d, ...bytes.subarray(4 * words.length)];
  return rest.reduce((hash, value) => Math.imul(hash ^ (hash >>> 15) ^ value, 0x85eb_ca6b), a);
}
