// What the live page asks of its server, and gets. The page is built from this file too, so it imports nothing of Node.

import type { PartitionRebuild, StoredPartition } from '../core/scheduler/events.ts';
import type { Absence, CacheFacts } from '../driver/cache-history.ts';
import type { StageFacts, TaskRow, TaskState, TrafficKind } from '../explain/facts.ts';
import type { TracedRDD } from '../trace/trace-data.ts';

export const TASKS_PER_PAGE = 25;
export const TASK_ORDERS = ['task', 'time', 'read', 'shuffleIn', 'shuffleOut', 'written', 'spilled'] as const;
export type TaskOrder = (typeof TASK_ORDERS)[number];

/** By the path at which each is served. */
export interface Views {
  jobs: JobsView;
  storage: StoredRDD[];
  executors: ExecutorView[];
  accumulators: AccumulatorView[];
  traces: TraceView[];
}

export interface Answer<View> {
  readonly appName: string;
  readonly master: string;
  /** Set if the jobs come from an event log, and not from a running context. */
  readonly isLog: boolean;
  /** Set if the driver is busy with something else than a job, so that the view is the last one that it gave. */
  readonly isStale: boolean;
  readonly view: View | undefined;
}

/** What is left out is chosen for the viewer: the latest job (of a log, the slowest), and its most telling stage. */
export interface JobsQuery {
  job?: number;
  /** An index into the job's stages, since a stage that ran again is there twice. */
  stage?: number;
  order?: TaskOrder;
  page?: number;
}

export interface JobsView {
  /** The latest first. Of a long list, it has the part around the chosen job. */
  readonly jobs: readonly JobSummary[];
  /** The nearest job that is not listed on either side, and how many there are. */
  readonly newer: Unlisted | undefined;
  readonly older: Unlisted | undefined;
  readonly job: JobView | undefined;
}

interface Unlisted {
  readonly id: number;
  readonly count: number;
}

export interface JobSummary {
  readonly id: number;
  readonly action: string;
  readonly location: string;
  readonly description: string | undefined;
  readonly status: 'running' | 'succeeded' | 'failed' | 'cancelled';
  readonly milliseconds: number;
  readonly numTasks: number;
  readonly succeeded: number;
}

export interface JobView extends JobSummary {
  readonly isLog: boolean;
  readonly failureReason: string | undefined;
  /** A sentence for each executor that was lost or stopped while it ran. */
  readonly removals: readonly string[];
  readonly advice: readonly string[];
  /** Left out if there are too many to draw. */
  readonly rdds: readonly TracedRDD[] | undefined;
  readonly stages: readonly StageSummary[];
  readonly timeline: readonly Lane[];
  readonly stage: StageView | undefined;
}

export interface StageSummary {
  readonly id: number;
  /** Its id, and which attempt it is if the job had several. */
  readonly name: string;
  readonly method: string;
  readonly rddIds: readonly number[];
  readonly shuffleId: number | undefined;
  readonly numTasks: number;
  readonly running: number;
  readonly succeeded: number;
  readonly failed: number;
  readonly facts: StageFacts;
  /** The lost partitions that its tasks computed again, up to a limit, and how many there are. */
  readonly rebuilt: readonly PartitionRebuild[];
  readonly numRebuilt: number;
}

export interface StageView {
  /** Into the job's stages. */
  readonly index: number;
  /** One page of the attempts that have started, and how many there are. */
  readonly tasks: readonly TaskView[];
  readonly page: number;
  readonly numAttempts: number;
  /** The largest time and traffic among all of them. */
  readonly most: Partial<Record<'time' | TrafficKind, number>>;
}

export interface TaskView extends Omit<TaskRow, 'metrics'> {
  readonly traffic: StageFacts['traffic'];
  readonly blockUses: string;
}

/** One executor's row of the timeline. */
export interface Lane {
  readonly executorId: string;
  readonly spans: readonly Span[];
  /** When it was lost, if that was during the job. Times count from the start of the job. */
  readonly removedAt: number | undefined;
}

/** A task, or several in a row that are too short to be drawn apart. */
export interface Span {
  /** An index into the job's stages. */
  readonly stage: number;
  readonly state: TaskState;
  readonly partition: number;
  readonly start: number;
  end: number;
  count: number;
}

type BlockState = 'memory' | 'disk' | Absence | 'never';

export interface StoredRDD {
  readonly id: number;
  readonly name: string;
  readonly callSite: string;
  readonly level: string;
  readonly numPartitions: number;
  readonly numCached: number;
  readonly memoryBytes: number;
  readonly diskBytes: number;
  readonly uses: CacheFacts;
  readonly absent: Record<Absence, readonly number[]>;
  /** Its first partitions. */
  readonly blocks: readonly { state: BlockState; bytes: number; executors: readonly string[]; isRecomputed: boolean }[];
}

export interface ExecutorView {
  readonly id: string;
  /** Why it is gone, if it is. */
  readonly removal: string | undefined;
  readonly running: { readonly stageId: number; readonly partition: number } | undefined;
  /** Over the jobs that are remembered. */
  readonly succeeded: number;
  readonly failed: number;
  readonly milliseconds: number;
  readonly traffic: StageFacts['traffic'];
  /** A log does not say. */
  readonly cachedBytes: number | undefined;
  /** The latest of the RDDs and shuffles of which it holds or has lost partitions, and how many there are. */
  readonly groups: readonly PartitionGroup[];
  readonly numGroups: number;
}

/** The blocks of one RDD, or the map outputs of one shuffle, on one executor. */
export interface PartitionGroup {
  readonly kind: StoredPartition['kind'];
  readonly id: number;
  readonly marks: readonly PartitionMark[];
  readonly numMarks: number;
}

export interface PartitionMark {
  readonly partition: number;
  /** A partition that was lost is `replaced` on its old executor once it is `rebuilt` on another. */
  readonly state: 'memory' | 'disk' | 'rebuilt' | 'lost' | 'replaced';
  readonly rebuiltOn: string | undefined;
}

export interface AccumulatorView {
  readonly id: number;
  readonly name: string | undefined;
  readonly className: string;
  readonly value: string;
}

export interface TraceView {
  readonly id: number;
  /** The call that started each of its jobs. */
  readonly jobs: readonly { readonly id: number; readonly callSite: string }[];
  readonly numEvents: number;
  readonly follow: string | undefined;
  readonly error: string | undefined;
}
