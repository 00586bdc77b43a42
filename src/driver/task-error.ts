import { inspect } from '../base/values.ts';
import type { SourceLine } from '../core/io/record-reader.ts';
import { type CallSite, formatCallSite } from '../core/rdd/call-site.ts';
import { ancestorsFirst } from '../core/rdd/lineage.ts';
import type { RDD } from '../core/rdd/rdd.ts';
import { ShuffleDependency } from '../core/rdd/shuffle-dependency.ts';
import type { ExecutorExit } from '../core/scheduler/executor-pool.ts';
import type { Job } from '../core/scheduler/job.ts';
import { UserError } from '../core/support/errors.ts';
import { lengthToRedact, redact } from '../core/support/secrets.ts';
import { printable, printableLines } from '../core/support/text.ts';
import type { InputOrigin } from '../core/task/input-origin.ts';
import type { TaskIdentity } from '../core/task/task-context.ts';
import type { TaskFailure } from '../core/task/task-runner.ts';
import { errors } from '../i18n/messages/errors.ts';
import { fileSystemFor } from '../io/file-systems.ts';
import { describePlace } from '../io/formats/bad-records.ts';
import { displayPath } from '../io/path.ts';
import { describeRdd } from '../rdd/lineage/debug-string.ts';
import { causeFromData } from '../serializer/thrown.ts';
import { truncateText } from '../terminal/table.ts';
import { recordOf } from './job-history.ts';

const MAX_FRAMES = 4;
const MAX_MESSAGE = 2000;
const LINE_WIDTH = 200;

type Field = [name: keyof typeof errors.fields, text: string | undefined];

function describeTask({ partitionId, stageId, attemptNumber }: TaskIdentity, job: Job): string {
  return errors.task(partitionId, stageId, attemptNumber + 1, formatCallSite(job.callSite));
}

function describeFields(fields: readonly Field[]): string {
  return fields
    .map(([name, text]) => (text === undefined ? '' : `\n  ${errors.fields[name]} ${printable(text)}`))
    .join('');
}

/** What the action throws when one of its tasks has. */
export function taskFailedError(failure: TaskFailure, task: TaskIdentity, job: Job): UserError {
  const { error, element, frames = [] } = failure;
  const callSite = failure.callSite ?? (failure.inSink ? sinkCallSite(task, job) : undefined);
  const thrown = error.message.length > MAX_MESSAGE ? `${error.message.slice(0, MAX_MESSAGE)}…` : error.message;
  const fields: Field[] = [
    ['in', callSite && formatCallSite(callSite)],
    ['element', element],
    ...inputFields(failure, job),
    ['task', describeTask(task, job)],
    ...frames.slice(0, MAX_FRAMES).map((frame, index): Field => [index === 0 ? 'stack' : 'more', frame]),
  ];
  const headline = printableLines(error.code === undefined ? errors.taskFailed(error.name, thrown) : error.message);
  const cause = causeFromData(error);
  const failed = new UserError(error.code ?? 'TASK_FAILED', headline + describeFields(fields), {
    hint: error.hint,
    cause,
  });
  // Node prints an uncaught error with the fields of its cause, but calls no getter. The program still sees them all.
  return holdsSecret(cause) ? Object.defineProperty(failed, 'cause', { get: () => cause }) : failed;
}

function holdsSecret(cause: unknown): boolean {
  try {
    // An uncaught error is printed without custom inspectors, and `console.error` uses them.
    const texts = [false, true].map(customInspect =>
      inspect(cause, { customInspect, depth: 8, breakLength: Infinity }),
    );
    return texts.some(text => redact(text) !== text);
  } catch {
    // The user's own inspector has thrown, which must not hide the task's error.
    return true;
  }
}

/** A map stage runs the function of the call that made its shuffle, such as `reduceByKey`; the last, the action's. */
function sinkCallSite({ stageId }: TaskIdentity, job: Job): CallSite {
  const shuffleId = recordOf(job).stages.find(({ id }) => id === stageId)?.shuffleId;
  const reader = ancestorsFirst(job.rdd).find(({ dependencies }) =>
    dependencies.some(each => each instanceof ShuffleDependency && each.shuffleId === shuffleId),
  );
  return (reader ?? job).callSite;
}

function inputFields({ origins = [], inputPath }: TaskFailure, job: Job): Field[] {
  if (origins.length === 0) return [['reading', inputPath && displayPath(inputPath)]];
  const found = origins.length === 1 ? lineOf(origins[0], job) : undefined;
  return [
    ['input', origins.map(origin => describePlace(origin, found)).join(' and ')],
    ['line', found && truncateText(printable(redact(found.text.slice(0, lengthToRedact(LINE_WIDTH)))), LINE_WIDTH)],
  ];
}

/** A split does not know how many lines come before it, so they are counted now, and only after a failure. */
function lineOf({ rddId, partition, path, offset }: InputOrigin, job: Job): SourceLine | undefined {
  const input = ancestorsFirst(job.rdd)
    .find(({ id }) => id === rddId)
    ?.fileInput();
  if (input?.plan.kind !== 'split') return undefined;
  try {
    const conf = input.getJobConf();
    const { listed } = input.plan.splits[partition];
    const now = fileSystemFor(path, conf).status(path);
    const isSameFile = now?.length === listed.length && now.modificationTime === listed.modificationTime;
    return isSameFile ? input.inputFormat.locate(path, [offset], conf)[0] : undefined;
  } catch {
    // The task's error is the one to report.
    return undefined;
  }
}

export function executorLostError(exit: ExecutorExit, task: TaskIdentity, rdd: RDD<unknown>, job: Job): UserError {
  const where = describeFields([
    ['in', describeRdd(rdd)],
    ['task', describeTask(task, job)],
  ]);
  if (exit.ranOutOfMemory) {
    return new UserError('OUT_OF_MEMORY', errors.outOfMemory + where, { hint: errors.holdLess });
  }
  return new UserError('EXECUTOR_LOST', `The executor died (${exit.reason}) each time that it ran one task.${where}`, {
    hint: 'Look for a process.exit() or a crashing native module in the task. SIGKILL may mean that the machine is out of memory.',
  });
}
