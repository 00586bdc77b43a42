import { now } from '../base/clock.ts';
import { errorCode, errorToData, INTERRUPTED, UserError } from '../base/errors.ts';
import { FAULTS } from '../i18n/messages/faults.ts';
import type { RDD } from '../rdd/rdd.ts';
import type { Backend, Driver } from './backend.ts';
import { interruptibly } from './interrupts.ts';
import { Job, type JobRequest, type JobScope, type JobWatcher, usesCache } from './job.ts';
import { JobHistory, type JobRecord } from './job-history.ts';
import { ListenerBus } from './listener-bus.ts';
import { LogLines } from './log-lines.ts';
import { Pump } from './pump.ts';
import { Recovery } from './recovery.ts';
import type { SharedVariables } from './shared-variables.ts';
import { cutStages, type Stage } from './stage.ts';
import { StageIds } from './stage-ids.ts';

export function cancellation(reason?: string): UserError {
  return new UserError(INTERRUPTED, reason ? `The job was cancelled: ${reason}` : 'The job was cancelled.');
}

/** A context's jobs, from submission to end, whichever back end runs them. */
export class JobManager implements Driver {
  readonly pump: Pump = new Pump({
    handleNextEvent: timeout => this.backend.handleNextEvent(timeout),
    tick: isBlocking => this.bus.tick(isBlocking),
  });
  readonly bus = new ListenerBus(callback => this.pump.later(callback));
  readonly stageIds = new StageIds();
  readonly recovery = new Recovery(this.bus);
  readonly history = new JobHistory();
  readonly active = new Set<Job>();
  readonly backend: Backend;
  /** These two go to the actions that are called next. */
  watcher: JobWatcher | undefined;
  properties: JobScope['properties'] = {};
  /** For the next job: how often the task of each partition is to fail. */
  failuresToCome = new Map<number, number>();
  private lastJobId = -1;

  constructor(
    readonly variables: SharedVariables,
    makeBackend: (driver: Driver) => Backend,
  ) {
    this.bus.add(this.history);
    this.bus.add(new LogLines(this.bus));
    this.backend = makeBackend(this);
  }

  /** Starts a job, and returns at once. */
  submitJob(request: JobRequest & JobScope): Job {
    this.catchUp();
    const stages = this.planStages(request);
    const job = new Job(++this.lastJobId, request, this.bus);
    const { id: jobId, callSite, properties } = job;
    const stageInfos = job.partitions.length > 0 ? stages.map(stage => this.stageIds.describe(stage, job)) : [];
    const stageIds = stageInfos.map(({ stageId }) => stageId);
    this.bus.post('onJobStart', { jobId, time: Date.now(), callSite, stageInfos, stageIds, properties });
    job.record = this.history.jobs.at(-1) as JobRecord;
    this.active.add(job);
    const first = stageInfos.find(({ numTasks }) => numTasks > 0);
    if (first && this.failuresToCome.size > 0) {
      job.failuresToCome = { stageId: first.stageId, times: this.failuresToCome };
      this.failuresToCome = new Map();
    }
    try {
      this.bus.announceJob(job);
      job.watcher?.jobStarted?.(job);
      if (job.partitions.length > 0) this.backend.submitJob(job, stages);
      else this.jobEnded(job);
    } catch (error) {
      this.abortJob(job, error);
    }
    return job;
  }

  /** Takes executors that died while idle off the books, before anyone counts on their caches. */
  catchUp(): void {
    while (this.active.size === 0 && this.backend.handleNextEvent(0));
  }

  /** For as long as a promise waits for a job: until the function that it returns is called. */
  keepAlive(): () => void {
    return this.pump.hold();
  }

  /** Blocks until the job is over. Ctrl-C cancels it and, as in spark-shell, every other. Says whether that happened. */
  waitFor(job: Job): { wasInterrupted: boolean } {
    const wait = (): void => this.pump.blockUntil(() => job.isOver);
    try {
      interruptibly(wait);
      return { wasInterrupted: false };
    } catch (error) {
      if (errorCode(error) !== INTERRUPTED) throw error;
      this.cancelAndWait();
      job.failure ??= { error };
      return { wasInterrupted: true };
    }
  }

  cancelJobs(isMeant: (job: Job) => boolean, reason?: string): void {
    for (const job of [...this.active].filter(isMeant)) this.abortJob(job, cancellation(reason));
  }

  /** What Ctrl-C does. When it returns, no task runs, and the actions that were pending have cleared up. */
  cancelAndWait(): void {
    const jobs = [...this.active];
    this.cancelJobs(() => true);
    this.pump.blockUntil(() => jobs.every(job => job.isOver));
  }

  /** Has `watcher` watch the actions that `body` calls, and no others. */
  withWatcher<Result>(watcher: JobWatcher | undefined, body: () => Result): Result {
    const outer = this.watcher;
    if (watcher === outer) return body();
    const restore = (): void => {
      if (this.watcher === watcher) this.watcher = outer;
    };
    // Ctrl-C at the prompt ends a script without running its `finally` blocks.
    let isRestored = false;
    process.nextTick(() => isRestored || restore());
    this.watcher = watcher;
    try {
      return body();
    } finally {
      isRestored = true;
      restore();
    }
  }

  stop(): void {
    this.backend.stop();
    for (const job of this.active) {
      job.failure ??= { error: cancellation('its SparkContext was stopped.') };
      this.jobEnded(job);
    }
    this.bus.post('onApplicationEnd', { time: Date.now() });
    this.pump.runCallbacks();
  }

  planStages({ rdd: last, watcher }: { rdd: RDD<unknown>; watcher?: JobWatcher }): Stage[] {
    return cutStages(last, {
      hasShuffle: shuffleId => this.backend.hasShuffle(shuffleId),
      // As in Spark, an RDD of no partitions needs nothing of its parents.
      isCached: rdd => rdd.partitions.length === 0 || (usesCache(rdd, watcher) && this.backend.isCached(rdd)),
    });
  }

  abortJob(job: Job, error: unknown): void {
    if (job.isOver) return;
    job.failure ??= { error };
    this.backend.cancelJob(job);
  }

  jobEnded(job: Job): void {
    if (job.isOver) return;
    job.isOver = true;
    this.active.delete(job);
    const { id: jobId, callSite, failure } = job;
    const { stageId = 0, times = [] } = job.failuresToCome ?? {};
    for (const [partition, left] of failure ? [] : times) {
      if (left > 0) job.log({ level: 'WARN', source: 'Faults', message: FAULTS.noSuchTask(partition, stageId) });
    }
    const wasCancelled = errorCode(failure?.error) === INTERRUPTED;
    this.bus.post('onJobEnd', {
      jobId,
      time: Date.now(),
      callSite,
      duration: now() - job.startedAt,
      jobResult: failure ? (wasCancelled ? 'cancelled' : 'failed') : 'succeeded',
      failureReason: failure && errorToData(failure.error).message,
    });
    this.pump.later(() => job.onEnd?.());
  }

  wake(): void {
    this.pump.wake();
  }
}
