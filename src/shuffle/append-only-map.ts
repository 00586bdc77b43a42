import { END, type PullIterator, pullWith } from '../base/iterators.ts';
import { Decoder } from '../serializer/decoder.ts';
import { Encoder } from '../serializer/encoder.ts';
import { hashNext, sameKey } from './encoded-keys.ts';

const FIRST_CAPACITY = 128;
/** A slot is 0, or where a key lies. Its top bits are those of the key's hash, which spares most needless looks. */
const POSITION_BITS = 2 ** 28 - 1;
/** Before each key stands the index of its entry. */
const INDEX_BYTES = 4;
/** A table is full at half of what positions can reach, so that the keys of one more batch always fit. */
const MAX_KEY_BYTES = 2 ** 27;

/**
 * A hash table that never removes a key. JavaScript's `Map` compares arrays by identity, ends at 2^24 entries, and
 * is slower. The keys lie encoded, end to end, in the order of their coming: a lookup touches little memory, the
 * garbage collector has nothing to do, and no key keeps alive the text that it was cut from.
 */
export class AppendOnlyMap<K, V> {
  readonly values: V[] = [];
  private readonly keys = new Encoder();
  private reader = new Decoder<K>(this.keys.buffer);
  private slots = new Int32Array(FIRST_CAPACITY);
  private size = 0;
  /** Somewhere for `fetch` to put what it reads, or the compiler would leave the reading out. */
  protected readonly fetched: number[] = [];
  protected fetchedValue: V | undefined;

  get isFull(): boolean {
    return this.keys.length > MAX_KEY_BYTES;
  }

  /**
   * The index of the entry for the key that lies from `start` to `end` in `source`. A new key gets `values.length`,
   * and the caller must push its value.
   */
  indexOf(source: Decoder<unknown>, start: number, end: number, hash: number): number {
    const { slots, reader } = this;
    const mask = slots.length - 1;
    for (let at = hash & mask; ; at = (at + 1) & mask) {
      const slot = slots[at];
      if (slot === 0) return this.add(at, source, start, end, hash);
      if ((slot ^ hash) & ~POSITION_BITS) continue;
      const position = slot & POSITION_BITS;
      if (sameKey(reader, position, source, start, end - start)) {
        return reader.view.getInt32(position - INDEX_BYTES, true);
      }
    }
  }

  /** Brings what `indexOf` will need for these hashes into the processor's cache, waiting once for them all. */
  fetch(hashes: Int32Array, count: number): void {
    const { slots, values, fetched } = this;
    const { view } = this.reader;
    // No step of a loop depends on the one before, not even by a branch. A free slot leads to the first entry.
    for (let index = 0; index < count; index++) fetched[index] = slots[hashes[index] & (slots.length - 1)];
    for (let index = 0; index < count; index++) {
      const position = (fetched[index] & POSITION_BITS) - INDEX_BYTES;
      fetched[index] = view.getInt32(position & ~(position >> 31), true);
    }
    for (let index = 0; index < count; index++) this.fetchedValue = values[fetched[index]];
  }

  /** The keys, in the order of `values`. */
  readKeys(): PullIterator<K> {
    const keys = new Decoder<K>(this.keys.bytes());
    return pullWith(() => (keys.isAtEnd ? END : (keys.readAt(keys.position + INDEX_BYTES) as K)));
  }

  private add(at: number, source: Decoder<unknown>, start: number, end: number, hash: number): number {
    const { keys, slots } = this;
    keys.writeRawInt32(this.size++);
    slots[at] = (hash & ~POSITION_BITS) | keys.length;
    keys.copy(source.view, start, end);
    if (this.reader.buffer !== keys.buffer) this.reader = new Decoder(keys.buffer);
    if (2 * this.size > slots.length) this.slots = slotsFor(this.reader, keys.length, 4 * slots.length);
    return this.size - 1;
  }
}

function slotsFor(keys: Decoder<unknown>, end: number, capacity: number): Int32Array<ArrayBuffer> {
  // Memory that is first read and then written is set up twice by the system.
  const slots = new Int32Array(capacity).fill(0);
  for (let position = INDEX_BYTES; position < end; position = keys.position + INDEX_BYTES) {
    keys.position = position;
    const hash = hashNext(keys);
    let at = hash & (capacity - 1);
    while (slots[at] !== 0) at = (at + 1) & (capacity - 1);
    slots[at] = (hash & ~POSITION_BITS) | position;
  }
  return slots;
}
