import { mkdtempSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { threadFile } from '../../../base/installation.ts';
import { errorToData } from '../../../core/support/errors.ts';
import type { PullIterator } from '../../../core/support/iterators.ts';
import { log } from '../../../core/support/log.ts';
import { TaskMetrics } from '../../../core/support/metrics.ts';
import { redact } from '../../../core/support/secrets.ts';
import { sendResults } from '../../../core/task/result-task.ts';
import type { TaskIdentity } from '../../../core/task/task-context.ts';
import { type TaskOutcome, TaskRunner } from '../../../core/task/task-runner.ts';
import { drainExecutor, leftovers } from '../../../executor/leftovers.ts';
import { runToEnd } from '../../../executor/run-to-end.ts';
import { adoptEnvironment, followDriverTo, loadDefinitions, serve } from '../../../executor/serve.ts';
import { redirectOutput } from '../../../executor/task-output.ts';
import { fileSystemProviders, PROVIDER_KEY } from '../../../io/file-systems.ts';
import { decode } from '../../../serializer/decoder.ts';
import { HadoopFileSystem } from '../hadoop-file-system.ts';
import type { Admission, JobContext, SparkStagePlan } from '../protocol.ts';
import { ExecutorChannel } from './executor-channel.ts';
import { SparkEnvironment } from './spark-environment.ts';
import { unpackModules } from './unpack-modules.ts';

type Attempt = [partitionId: number, attemptNumber: number, taskAttemptId: number];

type TaskMessage = [
  type: 'task',
  /** Left out when the worker has had a task of this job. */
  job: Uint8Array | null,
  stage: Uint8Array,
  partition: Uint8Array,
  attempt: Attempt,
  /** Names one attempt of Spark's at a stage. */
  taskSet: string,
];

/** The life of a Node process beside one of Spark's executors: it runs the tasks that it is given, one at a time. */
export function runSparkWorker(): Promise<never> {
  const [scratch, executorId] = process.argv.slice(2);
  const worker = new SparkWorker(scratch, executorId);
  new Worker(threadFile('spark-watchdog'), { execArgv: [], env: {}, stdout: true, stderr: true }).unref();
  return serve(() => worker.runNextTask());
}

class SparkWorker {
  private readonly channel = new ExecutorChannel();
  private readonly broadcasts = new Map<number, unknown>();
  /** What Spark has given its executor. */
  private readonly inherited = { ...process.env };
  private job!: JobContext;
  private adoptedDefinitions: number | undefined;
  private admitted: (Admission & { taskSet: string }) | undefined;

  constructor(
    private readonly scratch: string,
    private readonly executorId: string,
  ) {
    redirectOutput(output => this.channel.tellDriver(output));
  }

  async runNextTask(): Promise<void> {
    const { channel } = this;
    const [, job, encodedStage, partition, attempt, taskSet] = channel.receive<TaskMessage>();
    channel.isInTask = true;
    if (job) this.enter(decode(job));
    const { plan, shuffleId } = decode<SparkStagePlan>(encodedStage);
    const identity = this.begin(taskSet, shuffleId, attempt);
    const ended = { type: 'taskEnded', shuffleId, partition: identity.partitionId } as const;

    let outcome: TaskOutcome;
    try {
      await this.adopt(this.job);
      outcome = await this.run(plan, partition, identity);
      channel.reportToDriver({ ...ended, ...outcome });
    } catch (error) {
      // A module failed to load, or something that the task gave to an accumulator cannot be encoded.
      outcome = { failure: { error: errorToData(error) }, metrics: new TaskMetrics(), accumulated: new Map() };
      channel.reportToDriver({ ...ended, ...outcome });
    }
    channel.isInTask = false;
    // For Spark's UI and event log. The driver has been told more.
    const { metrics } = outcome;
    const error = outcome.failure?.error;
    channel.send('done', error ? redact(error.stack ?? error.message) : null, [
      metrics.recordsRead,
      metrics.bytesRead,
      metrics.recordsWritten,
      metrics.bytesWritten,
      metrics.shuffleRecordsRead,
      metrics.shuffleRecordsWritten,
      metrics.spilledBytes,
    ]);
  }

  /** Only the first task of a stage waits for the driver's word, so that short tasks do not queue at its one thread. */
  private begin(taskSet: string, shuffleId: number | undefined, attempt: Attempt): TaskIdentity {
    const [partitionId, attemptNumber, taskAttemptId] = attempt;
    const where = { executorId: this.executorId, host: hostname() };
    const started = { type: 'taskStarted', shuffleId, partition: partitionId, attemptNumber, ...where } as const;
    if (this.admitted?.taskSet === taskSet && this.admitted.isForStage) this.channel.tellDriver(started);
    else this.admitted = { taskSet, ...this.channel.askDriver<Admission>(started) };
    return { ...this.admitted.identity, partitionId, attemptNumber, taskAttemptId };
  }

  /** Makes this process look to the user's functions as the driver does, as far as another machine can. */
  private enter(job: JobContext): void {
    this.job = job;
    log.level = job.logLevel;
    followDriverTo(job.cwd);
    if (job.variables) adoptEnvironment({ ...this.inherited, ...job.variables });
    const providerId = job.conf[`spark.hadoop.${PROVIDER_KEY}`];
    fileSystemProviders.set(providerId, conf => new HadoopFileSystem(args => this.channel.call('file', ...args), conf));
    const living = new Set(job.broadcasts.values());
    for (const key of this.broadcasts.keys()) if (!living.has(key)) this.broadcasts.delete(key);
  }

  private async adopt({ definitions, modules }: JobContext): Promise<void> {
    if (definitions === this.adoptedDefinitions) return;
    if (modules !== undefined && this.adoptedDefinitions === undefined) {
      unpackModules(decode(this.channel.call('broadcast', modules)), mkdtempSync(join(this.scratch, 'modules_')));
    }
    await loadDefinitions(decode(this.channel.call('broadcast', definitions)));
    this.adoptedDefinitions = definitions;
  }

  private async run(plan: SparkStagePlan['plan'], partition: Uint8Array, identity: TaskIdentity): Promise<TaskOutcome> {
    const env = new SparkEnvironment(this.channel, this.job, identity.partitionId, this.scratch, this.broadcasts);
    const emit = (block: Uint8Array | undefined): void => block && this.channel.send('emit', 0, block);
    const deliver = (results: PullIterator<unknown>): void => emit(sendResults(results, false, emit));
    try {
      const runner = new TaskRunner(plan, decode(partition), identity, env, deliver);
      await runToEnd(runner);
      const outcome = runner.outcome();
      // Spark may remove an executor between any two tasks, so nothing is left for later.
      const error = leftovers() === 'none' ? undefined : await drainExecutor(env.conf);
      outcome.metrics.blockUses = env.blocks.uses.take();
      return error && !outcome.failure ? { ...outcome, failure: { error } } : outcome;
    } finally {
      env.removeTemporaryFiles();
    }
  }
}
