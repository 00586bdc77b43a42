import { blameConsumer } from '../base/blame.ts';
import { END, type PullIterator, pullWith, settled } from '../base/iterators.ts';
import type { Pair } from '../base/types.ts';
import { AppendOnlyMap } from './append-only-map.ts';
import { ExternalSorter } from './external-sorter.ts';
import { Groups } from './groups.ts';
import { HeapGauge } from './heap-gauge.ts';
import { HASH_ORDER } from './key-orders.ts';
import { asPair, encodePairs } from './pair-blocks.ts';
import { spillThreshold, type Workspace } from './workspace.ts';

/** How the values of a key become one combiner. Every aggregation by key is these three functions. */
export interface Aggregator<V, C> {
  readonly createCombiner: (value: V) => C;
  readonly mergeValue: (combiner: C, value: V) => C;
  readonly mergeCombiners: (a: C, b: C) => C;
}

/**
 * Combines pairs in a table. Whenever that fills the memory, its entries go to `overflow` and a new one is begun.
 * Returns the entries of the last.
 */
export function combineInTables<K, V, C>(
  pairs: PullIterator<Pair<K, V>>,
  aggregator: Aggregator<V, C>,
  task: Workspace,
  overflow: (entries: PullIterator<[K, C]>) => void,
): PullIterator<[K, C]> {
  const gauge = new HeapGauge(task.env.memory);
  const threshold = spillThreshold(task);
  for (;;) {
    const table = new AppendOnlyMap<K, C>();
    const entries = entriesOf(table, () => gauge.release());
    if (fill(table, pairs, aggregator, gauge, threshold)) return entries;
    overflow(entries);
    gauge.reset();
  }
}

/** A pair for each key. Tables that do not fit are sorted on disk by hash, so that a key's combiners meet again. */
export function combineByKey<K, V, C>(
  pairs: PullIterator<Pair<K, V>>,
  aggregator: Aggregator<V, C>,
  task: Workspace,
): PullIterator<[K, C]> {
  let sorter: ExternalSorter | undefined;
  const spill = (entries: PullIterator<[K, C]>): ExternalSorter => {
    sorter ??= new ExternalSorter(HASH_ORDER, task);
    sorter.insertAll(encodePairs(entries));
    sorter.spill();
    return sorter;
  };
  const last = combineInTables(pairs, aggregator, task, spill);
  if (!sorter) return last;
  const { mergeCombiners } = aggregator;
  return new Groups<K, C>(spill(last).sorted(), {
    first: combiner => combiner as C,
    next: (a, b) => settled(mergeCombiners(a, b as C)),
  });
}

/** True if it took all the pairs; false if the table is full. */
function fill<K, V, C>(
  table: AppendOnlyMap<K, C>,
  pairs: PullIterator<Pair<K, V>>,
  { createCombiner, mergeValue }: Aggregator<V, C>,
  gauge: HeapGauge,
  maxSize: number,
): boolean {
  const { values } = table;
  for (let pair = pairs.pull(); pair !== END; pair = pairs.pull()) {
    try {
      const index = table.indexOf(asPair(pair)[0]);
      if (index < values.length) values[index] = settled(mergeValue(values[index], pair[1]));
      else if (values.push(settled(createCombiner(pair[1]))) >= maxSize) return false;
    } catch (error) {
      throw blameConsumer(error, pairs, pair);
    }
    if (--gauge.untilLook === 0 && gauge.isFull()) return false;
  }
  return true;
}

function entriesOf<K, C>({ keys, values }: AppendOnlyMap<K, C>, onEnd: () => void): PullIterator<[K, C]> {
  let next = 0;
  return pullWith(() => {
    if (next < keys.length) return [keys[next], values[next++]];
    keys.length = 0;
    values.length = 0;
    onEnd();
    return END;
  });
}
