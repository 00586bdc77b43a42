// Advice on what a stage reads from a shuffle, or writes to one.
import { formatCallSite } from '../core/rdd/call-site.ts';
import type { RDDInfo } from '../core/scheduler/events.ts';
import type { StageRecord, TaskRecord } from '../driver/job-history.ts';
import type { SkewCause } from '../explain/facts.ts';
import { findSkews, medianOf } from '../explain/skew.ts';
import { ADVICE } from '../i18n/messages/advice.ts';
import { JOBS } from '../i18n/messages/jobs.ts';
import { notesOf } from './job-notes.ts';
import { raiseCount } from './partition-rules.ts';
import { reducesItsGroup } from './reductions.ts';
import { type Evidence, finishedTasks, type PastStages, shuffleReader, total } from './rule.ts';

const SKEW = { factor: 3, records: 1000, leadMilliseconds: 200 };
/** A shuffle of fewer records takes no time worth saving. */
const LARGE_SHUFFLE = 100_000;
/** Spark SQL broadcasts tables of up to this size by itself. */
const BROADCAST_BYTES = 10 * 2 ** 20;
const BROADCAST_RATIO = 10;
/** The sides of a join that may be broadcast. A side whose unmatched pairs are kept may not. */
const BROADCAST_SIDES: Record<string, number[]> = { join: [1, 0], leftOuterJoin: [1], rightOuterJoin: [0] };
const SPILL_PARTITION_FACTOR = 4;
/** An executor's whole heap counts against its share of memory, and its own code and data nearly fill one this small. */
const TINY_MEMORY_SHARE = 16 * 2 ** 20;

/** Speaks of a task that `.jobs` calls skewed, the slowest first, if the keys of a shuffle have made it so. */
export function skew(stage: StageRecord, evidence: Evidence): string | undefined {
  const { jobs, endTime = Date.now() } = evidence.history;
  const tasks = finishedTasks(stage);
  // A task may have had its records from a cache, or from another branch of a union, and not from the shuffle.
  const hasUnion = stage.rdds.some(({ className }) => className === 'UnionRDD');
  const hasCache = stage.rdds.some(({ storageLevel }) => storageLevel);
  const readers = tasks.filter(({ metrics: { shuffleRecordsRead, blockUses } }) => {
    const hasMissed = blockUses.length > 0 && blockUses.every(({ use }) => use !== 'hit');
    return shuffleRecordsRead > 0 || (!hasUnion && (!hasCache || hasMissed));
  });
  const usualRecords = medianOf(readers.map(task => task.metrics.shuffleRecordsRead)) ?? 0;
  const usualTime = medianOf(tasks.map(task => task.milliseconds));
  for (const { partition, milliseconds, records, keys, cause } of findSkews(stage, jobs, endTime)) {
    if (cause === undefined || cause === 'input') continue;
    const read = tasks.findLast(task => task.partition === partition)?.metrics.shuffleRecordsRead;
    const most = read ?? records?.most ?? 0;
    const isLarge = most >= SKEW.records && most >= SKEW.factor * usualRecords;
    const isCostly = milliseconds - usualTime >= SKEW.leadMilliseconds || most >= LARGE_SHUFFLE;
    if (!isCostly || !(isLarge || cause === 'pairs')) continue;
    const figures =
      read === undefined
        ? ADVICE.skewUnfinished(stage.id, partition, most, usualRecords)
        : ADVICE.skew(stage.id, partition, most, usualRecords, milliseconds);
    return JOBS.sentences([figures, ADVICE.skewCause[cause](keys[0]?.key), remedyForSkew(stage, cause, evidence)]);
  }
  return undefined;
}

function remedyForSkew(stage: StageRecord, cause: SkewCause, { job, past }: Evidence): string {
  const reader = shuffleReader(stage);
  if (cause === 'partitioner') {
    const isCustom = reader && notesOf(job)?.customPartitioned.has(reader.id);
    return isCustom ? ADVICE.againstSkew.customPartitioner : ADVICE.againstSkew.partitioner;
  }
  if (stage.rdds.some(({ className }) => className === 'ShuffledRowRDD')) return ADVICE.againstSkew.sql;
  const method = reader?.callSite.method ?? '';
  if (reader && /join/i.test(method)) {
    return mayBroadcastSmallerSide(reader, past) ? ADVICE.againstSkew.join : ADVICE.againstSkew.outerJoin;
  }
  return method.startsWith('groupBy') ? ADVICE.againstSkew.group : ADVICE.againstSkew.other;
}

/** False if the join keeps the unmatched pairs of its smaller side, or if the size of a side is not known. */
function mayBroadcastSmallerSide({ callSite: { method }, shuffleIds }: RDDInfo, past: PastStages): boolean {
  if (!/outer/i.test(method)) return true;
  const [left, right] = shuffleIds.map(id => past.byShuffle.get(id ?? -1));
  if (!left || !right || !Object.hasOwn(BROADCAST_SIDES, method)) return false;
  const smaller = total(left, 'shuffleBytesWritten') < total(right, 'shuffleBytesWritten') ? 0 : 1;
  return BROADCAST_SIDES[method].includes(smaller);
}

export function spill(stage: StageRecord, evidence: Evidence): string | undefined {
  const bytes = total(stage, 'spilledBytes');
  if (bytes === 0) return undefined;
  const tasks = finishedTasks(stage).filter(({ metrics }) => metrics.spilledBytes > 0);
  const { executorMemoryShare: share = Infinity } = evidence.history;
  // The setting is at fault and not a stage, so every stage gives the same text, which is then shown once.
  if (share < TINY_MEMORY_SHARE) return ADVICE.tinyMemory(share);
  return ADVICE.spill(stage.id, tasks.length, bytes, remedyForSpill(stage, tasks, evidence));
}

/** More partitions do not divide the records of one key, even if that key costs too little time for advice on skew. */
function remedyForSpill(stage: StageRecord, spilled: readonly TaskRecord[], evidence: Evidence): string {
  if (skew(stage, evidence)) return ADVICE.curingSkew;
  const { jobs, endTime = Date.now() } = evidence.history;
  const alone = findSkews(stage, jobs, endTime).find(each => spilled.every(task => task.partition === each.partition));
  if (alone?.cause !== 'keys' && alone?.cause !== 'unrecorded') {
    return raiseCount(stage, SPILL_PARTITION_FACTOR * stage.numTasks, evidence);
  }
  const cause = ADVICE.skewCause[alone.cause](alone.keys[0]?.key);
  return JOBS.sentences([cause, remedyForSkew(stage, alone.cause, evidence)]);
}

export function groupByKey(stage: StageRecord, { job }: Evidence): string | undefined {
  const grouped = shuffleReader(stage);
  const records = total(stage, 'shuffleRecordsRead');
  if (!grouped?.callSite.method.startsWith('groupBy') || grouped.storageLevel || records < LARGE_SHUFFLE) return;
  const children = stage.rdds.filter(({ parentIds }) => parentIds.includes(grouped.id));
  if (children.length !== 1) return undefined;
  const [{ id, callSite }] = children;
  const sites = [formatCallSite(grouped.callSite), formatCallSite(callSite)] as const;
  const notes = notesOf(job);
  // A log does not have the program's functions.
  if (!notes) return callSite.method === 'mapValues' ? ADVICE.groupMayBeReduced(records, ...sites) : undefined;
  const text = notes.afterGrouping.get(id);
  return text && reducesItsGroup(text, callSite.method) ? ADVICE.groupIsReduced(records, ...sites) : undefined;
}

export function broadcastJoin(stage: StageRecord, { past }: Evidence): string | undefined {
  for (const { className, callSite, shuffleIds } of stage.rdds) {
    if (className !== 'CoGroupedRDD' || !Object.hasOwn(BROADCAST_SIDES, callSite.method)) continue;
    for (const side of BROADCAST_SIDES[callSite.method]) {
      const [small, large] = [side, 1 - side].map(index => past.byShuffle.get(shuffleIds[index] ?? -1));
      if (!small || !large) continue;
      const [few, many] = [small, large].map(each => total(each, 'shuffleRecordsWritten'));
      const bytes = total(small, 'shuffleBytesWritten');
      if (bytes > BROADCAST_BYTES || many < Math.max(LARGE_SHUFFLE, BROADCAST_RATIO * few)) continue;
      const advice = ADVICE.broadcastJoin(formatCallSite(callSite), many, few, bytes);
      return callSite.method === 'join' ? advice : JOBS.sentences([advice, ADVICE.keepUnmatched]);
    }
  }
  return undefined;
}
