// Advice on partitions that were computed more than once.
import { type CallSite, formatCallSite } from '../core/rdd/call-site.ts';
import type { RDDInfo } from '../core/scheduler/events.ts';
import type { StageRecord } from '../driver/job-history.ts';
import { ADVICE } from '../i18n/messages/advice.ts';
import {
  type Evidence,
  finishedTasks,
  isWhole,
  type PastStages,
  taskTime,
  total,
  WORTHWHILE_MILLISECONDS,
} from './rule.ts';

/** Reading a record from a cache takes a small part of this time. */
const SLOW_STAGE = { milliseconds: 2000, millisecondsPerRecord: 0.02 };
/** The time of such a stage may be that of the action itself. */
const COSTLY_ACTION = /^(foreach|save)/;

/**
 * The past stages that computed all of an RDD, in their order. A cache would have spared all but the first. There are
 * none for an RDD that a call such as `sortBy` made for its own job, because the program cannot cache that.
 */
export function computationsOf(rddId: number, past: PastStages): readonly StageRecord[] {
  const stages = past.wholeByRdd.get(rddId) ?? [];
  const rdd = stages[0]?.rdds.find(({ id }) => id === rddId);
  return rdd && !isSameCall(rdd.callSite, past.actionOf(stages[0])) ? stages : [];
}

/** Tasks are timed whole, so what an RDD costs is known only from a stage that computes nothing after it. */
export function computedTwice(stage: StageRecord, { past }: Evidence): string | undefined {
  if (!isWhole(stage) || taskTime(stage) < WORTHWHILE_MILLISECONDS) return undefined;
  for (const rdd of [...stage.rdds].reverse()) {
    if (rdd.storageLevel || rdd.isCheckpointed || isSource(rdd, stage)) return undefined;
    const computations = computationsOf(rdd.id, past);
    const earlier = computations.find(other => other.id !== stage.id);
    if (!earlier || computations[0] === stage) continue;
    const isOfAction = ({ callSite }: RDDInfo, other: StageRecord): boolean =>
      isSameCall(callSite, past.actionOf(other));
    // PySpark puts all the functions before an action into the action's own `PythonRDD`.
    const endsThere = (other: StageRecord): boolean =>
      !COSTLY_ACTION.test(past.actionOf(other).method) &&
      other.rdds.every(each => each.id <= rdd.id || (isOfAction(each, other) && each.className !== 'PythonRDD'));
    const cost = Math.min(...[earlier, stage].map(taskTime));
    if (cost < WORTHWHILE_MILLISECONDS) return undefined;
    const facts = [formatCallSite(rdd.callSite), earlier.id, stage.id, cost] as const;
    if ([earlier, stage].some(endsThere)) return ADVICE.computedTwice(...facts);
    return seemToShareCost(earlier, stage) ? ADVICE.mayBeCostlyTwice(...facts) : undefined;
  }
  return undefined;
}

/** Two stages that are slow for their records, and about equally slow, probably spend that time on what they share. */
function seemToShareCost(...stages: StageRecord[]): boolean {
  const isSlow = (stage: StageRecord): boolean => {
    const records = total(stage, 'recordsRead') + total(stage, 'shuffleRecordsRead');
    const least = Math.max(SLOW_STAGE.milliseconds, records * SLOW_STAGE.millisecondsPerRecord);
    return taskTime(stage) >= least;
  };
  const times = stages.map(taskTime);
  return stages.every(isSlow) && Math.max(...times) <= 2 * Math.min(...times);
}

/** Reading an input or a shuffle again costs little more than reading a cache. */
function isSource({ callSite }: RDDInfo, { rdds }: StageRecord): boolean {
  return isSameCall(callSite, rdds[0].callSite);
}

function isSameCall(a: CallSite, b: CallSite): boolean {
  return a.method === b.method && a.location === b.location;
}

/** Spark's logs do not say which partitions were read from the cache, so this rule serves only a running context. */
export function evictedCache(stage: StageRecord, { history }: Evidence): string | undefined {
  for (const { id, callSite, numPartitions } of stage.rdds.filter(rdd => rdd.storageLevel)) {
    const cache = history.cache.get(id);
    if (!cache || !(cache.evictions > 0 || [...cache.computed.values()].includes('noRoom'))) continue;
    const again = finishedTasks(stage).filter(({ metrics }) =>
      metrics.blockUses.some(use => use.rddId === id && use.isRecomputed),
    );
    const milliseconds = again.reduce((sum, task) => sum + task.milliseconds, 0);
    if (milliseconds < WORTHWHILE_MILLISECONDS) continue;
    return ADVICE.evictedCache(stage.id, formatCallSite(callSite), again.length, numPartitions, milliseconds);
  }
  return undefined;
}
