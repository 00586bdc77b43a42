import { UserError } from '../base/errors.ts';
import { preview } from '../base/text.ts';
import { BUILT_INS, isBuiltInClass } from './built-ins.ts';
import { whyNotCopyable } from './obstacles.ts';
import { fieldsToShip, nameOf, refusesToTravel, userClasses } from './registry.ts';
import * as Tag from './tags.ts';

/** Room for a tag and a count, or a number. */
const HEADER_ROOM = 16;
const SHORT_STRING = Tag.SMALL_INT - Tag.SHORT_LATIN1;
const SHORT_ARRAY = Tag.SHORT_LATIN1 - Tag.SHORT_ARRAY;
/** Up to this many bytes, a loop copies faster than a call into V8. */
const LONG_COPY = 256;
const MAX_DEPTH = 1000;
const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** Writes values end to end. Each stands alone, so its bytes can be copied elsewhere. */
export class Encoder {
  length = 0;
  /** They are replaced when they are too small. */
  buffer = Buffer.allocUnsafeSlow(256);
  view = new DataView(this.buffer.buffer);

  write(value: unknown, depth = 0): void {
    if (typeof value === 'string') this.writeString(value);
    else if (typeof value === 'number') this.writeNumber(value);
    else if (depth > MAX_DEPTH) throw notARecord(`contains itself, or is nested over ${MAX_DEPTH} deep`);
    else if (Array.isArray(value)) this.writeArray(value, depth + 1);
    else if (value === undefined) this.writeTag(Tag.UNDEFINED);
    else if (value === null) this.writeTag(Tag.NULL);
    else if (typeof value === 'boolean') this.writeTag(value ? Tag.TRUE : Tag.FALSE);
    else if (Object.getPrototypeOf(value) === Object.prototype) this.writeFields(value, depth + 1);
    else this.writeOther(value, depth + 1);
  }

  /** Eight bytes without a tag, for whoever keeps something of its own between values. */
  writeRawDouble(value: number): void {
    this.reserve(8);
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** Adds values that are encoded already. */
  copy(source: DataView, start: number, end: number): void {
    const count = end - start;
    this.reserve(count);
    const { view, length } = this;
    if (count > LONG_COPY) this.buffer.set(new Uint8Array(source.buffer, source.byteOffset + start, count), length);
    else if (count < 4) for (let at = 0; at < count; at++) view.setUint8(length + at, source.getUint8(start + at));
    else {
      for (let at = 0; at < count - 4; at += 4) view.setInt32(length + at, source.getInt32(start + at, true), true);
      view.setInt32(length + count - 4, source.getInt32(end - 4, true), true);
    }
    this.length = length + count;
  }

  /** A view, which the next write may change. */
  bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  /** A copy of what was written, after which the encoder is empty. */
  take(): Uint8Array {
    const copy = Buffer.allocUnsafeSlow(this.length);
    this.buffer.copy(copy, 0, 0, this.length);
    this.length = 0;
    return copy;
  }

  private writeNumber(value: number): void {
    this.reserve(HEADER_ROOM);
    const { buffer, length } = this;
    if ((value | 0) !== value || (value === 0 && 1 / value < 0)) {
      buffer[length] = Tag.DOUBLE;
      this.view.setFloat64(length + 1, value, true);
      this.length = length + 9;
    } else if (value >= 0 && value < 256 - Tag.SMALL_INT) {
      buffer[length] = Tag.SMALL_INT + value;
      this.length = length + 1;
    } else {
      buffer[length] = Tag.INT32;
      this.view.setInt32(length + 1, value, true);
      this.length = length + 5;
    }
  }

  /** A call into Node costs as much as copying some dozens of characters here. */
  private writeString(text: string): void {
    if (text.length >= SHORT_STRING) this.writeLongString(text);
    else if (!this.tryShortLatin1(text)) this.writeShortUtf16(text);
  }

  private tryShortLatin1(text: string): boolean {
    const count = text.length;
    this.reserve(HEADER_ROOM + 2 * count);
    const { buffer } = this;
    let at = this.length;
    buffer[at++] = Tag.SHORT_LATIN1 + count;
    for (let index = 0; index < count; index++) {
      const unit = text.charCodeAt(index);
      if (unit > 255) return false;
      buffer[at++] = unit;
    }
    this.length = at;
    return true;
  }

  private writeShortUtf16(text: string): void {
    this.writeHeader(Tag.UTF16, text.length);
    const { view, length } = this;
    for (let index = 0; index < text.length; index++) view.setUint16(length + 2 * index, text.charCodeAt(index), true);
    this.length += 2 * text.length;
  }

  private writeLongString(text: string): void {
    const isWide = BEYOND_LATIN1.test(text);
    this.writeHeader(isWide ? Tag.UTF16 : Tag.LATIN1, text.length);
    this.reserve((isWide ? 2 : 1) * text.length);
    this.length += this.buffer.write(text, this.length, isWide ? 'utf16le' : 'latin1');
  }

  private writeArray(items: readonly unknown[], depth: number): void {
    if (items.length < SHORT_ARRAY) this.writeTag(Tag.SHORT_ARRAY + items.length);
    else this.writeHeader(Tag.ARRAY, items.length);
    for (let index = 0; index < items.length; index++) this.write(items[index], depth);
  }

  private writeFields(object: object, depth: number): void {
    const names = Object.keys(object);
    this.writeHeader(Tag.OBJECT, names.length);
    for (const name of names) {
      this.writeString(name);
      this.write(object[name as keyof object], depth);
    }
  }

  private writeOther(value: NonNullable<unknown>, depth: number): void {
    if (typeof value === 'function' || typeof value === 'symbol') throw notARecord(`holds ${preview(value)}`);
    const kind = BUILT_INS.findIndex(({ holds }) => holds(value));
    const prototype = Object.getPrototypeOf(value);
    if (ArrayBuffer.isView(value)) this.writeBytes(value);
    else if (!prototype || !Object.getPrototypeOf(prototype)) this.writeFields(value, depth);
    else if (kind >= 0 && isBuiltInClass(prototype.constructor)) this.writeBuiltIn(kind, value, depth);
    else this.writeInstance(value, kind, depth);
  }

  /** `kind` is that of the built-in value that it extends, or -1. */
  private writeInstance(value: object, kind: number, depth: number): void {
    if (refusesToTravel in value) throw notARecord(`holds ${preview(value)}`);
    const obstacle = kind < 0 && whyNotCopyable(value);
    if (obstacle) throw notARecord(`holds ${obstacle}`);
    this.writeTag(Tag.INSTANCE);
    this.write(nameOf(value.constructor) ?? userClasses.nameOf(value.constructor));
    if (kind < 0) this.writeTag(Tag.UNDEFINED);
    else this.writeBuiltIn(kind, value, depth);
    this.writeFields(fieldsToShip(value), depth);
  }

  private writeBuiltIn(kind: number, value: unknown, depth: number): void {
    this.writeHeader(Tag.BUILT_IN, kind);
    this.write(BUILT_INS[kind].toParts(value as never), depth);
  }

  private writeBytes(view: ArrayBufferView): void {
    this.writeTag(Tag.BYTES);
    this.writeHeader(
      Tag.BYTE_ARRAYS.findIndex(type => view instanceof type),
      view.byteLength,
    );
    this.reserve(view.byteLength);
    this.buffer.set(new Uint8Array(view.buffer, view.byteOffset, view.byteLength), this.length);
    this.length += view.byteLength;
  }

  private writeTag(tag: number): void {
    this.reserve(1);
    this.buffer[this.length++] = tag;
  }

  private writeHeader(tag: number, count: number): void {
    this.reserve(HEADER_ROOM);
    this.buffer[this.length++] = tag;
    let rest = count;
    for (; rest > 127; rest >>>= 7) this.buffer[this.length++] = (rest & 127) | 128;
    this.buffer[this.length++] = rest;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes > this.buffer.length) this.grow(bytes);
  }

  private grow(bytes: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(2 * this.buffer.length, this.length + bytes));
    larger.set(this.bytes());
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }
}

export function encode(value: unknown): Uint8Array {
  const encoder = new Encoder();
  encoder.write(value);
  return encoder.take();
}

function notARecord(fault: string): UserError {
  return new UserError('NOT_A_RECORD', `An element cannot be stored or sent, because it ${fault}.`, {
    hint: 'Elements are data: strings, numbers, arrays, objects, Maps, Sets, Dates, bytes, and instances with public fields.',
  });
}
