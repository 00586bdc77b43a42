// What is known of jobs and of the cache, as plain data. `.jobs`, `explain()` and the live page all tell these facts.
// The page is built from this file too, so it imports nothing of Node.

import type { TaskEndReason, TaskLocality } from '../core/scheduler/events.ts';
import type { StorageLevel } from '../core/storage/storage-level.ts';
import type { TaskMetrics } from '../core/support/metrics.ts';
import { formatBytes, formatCount } from '../core/support/quantities.ts';
import type { Absence, CacheFacts } from '../driver/cache-history.ts';
import type { ExecutorRecord } from '../driver/executor-history.ts';
import { JOBS } from '../i18n/messages/jobs.ts';

export type Counter = {
  [Name in keyof TaskMetrics]: TaskMetrics[Name] extends number ? Name : never;
}[keyof TaskMetrics];

/** What tasks count, as records and bytes. */
const TRAFFIC = {
  read: ['recordsRead', 'bytesRead'],
  shuffleIn: ['shuffleRecordsRead', 'shuffleBytesRead'],
  shuffleOut: ['shuffleRecordsWritten', 'shuffleBytesWritten'],
  written: ['recordsWritten', 'bytesWritten'],
  spilled: [undefined, 'spilledBytes'],
} as const satisfies Record<string, [Counter | undefined, Counter]>;
export type TrafficKind = keyof typeof TRAFFIC;
export const TRAFFIC_KINDS = Object.keys(TRAFFIC) as TrafficKind[];

interface Traffic {
  readonly records: number | undefined;
  readonly bytes: number;
}

export type TaskState = 'running' | 'succeeded' | 'failed' | 'killed';

/** An attempt at a task, as the tables show it. It has metrics once it has succeeded or failed. */
export interface TaskRow {
  readonly partition: number;
  readonly attempt: number;
  readonly state: TaskState;
  readonly executorId: string;
  readonly host: string;
  readonly locality: TaskLocality | undefined;
  readonly launchTime: number;
  readonly milliseconds: number;
  readonly reason?: TaskEndReason;
  readonly failureReason?: string;
  readonly metrics?: TaskMetrics;
}

/** Counted from 1 within a job. The number of a skipped stage is 0. */
export interface StageAttempt {
  readonly number: number;
  readonly of: number;
}

export interface KeyCount {
  readonly key: string;
  readonly records: number;
  readonly accuracy: 'exact' | 'atLeast' | 'about';
}

/** A task that stands out in its stage, by its time, by its records, or by both. */
export interface Skew {
  readonly partition: number;
  readonly state: Exclude<TaskState, 'failed'> | 'waiting';
  readonly milliseconds: number;
  /** Set if it stands out by its time. */
  readonly medianMilliseconds: number | undefined;
  /** Set if it stands out by its records. Unless it has succeeded, these are only those of its heavy keys. */
  readonly records: { readonly most: number; readonly median: number | undefined } | undefined;
  /** The heaviest first. */
  readonly keys: readonly KeyCount[];
  /** What gave it more work than the others. Undefined if it is only slow, or if that is not known yet. */
  readonly cause: SkewCause | undefined;
}

/**
 * A few keys have most of its records, or give most of a join's results (`pairs`). Or the partitioner sent it many keys,
 * or the keys of its shuffle were not recorded, or its input is larger, as a file or a branch of a union may be.
 */
export type SkewCause = 'keys' | 'pairs' | 'partitioner' | 'unrecorded' | 'input';

export interface StageFacts {
  /** Over the tasks that succeeded. A kind of which there was none is left out. */
  readonly traffic: Partial<Record<TrafficKind, Traffic>>;
  readonly cache: readonly CacheFacts[];
  /** The slowest task first. */
  readonly skews: readonly Skew[];
  /** Whether all its tasks have succeeded. */
  readonly isComplete: boolean;
}

/** Below this, the difference is lost in the cost of starting a task. */
const LEAST_COSTLY = { records: 1000, milliseconds: 500 };

export function trafficOf(metrics: Readonly<Record<Counter, number>>, kind: TrafficKind): Traffic | undefined {
  const [recordCounter, byteCounter] = TRAFFIC[kind];
  const [records, bytes] = [recordCounter && metrics[recordCounter], metrics[byteCounter]];
  return records || bytes ? { records, bytes } : undefined;
}

/** The sums over some tasks. */
export function trafficByKind(tasks: readonly Readonly<Record<Counter, number>>[]): StageFacts['traffic'] {
  const total = {} as Record<Counter, number>;
  for (const counter of Object.values(TRAFFIC).flat()) {
    if (counter) total[counter] = tasks.reduce((sum, metrics) => sum + metrics[counter], 0);
  }
  return Object.fromEntries(TRAFFIC_KINDS.map(kind => [kind, trafficOf(total, kind)]));
}

/** What tasks are compared by: records, where they are counted. */
export function sizeOf(traffic: Traffic | undefined): number {
  return traffic?.records ?? traffic?.bytes ?? 0;
}

/** For a table: "1,200 / 3.5 KiB". */
export function formatTraffic({ records, bytes }: Traffic): string {
  return records === undefined ? formatBytes(bytes) : `${formatCount(records)} / ${formatBytes(bytes)}`;
}

/** "3", "3.1" for its second attempt, "3 failed". */
export function taskName({ partition, attempt, state }: Pick<TaskRow, 'partition' | 'attempt' | 'state'>): string {
  const name = `${partition}${attempt > 0 ? `.${attempt}` : ''}`;
  return state === 'succeeded' ? name : `${name} ${JOBS.taskStates[state]}`;
}

/** "3", or "3 (attempt 2)" if the job ran that stage more than once. */
export function stageName(id: number, { number, of }: StageAttempt): string {
  return number > 0 && of > 1 ? JOBS.stageAttempt(id, number) : String(id);
}

/** For a table: "2 hits, 1 miss". */
export function formatBlockUses({ blockUses }: Pick<TaskMetrics, 'blockUses'>): string {
  const count = (use: string): number => blockUses.filter(each => each.use === use).length;
  return JOBS.blockUses(count('hit'), count('miss'), count('evicted'));
}

export function describeTraffic(traffic: StageFacts['traffic']): string {
  return JOBS.sentences(
    TRAFFIC_KINDS.flatMap(kind => {
      const total = traffic[kind];
      return total ? [JOBS.total(JOBS.traffic[kind], total.records, total.bytes)] : [];
    }),
  );
}

/** A paragraph for each task that stands out. With fewer than two tasks done, finding none says nothing. */
export function describeSkews({ skews, isComplete }: StageFacts, succeeded: number): string[] {
  if (skews.length > 0) return skews.map((skew, index) => describeSkew(skew, index === 0));
  return succeeded > 1 ? [isComplete ? JOBS.noSkew : JOBS.noSkewSoFar] : [];
}

function describeSkew(
  { partition, state, milliseconds, medianMilliseconds, records, keys, cause }: Skew,
  isFirst: boolean,
): string {
  const isSlow = medianMilliseconds !== undefined;
  const isFinished = state === 'succeeded';
  const clauses = [
    records && isFinished && JOBS.skewInRecords(partition, records.most, records.median),
    isSlow && state !== 'waiting' && JOBS.skewInTime[state](partition, milliseconds, medianMilliseconds),
    records && !isFinished && !isSlow && JOBS.skewToCome(partition),
  ].filter(clause => typeof clause === 'string');
  const sentences = clauses.map((clause, index) =>
    isFirst && index === 0 ? JOBS.skew(clause) : JOBS.sentence(clause),
  );
  if (keys.length > 0) sentences.push(JOBS.heavyKeys(keys));
  if (!isFirst) sentences.push(JOBS.notSlowest);
  else if (records && isFinished) {
    const isFew = records.most < LEAST_COSTLY.records;
    if (isFew && milliseconds < LEAST_COSTLY.milliseconds) sentences.push(JOBS.harmlessSkew);
    if (!isFew && cause && cause !== 'keys' && cause !== 'pairs') sentences.push(JOBS.noHeavyKey[cause]);
  }
  return JOBS.sentences(sentences);
}

/** Why an executor went, and what went with it. */
export function describeRemoval({ id, removal, lost }: ExecutorRecord): string {
  const blocks = [...lost.values()].filter(({ kind }) => kind === 'block').length;
  const losses = lost.size > 0 ? [JOBS.lostWithExecutor(blocks, lost.size - blocks)] : [];
  return JOBS.sentences([JOBS.executorRemoved(id, removal?.reason ?? ''), ...losses]);
}

/** Only Spark keeps the second copy that a level such as `MEMORY_ONLY_2` asks for. */
export function describeLevel({ description, replication }: StorageLevel, keepsReplicas: boolean): string {
  if (keepsReplicas || replication === 1) return description;
  return JOBS.oneCopy(description.replace(/ \d+x Replicated$/, ''), replication);
}

export function describeCache({ rddId, hits, misses, recomputed, evictions }: CacheFacts): string {
  return JOBS.cacheInStage(rddId, hits, misses, recomputed, evictions);
}

export function describeCacheSoFar({ hits, misses, recomputed, evictions }: CacheFacts): string {
  return JOBS.cacheSoFar(hits, misses, recomputed, evictions);
}

export function describeAbsent(absent: Record<Absence, readonly number[]> | undefined): string[] {
  return Object.entries(absent ?? {}).flatMap(([why, partitions]) =>
    partitions.length > 0 ? [JOBS.absent[why as Absence](partitions)] : [],
  );
}
