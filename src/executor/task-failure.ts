import { takeBlame } from '../base/blame.ts';
import { type ErrorData, errorCode, errorToData, UserError } from '../base/errors.ts';
import { preview } from '../base/text.ts';
import type { CallSite } from '../rdd/call-site.ts';
import { RDD } from '../rdd/rdd.ts';
import type { TaskContext } from '../rdd/task-context.ts';

/** Why a task failed, as data for the driver. */
export interface TaskFailure {
  readonly error: ErrorData;
  /** The transformation whose function threw, if it was one. */
  readonly callSite?: CallSite;
  /** The element that the function was given. */
  readonly element?: string;
  /** The file that the task was reading. */
  readonly inputPath?: string;
}

export function describeFailure(error: unknown, task: TaskContext): TaskFailure {
  const blamed = takeBlame(error);
  return {
    error: errorToData(explainFullDisk(error)),
    callSite: blamed?.owner instanceof RDD ? blamed.owner.callSite : undefined,
    element: blamed?.element && preview(blamed.element.value),
    inputPath: task.input?.path,
  };
}

function explainFullDisk(error: unknown): unknown {
  if (errorCode(error) !== 'ENOSPC' && errorCode(error) !== 'EDQUOT') return error;
  return new UserError('DISK_FULL', 'There is no space left on the disk.', {
    hint: 'Shuffles, spills and cached blocks go to the scratch folder. Free some space, or move it with --conf spark.local.dir=DIR.',
  });
}
