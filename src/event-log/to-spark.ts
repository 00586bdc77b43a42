// Turns the scheduler's events into those of Spark's event log. What tsshell does not measure is written as 0.
import { formatCallSite } from '../core/rdd/call-site.ts';
import type {
  SparkListenerEvents as Events,
  RDDInfo,
  SparkListener,
  StageInfo,
  TaskEndReason,
  TaskInfo,
} from '../core/scheduler/events.ts';
import type { TaskMetrics } from '../core/support/metrics.ts';
import { redact, redactSettings } from '../core/support/secrets.ts';
import type { LoggedEvents, LoggedMetrics, LoggedRDD, LoggedStage, LoggedTask } from './spark-format.ts';

/** Spark's reader needs some fields that ours does not, so an event may have more than its type names. */
type Emit = <Name extends keyof LoggedEvents, Event extends LoggedEvents[Name]>(name: Name, event: Event) => void;

export class ToSpark implements SparkListener {
  /** The stages that are running, by id. */
  private readonly stages = new Map<number, { logged: LoggedStage; isFinal: boolean }>();
  /** As in Spark, the final stage of a job has the name of its action. */
  private readonly actions = new Map<number, string>();

  constructor(private readonly emit: Emit) {}

  /** Skipped stages are left out. Spark gives them new ids, and its reader would take ours for the stage that ran. */
  onJobStart({ jobId, time, callSite, stageInfos, properties }: Events['onJobStart']): void {
    this.actions.set(jobId, formatCallSite(callSite));
    const running = stageInfos.filter(({ numTasks }) => numTasks > 0);
    this.emit('JobStart', {
      'Job ID': jobId,
      'Submission Time': Math.round(time),
      'Stage Infos': running.map(info => this.stageOf(info, jobId)),
      'Stage IDs': running.map(({ stageId }) => stageId),
      Properties: { 'callSite.short': formatCallSite(callSite), ...redactSettings(properties) },
    });
  }

  onJobEnd({ jobId, time, jobResult, failureReason = '' }: Events['onJobEnd']): void {
    this.actions.delete(jobId);
    const Message = jobResult === 'cancelled' ? `Job ${jobId} cancelled. ${failureReason}` : failureReason;
    this.emit('JobEnd', {
      'Job ID': jobId,
      'Completion Time': Math.round(time),
      'Job Result':
        jobResult === 'succeeded'
          ? { Result: 'JobSucceeded' }
          : { Result: 'JobFailed', Exception: { Message: redact(Message), 'Stack Trace': [] } },
    });
  }

  onStageSubmitted({ stageInfo, time, jobIds }: Events['onStageSubmitted']): void {
    const logged = { ...this.stageOf(stageInfo, jobIds[0]), 'Submission Time': Math.round(time) };
    this.stages.set(stageInfo.stageId, { logged, isFinal: stageInfo.shuffleId === undefined });
    this.emit('StageSubmitted', { 'Stage Info': logged, 'Job IDs': jobIds });
  }

  onStageCompleted({ stageInfo: { stageId }, time, failureReason }: Events['onStageCompleted']): void {
    const stage = this.stages.get(stageId);
    if (!stage) return;
    this.stages.delete(stageId);
    const end = { 'Completion Time': Math.round(time), 'Failure Reason': failureReason && redact(failureReason) };
    this.emit('StageCompleted', { 'Stage Info': { ...stage.logged, ...end } });
  }

  onTaskStart({ stageId, stageAttemptId, taskInfo }: Events['onTaskStart']): void {
    this.emit('TaskStart', { 'Stage ID': stageId, 'Stage Attempt ID': stageAttemptId, 'Task Info': taskOf(taskInfo) });
  }

  onTaskEnd({ stageId, stageAttemptId, taskInfo, reason, failureReason, taskMetrics }: Events['onTaskEnd']): void {
    this.emit('TaskEnd', {
      'Stage ID': stageId,
      'Stage Attempt ID': stageAttemptId,
      'Task Type': this.stages.get(stageId)?.isFinal ? 'ResultTask' : 'ShuffleMapTask',
      'Task End Reason': { Reason: reason, ...detailsOf(reason, taskInfo, failureReason) },
      'Task Info': {
        ...taskOf(taskInfo),
        'Finish Time': Math.round(taskInfo.finishTime),
        Failed: reason !== 'Success' && reason !== 'TaskKilled',
        Killed: reason === 'TaskKilled',
      },
      'Task Metrics': metricsOf(taskMetrics, taskInfo.duration),
    });
  }

  onExecutorAdded({ executorId, host, time }: Events['onExecutorAdded']): void {
    this.emit('ExecutorAdded', {
      Timestamp: Math.round(time),
      'Executor ID': executorId,
      'Executor Info': { Host: host, 'Total Cores': 1, 'Log Urls': {} },
    });
  }

  onExecutorRemoved({ executorId, time, reason }: Events['onExecutorRemoved']): void {
    this.emit('ExecutorRemoved', { Timestamp: Math.round(time), 'Executor ID': executorId, 'Removed Reason': reason });
  }

  onUnpersistRDD({ rddId }: Events['onUnpersistRDD']): void {
    this.emit('UnpersistRDD', { 'RDD ID': rddId });
  }

  onApplicationEnd({ time }: Events['onApplicationEnd']): void {
    this.emit('ApplicationEnd', { Timestamp: Math.round(time) });
  }

  private stageOf(info: StageInfo, jobId: number): LoggedStage {
    const action = info.shuffleId === undefined ? this.actions.get(jobId) : undefined;
    return {
      'Stage ID': info.stageId,
      'Stage Attempt ID': info.attemptId,
      'Stage Name': action ?? formatCallSite(info.callSite),
      'Number of Tasks': info.numTasks,
      'RDD Info': info.rddInfos.map(rddOf).reverse(),
      'Parent IDs': info.parentIds,
      Accumulables: [],
    };
  }
}

function rddOf({ id, className, name, callSite, numPartitions, storageLevel = '', parentIds }: RDDInfo): LoggedRDD {
  return {
    'RDD ID': id,
    Name: name === undefined ? className : redact(name),
    Scope: JSON.stringify({ id: String(id), name: callSite.method }),
    Callsite: formatCallSite(callSite),
    'Parent IDs': parentIds,
    'Storage Level': {
      'Use Disk': storageLevel.includes('Disk'),
      'Use Memory': storageLevel.includes('Memory'),
      Deserialized: storageLevel.includes('Deserialized'),
      Replication: 1,
    },
    'Number of Partitions': numPartitions,
    'Number of Cached Partitions': 0,
    'Memory Size': 0,
    'Disk Size': 0,
  };
}

function taskOf({ taskId, partitionId, attemptNumber, executorId, host, locality, launchTime }: TaskInfo): LoggedTask {
  return {
    'Task ID': taskId,
    Index: partitionId,
    'Partition ID': partitionId,
    Attempt: attemptNumber,
    'Launch Time': Math.round(launchTime),
    'Finish Time': 0,
    'Getting Result Time': 0,
    'Executor ID': executorId,
    Host: host,
    Locality: locality ?? 'ANY',
    Failed: false,
    Killed: false,
  };
}

/** The fields that Spark's reader demands with each reason. */
function detailsOf(reason: TaskEndReason, { executorId, host }: TaskInfo, error = 'The task failed.'): object {
  const details = {
    Success: {},
    TaskKilled: { 'Kill Reason': 'The job ended.' },
    ExceptionFailure: { 'Class Name': 'Error', Description: redact(error), 'Stack Trace': [] },
    ExecutorLostFailure: { 'Executor ID': executorId, 'Exit Caused By App': true },
    FetchFailed: {
      'Block Manager Address': { 'Executor ID': executorId, Host: host, Port: 1 },
      ...{ 'Shuffle ID': -1, 'Map ID': -1, 'Map Index': -1, 'Reduce ID': -1 },
      Message: 'A map output is missing.',
    },
  };
  return details[reason];
}

function metricsOf(metrics: TaskMetrics, milliseconds: number): LoggedMetrics {
  const logged = {
    'Executor Run Time': Math.round(milliseconds),
    ...{ 'Executor Deserialize Time': 0, 'Result Size': 0, 'JVM GC Time': 0, 'Result Serialization Time': 0 },
    'Memory Bytes Spilled': metrics.spilledBytes,
    'Disk Bytes Spilled': metrics.spilledBytes,
    'Input Metrics': { 'Bytes Read': metrics.bytesRead, 'Records Read': metrics.recordsRead },
    'Output Metrics': { 'Bytes Written': metrics.bytesWritten, 'Records Written': metrics.recordsWritten },
    'Shuffle Read Metrics': {
      ...{ 'Remote Blocks Fetched': 0, 'Local Blocks Fetched': 0, 'Fetch Wait Time': 0, 'Remote Bytes Read': 0 },
      'Local Bytes Read': metrics.shuffleBytesRead,
      'Total Records Read': metrics.shuffleRecordsRead,
    },
    'Shuffle Write Metrics': {
      'Shuffle Bytes Written': metrics.shuffleBytesWritten,
      'Shuffle Records Written': metrics.shuffleRecordsWritten,
      'Shuffle Write Time': 0,
    },
  };
  return logged;
}
