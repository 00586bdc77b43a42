import * as Tag from './tags.ts';

/** Room for a tag and a count, or a number. */
const HEADER_ROOM = 16;
export const SHORT_STRING = Tag.SMALL_INT - Tag.SHORT_LATIN1;
const SHORT_ARRAY = Tag.SHORT_LATIN1 - Tag.SHORT_ARRAY;
/** Up to this many bytes, a loop copies faster than a call into V8. */
const LONG_COPY = 256;
const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** A growing buffer, with methods that write numbers, strings and bytes to it. */
export class ValueWriter {
  length = 0;
  /** The buffer and its view are replaced by larger ones when they are full. */
  buffer: Buffer;
  view: DataView;

  constructor(capacity = 256) {
    this.buffer = Buffer.allocUnsafeSlow(capacity);
    this.view = new DataView(this.buffer.buffer);
  }

  /** Writes eight bytes without a tag, for a caller that stores its own data between values. */
  writeRawDouble(value: number): void {
    this.reserve(8);
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** Adds values that are encoded already. */
  copy(source: DataView, start: number, end: number): void {
    this.reserve(end - start);
    copyRange(source, start, end, this.view, this.length);
    this.length += end - start;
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

  writeNumber(value: number): void {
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
  protected writeString(text: string): void {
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

  protected writeArrayHeader(count: number): void {
    if (count < SHORT_ARRAY) this.writeTag(Tag.SHORT_ARRAY + count);
    else this.writeHeader(Tag.ARRAY, count);
  }

  protected writeBytes(type: number, view: ArrayBufferView, tag: number = Tag.BYTES): void {
    this.writeTag(tag);
    this.writeHeader(type, view.byteLength);
    this.reserve(view.byteLength);
    this.buffer.set(
      view instanceof Uint8Array ? view : new Uint8Array(view.buffer, view.byteOffset, view.byteLength),
      this.length,
    );
    this.length += view.byteLength;
  }

  /** Writes the value that `JSON.parse` makes of a text in UTF-8. */
  writeJson(text: Uint8Array, isCanonical: boolean): void {
    this.writeBytes(isCanonical ? Tag.CANONICAL : 0, text, Tag.JSON_TEXT);
  }

  protected writeTag(tag: number): void {
    this.reserve(1);
    this.buffer[this.length++] = tag;
  }

  protected writeHeader(tag: number, count: number): void {
    this.reserve(HEADER_ROOM);
    this.buffer[this.length++] = tag;
    let rest = count;
    for (; rest > 127; rest >>>= 7) this.buffer[this.length++] = (rest & 127) | 128;
    this.buffer[this.length++] = rest;
  }

  reserve(bytes: number): void {
    if (this.length + bytes > this.buffer.length) this.grow(bytes);
  }

  private grow(bytes: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(2 * this.buffer.length, this.length + bytes));
    larger.set(this.bytes());
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }
}

/** Copies the bytes of `source` from `start` to `end`. `target` must have room for them at `to`. */
export function copyRange(source: DataView, start: number, end: number, target: DataView, to: number): void {
  const count = end - start;
  if (count < 4 || count > LONG_COPY) copyShortOrLong(source, start, count, target, to);
  else {
    for (let at = 0; at < count - 4; at += 4) target.setInt32(to + at, source.getInt32(start + at, true), true);
    target.setInt32(to + count - 4, source.getInt32(end - 4, true), true);
  }
}

function copyShortOrLong(source: DataView, start: number, count: number, target: DataView, to: number): void {
  if (count < 4) for (let at = 0; at < count; at++) target.setUint8(to + at, source.getUint8(start + at));
  else {
    const bytes = new Uint8Array(source.buffer, source.byteOffset + start, count);
    new Uint8Array(target.buffer, target.byteOffset + to, count).set(bytes);
  }
}
