// Advice on how a stage's work is divided among its tasks.
import { sum } from '../base/sum.ts';
import { formatCallSite } from '../core/rdd/call-site.ts';
import type { RDDInfo } from '../core/scheduler/events.ts';
import type { StageRecord, TaskRecord } from '../driver/job-history.ts';
import { medianOf } from '../explain/skew.ts';
import { ADVICE } from '../i18n/messages/advice.ts';
import { JOBS } from '../i18n/messages/jobs.ts';
import { notesOf } from './job-notes.ts';
import {
  type Evidence,
  finishedTasks,
  isWhole,
  largestTask,
  shuffleReader,
  taskTime,
  total,
  WORTHWHILE_MILLISECONDS,
} from './rule.ts';

/** A task that is over within this time has spent most of it on being started. */
const TASK_OVERHEAD_MILLISECONDS = { tsshell: 10, spark: 250 };
const MANY_FILES = 100;
/** Above the 200 partitions that Spark SQL uses by default. */
const MANY_PARTITIONS = 500;
const TINY_TASK = { bytes: 256 * 1024, records: 1000 };
const TASKS_PER_CORE = 3;
/** If more of the cores than this were in use, more tasks would gain little. */
const BUSY_SHARE = 0.75;
const UNSPLITTABLE_NAME = /\.(gz|zst|snappy|lz4|deflate)$/i;
/** These are usually given a partitioner, and a log does not say which. */
const PLACES_KEYS = ['partitionBy', 'repartitionAndSortWithinPartitions'];

export function smallFiles(stage: StageRecord, evidence: Evidence): string | undefined {
  const bytes = total(stage, 'bytesRead') / stage.succeeded;
  if (!readsManyFiles(stage, evidence) || bytes > TINY_TASK.bytes || !isMostlyOverhead(stage, MANY_FILES, evidence))
    return undefined;
  return ADVICE.smallFiles(stage.id, stage.succeeded, Math.round(bytes), goodCount(evidence));
}

export function manyPartitions(stage: StageRecord, evidence: Evidence): string | undefined {
  const records = (total(stage, 'recordsRead') + total(stage, 'shuffleRecordsRead')) / stage.succeeded;
  const isTiny = !readsManyFiles(stage, evidence) && records <= TINY_TASK.records;
  if (!isTiny || !isMostlyOverhead(stage, MANY_PARTITIONS, evidence)) return undefined;
  const milliseconds = medianOf(finishedTasks(stage).map(task => task.milliseconds));
  const count = goodCount(evidence);
  return ADVICE.manyPartitions(stage.id, stage.succeeded, milliseconds, setCount(stage, count, evidence));
}

export function unsplittable(stage: StageRecord, evidence: Evidence): string | undefined {
  const { cores } = evidence.history.engine;
  const path = unsplitFile(stage, evidence);
  if (!path || cores < 2 || readsCache(stage, evidence)) return undefined;
  const task = largestTask(stage, 'bytesRead');
  const { milliseconds, metrics } = task;
  const saving = milliseconds - taskTime(stage) / cores;
  const isLongPole = saving >= Math.max(WORTHWHILE_MILLISECONDS, milliseconds / 3) && leavesCoresIdle(task, evidence);
  return isLongPole && metrics.bytesRead > 0
    ? ADVICE.unsplittable(stage.id, path, metrics.bytesRead, milliseconds)
    : undefined;
}

export function fewPartitions(stage: StageRecord, evidence: Evidence): string | undefined {
  const { cores } = evidence.history.engine;
  const { succeeded, numTasks } = stage;
  if (!isWhole(stage) || 2 * numTasks > cores || unsplittable(stage, evidence)) return undefined;
  // The advice on a spill asks for more partitions already.
  if (total(stage, 'spilledBytes') > 0) return undefined;
  const milliseconds = taskTime(stage) / succeeded;
  if (milliseconds * (1 - numTasks / cores) < WORTHWHILE_MILLISECONDS) return undefined;
  const longest = finishedTasks(stage).reduce((a, b) => (b.milliseconds > a.milliseconds ? b : a));
  if (!leavesCoresIdle(longest, evidence)) return undefined;
  const remedy = raiseCount(stage, goodCount(evidence), evidence);
  return ADVICE.fewPartitions(stage.id, numTasks, cores, milliseconds, remedy);
}

/** Other stages and other jobs may have used the cores that this task's stage did not. */
function leavesCoresIdle(task: TaskRecord, { past, history }: Evidence): boolean {
  return past.tasksBeside(task) <= BUSY_SHARE * history.engine.cores;
}

function unsplitFile({ rdds }: StageRecord, { job }: Evidence): string | undefined {
  const notes = notesOf(job);
  // A log names only the path that the program gave.
  if (!notes) return rdds.find(({ name }) => UNSPLITTABLE_NAME.test(name ?? ''))?.name;
  return rdds.map(({ id }) => notes.unsplitFiles.get(id)).find(Boolean);
}

/** Spark's log lists the RDDs above a cache too, and counts what comes from the cache as input. */
function readsCache(stage: StageRecord, { job, past }: Evidence): boolean {
  return !notesOf(job) && stage.rdds.some(({ id, storageLevel }) => storageLevel && past.byRdd.get(id)?.[0] !== stage);
}

function isMostlyOverhead(stage: StageRecord, many: number, { history: { engine } }: Evidence): boolean {
  if (stage.succeeded < Math.max(many, 10 * engine.cores) || taskTime(stage) < WORTHWHILE_MILLISECONDS) return false;
  return medianOf(finishedTasks(stage).map(task => task.milliseconds)) <= TASK_OVERHEAD_MILLISECONDS[engine.name];
}

/** A cached partition counts as bytes read in Spark, so the RDDs decide. One file may also be cut into many splits. */
function readsManyFiles(stage: StageRecord, { job }: Evidence): boolean {
  const isStored = ({ storageLevel }: RDDInfo): boolean => storageLevel !== undefined;
  const counts = stage.rddIds.flatMap(id => notesOf(job)?.fileCounts.get(id) ?? []);
  const hasFewFiles = counts.length > 0 && 2 * counts.reduce((a, b) => a + b) < stage.numTasks;
  return total(stage, 'bytesRead') > 0 && !stage.rdds.some(isStored) && !hasFewFiles;
}

function goodCount({ history }: Evidence): number {
  return TASKS_PER_CORE * Math.max(1, history.engine.cores);
}

/** How to give a stage more partitions. A reader ignores the number that it is given if its files cannot be split. */
export function raiseCount(stage: StageRecord, count: number, evidence: Evidence): string {
  const notes = notesOf(evidence.job);
  const files = sum(stage.rddIds.map(id => notes?.fileCounts.get(id) ?? 0));
  // With more files than tasks, it is a coalesce that sets the number.
  if (unsplitFile(stage, evidence) && files <= stage.numTasks) return ADVICE.repartitionInput(count);
  const remedy = setCount(stage, count, evidence);
  // A log does not say what kind of files a folder holds.
  const mayBeUnsplit = !notes && !countDecider(stage) && stage.rdds[0]?.className === 'HadoopRDD';
  return mayBeUnsplit ? JOBS.sentences([remedy, ADVICE.repartitionIfUnsplit(count)]) : remedy;
}

function countDecider(stage: StageRecord): RDDInfo | undefined {
  return stage.rdds.findLast(({ className }) => className === 'CoalescedRDD') ?? shuffleReader(stage);
}

/** Names the call that decides how many partitions the stage has. */
function setCount(stage: StageRecord, count: number, { job }: Evidence): string {
  const decider = countDecider(stage);
  const ofClass = (name: string): RDDInfo | undefined => stage.rdds.find(({ className }) => className === name);
  const sqlShuffle = ofClass('ShuffledRowRDD');
  if (sqlShuffle?.callSite.method === 'AQEShuffleRead') return ADVICE.setAdaptivePartitions(count);
  if (sqlShuffle) return ADVICE.setSqlPartitions(count);
  const [first] = stage.rdds;
  if (!decider && ofClass('FileScanRDD')) return ADVICE.setScanPartitions(count);
  // A stage that begins at a cache does not have the call that set the number.
  if (!decider && first?.storageLevel && first.parentIds.length > 0) {
    return ADVICE.repartitionCache(formatCallSite(first.callSite), count);
  }
  // A number in place of a partitioner would place the keys by their hash, and so break a secondary sort.
  if (decider && (PLACES_KEYS.includes(decider.callSite.method) || notesOf(job)?.customPartitioned.has(decider.id))) {
    return ADVICE.setPartitioner(formatCallSite(decider.callSite), count);
  }
  return ADVICE.setPartitions(formatCallSite((decider ?? first ?? stage).callSite), count);
}
