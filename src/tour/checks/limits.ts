// What an answer's jobs cost, for the checks that put limits on it.
import { platform } from '../../core/platform.ts';
import type { SparkListenerEvents as Events } from '../../core/scheduler/events.ts';
import type { Job } from '../../core/scheduler/job.ts';
import type { Listener } from '../../core/scheduler/listener-bus.ts';

export const MEASURES = [
  'jobs',
  'stages',
  'shuffles',
  'recordsRead',
  'recordsShuffled',
  'recordsPerTask',
  'recordsCollected',
  'bytesCollected',
] as const;
type Measure = (typeof MEASURES)[number];
export type Costs = Record<Measure, number>;

type Metrics = Events['onTaskEnd']['taskMetrics'];

interface StageCosts {
  readonly isShuffle: boolean;
  /** By partition, so that a task that is tried again counts once. */
  readonly tasks: Map<number, Metrics>;
  readonly parentIds: Set<number>;
}

/**
 * Adds up the jobs since `restart` that started while `isCounting`. A stage that they skip counts with what it cost
 * when it ran, or else an answer would pass for having been tried once before. For the same reason, a cached partition
 * counts with the records that were read to fill it.
 */
export class Tally implements Listener {
  private readonly stages = new Map<number, StageCosts>();
  /** For each cached partition, the task that computed it. */
  private readonly fillers = new Map<string, Metrics>();
  /** For each task, those that computed the cached partitions which it found. */
  private readonly suppliers = new WeakMap<Metrics, Metrics[]>();
  private counted = new Set<number>();
  private jobs = 0;
  /** For each counted job, the encoded results that each of its tasks has sent to the driver. */
  private results: Uint8Array[][][] = [];

  constructor(private readonly isCounting: () => boolean) {}

  restart(): void {
    this.counted = new Set();
    this.jobs = 0;
    this.results = [];
  }

  /** No task metric counts results, since that would slow down every `collect`. So they are noted as they arrive. */
  onJobSubmitted({ partitions, results }: Job): void {
    if (!this.isCounting()) return;
    const blocks = partitions.map((): Uint8Array[] => []);
    this.results.push(blocks);
    const [add, discard] = [results.add.bind(results), results.discard.bind(results)];
    results.add = (position, block) => {
      blocks[position].push(block);
      add(position, block);
    };
    results.discard = position => {
      blocks[position] = [];
      discard(position);
    };
  }

  onJobStart({ stageInfos }: Events['onJobStart']): void {
    if (this.isCounting()) this.jobs++;
    for (const { stageId, shuffleId, parentIds } of stageInfos) {
      const stage = this.stages.get(stageId) ?? {
        isShuffle: shuffleId !== undefined,
        tasks: new Map(),
        parentIds: new Set(),
      };
      this.stages.set(stageId, stage);
      for (const id of parentIds) stage.parentIds.add(id);
      if (this.isCounting()) this.counted.add(stageId);
    }
  }

  onTaskEnd({ stageId, taskInfo, reason, taskMetrics }: Events['onTaskEnd']): void {
    if (reason !== 'Success') return;
    this.stages.get(stageId)?.tasks.set(taskInfo.partitionId, taskMetrics);
    const suppliers: Metrics[] = [];
    for (const { rddId, partition, use } of taskMetrics.blockUses) {
      const block = `${rddId} ${partition}`;
      const filler = this.fillers.get(block);
      if (use === 'hit' && filler) suppliers.push(filler);
      if (use === 'miss') this.fillers.set(block, taskMetrics);
    }
    this.suppliers.set(taskMetrics, suppliers);
  }

  costs(): Costs {
    const stages: StageCosts[] = [];
    // The set grows under the loop, by the ancestors of the stages that were skipped.
    for (const id of this.counted) {
      const stage = this.stages.get(id);
      if (stage) stages.push(stage);
      for (const parent of stage?.parentIds ?? []) this.counted.add(parent);
    }
    const tasks = stages.flatMap(stage => [...stage.tasks.values()]);
    const readers = new Set(tasks);
    for (const task of readers) for (const supplier of this.suppliers.get(task) ?? []) readers.add(supplier);
    const blocks = this.results.flat(2);
    return {
      jobs: this.jobs,
      stages: stages.length,
      shuffles: stages.filter(({ isShuffle }) => isShuffle).length,
      recordsRead: [...readers].reduce((sum, task) => sum + task.recordsRead, 0),
      recordsShuffled: tasks.reduce((sum, task) => sum + task.shuffleRecordsWritten, 0),
      recordsPerTask: tasks.reduce((most, task) => Math.max(most, task.shuffleRecordsRead), 0),
      recordsCollected: platform.serializer.decodeBlocks(blocks).reduce(count => count + 1, 0),
      bytesCollected: blocks.reduce((sum, block) => sum + block.length, 0),
    };
  }
}
