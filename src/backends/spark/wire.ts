// What Node and the JVM can say to each other. A message is a list, in a frame. Each value is a tag and then, big-endian,
// a double for a number, or a length and the content. Records and closures cross as bytes that the JVM never opens.

export type WireValue = null | boolean | number | string | Uint8Array | readonly WireValue[];

/** A Java exception: the name of its class, and its message. */
export type JavaFault = readonly [type: string, message: string];

const [NULL, FALSE, TRUE, NUMBER, STRING, BYTES, LIST] = [0, 1, 2, 3, 4, 5, 6];

export class JavaException extends Error {
  constructor([type, message]: JavaFault) {
    super(message);
    this.name = type;
  }
}

/** A whole frame, ready to be written. */
export function toWire(message: readonly WireValue[]): Buffer {
  const size = sizeOf(message);
  const buffer = Buffer.allocUnsafe(4 + size);
  let position = buffer.writeUInt32BE(size);
  const header = (tag: number, length: number): void => {
    position = buffer.writeUInt32BE(length, buffer.writeUInt8(tag, position));
  };
  const write = (value: WireValue): void => {
    if (value === null) buffer[position++] = NULL;
    else if (typeof value === 'boolean') buffer[position++] = value ? TRUE : FALSE;
    else if (typeof value === 'number') position = buffer.writeDoubleBE(value, buffer.writeUInt8(NUMBER, position));
    else if (typeof value === 'string') {
      header(STRING, Buffer.byteLength(value));
      position += buffer.write(value, position);
    } else if (value instanceof Uint8Array) {
      header(BYTES, value.length);
      buffer.set(value, position);
      position += value.length;
    } else {
      header(LIST, value.length);
      for (const item of value) write(item);
    }
  };
  write(message);
  return buffer;
}

function sizeOf(value: WireValue): number {
  if (value === null || typeof value === 'boolean') return 1;
  if (typeof value === 'number') return 9;
  if (typeof value === 'string' || value instanceof Uint8Array) return 5 + Buffer.byteLength(value);
  return value.reduce<number>((size, item) => size + sizeOf(item), 5);
}

/** The message in a frame's payload. Its bytes are views of `payload`. */
export function fromWire<Message>(payload: Uint8Array): Message {
  const buffer = Buffer.from(payload.buffer, payload.byteOffset, payload.length);
  let position = 0;
  const skip = (length: number): number => {
    position += length;
    return position - length;
  };
  const read = (): WireValue => {
    const tag = buffer[position++];
    if (tag === NULL) return null;
    if (tag === FALSE || tag === TRUE) return tag === TRUE;
    if (tag === NUMBER) return buffer.readDoubleBE(skip(8));
    const length = buffer.readUInt32BE(skip(4));
    if (tag === LIST) return Array.from({ length }, read);
    return tag === STRING ? buffer.toString('utf8', skip(length), position) : buffer.subarray(skip(length), position);
  };
  return read() as Message;
}
