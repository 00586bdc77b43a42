import { errorFromData, UserError } from '../base/errors.ts';
import type { TaskFailure } from '../executor/task-failure.ts';
import { formatCallSite } from '../rdd/call-site.ts';
import { describeRdd } from '../rdd/debug-string.ts';
import type { RDD } from '../rdd/rdd.ts';
import type { TaskIdentity } from '../rdd/task-context.ts';
import type { ExecutorExit } from './executor-pool.ts';
import type { Job } from './job.ts';

function describeTask({ partitionId, stageId, attemptNumber }: TaskIdentity, job: Job): string {
  const tries = attemptNumber > 0 ? `, tried ${attemptNumber + 1} times` : '';
  return `partition ${partitionId} of stage ${stageId}${tries}, for ${formatCallSite(job.callSite)}`;
}

/** What the action throws when one of its tasks has. */
export function taskFailedError(failure: TaskFailure, task: TaskIdentity, job: Job): UserError {
  const { error, callSite, element, inputPath } = failure;
  const lines = [
    error.code === undefined ? `A task failed with ${error.name}: ${error.message}` : error.message,
    callSite && `  in:      ${formatCallSite(callSite)}`,
    element && `  element: ${element}`,
    inputPath && `  input:   ${inputPath}`,
    `  task:    ${describeTask(task, job)}`,
  ];
  const cause = errorFromData(error);
  return new UserError(error.code ?? 'TASK_FAILED', lines.filter(Boolean).join('\n'), { hint: error.hint, cause });
}

export function executorLostError(exit: ExecutorExit, task: TaskIdentity, rdd: RDD<unknown>, job: Job): UserError {
  const where = `\n  in:      ${describeRdd(rdd)}\n  task:    ${describeTask(task, job)}`;
  if (exit.ranOutOfMemory) {
    return new UserError('OUT_OF_MEMORY', `A task ran out of memory.${where}`, {
      hint:
        'Raise --executor-memory, or hold less at once: use more partitions, reduceByKey in place of groupByKey, ' +
        'and no array of a whole partition.',
    });
  }
  return new UserError('EXECUTOR_LOST', `The executor died (${exit.reason}) each time that it ran one task.${where}`, {
    hint: 'Look for a process.exit() or a crashing native module in the task. SIGKILL may mean that the machine is out of memory.',
  });
}
