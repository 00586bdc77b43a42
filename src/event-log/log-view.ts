// What `tsshell history` prints: tables like those of `.jobs`, or JSON.
import { type Advice, adviceFor } from '../advice/advice.ts';
import { formatCallSite } from '../core/rdd/call-site.ts';
import type { TaskMetrics } from '../core/support/metrics.ts';
import type { JobHistory, JobRecord, StageRecord } from '../driver/job-history.ts';
import { adviceView, jobsView, jobTable, jobView } from '../explain/jobs-view.ts';
import { HISTORY } from '../i18n/messages/history.ts';
import { paragraph, sections, stack, table } from '../terminal/layout.ts';
import type { Application } from './from-spark.ts';
import type { EventLog } from './read-log.ts';

/** The application, its jobs, the slowest of them in full, and the advice for all. `job` picks one job, or `all`. */
export function logView({ application, history }: EventLog, job: string | undefined): string {
  const { jobs } = history;
  const title = applicationView(application, history);
  if (job !== undefined || jobs.length === 0) return sections(title, jobsView(history, job ?? ''));
  const slowest = jobs.reduce((a, b) => (b.milliseconds > a.milliseconds ? b : a));
  return sections(
    title,
    jobs.length > 1 && jobTable(jobs, history, { whole: false }),
    jobs.length > 1 && paragraph(HISTORY.slowest),
    jobView(slowest, history),
    adviceView(adviceFor(jobs, history)),
  );
}

function applicationView(application: Application, history: JobHistory): string {
  const { name = '?', id = '?', writer = 'Spark', startTime, endTime } = application;
  const started = new Date(startTime ?? Number.NaN).toJSON()?.replace(/T(.{8}).*/, ' $1 UTC');
  const milliseconds = (endTime ?? history.endTime ?? 0) - (startTime ?? 0);
  return stack(
    paragraph(HISTORY.application(name, id, writer)),
    started && paragraph(HISTORY.ran(started, milliseconds, history.jobs.length)),
    endTime === undefined && paragraph(HISTORY.unfinished),
  );
}

export function settingsView({ settings }: Application): string {
  const entries = Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1));
  return table(
    entries,
    [
      [HISTORY.setting, ([key]) => key],
      [HISTORY.value, ([, value]) => value],
    ],
    { whole: true },
  );
}

interface LogSummary {
  readonly jobs: readonly ReturnType<typeof summarizeJob>[];
  readonly stages: readonly ReturnType<typeof summarizeStage>[];
  readonly advice: readonly Advice[];
}

/** Each attempt at a stage is listed once. Skipped stages are not. */
export function summarizeLog({ history }: EventLog): LogSummary {
  // A job that ended while a stage ran on for another job has an earlier copy of that stage, with fewer tasks.
  const records = history.jobs.flatMap(job => job.stages).filter(stage => stage.numTasks > 0);
  records.sort((a, b) => a.tasks.length - b.tasks.length);
  const stages = [...new Map(records.map(stage => [`${stage.id} ${stage.attempt}`, stage])).values()];
  return {
    jobs: history.jobs.map(summarizeJob),
    stages: stages.sort((a, b) => a.id - b.id || a.attempt - b.attempt).map(summarizeStage),
    advice: adviceFor(history.jobs, history),
  };
}

function summarizeJob({ id, callSite, description, status, milliseconds, failureReason, stages }: JobRecord) {
  const stageIds = [...new Set(stages.filter(stage => stage.numTasks > 0).map(stage => stage.id))];
  return { id, name: formatCallSite(callSite), description, status, milliseconds, failureReason, stageIds };
}

/** As in Spark's REST API, the sums include what failed tasks did. */
function summarizeStage({ id, attempt, callSite, numTasks, succeeded, tasks }: StageRecord) {
  const sum = (counter: (metrics: TaskMetrics) => number): number =>
    tasks.reduce((total, { metrics }) => total + counter(metrics), 0);
  return {
    id,
    attempt,
    name: formatCallSite(callSite),
    tasks: numTasks,
    failedTasks: tasks.length - succeeded,
    recordsRead: sum(metrics => metrics.recordsRead),
    shuffleRecordsWritten: sum(metrics => metrics.shuffleRecordsWritten),
    spilledBytes: sum(metrics => metrics.spilledBytes),
  };
}
