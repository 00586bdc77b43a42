import { detachKey, keysEqual, spreadKey } from '../base/keys.ts';

const FIRST_CAPACITY = 64;

/**
 * A hash table that never removes a key. JavaScript's `Map` compares arrays by identity, ends at 2^24 entries, and
 * is slower. Entries lie in two plain arrays in the order of their coming; a typed array of slots leads to them.
 */
export class AppendOnlyMap<K, V> {
  readonly keys: K[] = [];
  readonly values: V[] = [];
  /** Two numbers to a slot: the hash of a key, and the index of its entry plus one. 0 marks a free slot. */
  private slots = new Int32Array(2 * FIRST_CAPACITY);

  /** The index of the key's entry. A new key gets `values.length`, and the caller must push its value. */
  indexOf(key: K): number {
    const { slots, keys } = this;
    const hash = spreadKey(key);
    const mask = slots.length - 2;
    for (let at = (hash << 1) & mask; ; at = (at + 2) & mask) {
      const entry = slots[at + 1];
      if (entry === 0) return this.add(key, hash, at);
      if (slots[at] === hash && (keys[entry - 1] === key || keysEqual(keys[entry - 1], key))) return entry - 1;
    }
  }

  private add(key: K, hash: number, at: number): number {
    const size = this.keys.push(detachKey(key));
    this.slots[at] = hash;
    this.slots[at + 1] = size;
    if (4 * size > this.slots.length) this.slots = doubled(this.slots);
    return size - 1;
  }
}

function doubled(old: Int32Array): Int32Array<ArrayBuffer> {
  const slots = new Int32Array(2 * old.length);
  const mask = slots.length - 2;
  for (let from = 0; from < old.length; from += 2) {
    if (old[from + 1] === 0) continue;
    let at = (old[from] << 1) & mask;
    while (slots[at + 1] !== 0) at = (at + 2) & mask;
    slots[at] = old[from];
    slots[at + 1] = old[from + 1];
  }
  return slots;
}
