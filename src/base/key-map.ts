import { hashKey, keysEqual } from './keys.ts';

/** A `Map` whose keys compare by value, so that `get(['a', 1])` finds what was set under another `['a', 1]`. */
export class KeyMap<K, V> extends Map<K, V> {
  /** The object keys that the map holds, by hash. */
  readonly #objects = new Map<number, K[]>();

  constructor(entries: Iterable<readonly [K, V]> = []) {
    super();
    for (const [key, value] of entries) this.set(key, value);
  }

  override get(key: K): V | undefined {
    return super.get(this.#held(key));
  }

  override has(key: K): boolean {
    return super.has(this.#held(key));
  }

  override set(key: K, value: V): this {
    const held = this.#held(key);
    if (typeof key === 'object' && !super.has(held))
      this.#objects.set(hashKey(key), [...(this.#objects.get(hashKey(key)) ?? []), key]);
    return super.set(held, value);
  }

  #held(key: K): K {
    return typeof key === 'object'
      ? (this.#objects.get(hashKey(key))?.find(other => keysEqual(key, other)) ?? key)
      : key;
  }
}
