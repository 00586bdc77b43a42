import type { CachedBlock } from '../storage/block-store.ts';
import type { Job } from './job.ts';

/** What runs a context's jobs: executor processes on this machine, or Spark. */
export interface Backend {
  readonly defaultParallelism: number;
  readonly uiWebUrl?: string;
  /** Starts whatever is slow to start, without waiting for it. */
  warmUp(): void;
  /** Blocks until the job is done. Ctrl-C can end it at any statement, with no `finally` run. */
  runJob(job: Job): void;
  /** Stops the tasks that a job left running. It follows every `runJob`, however that ended. */
  cancelTasks(): void;
  cachedBlocks(rddId: number): readonly CachedBlock[];
  /** Whether all of a shuffle's map output is there, so that a job would skip its stage. */
  hasShuffle(shuffleId: number): boolean;
  removeRdd(rddId: number): void;
  removeShuffle(shuffleId: number): void;
  removeBroadcast(broadcastId: number): void;
  stop(): void;
}
