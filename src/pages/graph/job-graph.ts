// What is drawn of a job: its stages, each with a box for every RDD and for both ends of every shuffle.

import { PAGE } from '../../i18n/messages/pages.ts';
import { shortName, type TracedRDD } from '../../trace/trace-data.ts';

export interface GraphBox {
  /** Unique in its stage. An RDD that two stages compute has a box in each. */
  readonly key: string;
  readonly kind: 'rdd' | 'read' | 'write' | 'action';
  readonly title: string;
  readonly subtitle?: string;
  /** The user's function, or the files that a reader reads. */
  readonly code?: string;
  readonly rdd?: TracedRDD;
  /** The shuffle that a `read` box reads. */
  readonly shuffleId?: number;
  readonly parents: readonly string[];
  readonly isSkipped: boolean;
}

export interface GraphStage {
  /** The shuffle that it writes. The final stage has none. */
  readonly shuffleId: number | undefined;
  /** A stage that the job never came to plan has none. */
  readonly id: number | undefined;
  readonly numTasks: number;
  /** The box in which it ends comes first. */
  readonly boxes: readonly GraphBox[];
}

export interface StageShape {
  readonly id: number;
  readonly rddIds: readonly number[];
  readonly shuffleId?: number;
  readonly numTasks: number;
  /** The RDDs that its tasks found in the cache, and never missed. */
  readonly fromCache: readonly number[];
}

interface JobShape {
  readonly action: string;
  readonly rdds: ReadonlyMap<number, TracedRDD>;
  readonly stages: readonly StageShape[];
  /** The ids of the RDDs that a cache or an earlier shuffle made needless. */
  readonly skipped: readonly number[];
  /** An event log does not number shuffles. Their ids then only connect the stages, and are not shown. */
  readonly isLog?: boolean;
}

export const END_KEY = 'end';
export const rddKey = (id: number): string => `rdd ${id}`;
export const readKey = (shuffleId: number): string => `shuffle ${shuffleId}`;
export const rddLabel = (rdd: TracedRDD): string => `[${rdd.id}] ${shortName(rdd)}`;

export function jobGraph(job: JobShape): GraphStage[] {
  // The last RDD of each stage, by the shuffle that the stage writes.
  const ends = new Map(job.stages.map(({ shuffleId, rddIds }) => [shuffleId, rddIds[rddIds.length - 1]]));
  for (const { parents } of job.rdds.values()) {
    for (const { id, shuffleId } of parents) if (shuffleId !== undefined && job.rdds.has(id)) ends.set(shuffleId, id);
  }
  // An RDD is made after its parents, so this puts each stage after those that it reads.
  const inOrder = [...ends].sort(([a, aLast], [b, bLast]) => aLast - bLast || (a ?? Infinity) - (b ?? Infinity));
  return inOrder.map(([shuffleId, lastId]) => {
    const planned = job.stages.filter(stage => stage.shuffleId === shuffleId);
    const attempts = planned.filter(stage => stage.numTasks > 0);
    const { id, numTasks = 0 } = attempts[0] ?? planned[0] ?? {};
    const end: GraphBox = {
      key: END_KEY,
      ...(shuffleId === undefined
        ? { kind: 'action', title: `${job.action}()`, subtitle: PAGE.graph.action }
        : { kind: 'write', title: shuffleName(shuffleId, job), subtitle: PAGE.graph.write }),
      parents: [rddKey(lastId)],
      isSkipped: numTasks === 0,
    };
    return { shuffleId, id, numTasks, boxes: [end, ...boxesUpTo(lastId, job, workOf(attempts, job))] };
  });
}

/** The keys of the boxes that some attempt at a stage has used. Behind a cache hit, none is. */
function workOf(attempts: readonly StageShape[], { rdds, stages, skipped }: JobShape): Set<string> {
  const keys = new Set<string>();
  for (const { rddIds, fromCache } of attempts) {
    const [planned, asked] = [new Set(rddIds), new Set(rddIds.slice(-1))];
    for (const id of asked) {
      if (!planned.has(id) || skipped.includes(id)) continue;
      keys.add(rddKey(id));
      for (const { id: parentId, shuffleId } of fromCache.includes(id) ? [] : (rdds.get(id)?.parents ?? [])) {
        if (shuffleId === undefined) asked.add(parentId);
        else if (stages.some(stage => stage.shuffleId === shuffleId)) keys.add(readKey(shuffleId));
      }
    }
  }
  return keys;
}

function shuffleName(shuffleId: number, { isLog }: JobShape): string {
  return isLog ? PAGE.shuffle.title : PAGE.shuffle.name(shuffleId);
}

function filesOf({ splits }: TracedRDD): string | undefined {
  const names = splits?.map(({ path }) => path.slice(path.lastIndexOf('/') + 1));
  return names && [...new Set(names)].join(', ');
}

function boxesUpTo(lastId: number, job: JobShape, used: ReadonlySet<string>): GraphBox[] {
  const boxes = new Map<string, GraphBox>();
  const add = (box: Omit<GraphBox, 'isSkipped'>): unknown =>
    boxes.set(box.key, { ...box, isSkipped: !used.has(box.key) });
  const ids = new Set([lastId]);
  for (const id of ids) {
    const rdd = job.rdds.get(id);
    if (!rdd) continue;
    const parents = rdd.parents.map(({ id: parentId, shuffleId }) => {
      if (shuffleId === undefined) {
        ids.add(parentId);
        return rddKey(parentId);
      }
      const [key, title] = [readKey(shuffleId), shuffleName(shuffleId, job)];
      add({ key, kind: 'read', title, subtitle: PAGE.graph.read, shuffleId, parents: [] });
      return key;
    });
    const code = rdd.isCheckpointed ? undefined : (filesOf(rdd) ?? rdd.functions?.join(', ').replace(/\s+/g, ' '));
    add({ key: rddKey(id), kind: 'rdd', title: rddLabel(rdd), subtitle: rdd.className, code, rdd, parents });
  }
  return [...boxes.values()];
}
