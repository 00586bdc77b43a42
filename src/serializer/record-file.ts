import { UserError } from '../base/errors.ts';

const HEADER = Buffer.from('\x01tsshell');

/** A version and a mark, then each block after its length, then a length of 0. */
export function writeRecordFile(blocks: Iterable<Uint8Array>, write: (bytes: Uint8Array) => void): void {
  write(HEADER);
  for (const block of blocks) {
    write(new Uint8Array(Uint32Array.of(block.length).buffer));
    write(block);
  }
  write(new Uint8Array(4));
}

export function* readRecordFile(name: string, read: (target: Uint8Array) => number): Iterable<Uint8Array> {
  const readBytes = (length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    for (let filled = 0, count = 0; filled < length; filled += count) {
      count = read(bytes.subarray(filled));
      if (count === 0) throw new UserError('CORRUPT_FILE', `${name} is cut short.`);
    }
    return bytes;
  };
  if (!readBytes(HEADER.length).equals(HEADER)) throw new UserError('CORRUPT_FILE', `${name} is not a record file.`);
  for (let length = readBytes(4).readUInt32LE(); length > 0; length = readBytes(4).readUInt32LE())
    yield readBytes(length);
}
