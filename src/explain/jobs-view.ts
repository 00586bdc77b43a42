import { type Advice, adviceFor } from '../advice/advice.ts';
import { total } from '../advice/rule.ts';
import { sum } from '../base/sum.ts';
import { formatCallSite } from '../core/rdd/call-site.ts';
import { UserError } from '../core/support/errors.ts';
import { formatTime, preview } from '../core/support/text.ts';
import type { JobHistory, JobRecord, StageRecord } from '../driver/job-history.ts';
import { describeRebuilt } from '../driver/rebuilt.ts';
import { ADVICE } from '../i18n/messages/advice.ts';
import { EXPLAIN } from '../i18n/messages/explain.ts';
import { REBUILT } from '../i18n/messages/faults.ts';
import { JOBS } from '../i18n/messages/jobs.ts';
import { OPTIMIZER } from '../i18n/messages/optimizer.ts';
import { abridge, type Column, heading, paragraph, sections, stack, table } from '../terminal/layout.ts';
import {
  describeCache,
  describeRemoval,
  describeSkews,
  describeTraffic,
  formatBlockUses,
  formatTraffic,
  stageName,
  type TaskRow,
  TRAFFIC_KINDS,
  taskName,
  trafficOf,
} from './facts.ts';
import { elapsedIn, stageAttempts, stageFacts, taskRows } from './stage-facts.ts';

const LISTED_JOBS = 10;
const LISTED_FAILURES = 3;
const LISTED_REBUILDS = 20;

/** `.jobs` lists the latest jobs and opens the last, `.jobs 3` or `.jobs last` opens one, and `.jobs all` lists all. */
export function jobsView(history: JobHistory, argument: string): string {
  const { jobs } = history;
  const opened = (job: JobRecord): string => sections(jobView(job, history), adviceView(adviceFor([job], history)));
  const wanted = argument.trim();
  if (jobs.length === 0) return JOBS.none;
  const last = jobs[jobs.length - 1];
  if (wanted === 'all') return jobTable(jobs, history);
  if (wanted === 'last') return opened(last);
  if (wanted === '')
    return sections(jobs.length > 1 && jobTable(jobs.slice(-LISTED_JOBS), history), opened(mainJobOf(last, jobs)));
  const job = jobs.find(({ id }) => String(id) === wanted);
  if (job) return opened(job);
  throw new UserError('NO_SUCH_JOB', JOBS.noSuchJob(preview(wanted)), {
    hint: JOBS.whichJobs(jobs[0].id, last.id),
  });
}

/** A save may run small jobs around the one that does its work, as when it gives all Parquet files one schema. */
function mainJobOf(last: JobRecord, jobs: readonly JobRecord[]): JobRecord {
  if (last.status !== 'succeeded' || !last.callSite.method.startsWith('save')) return last;
  // The jobs of one call share its call site. Another call on the same line has an equal one, but not the same.
  const hasWritten = ({ stages }: JobRecord): boolean => stages.some(stage => total(stage, 'recordsWritten') > 0);
  return jobs.findLast(job => job.callSite === last.callSite && hasWritten(job)) ?? last;
}

export function jobTable(
  jobs: readonly JobRecord[],
  { endTime = Date.now() }: JobHistory,
  { whole = true } = {},
): string {
  const columns: Column<JobRecord>[] = [
    [`${JOBS.columns.job}>`, ({ id }) => id],
    [JOBS.columns.action, ({ callSite }) => formatCallSite(callSite)],
    [JOBS.columns.status, ({ status }) => JOBS.status[status]],
    [`${JOBS.columns.stages}>`, ({ stages }) => stages.length],
    [`${JOBS.columns.tasks}>`, ({ stages }) => sum(stages.map(({ tasks }) => tasks.length))],
    [`${JOBS.columns.time}>`, job => formatTime(elapsedIn(job, endTime))],
  ];
  return table(jobs, columns, { whole });
}

export function jobView(job: JobRecord, { jobs, endTime: now = Date.now() }: JobHistory): string {
  const { id, callSite, status, stages, removedExecutors } = job;
  const title = paragraph(JOBS.job(id, formatCallSite(callSite), JOBS.status[status], elapsedIn(job, now)));
  const attempts = stageAttempts(job);
  return sections(
    stack(title, ...abridge(removedExecutors, executor => paragraph(describeRemoval(executor)), EXPLAIN.more)),
    ...stages.map((stage, index) => stageView(stage, stageName(stage.id, attempts[index]), jobs, now)),
  );
}

export function adviceView(advice: readonly Advice[]): string {
  const shown = abridge(advice, ({ text }) => paragraph(text, '• '), EXPLAIN.more);
  return advice.length === 0 ? '' : stack(heading(ADVICE.title), ...shown);
}

function stageView(stage: StageRecord, name: string, jobs: readonly JobRecord[], now: number): string {
  const { id, callSite, shuffleId, numTasks, succeeded, tasks } = stage;
  if (numTasks === 0) return heading(JOBS.skippedStage(id, formatCallSite(callSite), shuffleId));
  const inOrder = taskRows(stage, now).sort((a, b) => a.partition - b.partition || a.attempt - b.attempt);
  const facts = stageFacts(stage, jobs, now);
  const failures = inOrder.flatMap(task =>
    task.failureReason ? [JOBS.taskFailure(taskName(task), task.failureReason.split('\n')[0])] : [],
  );
  const finished = tasks.filter(task => task.succeeded);
  const compiled = sum(finished.map(({ metrics }) => metrics.compiledRecords));
  const fallback = sum(finished.map(({ metrics }) => metrics.fallbackRecords));
  return stack(
    heading(JOBS.stage(name, formatCallSite(callSite), succeeded, numTasks)),
    taskTable(inOrder),
    ...failures.slice(0, LISTED_FAILURES).map(sentence => paragraph(sentence)),
    paragraph(describeTraffic(facts.traffic)),
    compiled + fallback > 0 && paragraph(OPTIMIZER.records(compiled, fallback)),
    ...facts.cache.map(uses => paragraph(describeCache(uses))),
    ...describeRebuilt(stage.rebuilt, LISTED_REBUILDS).map(sentence => paragraph(sentence)),
    ...describeSkews(facts, succeeded).map(sentence => paragraph(sentence)),
  );
}

function taskTable(tasks: readonly TaskRow[]): string {
  const traffic = TRAFFIC_KINDS.map(
    (kind): Column<TaskRow> => [
      `${JOBS.traffic[kind]}>`,
      ({ metrics }) => {
        const counted = metrics && trafficOf(metrics, kind);
        return counted && formatTraffic(counted);
      },
    ],
  );
  const hasWishes = tasks.some(({ locality }) => locality !== 'NO_PREF');
  const columns: Column<TaskRow>[] = [
    [JOBS.columns.task, taskName],
    [JOBS.columns.executor, ({ executorId }) => executorId],
    [REBUILT.host, ({ host }) => (host === 'localhost' ? undefined : host)],
    [REBUILT.locality, ({ locality }) => (hasWishes ? locality : undefined)],
    [`${JOBS.columns.time}>`, ({ milliseconds }) => formatTime(milliseconds)],
    ...traffic,
    [JOBS.columns.cache, ({ metrics }) => (metrics && formatBlockUses(metrics)) || undefined],
  ];
  return table(tasks, columns, { overflow: 'words' });
}
