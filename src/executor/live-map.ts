const MIN_PRUNED_SIZE = 1024;

/** A map that drops its finished entries each time it has doubled, so that a long task does not collect them all. */
export class LiveMap<Key, Value> extends Map<Key, Value> {
  private pruneAt = MIN_PRUNED_SIZE;

  constructor(private readonly isLive: (value: Value) => boolean) {
    super();
  }

  override set(key: Key, value: Value): this {
    if (this.size >= this.pruneAt) this.pruneAt = Math.max(MIN_PRUNED_SIZE, 2 * this.live().length);
    return super.set(key, value);
  }

  live(): Value[] {
    for (const [key, value] of this) if (!this.isLive(value)) this.delete(key);
    return [...this.values()];
  }
}
