import { now } from '../base/clock.ts';
import type { LogEntry } from '../base/log.ts';
import { log } from '../base/log.ts';
import { writeFully } from '../base/output.ts';
import type { TaskObserver } from '../executor/run-task.ts';
import type { CallSite } from '../rdd/lineage/call-site.ts';
import type { Operation } from '../rdd/operators/operator.ts';
import type { RDD } from '../rdd/rdd.ts';
import type { TaskIdentity } from '../rdd/task/task-context.ts';
import type { StageInfo } from './events.ts';
import type { JobRecord } from './job-history.ts';
import type { ListenerBus } from './listener-bus.ts';

/** What an action asks for: apply `operation` to some partitions of `rdd`, and hand what it gives to `results`. */
export interface JobRequest {
  readonly rdd: RDD<unknown>;
  readonly operation: Operation;
  readonly partitions: readonly number[];
  readonly results: JobResults;
  /** In place of the action's own. */
  readonly watcher?: JobWatcher;
  readonly callSite?: CallSite;
}

/** What was in force when an action was called. All of its jobs keep it, whatever the program does meanwhile. */
export interface JobScope {
  readonly callSite: CallSite;
  readonly properties: Readonly<Record<string, string>>;
  readonly watcher: JobWatcher | undefined;
}

let lastEnvironment: NodeJS.ProcessEnv = {};

/** The same object for as long as nothing changes. */
function copyOfEnvironment(): NodeJS.ProcessEnv {
  const { env } = process;
  const names = Object.getOwnPropertyNames(env);
  const isSame =
    names.length === Object.keys(lastEnvironment).length && names.every(name => env[name] === lastEnvironment[name]);
  if (!isSame) lastEnvironment = { ...env };
  return lastEnvironment;
}

/** A job from its submission on. It is also the handle by which the job is cancelled and waited for. */
export class Job implements JobRequest, JobScope {
  declare readonly rdd: RDD<unknown>;
  declare readonly operation: Operation;
  declare readonly partitions: readonly number[];
  declare readonly results: JobResults;
  declare readonly callSite: CallSite;
  declare readonly properties: Readonly<Record<string, string>>;
  declare readonly watcher: JobWatcher | undefined;
  /** Its entry in the history. */
  record!: JobRecord;
  /** Why it failed or was cancelled. It is over only once its tasks have stopped. */
  failure: { readonly error: unknown } | undefined;
  isOver = false;
  /** Called when it is over, between two events. */
  onEnd: (() => void) | undefined;
  /** The driver's environment when the job was submitted. */
  readonly variables = copyOfEnvironment();
  readonly startedAt = now();
  /** What `sc.faults.failTask` asked for: how often each partition of one stage has yet to fail. */
  failuresToCome: { readonly stageId: number; readonly times: Map<number, number> } | undefined;
  private readonly warnings = new Set<string>();

  constructor(
    readonly id: number,
    request: JobRequest & JobScope,
    private readonly bus: ListenerBus,
  ) {
    Object.assign(this, request);
  }

  /** Whether the attempt that is about to start is one that was asked to fail. */
  takeFailure(stageId: number, partition: number): boolean {
    const times = this.failuresToCome?.stageId === stageId ? this.failuresToCome.times : undefined;
    const left = times?.get(partition) ?? 0;
    if (left > 0) times?.set(partition, left - 1);
    return left > 0;
  }

  /** Shows what a task printed. */
  print(fd: number, bytes: Uint8Array): void {
    this.bus.announceOutput();
    writeFully(fd, bytes);
  }

  /** A warning is shown once, however many tasks give it. */
  log(entry: LogEntry): void {
    if (entry.level === 'WARN' && this.warnings.size === this.warnings.add(entry.message).size) return;
    this.bus.announceOutput();
    log.write(entry);
  }
}

/** Takes the encoded results of the last stage's tasks. A `position` is an index into the job's `partitions`. */
export interface JobResults {
  /** Whether results are used while the job still runs. */
  readonly isStreamed: boolean;
  /** False holds a task back or pauses it, because its results would have to wait too long for their turn. */
  hasRoomFor(position: number): boolean;
  add(position: number, block: Uint8Array): void;
  finish(position: number): void;
  /** What came for this position will come again, from another attempt. */
  discard(position: number): void;
}

/** The driver's side of a job that is being traced or stepped through. */
export interface JobWatcher {
  /** The part that travels to the tasks of a stage, which will compute these partitions. */
  observerFor(job: Job, stage: StageInfo, partitions: readonly number[]): TaskObserver;
  /** Whether to run one task at a time, in partition order. */
  readonly serial: boolean;
  /** Whether the observer has its tasks compute persisted RDDs afresh, unless they are checkpointed. */
  readonly bypassesCaches?: boolean;
  /** Gets what an observer sends by `env.tell` or `env.ask`. The result is the answer to `ask`. */
  onMessage(message: unknown, task: TaskIdentity, job: Job): unknown;
  jobStarted?(job: Job): void;
  /** Gets the results of the tasks of a `reduce` or a `fold`, in the order in which the driver will merge them. */
  beforeMerge?(partials: unknown[], merging: Merging): void;
  /** Called however the job ended. */
  jobEnded?(job: Job): void;
}

/** The functions of a step that merges: `add` takes a value in, and `merge` joins two partial results. */
export interface Merging {
  readonly zero?: { readonly value: unknown };
  create?(value: unknown): unknown;
  add(partial: unknown, value: unknown): unknown;
  merge(a: unknown, b: unknown): unknown;
}

/** Whether the tasks of a job with this watcher read and fill the cache of `rdd`. */
export function usesCache(rdd: RDD<unknown>, watcher: JobWatcher | undefined): boolean {
  return rdd.storageLevel.isValid && (!watcher?.bypassesCaches || rdd.isCheckpointedAndMaterialized);
}
