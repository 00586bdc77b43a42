import type { Configuration } from '../../base/configuration.ts';
import type { ScratchDirectory } from '../../base/scratch.ts';
import type { Backend } from '../../scheduler/backend.ts';
import { BlockTracker } from '../../scheduler/block-tracker.ts';
import { DAGScheduler } from '../../scheduler/dag-scheduler.ts';
import { Executors } from '../../scheduler/executors.ts';
import type { Job } from '../../scheduler/job.ts';
import { MapOutputTracker } from '../../scheduler/map-output-tracker.ts';
import type { Cluster } from '../../scheduler/task-scheduler.ts';
import type { CachedBlock } from '../../storage/block-store.ts';
import { DiskStore } from '../../storage/disk-store.ts';
import { ProcessPool } from './process-pool.ts';

/** A small file makes two partitions. More executors start when there are tasks for them. */
const WARM_EXECUTORS = 2;

/** Runs jobs with our own scheduler, on an executor process per core of this machine. */
export class LocalBackend implements Backend {
  /** Nothing is started before it is needed. */
  private started: (Cluster & { pool: ProcessPool }) | undefined;

  constructor(
    readonly defaultParallelism: number,
    private readonly maxFailures: number,
    private readonly conf: Configuration,
    private readonly scratch: ScratchDirectory,
  ) {}

  warmUp(): void {
    const { executors } = this.start();
    while (executors.all.length < WARM_EXECUTORS && executors.launch());
  }

  runJob(job: Job): void {
    new DAGScheduler(this.start(), job, rddId => this.removeRdd(rddId)).run();
  }

  cancelTasks(): void {
    this.started?.executors.cancelTasks();
  }

  cachedBlocks(rddId: number): readonly CachedBlock[] {
    return this.started?.blocks.blocksOf(rddId) ?? [];
  }

  hasShuffle(shuffleId: number): boolean {
    return this.started?.mapOutputs.isComplete(shuffleId) ?? false;
  }

  removeRdd(rddId: number): void {
    if (!this.started) return;
    this.started.executors.sendToAll({ type: 'removeRdd', rddId });
    this.started.blocks.removeRdd(rddId);
    new DiskStore(this.scratch.path).removeRdd(rddId);
  }

  removeShuffle(shuffleId: number): void {
    this.started?.mapOutputs.removeShuffle(shuffleId);
  }

  removeBroadcast(broadcastId: number): void {
    this.started?.executors.sendToAll({ type: 'removeBroadcast', broadcastId });
  }

  stop(): void {
    this.started?.pool.stop();
    this.started = undefined;
  }

  private start(): Cluster {
    if (this.started) return this.started;
    const mapOutputs = new MapOutputTracker(this.scratch.path);
    const pool = new ProcessPool(this.defaultParallelism, this.conf, this.scratch);
    const blocks = new BlockTracker();
    this.started = { pool, blocks, mapOutputs, executors: new Executors(pool, blocks), maxFailures: this.maxFailures };
    return this.started;
  }
}
