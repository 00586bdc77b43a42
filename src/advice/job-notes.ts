// What the rules need to know of a job's RDDs, beyond what listeners are told. The history keeps no RDD, so it is
// noted when the job is submitted.
import { Closure } from '../closure/closure.ts';
import { ancestorsFirst } from '../core/rdd/lineage.ts';
import type { Partitioner } from '../core/rdd/partitioner.ts';
import type { Listener } from '../core/scheduler/listener-bus.ts';
import { nameOf } from '../core/support/registry.ts';
import { type JobRecord, recordOf } from '../driver/job-history.ts';
import { displayPath } from '../io/path.ts';

/** The maps are by the id of the RDD. */
interface JobNotes {
  /** The largest file of an input, if it cannot be split. */
  readonly unsplitFiles: Map<number, string>;
  /** How many files an input has. */
  readonly fileCounts: Map<number, number>;
  /** The text of the function that is applied to the result of `groupByKey` or `groupBy`. */
  readonly afterGrouping: Map<number, string>;
  /** The RDDs whose partitioner is a class of the user's. */
  readonly customPartitioned: Set<number>;
}

const notes = new WeakMap<JobRecord, JobNotes>();

/** Undefined for a job from an event log. */
export function notesOf(job: JobRecord): JobNotes | undefined {
  return notes.get(job);
}

function isBuiltIn(partitioner: Partitioner): boolean {
  return nameOf(partitioner.constructor) !== undefined;
}

export const NOTE_TAKER: Listener = {
  onJobSubmitted(job) {
    const record = recordOf(job);
    const computed = new Set(record.stages.flatMap(stage => (stage.numTasks > 0 ? stage.rddIds : [])));
    const noted: JobNotes = {
      unsplitFiles: new Map(),
      fileCounts: new Map(),
      afterGrouping: new Map(),
      customPartitioned: new Set(),
    };
    notes.set(record, noted);
    for (const rdd of ancestorsFirst(job.rdd, ({ id }) => computed.has(id))) {
      if (rdd.partitioner && !isBuiltIn(rdd.partitioner)) noted.customPartitioned.add(rdd.id);
      const plan = rdd.fileInput()?.plan;
      if (plan?.kind === 'split' && plan.files.length > 0) {
        const { file, unsplittable } = plan.files.reduce((a, b) => (b.file.length > a.file.length ? b : a));
        noted.fileCounts.set(rdd.id, plan.files.length);
        if (unsplittable) noted.unsplitFiles.set(rdd.id, displayPath(file.path));
      }
      if (!rdd.dependencies[0]?.rdd.callSite.method.startsWith('groupBy')) continue;
      const [f] = rdd.partitionOperation()?.args ?? [];
      if (f instanceof Closure && f.text) noted.afterGrouping.set(rdd.id, f.text);
    }
  },
};
