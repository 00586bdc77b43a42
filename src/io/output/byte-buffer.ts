/** Up to this length, a loop copies faster than a call into Node. */
const SHORT_COPY = 48;

/** A buffer that grows as bytes are added to its end. */
export class ByteBuffer {
  length = 0;
  /** The bytes and their view are replaced by larger ones when they are full. */
  bytes = Buffer.allocUnsafeSlow(256);
  view = new DataView(this.bytes.buffer);

  /** Makes room for `count` more bytes. */
  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.grow(count);
  }

  addByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  addInt32(value: number): void {
    this.reserve(4);
    this.view.setInt32(this.length, value, true);
    this.length += 4;
  }

  addBytes(source: Uint8Array, start = 0, end = source.length): void {
    this.reserve(end - start);
    const { bytes } = this;
    if (end - start > SHORT_COPY) bytes.set(source.subarray(start, end), this.length);
    else for (let from = start, to = this.length; from < end; ) bytes[to++] = source[from++];
    this.length += end - start;
  }

  /** The same as `addBytes`, for a few bytes. It copies four at a time, and the last four may overlap those before. */
  addWords(source: DataView, start: number, end: number): void {
    this.reserve(end - start);
    const { view, length } = this;
    const shift = length - start;
    if (end - start < 4) for (let at = start; at < end; at++) view.setUint8(at + shift, source.getUint8(at));
    else {
      for (let at = start; at < end - 4; at += 4) view.setInt32(at + shift, source.getInt32(at, true), true);
      view.setInt32(end - 4 + shift, source.getInt32(end - 4, true), true);
    }
    this.length = end + shift;
  }

  /** Adds text as UTF-8. Returns whether all of it is ASCII. */
  addText(text: string): boolean {
    const count = text.length;
    if (count <= SHORT_COPY) {
      this.reserve(count);
      const { bytes, length } = this;
      let bits = 0;
      for (let i = 0; i < count; i++) {
        const unit = text.charCodeAt(i);
        bits |= unit;
        bytes[length + i] = unit;
      }
      if (bits < 0x80) {
        this.length += count;
        return true;
      }
    }
    this.reserve(count < 2 ** 16 ? 3 * count : Buffer.byteLength(text));
    const written = this.bytes.write(text, this.length);
    this.length += written;
    return written === count;
  }

  /** A view of what has been added, which is valid until the next change. */
  contents(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  private grow(count: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(2 * this.bytes.length, this.length + count));
    larger.set(this.contents());
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}
