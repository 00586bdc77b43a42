// Finds the tasks that stand out in a stage. A stage lasts as long as its slowest task, so one large partition leaves
// the other cores idle. That task is also the last to report, so tasks count here before they have finished.
import { sum } from '../base/sum.ts';
import type { JobRecord, StageRecord, TaskRecord } from '../driver/job-history.ts';
import type { Skew, SkewCause } from './facts.ts';
import { HeavyKeys, type KeyTotal, roundEstimate } from './heavy-keys.ts';

/** A task stands out if it has this many times the median, and is ahead of it by at least so much. */
const SKEW_FACTOR = 2;
const LEAST_LEAD = { records: 5, milliseconds: 500 };
const NAMED_KEYS = 3;
/** A key is named if it makes up this much of its task's records. */
const LEAST_SHARE = 0.05;
/** The named keys are the cause if they make up this much of the records that their task has beyond the median. */
const LEAST_BLAME = 1 / 3;
/** Fewer results of a join than this do not make a task slow. */
const LEAST_PAIRS = 10_000;
/** A task that has not finished is judged by a sampled key only if the count is this many standard errors. */
const LEAST_CERTAINTY = 3;

/** The attempt that counts for one partition. */
interface Attempt {
  readonly state: Skew['state'];
  readonly milliseconds: number;
  readonly finished?: TaskRecord;
}

type Keys = Pick<Skew, 'keys' | 'cause'>;
type Outlier = { readonly partition: number; readonly most: number; readonly median: number };

/** At most two: the slowest task, and then the one with the most records, if that is another. */
export function findSkews(stage: StageRecord, jobs: readonly JobRecord[], now: number): Skew[] {
  const attempts = attemptsOf(stage, now);
  const keys = new HeavyKeys(shufflesReadBy(stage, jobs), jobs);
  const expected = expectedRecords(stage, attempts, keys);
  const times = new Map([...attempts].map(([partition, { milliseconds }]) => [partition, milliseconds]));
  const counts = new Map(
    [...attempts].flatMap(([at, { finished }]) => (finished && isCounted(finished) ? [[at, recordsOf(finished)]] : [])),
  );

  // The time of an unfinished task is only a lower bound, so it has no part in the median.
  const usualTimes = [...attempts.values()].flatMap(({ finished }) => finished?.milliseconds ?? []);
  const slowest = outlier(times, usualTimes, LEAST_LEAD.milliseconds);
  const byMedian = outlier(counts, [...counts.values()], LEAST_LEAD.records);
  // The median is not known until all have finished. Until then, the map tasks tell what the others get on average.
  const comparable = [...counts].filter(([at]) => {
    const task = attempts.get(at)?.finished;
    return task && keys.accountsFor(task.metrics);
  });
  const known = new Map([...comparable, ...expected]);
  const byMean =
    keys.recordsWritten > 0 ? outlier(known, meanOfOthers(stage, keys, known), LEAST_LEAD.records) : undefined;
  const largest = byMean && byMean.most > (byMedian?.most ?? 0) ? { ...byMean, median: undefined } : byMedian;

  return [...new Set([slowest?.partition, largest?.partition])].flatMap(partition => {
    if (partition === undefined) return [];
    const { state = 'waiting', milliseconds = 0, finished } = attempts.get(partition) ?? {};
    return {
      partition,
      state,
      milliseconds,
      medianMilliseconds: partition === slowest?.partition ? slowest.median : undefined,
      records: partition === largest?.partition ? { most: largest.most, median: largest.median } : undefined,
      ...(finished
        ? keysRead(stage, finished, jobs)
        : keysToRead(stage, partition, keys, partition === largest?.partition)),
    };
  });
}

function attemptsOf({ tasks, unfinishedTasks }: StageRecord, now: number): Map<number, Attempt> {
  const attempts = new Map<number, Attempt>();
  for (const { partition, launchTime, killedAfter } of unfinishedTasks.values()) {
    const state = killedAfter === undefined ? 'running' : 'killed';
    attempts.set(partition, { state, milliseconds: killedAfter ?? Math.max(0, now - launchTime) });
  }
  for (const finished of tasks) {
    const { succeeded, partition, milliseconds } = finished;
    if (succeeded) attempts.set(partition, { state: 'succeeded', milliseconds, finished });
  }
  return attempts;
}

function recordsOf({ metrics }: TaskRecord): number {
  return metrics.recordsRead + metrics.shuffleRecordsRead;
}

/** Records that come from a cache are not counted, so a task that read only those has no known size. */
function isCounted(task: TaskRecord): boolean {
  return recordsOf(task) > 0 || task.metrics.blockUses[0]?.use !== 'hit';
}

export function medianOf(values: readonly number[]): number {
  return Float64Array.from(values).sort()[(values.length - 1) >> 1];
}

/** The lowest partition among those of the largest size, if that stands out from the median of `usual`. */
function outlier(sizes: Map<number, number>, usual: readonly number[], leastLead: number): Outlier | undefined {
  if (usual.length === 0 || sizes.size === 0) return undefined;
  const median = medianOf(usual);
  const [partition, most] = [...sizes].reduce((a, b) => (b[1] > a[1] || (b[1] === a[1] && b[0] < a[0]) ? b : a));
  return most >= SKEW_FACTOR * median && most - median >= leastLead ? { partition, most, median } : undefined;
}

/** The shuffles of which task N reads partition N. After `coalesce` or `union`, that is known only when it ends. */
function shufflesReadBy(stage: StageRecord, jobs: readonly JobRecord[]): number[] {
  const { rdds, succeeded, numTasks } = stage;
  if (succeeded >= numTasks || !keepsPartitions(stage)) return [];
  // A job has no stage for a shuffle that a cache spares it.
  const planned = jobs.find(job => job.stages.includes(stage))?.stages.map(({ shuffleId }) => shuffleId) ?? [];
  return rdds.flatMap(rdd => rdd.shuffleIds).flatMap(id => (id !== undefined && planned.includes(id) ? [id] : []));
}

/** False after `coalesce` or `union`, which decide what a task reads. */
function keepsPartitions({ rdds }: StageRecord): boolean {
  return rdds.every(rdd => rdd.numPartitions === rdds[0].numPartitions);
}

function isCertain({ records, variance }: KeyTotal): boolean {
  return records >= LEAST_CERTAINTY * Math.sqrt(variance);
}

/** For each task that has not finished, the records of the heavy keys that were written for it. */
function expectedRecords(stage: StageRecord, attempts: Map<number, Attempt>, keys: HeavyKeys): Map<number, number> {
  const runsAll = stage.numTasks === stage.rdds.at(-1)?.numPartitions;
  const isToCome = (partition: number): boolean =>
    (runsAll || attempts.has(partition)) && !attempts.get(partition)?.finished;
  // Until the stage starts, the map tasks are still writing.
  if (attempts.size === 0) return new Map();
  const sums = new Map<number, [records: number, variance: number]>();
  for (const total of keys.totals((_, partition) => isToCome(partition)).filter(isCertain)) {
    const [records, variance] = sums.get(total.partition) ?? [0, 0];
    sums.set(total.partition, [records + total.records, variance + total.variance]);
  }
  return new Map([...sums].map(([partition, sum]) => [partition, roundEstimate(...sum)]));
}

/** Empty if there are no others. */
function meanOfOthers({ rdds }: StageRecord, keys: HeavyKeys, sizes: Map<number, number>): number[] {
  const most = [...sizes.values()].reduce((a, b) => Math.max(a, b), 0);
  const others = rdds[0].numPartitions - 1;
  return others > 0 ? [Math.max(0, keys.recordsWritten - most) / others] : [];
}

function keysRead(stage: StageRecord, task: TaskRecord, jobs: readonly JobRecord[]): Keys {
  const { shuffleInputs, shuffleRecordsRead } = task.metrics;
  const keys = new HeavyKeys(
    shuffleInputs.map(input => input.shuffleId),
    jobs,
  );
  const totals = keys.totals((id, at) => shuffleInputs.some(input => input.shuffleId === id && input.partition === at));
  return {
    keys: heaviest(stage, totals, shuffleRecordsRead).map(total => keys.countOf(total, shuffleRecordsRead)),
    cause: causeOf(stage, task, keys, totals),
  };
}

/** `totals` are the keys that the task read, the most frequent first. */
function causeOf(stage: StageRecord, task: TaskRecord, keys: HeavyKeys, totals: KeyTotal[]): SkewCause | undefined {
  const records = recordsOf(task);
  const usual = medianOf(stage.tasks.filter(each => each.succeeded && isCounted(each)).map(recordsOf));
  if (records === 0) return undefined;
  if (records < SKEW_FACTOR * usual) return hasMostPairs(stage, keys, totals, records) ? 'pairs' : undefined;
  if (task.metrics.recordsRead > task.metrics.shuffleRecordsRead) return 'input';
  if (!keys.areRecorded) return 'unrecorded';
  const heavy = heaviest(stage, totals, records).map(total => total.records);
  const blame = LEAST_BLAME * (records - usual);
  // Keys that each fit into an even share of the records could have been spread over the tasks.
  const evenShare = keys.recordsWritten / stage.rdds[0].numPartitions;
  if (sum(heavy) >= blame && Math.max(...heavy) >= Math.min(blame, evenShare)) return 'keys';
  return keepsPartitions(stage) ? 'partitioner' : 'input';
}

/** Whether a key of a join gives far more results than its task has records, and than the heaviest key of most tasks. */
function hasMostPairs(stage: StageRecord, keys: HeavyKeys, totals: readonly KeyTotal[], records: number): boolean {
  const [top] = heaviest(stage, totals, records);
  if (!top || !isJoin(stage) || pairsOf(top) < LEAST_PAIRS) return false;
  const mostPairs = stage.tasks.map(() => 0);
  for (const total of keys.totals(() => true)) {
    mostPairs[total.partition] = Math.max(mostPairs[total.partition] ?? 0, pairsOf(total));
  }
  return pairsOf(top) >= SKEW_FACTOR * Math.max(records, medianOf(Object.values(mostPairs)));
}

function keysToRead(stage: StageRecord, partition: number, keys: HeavyKeys, isLargest: boolean): Keys {
  const totals = keys.totals((_, at) => at === partition).filter(isCertain);
  const records = totals.reduce((sum, total) => sum + total.records, 0);
  const heavy = heaviest(stage, totals, Math.max(records, keys.recordsWritten / stage.numTasks));
  return { keys: heavy.map(total => keys.countOf(total)), cause: isLargest && heavy.length > 0 ? 'keys' : undefined };
}

function isJoin({ rdds }: StageRecord): boolean {
  return rdds.some(({ className, callSite }) => className === 'CoGroupedRDD' && /join/i.test(callSite.method));
}

/** A join pairs each record of a key with all of those on the other side. */
function pairsOf({ byShuffle }: KeyTotal): number {
  return [...byShuffle.values()].reduce((a, b) => a * b);
}

function heaviest(stage: StageRecord, totals: readonly KeyTotal[], recordsOfTask: number): KeyTotal[] {
  const weight = isJoin(stage) ? pairsOf : ({ records }: KeyTotal): number => records;
  return totals
    .filter(({ records }) => records >= LEAST_SHARE * recordsOfTask)
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, NAMED_KEYS);
}
