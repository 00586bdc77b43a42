// The format of object files, checkpoints, spills and blocks on disk:
//
//     version (1 byte)   "tsshell"   { length (4 bytes, little-endian)   block }…   0 (4 bytes)
//
// A block holds whole values, as `Encoder` writes them. The last 0 tells a whole file from one that was cut short.
import { UserError } from '../base/errors.ts';

const VERSION = 1;
const MARK = 'tsshell';

export function writeRecordFile(blocks: Iterable<Uint8Array>, write: (bytes: Uint8Array) => void): void {
  write(Buffer.from([VERSION, ...Buffer.from(MARK)]));
  const length = Buffer.alloc(4);
  for (const block of blocks) {
    length.writeUInt32LE(block.length);
    write(length);
    write(block);
  }
  write(length.fill(0));
}

/** The blocks of a file. `read` fills the start of its target, and gives 0 only at the end. */
export function* readRecordFile(name: string, read: (target: Uint8Array) => number): Generator<Buffer> {
  const readBytes = (length: number, fault = 'is cut short'): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    for (let filled = 0, count = 0; filled < length; filled += count) {
      count = read(bytes.subarray(filled));
      if (count === 0) throw new UserError('CORRUPT_FILE', `${name} ${fault}.`);
    }
    return bytes;
  };
  const foreign = 'is not an object file that tsshell wrote';
  const header = readBytes(1 + MARK.length, foreign);
  if (header.toString('latin1', 1) !== MARK) throw new UserError('CORRUPT_FILE', `${name} ${foreign}.`);
  if (header[0] !== VERSION) {
    throw new UserError('NEWER_FORMAT', `${name} has format version ${header[0]}, and this tsshell reads ${VERSION}.`, {
      hint: 'Read it with a newer tsshell.',
    });
  }
  for (let length = readBytes(4).readUInt32LE(); length > 0; length = readBytes(4).readUInt32LE()) {
    yield readBytes(length);
  }
}
