import { END, type End, PullIterator } from '../base/iterators.ts';
import { valueNamed } from './registry.ts';
import * as Tag from './tags.ts';

/** Reads back the records that an `Encoder` wrote. */
export class Decoder<T> extends PullIterator<T> {
  position = 0;
  private readonly buffer: Buffer;

  constructor(bytes: Uint8Array) {
    super();
    this.buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  pull(): T | End {
    return this.position < this.buffer.length ? (this.read() as T) : END;
  }

  private read(): unknown {
    const { buffer } = this;
    const tag = buffer[this.position++];
    if (tag >= Tag.SMALL_INT) return tag - Tag.SMALL_INT;
    if (tag <= Tag.TRUE) return [undefined, null, false, true][tag];
    if (tag === Tag.INT32) return buffer.readInt32LE(this.skip(4));
    if (tag === Tag.DOUBLE) return buffer.readDoubleLE(this.skip(8));
    const count = this.readCount();
    if (tag === Tag.LATIN1) return buffer.toString('latin1', this.skip(count), this.position);
    if (tag === Tag.UTF16) return buffer.toString('utf16le', this.skip(2 * count), this.position);
    if (tag === Tag.BYTES) {
      const type = Tag.BYTE_ARRAYS[buffer[this.position++]];
      const copy = new Uint8Array(buffer.subarray(this.skip(count), this.position)).buffer;
      return type === Buffer ? Buffer.from(copy) : new (type as Uint8ArrayConstructor)(copy);
    }
    const items: never[] = [];
    for (let index = 0; index < count; index++) items.push(this.read() as never);
    switch (tag) {
      case Tag.OBJECT:
        return Object.fromEntries(items);
      case Tag.INSTANCE:
        return Object.setPrototypeOf(items[1], ((valueNamed(items[0]) ?? Object) as ObjectConstructor).prototype);
      case Tag.BIGINT:
        return BigInt(items[0]);
      case Tag.DATE:
        return new Date(items[0]);
      case Tag.REGEXP:
        return new RegExp(items[0], items[1]);
      case Tag.MAP:
        return new Map(items);
      case Tag.SET:
        return new Set(items);
      default:
        return items;
    }
  }

  private readCount(): number {
    let count = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = this.buffer[this.position++];
      count += (byte & 127) * 2 ** shift;
    }
    return count;
  }

  /** Moves on, and returns where it was. */
  private skip(bytes: number): number {
    this.position += bytes;
    return this.position - bytes;
  }
}

export function decode<T>(bytes: Uint8Array): T {
  return new Decoder<T>(bytes).pull() as T;
}
