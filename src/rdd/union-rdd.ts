import { travelsByName } from '../serializer/registry.ts';
import { MappedDependency } from './dependency.ts';
import { type Partition, RDD, type RDDOwner } from './rdd.ts';
import type { TaskContext } from './task-context.ts';

interface UnionPartition extends Partition {
  readonly parentIndex: number;
  readonly parentPartition: Partition;
}

/** The partitions of its parents, one parent after another. */
export class UnionRDD<T> extends RDD<T> {
  constructor(owner: RDDOwner, parents: readonly RDD<T>[]) {
    super(owner, []);
    this.dependencies = parents.map(
      (parent, index) =>
        new MappedDependency(parent, partition => {
          const { parentIndex, parentPartition } = this.partitions[partition] as UnionPartition;
          return parentIndex === index ? [parentPartition.index] : [];
        }),
    );
  }

  protected override getPartitions(): readonly UnionPartition[] {
    return this.dependencies
      .flatMap(({ rdd }, parentIndex) => rdd.partitions.map(parentPartition => ({ parentIndex, parentPartition })))
      .map((partition, index) => ({ index, ...partition }));
  }

  protected override compute({ parentIndex, parentPartition }: UnionPartition, task: TaskContext): Iterable<T> {
    return (this.dependencies[parentIndex].rdd as RDD<T>).iterator(parentPartition, task);
  }
}

travelsByName('UnionRDD', UnionRDD);
