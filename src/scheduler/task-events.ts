import { now } from '../base/clock.ts';
import { TaskMetrics } from '../base/metrics.ts';
import type { TaskIdentity } from '../rdd/task/task-context.ts';
import type { BlockId } from '../storage/block-store.ts';
import type { Driver } from './backend.ts';
import type { StageInfo, TaskEndReason, TaskLocality } from './events.ts';
import type { Stage } from './stage.ts';

export type PostTaskEnd = (reason: TaskEndReason, metrics?: TaskMetrics) => void;

/** Tells the listeners that an attempt starts, and returns the way to tell them that it has ended. */
export function postTaskStart(
  { bus, recovery }: Driver,
  { stage, info }: { readonly stage: Stage; readonly info: StageInfo },
  identity: TaskIdentity,
  locality?: TaskLocality,
  reads: readonly BlockId[] = [],
): PostTaskEnd {
  const startedAt = now();
  const { stageId, attemptId: stageAttemptId } = info;
  const { taskAttemptId: taskId, partitionId, attemptNumber, executorId, host } = identity;
  const taskInfo = { taskId, partitionId, attemptNumber, executorId, host, locality, launchTime: Date.now() };
  const cachedBlocks = reads.map(({ rddId, partition }) => ({ rddId, partition }));
  bus.post('onTaskStart', { stageId, stageAttemptId, taskInfo, cachedBlocks });
  return (reason, taskMetrics = new TaskMetrics()) => {
    const ended = { ...taskInfo, finishTime: Date.now(), duration: now() - startedAt };
    bus.post('onTaskEnd', { stageId, stageAttemptId, taskInfo: ended, reason, taskMetrics });
    if (reason === 'Success') recovery.taskSucceeded(stage, identity, taskMetrics);
  };
}
