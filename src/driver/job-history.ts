import type { CallSite } from '../core/rdd/call-site.ts';
import type {
  SparkListenerEvents as Events,
  JobResult,
  PartitionRebuild,
  RDDInfo,
  StageInfo,
  TaskEndReason,
  TaskLocality,
} from '../core/scheduler/events.ts';
import type { Job } from '../core/scheduler/job.ts';
import type { Listener } from '../core/scheduler/listener-bus.ts';
import { assert } from '../core/support/errors.ts';
import type { TaskMetrics } from '../core/support/metrics.ts';
import { redact } from '../core/support/secrets.ts';
import { type RDDCacheHistory, recordUses } from './cache-history.ts';
import {
  dropOldExecutors,
  type ExecutorRecord,
  executorRecord,
  forgetRebuilds,
  recordRebuild,
  storedName,
} from './executor-history.ts';

// What jobs did, as plain data. It holds no RDD, so that remembering a job keeps none of its files alive.

export type Status = 'running' | JobResult;

interface TaskAttempt {
  readonly partition: number;
  readonly attempt: number;
  readonly executorId: string;
  readonly host: string;
  readonly locality: TaskLocality | undefined;
  readonly launchTime: number;
}

/** An attempt that has succeeded or failed. */
export interface TaskRecord extends TaskAttempt {
  readonly milliseconds: number;
  readonly succeeded: boolean;
  readonly reason: TaskEndReason;
  readonly failureReason?: string;
  readonly metrics: TaskMetrics;
}

/** An attempt that still runs or was killed, and so has reported no metrics. */
interface UnfinishedTask extends TaskAttempt {
  killedAfter?: number;
}

/** One attempt at a stage. Jobs that wait for it together share the record. */
export interface StageRecord {
  readonly id: number;
  attempt: number;
  /** The stage's last RDD, and the call that made it. */
  readonly rddId: number;
  readonly callSite: CallSite;
  /** The RDDs that its tasks iterate over, as far as no cache spares them. */
  readonly rddIds: readonly number[];
  readonly rdds: readonly RDDInfo[];
  /** The shuffle that it writes, unless it is the final stage. */
  readonly shuffleId: number | undefined;
  /** None if an earlier job's shuffle output was reused. */
  numTasks: number;
  running: number;
  succeeded: number;
  readonly tasks: TaskRecord[];
  /** By the id of the attempt. */
  readonly unfinishedTasks: Map<number, UnfinishedTask>;
  /** What its tasks computed again, because it had been lost. */
  readonly rebuilt: PartitionRebuild[];
}

export interface JobRecord {
  readonly id: number;
  readonly callSite: CallSite;
  /** What `setJobDescription` or `setJobGroup` said. */
  readonly description: string | undefined;
  /** Whether `why`, `check` or `follow` ran it. Such a job ignores caches, and says nothing of how the program runs. */
  readonly isReplay: boolean;
  readonly submissionTime: number;
  status: Status;
  milliseconds: number;
  failureReason?: string;
  readonly stages: StageRecord[];
  /** The executors that were lost or stopped while it ran. */
  readonly removedExecutors: ExecutorRecord[];
}

const MAX_JOBS = 100;
const MAX_TASKS = 100_000;
/** So many of the slowest jobs are kept when short ones come after them, if they took this long. */
const SLOW_JOBS = { count: 10, milliseconds: 1000 };
const MAX_ERROR_LENGTH = 1000;

export const JOB_DESCRIPTION = 'spark.job.description';
/** The property that marks a replay. As a property, it also reaches the event log. */
export const JOB_IS_REPLAY = 'tsshell.job.replay';

const records = new WeakMap<Job, JobRecord>();

/** A job's entry in the history. It lasts as long as the job, even when the history has dropped it. */
export function recordOf(job: Job): JobRecord {
  const record = records.get(job);
  assert(record, 'The history has heard of every job.');
  return record;
}

/** A context's latest jobs, the oldest first. */
export class JobHistory implements Listener {
  readonly jobs: JobRecord[] = [];
  readonly running = new Map<number, JobRecord>();
  /** By RDD, since it was persisted. */
  readonly cache = new Map<number, RDDCacheHistory>();
  /** The stages that a running job waits for, by id. */
  readonly unfinished = new Map<number, StageRecord>();
  /** Those that are alive and the latest that are gone, by id. */
  readonly executors = new Map<string, ExecutorRecord>();
  /** The stage of each task that runs, by the task's id. A task may outlast the attempt at its stage. */
  readonly stageOfTask = new Map<number, StageRecord>();
  /** In the history of an event log, the time of its last event. */
  endTime: number | undefined;
  /** What runs the tasks, and how many at once. `cores` is 0 where that is not known. */
  engine: { readonly name: 'tsshell' | 'spark'; readonly cores: number } = { name: 'spark', cores: 0 };
  /** The bytes that an executor has for aggregations, sorts and the cache. Known only for local executors. */
  executorMemoryShare: number | undefined;
  private readonly keepsAll: boolean;
  /** The ids of the running jobs that have each stage. */
  private readonly jobsOfStage = new Map<StageRecord, Set<number>>();

  constructor({ keepsAll = false } = {}) {
    this.keepsAll = keepsAll;
  }

  onJobStart({ jobId: id, time: submissionTime, callSite, stageInfos, properties }: Events['onJobStart']): void {
    if (!this.keepsAll) this.dropOldJobs();
    const stages = stageInfos.map(info => (info.numTasks === 0 ? newRecord(info) : this.recordOf(info)));
    const description = properties[JOB_DESCRIPTION] && redact(properties[JOB_DESCRIPTION]);
    const job: JobRecord = {
      id,
      callSite,
      description,
      isReplay: properties[JOB_IS_REPLAY] === 'true',
      submissionTime,
      status: 'running',
      milliseconds: 0,
      stages,
      removedExecutors: [],
    };
    this.jobs.push(job);
    this.running.set(id, job);
    for (const stage of stages) this.jobsOf(stage).add(id);
  }

  onStageSubmitted({ stageInfo, jobIds }: Events['onStageSubmitted']): void {
    const record = this.recordOf(stageInfo);
    record.numTasks = stageInfo.numTasks;
    record.attempt = stageInfo.attemptId;
    for (const jobId of jobIds) {
      const stages = this.running.get(jobId)?.stages;
      if (!stages || this.jobsOf(record).has(jobId)) continue;
      stages.push(record);
      this.jobsOf(record).add(jobId);
    }
  }

  onTaskStart({ stageId, taskInfo }: Events['onTaskStart']): void {
    const stage = this.unfinished.get(stageId);
    if (!stage) return;
    stage.running++;
    const { partitionId: partition, attemptNumber: attempt, executorId, host, locality, launchTime } = taskInfo;
    stage.unfinishedTasks.set(taskInfo.taskId, { partition, attempt, executorId, host, locality, launchTime });
    this.stageOfTask.set(taskInfo.taskId, stage);
  }

  onTaskEnd({ taskInfo, reason, failureReason, taskMetrics: metrics }: Events['onTaskEnd']): void {
    recordUses(this.cache, metrics.blockUses, reason === 'Success');
    const stage = this.stageOfTask.get(taskInfo.taskId);
    const task = stage?.unfinishedTasks.get(taskInfo.taskId);
    if (!stage || !task) return;
    this.stageOfTask.delete(taskInfo.taskId);
    stage.running--;
    if (reason === 'TaskKilled') {
      task.killedAfter = taskInfo.duration;
      return;
    }
    stage.unfinishedTasks.delete(taskInfo.taskId);
    const { partition, attempt, executorId, host, locality, launchTime } = task;
    const succeeded = reason === 'Success';
    stage.tasks.push({
      partition,
      attempt,
      executorId,
      host,
      locality,
      launchTime,
      milliseconds: taskInfo.duration,
      succeeded,
      reason,
      failureReason: failureReason && redact(failureReason).slice(0, MAX_ERROR_LENGTH),
      metrics,
    });
    if (succeeded) stage.succeeded++;
  }

  onPartitionLost(loss: Events['onPartitionLost']): void {
    this.executors.get(loss.executorId ?? '')?.lost.set(storedName(loss), { ...loss });
  }

  onPartitionRebuilt(rebuild: Events['onPartitionRebuilt']): void {
    this.unfinished.get(rebuild.stageId)?.rebuilt.push(rebuild);
    recordRebuild(this.executors, rebuild);
  }

  onStageCompleted({ stageInfo }: Events['onStageCompleted']): void {
    this.unfinished.delete(stageInfo.stageId);
  }

  onJobSubmitted(job: Job): void {
    records.set(job, this.jobs[this.jobs.length - 1]);
  }

  onJobEnd({ jobId, jobResult, duration, failureReason }: Events['onJobEnd']): void {
    const job = this.running.get(jobId);
    if (!job) return;
    Object.assign(job, { status: jobResult, milliseconds: duration, failureReason });
    this.running.delete(jobId);
    for (const [index, stage] of job.stages.entries()) {
      this.jobsOf(stage).delete(jobId);
      const isAwaited = this.jobsOf(stage).size > 0;
      if (!isAwaited) this.jobsOfStage.delete(stage);
      if (this.unfinished.get(stage.id) !== stage) continue;
      if (isAwaited) job.stages[index] = snapshotOf(stage);
      else this.unfinished.delete(stage.id);
    }
  }

  onExecutorAdded({ executorId }: Events['onExecutorAdded']): void {
    executorRecord(this.executors, executorId);
  }

  onExecutorRemoved(removal: Events['onExecutorRemoved']): void {
    const executor = executorRecord(this.executors, removal.executorId);
    executor.removal = removal;
    for (const job of this.running.values()) job.removedExecutors.push(executor);
    if (!this.keepsAll) dropOldExecutors(this.executors);
  }

  onUnpersistRDD({ rddId }: Events['onUnpersistRDD']): void {
    this.cache.delete(rddId);
    forgetRebuilds(this.executors, rddId);
  }

  private dropOldJobs(): void {
    const taskCount = (job: JobRecord): number => job.stages.reduce((sum, stage) => sum + stage.tasks.length, 0);
    let tasks = this.jobs.reduce((sum, job) => sum + taskCount(job), 0);
    while (this.jobs.length >= MAX_JOBS || (tasks > MAX_TASKS && this.jobs.length > 1)) {
      const ended = this.jobs.filter(job => job.status !== 'running');
      const slow = tasks > MAX_TASKS ? [] : ended.filter(job => job.milliseconds >= SLOW_JOBS.milliseconds);
      const kept = slow.sort((a, b) => b.milliseconds - a.milliseconds).slice(0, SLOW_JOBS.count);
      const oldest = ended.find(job => !kept.includes(job));
      if (!oldest) return;
      this.jobs.splice(this.jobs.indexOf(oldest), 1);
      tasks -= taskCount(oldest);
    }
  }

  private jobsOf(stage: StageRecord): Set<number> {
    const jobs = this.jobsOfStage.get(stage) ?? new Set();
    this.jobsOfStage.set(stage, jobs);
    return jobs;
  }

  private recordOf(info: StageInfo): StageRecord {
    const record = this.unfinished.get(info.stageId) ?? newRecord(info);
    this.unfinished.set(info.stageId, record);
    return record;
  }
}

/** A stage as it stands now, for a job that has ended while the stage runs on for another. */
function snapshotOf(stage: StageRecord): StageRecord {
  return { ...stage, running: 0, tasks: [...stage.tasks], unfinishedTasks: new Map(), rebuilt: [...stage.rebuilt] };
}

function newRecord({
  stageId: id,
  attemptId: attempt,
  callSite,
  rddInfos,
  shuffleId,
  numTasks,
}: StageInfo): StageRecord {
  const rddIds = rddInfos.map(rdd => rdd.id);
  const rddId = rddIds[rddIds.length - 1];
  return {
    id,
    attempt,
    rddId,
    callSite,
    rddIds,
    rdds: rddInfos,
    shuffleId,
    numTasks,
    running: 0,
    succeeded: 0,
    tasks: [],
    unfinishedTasks: new Map(),
    rebuilt: [],
  };
}
