// The driver's half of `profile()`. It adds up what the tasks of each stage report.
import { sum } from '../base/sum.ts';
import type { JobObserver, TaskObserver } from '../core/observer.ts';
import { formatCallSite } from '../core/rdd/call-site.ts';
import { ancestorsFirst } from '../core/rdd/lineage.ts';
import type { RDDInfo, StageInfo } from '../core/scheduler/events.ts';
import type { Job } from '../core/scheduler/job.ts';
import { cutStages } from '../core/scheduler/stage.ts';
import type { TaskIdentity } from '../core/task/task-context.ts';
import { type JobRecord, recordOf } from '../driver/job-history.ts';
import { PROFILE } from '../i18n/messages/profile.ts';
import { reportObstacles } from '../optimizer/report.ts';
import type { HotLine, ProfileRow } from './profile.ts';
import type { Place } from './samples.ts';
import { type TaskProfile, TaskProfiler } from './task-profiler.ts';

interface ProfiledStage {
  readonly info: StageInfo;
  readonly sinkName: string;
  readonly obstacles: readonly string[];
  /** By partition, so that a task that ran again counts once. */
  readonly tasks: Map<number, TaskProfile>;
}

let nextProfileId = 0;

export class ProfileCollector implements JobObserver {
  readonly serial = false;
  readonly jobs: JobRecord[] = [];
  private readonly id = nextProfileId++;
  private readonly stages = new Map<number, ProfiledStage>();

  constructor(private readonly optimize: boolean) {}

  observerFor(job: Job, info: StageInfo): TaskObserver {
    if (!this.stages.has(info.stageId)) {
      const stage = cutStages(job.rdd).find(each => each.shuffle?.shuffleId === info.shuffleId);
      const computed = stage?.rdds.filter(rdd => info.rddInfos.some(({ id }) => id === rdd.id)) ?? [];
      // The function of a `reduceByKey` runs while its shuffle is written, so that row names the call.
      const shuffle = stage?.shuffle;
      const reader = shuffle && ancestorsFirst(job.rdd).find(({ dependencies }) => dependencies.includes(shuffle));
      const sinkName = reader ? PROFILE.shuffleWrite(formatCallSite(reader.callSite)) : formatCallSite(job.callSite);
      const obstacles = this.optimize ? reportObstacles(computed, shuffle ?? job.operation) : [];
      this.stages.set(info.stageId, { info, sinkName, obstacles, tasks: new Map() });
    }
    return new TaskProfiler(this.id, this.optimize);
  }

  onMessage(message: unknown, { stageId, partitionId }: TaskIdentity): void {
    this.stages.get(stageId)?.tasks.set(partitionId, message as TaskProfile);
  }

  jobEnded(job: Job): void {
    this.jobs.push(recordOf(job));
  }

  summarize(): { rows: ProfileRow[]; lines: HotLine[]; obstacles: string[] } {
    const stages = [...this.stages.values()].sort((a, b) => a.info.stageId - b.info.stageId);
    const summaries = stages.map(summarizeStage);
    return {
      rows: summaries.flatMap(({ rows }) => rows),
      lines: addUp(summaries.flatMap(({ lines }) => lines)),
      obstacles: [...new Set(stages.flatMap(({ obstacles }) => obstacles))],
    };
  }
}

/** The samples give each place its share, and the clock gives the time that is shared out. */
function summarizeStage({ info, sinkName, tasks: byPartition }: ProfiledStage): {
  rows: ProfileRow[];
  lines: HotLine[];
} {
  const { stageId, rddInfos } = info;
  const tasks = [...byPartition.values()];
  const loops = tasks.flatMap(task => task.loops);
  const loopOf = new Map(loops.flatMap(loop => loop.stepIds.map(id => [id, loop] as const)));
  const fused = loops.find(loop => loop.includesSink)?.stepIds.at(-1);
  const inputs = rddInfos.filter(rdd => rdd.className === 'HadoopRDD');
  const joinOf = partsOfJoins(rddInfos);
  const rowOf = (place: Place): Place => {
    if (place === 'reading') return inputs.length === 1 ? inputs[0].id : place;
    if (place === 'sink') return fused ?? place;
    if (place === 'gc') return place;
    const id = joinOf.get(place) ?? place;
    return loopOf.get(id)?.stepIds.at(-1) ?? id;
  };

  const secondsPerSample = weighSamples(tasks);
  const seconds = new Map<Place, number>();
  const secondsOf = (place: Place): number => seconds.get(place) ?? 0;
  for (const [task, perSample] of secondsPerSample) {
    for (const [place, count] of task.samples?.byPlace ?? []) {
      seconds.set(rowOf(place), secondsOf(rowOf(place)) + count * perSample);
    }
  }

  const nameOf = (rdd: RDDInfo): string => {
    const calls = rddInfos.filter(({ id }) => rowOf(id) === rdd.id).map(({ callSite }) => formatCallSite(callSite));
    if (loopOf.has(rdd.id)) return PROFILE.compiled([...new Set([...calls, ...(fused === rdd.id ? [sinkName] : [])])]);
    const name = rdd.shuffleIds.some(id => id !== undefined) ? PROFILE.shuffleRead(calls[0]) : calls[0];
    if (rdd.storageLevel) return PROFILE.cached(name);
    return inputs.includes(rdd) ? PROFILE.reading(name) : name;
  };
  const steps = rddInfos
    .filter(({ id }) => rowOf(id) === id && tasks.some(task => task.records.has(id)))
    .map((rdd): ProfileRow => {
      const counts = tasks.map(({ records }) => (records.has(rdd.id) ? records.get(rdd.id) : 0));
      const recordsOut = counts.includes(undefined) ? undefined : sum(counts as number[]);
      const isCompiled = loopOf.has(rdd.id);
      return { stageId, rddId: rdd.id, name: nameOf(rdd), seconds: secondsOf(rdd.id), recordsOut, isCompiled };
    });
  const others = Object.entries({ reading: PROFILE.readingInputs, sink: sinkName, gc: PROFILE.garbage })
    .map(([place, name]) => ({ stageId, name, seconds: secondsOf(place as Place) }))
    .filter(({ seconds }) => seconds > 0);

  const lines = [...secondsPerSample].flatMap(([task, perSample]) =>
    (task.samples?.lines ?? []).map(({ place, code, samples: count }) => {
      const rdd = rddInfos.find(({ id }) => id === place);
      return { step: rdd ? formatCallSite(rdd.callSite) : sinkName, code, seconds: count * perSample };
    }),
  );
  return { rows: [...steps, ...others], lines };
}

/** A join is a `CoGroupedRDD` and the steps that pair its groups. It may run them as one, so the last stands for all. */
function partsOfJoins(rdds: readonly RDDInfo[]): Map<number, number> {
  const joinOf = new Map<number, number>();
  for (const first of rdds) {
    if (first.className !== 'CoGroupedRDD' || !/join/i.test(first.callSite.method)) continue;
    const parts = rdds.filter(({ callSite }) => callSite === first.callSite).map(({ id }) => id);
    for (const id of parts) joinOf.set(id, Math.max(...parts));
  }
  return joinOf;
}

/** Each line of a step once, whichever tasks and stages ran it. The slowest comes first. */
function addUp(lines: readonly HotLine[]): HotLine[] {
  const totals = new Map<string, HotLine>();
  for (const { step, code, seconds } of lines) {
    totals.set(step + code, { step, code, seconds: (totals.get(step + code)?.seconds ?? 0) + seconds });
  }
  return [...totals.values()].sort((a, b) => b.seconds - a.seconds);
}

/** The seconds that one sample of each task stands for. Its samples speak only for tasks that ran the same steps. */
function weighSamples(tasks: readonly TaskProfile[]): Map<TaskProfile, number> {
  const kindOf = ({ records }: TaskProfile): string => [...records.keys()].sort().join();
  const totals = new Map<string, { seconds: number; samples: number }>();
  const ofTasks = tasks.map(task => {
    const total = totals.get(kindOf(task)) ?? { seconds: 0, samples: 0 };
    totals.set(kindOf(task), total);
    total.seconds += task.milliseconds / 1000;
    total.samples += sum([...(task.samples?.byPlace.values() ?? [])]);
    return total;
  });
  return new Map(ofTasks.map(({ seconds, samples }, at) => [tasks[at], seconds / Math.max(1, samples)]));
}
