import { type PullIterator, pullFrom } from '../base/iterators.ts';
import type { Pair } from '../base/types.ts';
import { encodeBlocks } from '../serializer/blocks.ts';
import { travelsByName } from '../serializer/registry.ts';
import type { Dependency } from './dependency.ts';
import type { Partitioner } from './partitioner.ts';
import type { RDD } from './rdd.ts';
import type { TaskContext } from './task-context.ts';

/** Each partition draws on all of the parent's, by key. The parent's tasks must finish first: a stage ends here. */
export class ShuffleDependency<K = unknown, V = unknown> implements Dependency {
  readonly shuffleId: number;
  /** Whether a record's partition depends on its place in the input, so that a rerun may deal differently. */
  orderSensitive = false;

  constructor(
    readonly rdd: RDD<Pair<K, V>>,
    readonly partitioner: Partitioner,
  ) {
    this.shuffleId = rdd.owner.registerShuffle(this);
  }

  /** The work of a map task. */
  write(elements: PullIterator<Pair<K, V>>, task: TaskContext): void {
    elements.forEach(pair => {
      for (const block of encodeBlocks(pullFrom([pair])))
        task.env.writeShuffleBlock(this.partitioner.getPartition(pair[0]), block);
    });
  }
}

travelsByName('ShuffleDependency', ShuffleDependency);
