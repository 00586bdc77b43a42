// Opens the JSON of a trace, whichever version of tsshell wrote it.
import { readFileSync } from 'node:fs';
import { errorCode, UserError } from '../core/support/errors.ts';
import { preview } from '../core/support/text.ts';
import type { TraceEvent } from './events.ts';
import type { TraceData, TracedJob, TracedRDD, TracedStage, TracedTask } from './trace-data.ts';

/** Version 1 has no jobs, tasks, call stacks, source, file text or links between elements. */
interface TraceDataV1 {
  readonly version: 1;
  readonly rdds: readonly TracedRDD[];
  readonly stages: readonly Omit<TracedStage, 'job' | 'unrecordedTasks'>[];
  readonly events: readonly Omit<TraceEvent, 'task'>[];
  readonly omitted: number;
}

const LISTS = {
  1: ['rdds', 'stages', 'events'],
  2: ['rdds', 'stages', 'events', 'jobs', 'tasks', 'frames', 'sources', 'files'],
} as const;

export function readTrace(path: string): TraceData {
  const refuse = (reason: string, hint: string, cause?: unknown): UserError =>
    new UserError('NOT_A_TRACE', `${preview(path)} ${reason}.`, { hint, cause });
  const howToMake = "trace.save('trace.json') and --trace-file trace.json write one.";
  let data: Record<string, unknown> | null;
  try {
    data = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    const reason = error instanceof SyntaxError ? 'is not whole JSON' : `cannot be read (${errorCode(error)})`;
    throw refuse(reason, howToMake, error);
  }
  const version = data?.version;
  if (typeof version === 'number' && version > 2 && Array.isArray(data?.events)) {
    throw refuse(`is a trace of version ${version}, and this tsshell reads up to version 2`, 'Update tsshell.');
  }
  if ((version !== 1 && version !== 2) || !LISTS[version].every(name => Array.isArray(data?.[name]))) {
    throw refuse('is not a trace', howToMake);
  }
  return version === 1 ? fromVersion1(data as unknown as TraceDataV1) : (data as unknown as TraceData);
}

/** Every field stays as it was. Jobs and tasks are worked out from the stages and the events. */
function fromVersion1(old: TraceDataV1): TraceData {
  const stages = stagesOf(old);
  const stageIndexes = new Map(stages.map(({ id }, index) => [id, index]));
  const tasks: { -readonly [Field in keyof TracedTask]: TracedTask[Field] }[] = [];
  const events = old.events.map(event => {
    const { kind, seq, partition, detail } = event;
    if (kind === 'taskStart' || tasks.length === 0) {
      const stage = stageIndexes.get(event.stage) ?? 0;
      const attempt = Number(/^attempt (\d+)/.exec(detail ?? '')?.[1] ?? 1) - 1;
      tasks.push({ job: stages[stage]?.job ?? 0, stage, partition, attempt, start: seq, end: seq, counts: {} });
    }
    const task = tasks[tasks.length - 1];
    task.end = seq + 1;
    if (kind === 'limit') task.cutShort = detail?.includes('too many events') ? 'budget' : 'limit';
    return { ...event, task: tasks.length - 1 };
  });
  const jobs = jobsOf(old.rdds, stages, tasks, events);
  const { rdds, omitted } = old;
  return { version: 2, rdds, jobs, stages, tasks, events, omitted, frames: [], code: {}, sources: [], files: [] };
}

/** A job ends with the one stage that writes no shuffle. */
function stagesOf({ stages }: TraceDataV1): TracedStage[] {
  let job = 0;
  return stages.map(stage => ({ ...stage, job: stage.shuffleId === undefined ? job++ : job, unrecordedTasks: 0 }));
}

function jobsOf(
  rdds: readonly TracedRDD[],
  stages: readonly TracedStage[],
  tasks: readonly TracedTask[],
  events: readonly TraceEvent[],
): TracedJob[] {
  const parents = new Map(rdds.map(rdd => [rdd.id, rdd.parents]));
  const failedJobs = new Set(events.filter(({ kind }) => kind === 'error').map(({ task }) => tasks[task].job));
  return Array.from({ length: (stages.at(-1)?.job ?? -1) + 1 }, (_, id) => {
    const own = stages.filter(({ job }) => job === id);
    const lineage = new Set(own.flatMap(({ rddIds }) => rddIds));
    for (const rddId of lineage) for (const parent of parents.get(rddId) ?? []) lineage.add(parent.id);
    const run = new Set(own.flatMap(({ rddIds, numTasks }) => (numTasks > 0 ? rddIds : [])));
    return {
      id,
      action: own[0].action,
      location: '',
      rdds: [...rdds.keys()].filter(index => lineage.has(rdds[index].id)),
      skipped: [...lineage].filter(rddId => !run.has(rddId)),
      status: failedJobs.has(id) ? 'failed' : 'succeeded',
    };
  });
}
