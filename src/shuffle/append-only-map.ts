import { Decoder } from '../serializer/decoder.ts';
import { Encoder } from '../serializer/encoder.ts';
import { sameKey } from './encoded-keys.ts';

const FIRST_CAPACITY = 64;
/** A slot is three numbers: the hash of a key, the index of its entry plus one (0 if free), and where its bytes are. */
const SLOT = 3;
/** Positions are 32-bit numbers. */
const MAX_KEY_BYTES = 2 ** 30;

/**
 * A hash table that never removes a key. JavaScript's `Map` compares arrays by identity, ends at 2^24 entries, and
 * is slower. The keys lie encoded, end to end, in the order of their coming: a lookup touches little memory, the
 * garbage collector has nothing to do, and no key keeps alive the text that it was cut from.
 */
export class AppendOnlyMap<K, V> {
  readonly values: V[] = [];
  private readonly keys = new Encoder();
  private reader = new Decoder<K>(this.keys.buffer);
  private slots = new Int32Array(SLOT * FIRST_CAPACITY);
  private mask = FIRST_CAPACITY - 1;
  private size = 0;
  /** Somewhere for `fetch` to put what it reads, or the compiler would leave the reading out. */
  protected fetched = 0;

  get isFull(): boolean {
    return this.keys.length > MAX_KEY_BYTES;
  }

  /**
   * The index of the entry for the key that lies from `start` to `end` in `source`. A new key gets `values.length`,
   * and the caller must push its value.
   */
  indexOf(source: Decoder<unknown>, start: number, end: number, hash: number): number {
    const { slots, reader, mask } = this;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const at = SLOT * slot;
      if (slots[at + 1] === 0) return this.add(at, source, start, end, hash);
      if (slots[at] === hash && sameKey(reader, slots[at + 2], source, start, end - start)) return slots[at + 1] - 1;
    }
  }

  /** Brings what `indexOf` will need for these hashes into the processor's cache, waiting once for them all. */
  fetch(hashes: Int32Array, count: number): void {
    const { slots, mask, values } = this;
    const { buffer } = this.keys;
    let sum = 0;
    for (let index = 0; index < count; index++) sum ^= slots[SLOT * (hashes[index] & mask) + 2];
    for (let index = 0; index < count; index++) {
      const at = SLOT * (hashes[index] & mask);
      if (slots[at] !== hashes[index] || slots[at + 1] === 0) continue;
      sum ^= buffer[slots[at + 2]] ^ (values[slots[at + 1] - 1] === undefined ? 1 : 0);
    }
    this.fetched = sum;
  }

  /** The keys, in the order of `values`. */
  readKeys(): Decoder<K> {
    return new Decoder(this.keys.bytes());
  }

  private add(at: number, source: Decoder<unknown>, start: number, end: number, hash: number): number {
    const { keys, slots } = this;
    slots[at] = hash;
    slots[at + 1] = ++this.size;
    slots[at + 2] = keys.length;
    keys.copy(source.view, start, end);
    if (this.reader.buffer !== keys.buffer) this.reader = new Decoder(keys.buffer);
    if (2 * this.size > this.mask) {
      this.mask = 2 * this.mask + 1;
      this.slots = spreadOut(slots, this.mask);
    }
    return this.size - 1;
  }
}

function spreadOut(old: Int32Array, mask: number): Int32Array<ArrayBuffer> {
  // Memory that is first read and then written is set up twice by the system.
  const slots = new Int32Array(SLOT * (mask + 1)).fill(0);
  for (let from = 0; from < old.length; from += SLOT) {
    if (old[from + 1] === 0) continue;
    let slot = old[from] & mask;
    while (slots[SLOT * slot + 1] !== 0) slot = (slot + 1) & mask;
    for (let part = 0; part < SLOT; part++) slots[SLOT * slot + part] = old[from + part];
  }
  return slots;
}
