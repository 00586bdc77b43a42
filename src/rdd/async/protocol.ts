// `pull` blocks, so a task's own thread never returns to its event loop. An async function therefore runs on an
// async thread, whose loop is alive. The task sends it elements, and waits for what it makes of them.

import type { Closure } from '../../closure/closure.ts';
import { type ErrorData, UserError } from '../../core/support/errors.ts';
import type { LogEntry, LogLevel } from '../../core/support/log.ts';
import type { TaskIdentity } from '../../core/task/task-context.ts';
import type { PortEnd } from '../../threads/blocking-port.ts';
import type { RateLimit } from './rate-limit.ts';

export type ElementMethod = 'map' | 'filter' | 'flatMap' | 'mapValues' | 'foreach';
export type PartitionMethod = 'mapPartitions' | 'mapPartitionsWithIndex' | 'foreachPartition';
export type UserFunction = (...args: unknown[]) => unknown;

/** How the calls of a step are paced and retried. */
export interface CallPolicy {
  readonly retries: number;
  readonly timeout: number | undefined;
  readonly rateLimit: RateLimit | undefined;
}

/** An async function of one element. At most `concurrency` of its calls are open at once. */
export interface ElementStep {
  readonly method: ElementMethod;
  readonly f: Closure<UserFunction>;
  readonly concurrency: number;
  readonly policy?: CallPolicy;
  /** A step that has it also has a `policy`. */
  readonly onError?: Closure<UserFunction>;
}

/** An async function of a whole partition. */
export interface PartitionStep {
  readonly method: PartitionMethod;
  readonly f: Closure<UserFunction>;
}

export type AsyncStep = ElementStep | PartitionStep;

export function isElementStep(step: AsyncStep): step is ElementStep {
  return 'concurrency' in step;
}

/** Neighbouring async steps. Each but the first takes its elements from the one before, without a copy. */
export interface ChainPlan {
  readonly steps: readonly AsyncStep[];
  readonly partition: number;
  readonly identity: TaskIdentity;
  readonly conf: Record<string, string>;
  readonly logLevel: LogLevel;
  /** Whether the task is to be shown what passes from one step to the next. */
  readonly observed: boolean;
}

/** Encoded elements. For a step that is not the first of its chain, only their number matters. */
export interface Elements {
  readonly block: Uint8Array;
  readonly count: number;
  /** The file that they were read from, keyed by the index of each file's first element. */
  readonly fileNames: ReadonlyMap<number, string | undefined>;
}

export interface StepFailure {
  readonly error: ErrorData;
  /** What the function was given, as text. */
  readonly element?: string;
}

/** What a step has made, in order. */
export interface Results {
  /** Each group is a count followed by that many values. An `ElementStep` makes one group for each element. */
  readonly block: Uint8Array;
  readonly groups: number;
  /** Whether the step could have had more calls open, had it been sent more elements. */
  readonly isStarved?: boolean;
  /** Whether a `PartitionStep` is done. */
  readonly isLast?: boolean;
  /** The error that the step raised after producing these results. */
  readonly failure?: StepFailure;
}

/** `step` is an index into the chain's steps. */
export type TaskMessage =
  /** An encoded `ChainPlan`, and encoded `Definitions` if they have changed. */
  | { type: 'begin'; plan: Uint8Array; definitions: Uint8Array | undefined }
  | { type: 'elements'; step: number; elements: Elements }
  /** The answer to `wantsTurns`: the milliseconds until each call may start. */
  | { type: 'turns'; step: number; delays: number[] }
  /** Asks a `PartitionStep` for one more `Results`. */
  | { type: 'more' }
  /** Comes between chains. The thread finishes what they have left running, within `limit` milliseconds. */
  | { type: 'drain'; limit: number; isLast: boolean }
  /** With the task's error, if it has failed. */
  | { type: 'end'; failure: ErrorData | undefined };

/** The async thread blocks until it has the answer to one of these. */
export type Question = { type: 'pull' } | { type: 'broadcast'; id: number };
export type Answer<Value> = { value: Value } | { error: ErrorData };

/** The thread has nothing left to wait for. That is a fault only if the task is waiting for the thread. */
export interface Stall {
  readonly type: 'stalled';
  /**
   * It is `stuck` if nothing at all is left, and `overdue` if only older timers have been left for too long. A stall is
   * only `suspected` if something idle, such as an open socket, might still settle a promise.
   */
  readonly verdict: 'stuck' | 'overdue' | 'suspected';
  /** How many of the task's messages the thread had received. A later one may set it going again. */
  readonly received: number;
  /** For each step, the element of its oldest open call, as text. */
  readonly elements: readonly (string | undefined)[];
}

export type ThreadMessage =
  | Question
  | Stall
  | { type: 'results'; step: number; results: Results }
  /** This many calls are waiting under a rate limit. It is no `Question`, because open calls must go on meanwhile. */
  | { type: 'wantsTurns'; step: number; limit: RateLimit; count: number }
  | { type: 'output'; fd: number; bytes: Uint8Array }
  | { type: 'log'; entry: LogEntry }
  /** An error that no single call threw. */
  | { type: 'failed'; error: ErrorData }
  | { type: 'drained'; error: ErrorData | undefined }
  /** The chain has ended. With the encoded totals of its accumulators. */
  | { type: 'ended'; accumulated: Uint8Array; hasOpenCalls: boolean; hasTimers: boolean };

/** What an executor's tasks have left running: nothing, perhaps something, or timers whose work must not be lost. */
export type Leftovers = 'none' | 'unknown' | 'timers';

export function lostTimersError(): UserError {
  const message =
    'An executor or its thread was killed while a timer of an earlier task was waiting. What a client had yet to send may be lost.';
  const hint = 'Check the results, and have each task flush its client: foreachPartition(async rows => …).';
  return new UserError('UNFINISHED_WORK', message, { hint });
}

/** Indexes into the shared `status` array. */
export const IS_INTERRUPTED = 0;
export const EXIT = 1;

/** What `status[EXIT]` holds once the thread is gone. */
export const EXITED = 1;
export const RAN_OUT_OF_MEMORY = 2;

export interface ThreadSetup {
  readonly messages: PortEnd;
  /** Answers have a port of their own, so that the thread can block for one while other messages wait. */
  readonly answers: PortEnd;
  readonly status: Int32Array;
  readonly shippedEntry: string | undefined;
}
