import { readSync } from 'node:fs';
import { writeFully } from './output.ts';

// Messages on a byte stream. A frame is a 32-bit big-endian length, then that many bytes.

const HEADER_LENGTH = 4;

export function frame(payload: Uint8Array): Buffer {
  const framed = Buffer.allocUnsafe(HEADER_LENGTH + payload.length);
  framed.writeUInt32BE(payload.length);
  framed.set(payload, HEADER_LENGTH);
  return framed;
}

export function writeFrame(fd: number, payload: Uint8Array): void {
  writeFully(fd, frame(payload));
}

/** Blocks until a whole frame has come. Undefined when the other side has gone. */
export function readFrame(fd: number): Buffer | undefined {
  const header = readExactly(fd, HEADER_LENGTH);
  return header && readExactly(fd, header.readUInt32BE());
}

/** `length` bytes from `position` or, without one, from where the descriptor is. Undefined if there are fewer. */
export function readExactly(fd: number, length: number, position?: number): Buffer | undefined {
  const bytes = Buffer.allocUnsafe(length);
  for (let filled = 0; filled < length; ) {
    const count = readSync(fd, bytes, filled, length - filled, position === undefined ? null : position + filled);
    if (count === 0) return undefined;
    filled += count;
  }
  return bytes;
}

/** Turns the chunks of a stream's `data` events back into frames. Each payload has a buffer of its own. */
export function frameSplitter(onFrame: (payload: Uint8Array<ArrayBuffer>) => void): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_LENGTH);
  let payload: Uint8Array<ArrayBuffer> | undefined;
  let filled = 0;
  return chunk => {
    for (let offset = 0; offset < chunk.length; ) {
      const count = chunk.copy(payload ?? header, filled, offset);
      offset += count;
      filled += count;
      if (!payload && filled === HEADER_LENGTH) [payload, filled] = [new Uint8Array(header.readUInt32BE()), 0];
      if (payload && filled === payload.length) {
        onFrame(payload);
        [payload, filled] = [undefined, 0];
      }
    }
  };
}
