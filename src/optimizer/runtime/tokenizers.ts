// Tokenizers and finders. Each `split` and each search in the compiled code has its own, which holds its last result.

import { Memo } from '../../base/memo.ts';
import { type Arena, MAX_FIELDS } from './arena.ts';
import { BAIL_OUT } from './bail-out.ts';
import type { Kernel } from './kernel.ts';
import type { TextBuffer } from './text-buffer.ts';

/** Searches ahead through the whole buffer, so that the lines before the next match need no search. */
export class WideFinder {
  private buffer: TextBuffer | undefined;
  private version = 0;
  /** No match starts between `from` and `next`. */
  private from = 0;
  private next = 0;

  constructor(
    _arena: Arena,
    _limit: number,
    protected readonly needle: string,
  ) {}

  /** The index of the first match between `start` and `end`, or -1. */
  find(buffer: TextBuffer, start: number, end: number): number {
    if (start > this.next || start < this.from || buffer.version !== this.version || buffer !== this.buffer) {
      const next = this.search(buffer, start);
      this.buffer = buffer;
      this.version = buffer.version;
      this.from = start;
      this.next = next < 0 ? buffer.length : next;
    }
    return this.next + this.needle.length <= end ? this.next : -1;
  }

  protected search({ text }: TextBuffer, start: number): number {
    return text.indexOf(this.needle, start);
  }
}

/** A faster finder, for a needle that can be matched in the buffer's bytes. */
export class Finder extends WideFinder {
  private readonly address: number;
  private readonly kernel: Kernel;

  constructor(arena: Arena, limit: number, needle: string) {
    super(arena, limit, needle);
    this.address = arena.allocate(needle.length);
    this.kernel = arena.kernel;
    Buffer.from(arena.buffer, this.address).write(needle, 'latin1');
  }

  protected override search({ address, length }: TextBuffer, start: number): number {
    return this.kernel.find(address, start, length, this.address, this.needle.length);
  }
}

/** The kernel may write this many bytes past the last field that was asked for. */
const OVERRUN = 80;

abstract class Tokenizer {
  /** Field `i` of the latest text lies from `bounds[2 * i]` to `bounds[2 * i + 1]`. */
  readonly bounds: Int32Array;

  constructor(
    arena: Arena,
    protected readonly limit: number,
  ) {
    this.bounds = new Int32Array(arena.buffer, arena.allocate(8 * MAX_FIELDS + OVERRUN), 2 * MAX_FIELDS);
  }

  /** Finds up to `limit` fields between `start` and `end`, and returns how many it found. */
  abstract tokenize(buffer: TextBuffer, start: number, end: number): number;
}

/** `split(',')`. */
export class ByteTokenizer extends Tokenizer {
  private readonly kernel: Kernel;
  private readonly byte: number;
  private readonly address = this.bounds.byteOffset;

  constructor(arena: Arena, limit: number, separator: string) {
    super(arena, limit);
    this.kernel = arena.kernel;
    this.byte = separator.charCodeAt(0);
  }

  tokenize(buffer: TextBuffer, start: number, end: number): number {
    return this.kernel.tokenize(buffer.address, start, end, this.byte, this.address, this.limit);
  }
}

/** Splits at a separator and the spaces after it, and optionally those before it. */
export class PaddedTokenizer extends ByteTokenizer {
  constructor(
    arena: Arena,
    limit: number,
    separator: string,
    private readonly trimsBefore: boolean,
  ) {
    super(arena, limit, separator);
  }

  override tokenize(buffer: TextBuffer, start: number, end: number): number {
    const { bounds } = this;
    const count = super.tokenize(buffer, start, end);
    for (let at = 0; at < 2 * count; at += 2) {
      if (at > 0) bounds[at] = buffer.trimStart(bounds[at], bounds[at + 1]);
      if (this.trimsBefore && bounds[at + 1] < end) bounds[at + 1] = buffer.trimEnd(bounds[at], bounds[at + 1]);
    }
    return count;
  }
}

/** `split('::')` or `split('，')`. */
export class TextTokenizer extends Tokenizer {
  private readonly finder: WideFinder;

  constructor(
    arena: Arena,
    limit: number,
    private readonly separator: string,
  ) {
    super(arena, limit);
    this.finder = new (/[\u00ff-\uffff]/.test(separator) ? WideFinder : Finder)(arena, 0, separator);
  }

  tokenize(buffer: TextBuffer, start: number, end: number): number {
    const { bounds, finder, limit } = this;
    for (let count = 0, from = start; ; ) {
      const hit = finder.find(buffer, from, end);
      bounds[2 * count] = from;
      bounds[2 * count + 1] = hit < 0 ? end : hit;
      if (++count >= limit || hit < 0) return count;
      from = hit + this.separator.length;
    }
  }
}

const [OUTSIDE, INSIDE, UNTESTED] = [0, 1, 2];
const membersBySet = new Memo<string, Uint8Array>(32);

/** Splits by a set of characters, such as `\s` or `[^a-z]`. Each character is tested once, and the answer is cached. */
abstract class CharacterTokenizer extends Tokenizer {
  private readonly members: Uint8Array;
  private readonly kernel: Kernel;
  /** The address of a bit set that tells the kernel which ASCII characters are in the set. */
  private readonly address: number;
  private readonly out = this.bounds.byteOffset;

  constructor(
    arena: Arena,
    limit: number,
    private readonly set: RegExp,
  ) {
    super(arena, limit);
    this.members = membersBySet.get(String(set), () => new Uint8Array(2 ** 16).fill(UNTESTED));
    this.kernel = arena.kernel;
    this.address = arena.allocate(16);
    const bits = new Uint8Array(arena.buffer, this.address, 16).fill(0);
    for (let unit = 0; unit < 128; unit++) if (set.test(String.fromCharCode(unit))) bits[unit & 15] |= 1 << (unit >> 4);
  }

  /**
   * Stores the bounds of each run from `bounds[first]` on. Returns the number of runs, or -1 unless the text is ASCII.
   */
  protected findRuns(buffer: TextBuffer, start: number, end: number, first: number): number {
    return this.kernel.runs(buffer.address, start, end, this.address, this.out + 4 * first, 2 * this.limit) >> 1;
  }

  /** Skips the characters that are on one `side` of the set, and returns the index of the next. */
  protected skip(side: number, buffer: TextBuffer, start: number, end: number): number {
    const { members } = this;
    const { bytes, units } = buffer;
    for (let at = start; ; at++) {
      if (buffer.isWide) while (at < end && members[units[at]] === side) at++;
      else while (at < end && members[bytes[at]] === side) at++;
      if (at === end || this.sideOf(buffer, at) !== side) return at;
    }
  }

  private sideOf({ isWide, units, bytes }: TextBuffer, at: number): number {
    const unit = isWide ? units[at] : bytes[at];
    if (this.members[unit] === UNTESTED) {
      // With the flag u, half of a surrogate pair cannot be tested alone.
      if (this.set.unicode && unit >= 0xd800 && unit < 0xe000) throw BAIL_OUT;
      this.members[unit] = this.set.test(String.fromCharCode(unit)) ? INSIDE : OUTSIDE;
    }
    return this.members[unit];
  }
}

/** `split(/[,;]/)` or `split(/\s+/)`. */
export class SetTokenizer extends CharacterTokenizer {
  constructor(
    arena: Arena,
    limit: number,
    set: RegExp,
    private readonly takesRuns: boolean,
  ) {
    super(arena, limit, set);
  }

  tokenize(buffer: TextBuffer, start: number, end: number): number {
    const { bounds, limit } = this;
    const runs = this.takesRuns ? this.findRuns(buffer, start, end, 1) : -1;
    if (runs >= 0) {
      bounds[0] = start;
      if (runs >= limit) return limit;
      bounds[2 * runs + 1] = end;
      return runs + 1;
    }
    for (let count = 0, from = start; ; ) {
      const to = this.skip(OUTSIDE, buffer, from, end);
      bounds[2 * count] = from;
      bounds[2 * count + 1] = to;
      if (++count >= limit || to === end) return count;
      from = this.takesRuns ? this.skip(INSIDE, buffer, to + 1, end) : to + 1;
    }
  }
}

/** `match(/\w+/g) ?? []`. */
export class MatchTokenizer extends CharacterTokenizer {
  tokenize(buffer: TextBuffer, start: number, end: number): number {
    const { bounds, limit } = this;
    const runs = this.findRuns(buffer, start, end, 0);
    if (runs >= 0) return Math.min(runs, limit);
    let count = 0;
    for (let at = this.skip(OUTSIDE, buffer, start, end); at < end && count < limit; count++) {
      bounds[2 * count] = at;
      at = this.skip(INSIDE, buffer, at + 1, end);
      bounds[2 * count + 1] = at;
      at = this.skip(OUTSIDE, buffer, at, end);
    }
    return count;
  }
}

/** Any other separator. */
export class NativeTokenizer {
  constructor(
    _arena: Arena,
    private readonly limit: number,
    private readonly separator: string | RegExp,
  ) {}

  tokenize(text: string): string[] {
    return this.limit < MAX_FIELDS ? text.split(this.separator, this.limit) : text.split(this.separator);
  }
}
