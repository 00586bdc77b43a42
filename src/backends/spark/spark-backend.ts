import { randomUUID } from 'node:crypto';
import type { Configuration } from '../../base/configuration.ts';
import { log } from '../../base/log.ts';
import type { ScratchDirectory } from '../../base/scratch.ts';
import { LENDER_KEY, lenders } from '../../io/file-systems.ts';
import type { Backend } from '../../scheduler/backend.ts';
import { interruptibly } from '../../scheduler/interrupts.ts';
import type { Job } from '../../scheduler/job.ts';
import type { CachedBlock } from '../../storage/block-store.ts';
import { HadoopFileSystem } from './hadoop-file-system.ts';
import type { Jvm } from './jvm.ts';
import { cacheKey, type JobSurroundings } from './protocol.ts';
import { SparkBroadcasts } from './spark-broadcasts.ts';
import { sparkFailedError } from './spark-errors.ts';
import { findSpark } from './spark-installation.ts';
import { SparkJob } from './spark-job.ts';
import { SparkLineage } from './spark-lineage.ts';
import { checkSparkSettings, isOnThisMachine, submit, workerSettings } from './spark-submit.ts';
import { SparkTasks } from './spark-tasks.ts';
import { JavaException } from './wire.ts';

interface Application {
  readonly jvm: Jvm;
  readonly uiWebUrl: string | undefined;
  readonly lineage: SparkLineage;
  readonly broadcasts: SparkBroadcasts;
}

/**
 * Runs jobs on Apache Spark. Spark schedules, shuffles, caches and retries; a Node worker beside each of its task
 * slots runs the same `runTask` as a local executor does.
 */
export class SparkBackend implements Backend {
  private readonly sparkBin = findSpark();
  private readonly lenderId = randomUUID();
  private starting: { jvm: Jvm; startCall: number } | undefined;
  private started: Application | undefined;

  constructor(
    private readonly master: string,
    private readonly conf: Configuration,
    private readonly scratch: ScratchDirectory,
  ) {
    checkSparkSettings(conf);
    conf.set(`spark.hadoop.${LENDER_KEY}`, this.lenderId);
    lenders.set(
      this.lenderId,
      hadoopConf => new HadoopFileSystem(args => this.start().jvm.call('file', ...args), hadoopConf),
    );
  }

  /** The cores of the executors that have joined so far, and at least 2. */
  get defaultParallelism(): number {
    return this.start().jvm.call('defaultParallelism');
  }

  get uiWebUrl(): string | undefined {
    return this.start().uiWebUrl;
  }

  warmUp(): void {
    this.starting ??= submit(this.sparkBin, this.master, this.conf, this.scratch);
  }

  runJob(job: Job): void {
    const { jvm, lineage, broadcasts } = this.start();
    jvm.warn = entry => job.monitor.log(entry);
    // First, since making the plans can add to the definitions.
    lineage.define(job);
    const surroundings: JobSurroundings = {
      conf: workerSettings(this.conf).getAll(),
      logLevel: log.level,
      cwd: process.cwd(),
      variables: isOnThisMachine(this.master) ? { ...process.env } : undefined,
      ...broadcasts.publish(job.variables),
    };
    const tasks = new SparkTasks(job, lineage);
    for (let position = 0, count = 0; position < job.partitions.length; position += count) {
      count = this.batchSize(job, count);
      new SparkJob(jvm, job, tasks, position).run(count, surroundings);
    }
  }

  cancelTasks(): void {
    this.started?.jvm.post('cancel');
  }

  cachedBlocks(rddId: number): readonly CachedBlock[] {
    const copies = this.started?.jvm.call<[number, string, number, number][]>('blocks', cacheKey(rddId)) ?? [];
    const blocks: CachedBlock[] = [];
    for (const [partition, executorId, memoryBytes, diskBytes] of copies) {
      const executors = [...(blocks[partition]?.executors ?? []), ...(memoryBytes > 0 ? [executorId] : [])];
      blocks[partition] = { rddId, partition, memoryBytes, diskBytes, executors };
    }
    return blocks.filter(Boolean);
  }

  hasShuffle(shuffleId: number): boolean {
    return this.started?.lineage.hasShuffle(shuffleId) ?? false;
  }

  removeRdd(rddId: number): void {
    this.started?.lineage.removeRdd(rddId);
  }

  removeShuffle(shuffleId: number): void {
    this.started?.lineage.removeShuffle(shuffleId);
  }

  removeBroadcast(broadcastId: number): void {
    this.started?.broadcasts.remove(broadcastId);
  }

  stop(): void {
    lenders.delete(this.lenderId);
    this.starting?.jvm.stop(this.started !== undefined);
    this.starting = undefined;
    this.started = undefined;
  }

  /** Spark hands over a partition's results whole. To stream them, we ask for one, then a few more at a time. */
  private batchSize({ watcher, results, partitions }: Job, previous: number): number {
    if (watcher?.serial) return 1;
    if (!results.isStreamed) return partitions.length;
    return Math.min(Math.max(4 * previous, 1), this.defaultParallelism);
  }

  private start(): Application {
    if (this.started) return this.started;
    this.warmUp();
    const { jvm, startCall } = this.starting as { jvm: Jvm; startCall: number };
    try {
      interruptibly(() => {
        const [version, ui] = jvm.replyTo<[string, string | null]>(startCall);
        this.started = {
          jvm,
          uiWebUrl: ui ?? undefined,
          lineage: new SparkLineage(jvm),
          broadcasts: new SparkBroadcasts(jvm),
        };
        log.info('SparkContext', `Running Spark version ${version}${ui ? `, with its UI at ${ui}` : ''}`);
      });
    } catch (error) {
      if (!(error instanceof JavaException)) throw error;
      // The next action makes a fresh start.
      jvm.stop(false);
      this.starting = undefined;
      throw sparkFailedError('Spark could not start', [error.name, error.message]);
    }
    return this.start();
  }
}
