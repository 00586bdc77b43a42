// Spark computes a lineage again whenever it needs it again. That is wrong for an async step, whose calls may cost money
// or give other answers. So an operation that reads its input more than once persists those steps for as long as it needs them.
import { ancestorsFirst, isNarrow, parentsFirst } from '../../core/rdd/lineage.ts';
import type { RDD } from '../../core/rdd/rdd.ts';
import { ShuffleDependency } from '../../core/rdd/shuffle-dependency.ts';
import { StorageLevel } from '../../core/storage/storage-level.ts';
import { CartesianRDD } from '../kinds/cartesian-rdd.ts';
import { AsyncMapPartitionsRDD } from './async-rdd.ts';

type AnyRDD = RDD<unknown>;

/** For each async step that we have persisted, the operations that still need it. */
const keepers = new WeakMap<AnyRDD, Set<KeptResults | 'user'>>();
/** Each entry lives as long as its key, so the cleaner can track the entry while it tracks the key for another purpose. */
const keptByOwner = new WeakMap<object, { readonly kept: KeptResults }>();

/** One operation's hold on the results of some async steps. They are freed when the last hold is released. */
export class KeptResults {
  private constructor(private steps: readonly AnyRDD[]) {
    for (const step of steps) {
      if (!isKeptByUs(step)) keepers.set(step.persist(StorageLevel.MEMORY_AND_DISK_SER), new Set());
      keepers.get(step)?.add(this);
    }
  }

  /** Keeps the async steps that would otherwise run each time that `rdd` is computed. */
  static behind(rdd: AnyRDD): KeptResults {
    return new KeptResults(asyncStepsBehind(rdd));
  }

  /**
   * Keeps the async steps that one job would run more than once, as a self-join does. `lineage` has parents first.
   * Keeping a partition computes all of it, so the reads of a final stage that `stopsEarly` do not count.
   */
  static repeatedIn(lineage: readonly AnyRDD[], stopsEarly: boolean): KeptResults {
    if (!lineage.some(mayBeKept)) return new KeptResults([]);
    const reads = new Map([[lineage.at(-1), stopsEarly ? 0 : 1]]);
    const { backend } = lineage[0].context;
    /** Leaves out what lies behind a complete shuffle or cache. */
    const needed = new Set([lineage.at(-1)]);
    const repeated: AnyRDD[] = [];
    for (const rdd of lineage.toReversed()) {
      if (!needed.has(rdd) || (isStored(rdd) && !isKeptByUs(rdd) && backend.isCached(rdd))) continue;
      const count = reads.get(rdd) ?? 0;
      const isToKeep = count > 1 && mayBeKept(rdd);
      if (isToKeep) repeated.push(rdd);
      const runs = isToKeep || isStored(rdd) ? Math.min(count, 1) : count;
      for (const dependency of rdd.dependencies) {
        if (dependency instanceof ShuffleDependency && backend.hasShuffle(dependency.shuffleId)) continue;
        needed.add(dependency.rdd);
        const more = isNarrow(dependency) ? runs * (rdd instanceof CartesianRDD ? 2 : 1) : 1;
        reads.set(dependency.rdd, (reads.get(dependency.rdd) ?? 0) + more);
      }
    }
    return new KeptResults(repeated);
  }

  /** Frees what was kept for the range partitioners of a job that has ended, once their shuffles hold the results. */
  static releaseShuffled(lineage: readonly AnyRDD[]): void {
    for (const dependency of lineage.flatMap(rdd => rdd.dependencies)) {
      if (!(dependency instanceof ShuffleDependency)) continue;
      const kept = keptByOwner.get(dependency.partitioner)?.kept;
      if (!kept?.steps.length || !dependency.rdd.context.backend.hasShuffle(dependency.shuffleId)) continue;
      const shuffled = ancestorsFirst(dependency.rdd);
      if (kept.steps.every(step => shuffled.includes(step))) kept.release();
    }
  }

  /** Hands the hold to `owner`, which will read the results in later jobs. It ends when `owner` is garbage, if not before. */
  passTo(owner: object): void {
    if (this.steps.length === 0) return;
    const entry = { kept: this };
    keptByOwner.set(owner, entry);
    this.steps[0].context.cleaner.track(entry, this.release.bind(this));
  }

  release(): void {
    for (const step of this.steps) {
      const others = keepers.get(step);
      if (!others?.delete(this) || others.size > 0) continue;
      keepers.delete(step);
      if (!step.context.isStopped && !step.isLocallyCheckpointed) step.unpersist();
    }
    this.steps = [];
  }
}

/** The nearest async steps that run each time that `rdd` is computed. */
export function asyncStepsBehind(rdd: AnyRDD): AnyRDD[] {
  const computedParents = (child: AnyRDD): AnyRDD[] =>
    isStored(child) || child instanceof AsyncMapPartitionsRDD
      ? []
      : child.dependencies.filter(isNarrow).map(dependency => dependency.rdd);
  return parentsFirst(rdd, computedParents).filter(mayBeKept);
}

/** Runs the jobs of an action that computes `rdd` more than once. */
export function* keepingResults<Job, Result>(
  rdd: AnyRDD,
  steps: Generator<Job, Result, void>,
): Generator<Job, Result, void> {
  const kept = KeptResults.behind(rdd);
  try {
    return yield* steps;
  } finally {
    kept.release();
  }
}

/** Runs the jobs of a transformation that looks at `rdd` now, and makes an object that will lead to `rdd` being computed again. */
export function* keepingResultsFor<Job, Made extends object>(
  rdd: AnyRDD,
  steps: Generator<Job, Made, void>,
): Generator<Job, Made, void> {
  const kept = KeptResults.behind(rdd);
  try {
    const made = yield* steps;
    kept.passTo(made);
    return made;
  } catch (error) {
    kept.release();
    throw error;
  }
}

/** To be called when the user persists `rdd`. True if we have persisted it already: it then stays until the user frees it. */
export function handOverToUser(rdd: AnyRDD): boolean {
  if (isKeptByUs(rdd)) keepers.get(rdd)?.add('user');
  else keepers.delete(rdd);
  return keepers.has(rdd);
}

function isKeptByUs(rdd: AnyRDD): boolean {
  return keepers.has(rdd) && rdd.storageLevel.isValid;
}

function isStored(rdd: AnyRDD): boolean {
  return rdd.storageLevel.isValid || rdd.isCheckpointedAndMaterialized;
}

function mayBeKept(rdd: AnyRDD): boolean {
  return rdd instanceof AsyncMapPartitionsRDD && (isKeptByUs(rdd) || !isStored(rdd));
}
