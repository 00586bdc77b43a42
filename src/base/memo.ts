/** Remembers results that are costly to make. When it is full, it forgets all of them. */
export class Memo<Key, Result> {
  private readonly results = new Map<Key, Result>();

  constructor(private readonly capacity: number) {}

  get(key: Key, make: () => Result): Result {
    if (this.results.has(key)) return this.results.get(key) as Result;
    const result = make();
    if (this.results.size >= this.capacity) this.results.clear();
    this.results.set(key, result);
    return result;
  }
}
