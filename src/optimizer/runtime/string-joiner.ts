import type { Encoder } from '../../serializer/encoder.ts';
import * as Tag from '../../serializer/tags.ts';
import { SHORT_STRING } from '../../serializer/value-writer.ts';
import type { TextBuffer } from './text-buffer.ts';

/** Encodes a short Latin-1 string such as `${city}/${day}` piece by piece. V8 would first copy it to make it flat. */
export class StringJoiner {
  /** The length so far, or `SHORT_STRING` once the string does not fit. */
  private count = 0;

  constructor(private readonly output: Encoder) {}

  begin(): this {
    this.output.reserve(SHORT_STRING + 4);
    this.count = 0;
    return this;
  }

  addSpan(input: TextBuffer, start: number, end: number): this {
    const { view, length } = this.output;
    const shift = length + 1 + this.count - start;
    this.count += end - start;
    if (this.count >= SHORT_STRING || !input.isLatin1Between(start, end)) this.count = SHORT_STRING;
    else for (let at = start; at < end; at += 4) view.setInt32(at + shift, input.view.getInt32(at, true), true);
    return this;
  }

  /** The value must be a primitive. */
  add(value: unknown): this {
    const text = typeof value === 'string' ? value : `${value}`;
    const { buffer, length } = this.output;
    const first = length + 1 + this.count;
    this.count += text.length;
    for (let at = 0; at < text.length && this.count < SHORT_STRING; at++) {
      const unit = text.charCodeAt(at);
      if (unit > 255) this.count = SHORT_STRING;
      buffer[first + at] = unit;
    }
    return this;
  }

  /** Returns false, with nothing written, if the string did not fit. */
  end(): boolean {
    const { output, count } = this;
    if (count >= SHORT_STRING) return false;
    output.buffer[output.length] = Tag.SHORT_LATIN1 + count;
    output.length += 1 + count;
    return true;
  }
}
