import { UserError } from '../base/errors.ts';
import { preview } from '../base/text.ts';
import { classNameOf, travellingFields } from './registry.ts';
import * as Tag from './tags.ts';

/** Writes records end to end. Each stands alone, so its bytes can be copied elsewhere. */
export class Encoder {
  length = 0;
  private buffer = Buffer.allocUnsafeSlow(256);

  write(value: unknown): void {
    this.reserve(16);
    if (typeof value === 'string') this.writeString(value);
    else if (typeof value === 'number') this.writeNumber(value);
    else if (Array.isArray(value)) this.writeAll(Tag.ARRAY, value);
    else if (value === undefined) this.buffer[this.length++] = Tag.UNDEFINED;
    else if (value === null) this.buffer[this.length++] = Tag.NULL;
    else if (typeof value === 'boolean') this.buffer[this.length++] = value ? Tag.TRUE : Tag.FALSE;
    else if (typeof value === 'bigint') this.writeAll(Tag.BIGINT, [String(value)]);
    else if (typeof value === 'object') this.writeObject(value);
    else throw new UserError('NOT_A_RECORD', `${preview(value)} cannot be part of an element.`);
  }

  /** A view, which the next write may change. */
  bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  take(): Uint8Array {
    const copy = new Uint8Array(this.bytes());
    this.reset();
    return copy;
  }

  reset(): void {
    this.length = 0;
  }

  private writeNumber(value: number): void {
    if ((value | 0) !== value || Object.is(value, -0)) {
      this.buffer[this.length] = Tag.DOUBLE;
      this.length = this.buffer.writeDoubleLE(value, this.length + 1);
    } else if (value >= 0 && value < 128) {
      this.buffer[this.length++] = Tag.SMALL_INT + value;
    } else {
      this.buffer[this.length] = Tag.INT32;
      this.length = this.buffer.writeInt32LE(value, this.length + 1);
    }
  }

  private writeString(text: string): void {
    const isWide = /[\u0100-\uffff]/.test(text);
    this.writeHeader(isWide ? Tag.UTF16 : Tag.LATIN1, text.length);
    this.reserve(2 * text.length);
    this.length += this.buffer.write(text, this.length, isWide ? 'utf16le' : 'latin1');
  }

  private writeObject(value: object): void {
    if (value instanceof Date) this.writeAll(Tag.DATE, [value.getTime()]);
    else if (value instanceof RegExp) this.writeAll(Tag.REGEXP, [value.source, value.flags]);
    else if (value instanceof Map) this.writeAll(Tag.MAP, [...value]);
    else if (value instanceof Set) this.writeAll(Tag.SET, [...value]);
    else if (ArrayBuffer.isView(value)) this.writeBytes(value);
    else if (Object.getPrototypeOf(value) === Object.prototype || !value.constructor)
      this.writeAll(Tag.OBJECT, Object.entries(value));
    else {
      const fields = (value as { [travellingFields]?: () => object })[travellingFields]?.() ?? { ...value };
      this.writeAll(Tag.INSTANCE, [classNameOf(value), fields]);
    }
  }

  private writeBytes(view: ArrayBufferView): void {
    this.writeHeader(Tag.BYTES, view.byteLength);
    this.reserve(view.byteLength + 1);
    this.buffer[this.length++] = Tag.BYTE_ARRAYS.findIndex(type => view instanceof type);
    this.buffer.set(new Uint8Array(view.buffer, view.byteOffset, view.byteLength), this.length);
    this.length += view.byteLength;
  }

  private writeAll(tag: number, items: readonly unknown[]): void {
    this.writeHeader(tag, items.length);
    for (let index = 0; index < items.length; index++) this.write(items[index]);
  }

  private writeHeader(tag: number, count: number): void {
    this.buffer[this.length++] = tag;
    let rest = count;
    for (; rest > 127; rest >>>= 7) this.buffer[this.length++] = (rest & 127) | 128;
    this.buffer[this.length++] = rest;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(2 * this.buffer.length, this.length + bytes));
    larger.set(this.bytes());
    this.buffer = larger;
  }
}

export function encode(value: unknown): Uint8Array {
  const encoder = new Encoder();
  encoder.write(value);
  return encoder.take();
}
