import { END, type End, PullIterator } from '../base/iterators.ts';
import { keysEqual, spreadKey } from '../base/keys.ts';
import type { SortedRecords } from './sorted-records.ts';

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
    sides[side].push(value);
    return sides;
  };
  const empty = (): unknown[][] => (count === 2 ? [[], []] : Array.from({ length: count }, () => []));
  return { first: (value, side) => next(empty(), value, side), next };
}

/** Turns records in the order of their hashes into a pair for each key. It holds the keys of one hash at a time. */
export class Groups<K, C> extends PullIterator<[K, C]> {
  private hasRecord: boolean;
  /** Other keys that happened to have the hash of the one before. */
  private readonly waiting: [K, C][] = [];

  constructor(
    private readonly records: SortedRecords,
    private readonly gatherer: Gatherer<C>,
  ) {
    super();
    this.hasRecord = records.advance();
  }

  pull(): [K, C] | End {
    if (this.waiting.length > 0) return this.waiting.shift() as [K, C];
    if (!this.hasRecord) return END;
    const { records, gatherer } = this;
    const key = records.key as K;
    let gathered = gatherer.first(records.value, records.side);
    for (this.hasRecord = records.advance(); this.hasRecord; this.hasRecord = records.advance()) {
      if (keysEqual(key, records.key)) gathered = gatherer.next(gathered, records.value, records.side);
      else if (spreadKey(key) === spreadKey(records.key)) this.setAside(records);
      else break;
    }
    return [key, gathered];
  }

  private setAside({ key, value, side }: SortedRecords): void {
    const group = this.waiting.find(([other]) => keysEqual(key, other));
    if (group) group[1] = this.gatherer.next(group[1], value, side);
    else this.waiting.push([key as K, this.gatherer.first(value, side)]);
  }
}
