import { usesCache } from '../../core/observer.ts';
import { planStage } from '../../core/plan/stage-plan.ts';
import { StagePartitions } from '../../core/plan/task-partitions.ts';
import { formatCallSite } from '../../core/rdd/call-site.ts';
import { type Dependency, OneToOneDependency } from '../../core/rdd/dependency.ts';
import { isNarrow, narrowLineage } from '../../core/rdd/lineage.ts';
import type { RDD } from '../../core/rdd/rdd.ts';
import type { ShuffleDependency } from '../../core/rdd/shuffle-dependency.ts';
import type { Job } from '../../core/scheduler/job.ts';
import { cutStages, type Stage } from '../../core/scheduler/stage.ts';
import type { StageIds } from '../../core/scheduler/stage-ids.ts';
import { rddLabel } from '../../rdd/lineage/debug-string.ts';
import { encode } from '../../serializer/encoder.ts';
import type { Jvm } from './jvm.ts';
import { cacheKey, resultKey, type SparkStagePlan, shuffleKey } from './protocol.ts';
import type { WireValue } from './wire.ts';

/** For each partition of one RDD, the partitions of an ancestor that it reads. */
type Table = readonly (readonly number[])[];

/**
 * Keeps Spark's picture of our lineage up to date. That picture has a node for each stage and each persisted RDD,
 * and none for the steps between them:
 *
 *     ours      textFile → flatMap → cache → map ┃ reduceByKey → filter
 *     Spark's                        Cached → Stage ┃ ShuffledRDD → Stage
 */
export class SparkLineage {
  /** For each map stage that Spark has, how many tasks it has and what it was made of. */
  private readonly mapStages = new Map<number, { numTasks: number; shape: string | undefined }>();

  constructor(
    private readonly jvm: Jvm,
    private readonly stageIds: StageIds,
  ) {}

  /** Finished stages are kept up to date too, since Spark runs them again if it loses their output. */
  define(job: Job): void {
    const definedCaches = new Set<RDD<unknown>>();
    const stages = cutStages(job.rdd);
    const readers = readersOf(stages);
    for (const stage of stages) {
      const { rdd, shuffle } = stage;
      const steps = narrowLineage(rdd);
      const shape = job.observer ? undefined : steps.map(step => `${step.id} ${step.storageLevel}`).join();
      const isCurrent = shuffle && shape && this.mapStages.get(shuffle.shuffleId)?.shape === shape;
      if (isCurrent) continue;
      for (const step of steps.filter(step => usesCache(step, job.observer) && !definedCaches.has(step))) {
        this.defineCache(step, job);
        definedCaches.add(step);
      }
      this.defineStage(stage, job, shuffle && readers.get(shuffle));
      if (shuffle) this.mapStages.set(shuffle.shuffleId, { numTasks: rdd.partitions.length, shape });
    }
  }

  /** How many tasks of a map stage need not run. */
  mapOutputs(shuffleId: number): number {
    return this.mapStages.has(shuffleId) ? this.jvm.call('mapOutputs', shuffleKey(shuffleId)) : 0;
  }

  hasShuffle(shuffleId: number): boolean {
    return this.mapOutputs(shuffleId) === this.mapStages.get(shuffleId)?.numTasks;
  }

  removeShuffle(shuffleId: number): void {
    if (this.mapStages.delete(shuffleId)) this.jvm.post('remove', shuffleKey(shuffleId));
  }

  removeRdd(rddId: number): void {
    this.jvm.post('remove', cacheKey(rddId));
    // Should it be persisted again, the stages that read it must be linked to the new node.
    const step = new RegExp(`(^|,)${rddId} `);
    for (const stage of this.mapStages.values()) if (step.test(stage.shape ?? '')) stage.shape = undefined;
  }

  private defineCache(rdd: RDD<unknown>, job: Job): void {
    const { useDisk, useMemory, useOffHeap, deserialized, replication } = rdd.storageLevel;
    const level = [useDisk, useMemory, useOffHeap, deserialized, replication];
    this.jvm.call('define', 'cache', describeNode(cacheKey(rdd.id), rdd, job, rdd), level);
  }

  /** `reader` reads the stage's shuffle. Spark's UI and log name their ShuffledRDD after its call. */
  private defineStage(stage: Stage, job: Job, reader: RDD<unknown> = stage.rdd): void {
    const { rdd, shuffle } = stage;
    const toCompute = shuffle ? rdd.partitions.map((_, index) => index) : job.partitions;
    const taskObserver = job.observer?.observerFor(job, this.stageIds.describe(stage, job), toCompute);
    const plan: SparkStagePlan = {
      plan: planStage(rdd, shuffle ?? job.operation, taskObserver),
      shuffleId: shuffle?.shuffleId,
    };
    // `take` runs a job on a few partitions, and the others may hold much of a parallelized collection.
    const wanted = shuffle ? undefined : new Set(job.partitions);
    const ofStage = new StagePartitions(rdd);
    const partitions = rdd.partitions.map(({ index }) =>
      wanted?.has(index) === false ? null : ofStage.encode(ofStage.ofTask(index)),
    );
    const output = [shuffle?.partitioner.numPartitions ?? null, shuffle?.orderSensitive ?? false];
    const node = describeNode(shuffle ? shuffleKey(shuffle.shuffleId) : resultKey(job.id), rdd, job);
    this.jvm.call('define', 'stage', node, [encode(plan), partitions, ...output, formatCallSite(reader.callSite)]);
  }
}

function readersOf(stages: readonly Stage[]): Map<Dependency, RDD<unknown>> {
  const rdds = stages.flatMap(stage => narrowLineage(stage.rdd));
  return new Map(rdds.flatMap(rdd => rdd.dependencies.map(dependency => [dependency, rdd] as const)));
}

/** Goes up from `last` as far as shuffles and caches, other than the node's `ownCache`. */
function describeNode(key: string, last: RDD<unknown>, job: Job, ownCache?: RDD<unknown>): WireValue {
  const tables = new Map<RDD<unknown>, Table>([[last, last.partitions.map((_, index) => [index])]]);
  const inputs: [key: string, parents: Table][] = [];
  const hosts = last.partitions.map(() => new Set<string>());
  for (const rdd of narrowLineage(last).reverse()) {
    const table = tables.get(rdd);
    if (!table) continue;
    tables.delete(rdd);
    if (usesCache(rdd, job.observer) && rdd !== ownCache) {
      inputs.push([cacheKey(rdd.id), table]);
      continue;
    }
    addHosts(rdd, table, hosts);
    for (const dependency of rdd.dependencies) {
      if (!isNarrow(dependency)) {
        inputs.push([shuffleKey((dependency as ShuffleDependency).shuffleId), table]);
        continue;
      }
      const parentsOf = (row: readonly number[]): number[] => row.flatMap(index => dependency.getParents(index));
      const parents = dependency instanceof OneToOneDependency ? table : table.map(parentsOf);
      tables.set(dependency.rdd, merge(parents, tables.get(dependency.rdd)));
    }
  }
  return [key, rddLabel(last), formatCallSite(last.callSite), inputs, hosts.map(each => [...each])];
}

function merge(table: Table, other: Table | undefined): Table {
  return !other || other === table ? table : table.map((row, index) => [...new Set([...row, ...other[index]])]);
}

function addHosts(rdd: RDD<unknown>, table: Table, hosts: readonly Set<string>[]): void {
  for (const [partition, row] of table.entries()) {
    for (const index of row) for (const host of rdd.preferredLocations(index)) hosts[partition].add(host);
  }
}
