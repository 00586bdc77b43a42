import { END, type End, PullIterator } from '../base/iterators.ts';
import { keysEqual } from '../base/keys.ts';
import { Decoder } from '../serializer/decoder.ts';
import { Encoder } from '../serializer/encoder.ts';
import { hashNext, sameBytes } from './encoded-keys.ts';

/** How the records of one key become one value. */
export interface Gatherer<C> {
  first(value: unknown, side: number): C;
  next(gathered: C, value: unknown, side: number): C;
}

/** The values in one array. */
export const INTO_ARRAY: Gatherer<unknown[]> = {
  first: value => [value],
  next(values, value) {
    values.push(value);
    return values;
  },
};

/** The values in an array for each side. */
export function intoSides(count: number): Gatherer<unknown[][]> {
  const next = (sides: unknown[][], value: unknown, side: number): unknown[][] => {
    // A first `push` would make room for 17.
    if (sides[side].length === 0) sides[side] = [value];
    else sides[side].push(value);
    return sides;
  };
  const empty = (): unknown[][] => (count === 2 ? [[], []] : Array.from({ length: count }, () => []));
  return { first: (value, side) => next(empty(), value, side), next };
}

/** Turns records in the order of their hashes into a pair for each key. It holds the keys of one hash at a time. */
export class Groups<K, C> extends PullIterator<[K, C]> {
  /** It stands at the key of the next record, whose side has been read. */
  private records = new Decoder(new Uint8Array());
  /** A copy of the group's key, since the next block takes the place of this one. */
  private readonly keyBytes = new Encoder();
  private side = 0;
  private hash = 0;
  private hasRecord: boolean;
  /** Other keys that happened to have the hash of the one before. */
  private readonly waiting: [K, C][] = [];

  constructor(
    private readonly blocks: Iterator<Uint8Array>,
    private readonly gatherer: Gatherer<C>,
  ) {
    super();
    this.hasRecord = this.advance();
    if (this.hasRecord) this.hash = this.peekHash();
  }

  pull(): [K, C] | End {
    if (this.waiting.length > 0) return this.waiting.shift() as [K, C];
    if (!this.hasRecord) return END;
    const { gatherer, hash } = this;
    const start = this.records.position;
    const key = this.records.read() as K;
    this.keyBytes.length = 0;
    this.keyBytes.copy(this.records.view, start, this.records.position);
    const { view, length } = this.keyBytes;
    let gathered = gatherer.first(this.records.read(), this.side);
    for (this.hasRecord = this.advance(); this.hasRecord; this.hasRecord = this.advance()) {
      const { records } = this;
      const fits = records.position + length <= records.buffer.length;
      if (fits && sameBytes(view, 0, records.view, records.position, length)) records.position += length;
      else {
        this.hash = this.peekHash();
        if (this.hash !== hash) break;
        if (this.setAsideUnless(key)) continue;
      }
      gathered = gatherer.next(gathered, records.read(), this.side);
    }
    return [key, gathered];
  }

  private advance(): boolean {
    if (this.records.isAtEnd) {
      const block = this.blocks.next();
      if (block.done) return false;
      this.records = Decoder.forStream(block.value);
    }
    this.side = this.records.read() as number;
    return true;
  }

  private peekHash(): number {
    const { position } = this.records;
    const hash = hashNext(this.records);
    this.records.position = position;
    return hash;
  }

  /** Reads a record's key. If it is not `expected`, the record goes to a waiting group, and the answer is true. */
  private setAsideUnless(expected: K): boolean {
    const { records, gatherer, side } = this;
    const key = records.read() as K;
    if (keysEqual(key, expected)) return false;
    const group = this.waiting.find(([other]) => keysEqual(key, other));
    if (group) group[1] = gatherer.next(group[1], records.read(), side);
    else this.waiting.push([key, gatherer.first(records.read(), side)]);
    return true;
  }
}
