import { describeSplit } from '../core/io/splits.ts';
import { narrowLineage } from '../core/rdd/lineage.ts';
import { partitionLineage, type RDDPartition } from '../core/rdd/partition-lineage.ts';
import { ShuffleDependency } from '../core/rdd/shuffle-dependency.ts';
import type { LossLog } from '../core/scheduler/backend.ts';
import type { PartitionLoss, RebuildSource } from '../core/scheduler/events.ts';
import type { ListenerBus } from '../core/scheduler/listener-bus.ts';
import type { Stage } from '../core/scheduler/stage.ts';
import { blockName } from '../core/storage/block-store.ts';
import type { TaskMetrics } from '../core/support/metrics.ts';
import type { TaskIdentity } from '../core/task/task-context.ts';
import { rddLabel } from '../rdd/lineage/debug-string.ts';
import { storedName } from './executor-history.ts';

/** Most of what is lost is never needed again, so the oldest losses are forgotten. */
const MAX_LOSSES = 100_000;
/** A partition can come from thousands, after `coalesce` or a long loop. The nearest are named. */
const MAX_NAMED = 32;

/**
 * Tells the listeners what is lost, and when a task has rebuilt it. It takes no part in recovery, which needs no code
 * of its own: a task computes whatever is not stored, by its lineage, whether for the first time or not.
 */
export class Recovery implements LossLog {
  private readonly losses = new Map<string, PartitionLoss>();

  constructor(private readonly bus: ListenerBus) {}

  lost(loss: PartitionLoss): void {
    this.losses.set(storedName(loss), loss);
    for (const oldest of this.losses.size > MAX_LOSSES ? this.losses.keys() : []) if (this.losses.delete(oldest)) break;
    this.bus.post('onPartitionLost', loss);
  }

  taskSucceeded({ rdd: last, shuffle }: Stage, task: TaskIdentity, { blockUses }: TaskMetrics): void {
    const namesOf = (use: string): Set<string> => new Set(blockUses.filter(each => each.use === use).map(blockName));
    const [hits, unstored] = [namesOf('hit'), namesOf('noRoom')];
    // `cartesian` reads again what it has just computed.
    for (const name of namesOf('miss')) hits.delete(name);
    const { stageId, partitionId, taskAttemptId: taskId, executorId: rebuiltOn } = task;
    const report = (loss: PartitionLoss | undefined, rebuilt: RDDPartition): void => {
      if (!loss) return;
      this.losses.delete(storedName(loss));
      this.bus.post('onPartitionRebuilt', { ...loss, stageId, taskId, rebuiltOn, ...describeWork(rebuilt, hits) });
    };

    for (const { rddId, partition, use, isRecomputed } of blockUses) {
      const block = { kind: 'block', rddId, partition } as const;
      const wasStored = isRecomputed && !unstored.has(storedName(block));
      const loss =
        this.losses.get(storedName(block)) ?? (wasStored ? { ...block, cause: 'missing' as const } : undefined);
      const rdd = loss && use === 'miss' && narrowLineage(last).find(({ id }) => id === rddId);
      if (rdd) report(loss, { rdd, partition });
    }
    if (!shuffle) return;
    const output = { kind: 'mapOutput', shuffleId: shuffle.shuffleId, partition: partitionId } as const;
    report(this.losses.get(storedName(output)), { rdd: last, partition: partitionId });
  }
}

function describeWork(last: RDDPartition, hits: ReadonlySet<string>): { from: RebuildSource[]; through: string[] } {
  const isHit = ({ rdd, partition }: RDDPartition): boolean => hits.has(blockName({ rddId: rdd.id, partition }));
  const lineage = partitionLineage(last, isHit);
  const from = lineage.flatMap(each => (isHit(each) ? [sourceOf(each, 'cache')] : originsOf(each)));
  const through = new Set(lineage.filter(each => !isHit(each)).map(({ rdd }) => rddLabel(rdd)));
  return { from: from.slice(0, MAX_NAMED), through: [...through].slice(-MAX_NAMED) };
}

/** What a partition is computed from, other than partitions of its own stage. */
function originsOf(each: RDDPartition): RebuildSource[] {
  const { dependencies } = each.rdd;
  const shuffles = dependencies.filter(dependency => dependency instanceof ShuffleDependency);
  if (dependencies.length > 0) return shuffles.map(({ shuffleId }) => ({ ...sourceOf(each, 'shuffle'), shuffleId }));
  const plan = each.rdd.fileInput()?.plan;
  const split = plan?.kind === 'split' ? describeSplit(plan.splits[each.partition]) : undefined;
  return [{ ...sourceOf(each, 'input'), ...(split && { split }) }];
}

function sourceOf({ rdd, partition }: RDDPartition, kind: RebuildSource['kind']): RebuildSource {
  return { kind, rddId: rdd.id, rdd: rddLabel(rdd), partition };
}
