// A function may start I/O and return without awaiting it. A plain Node process would finish that work before it
// exits, and would crash on an error in it. So a task waits for such work, and fails if the work fails. What may never
// end is left running, and `drain.ts` finishes it before the executor stops.
import { type AsyncHook, createHook } from 'node:async_hooks';
import { now } from '../base/clock.ts';
import { loadLibrary } from '../base/installation.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { type ErrorData, errorToData, UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import {
  abandonWorkOf,
  currentOwner,
  hasOpenSocket,
  hasPoolJob,
  hasUnansweredRequest,
  hasUnansweredSocket,
  isBackground,
  noteResource,
  runAs,
  trackResources,
} from './async-resources.ts';
import { onEmptyLoop } from './exit-listeners.ts';
import { activeTimers, type Owner, type Timer } from './timers.ts';

export const MAX_WAIT_KEY = 'spark.tsshell.async.maxWaitSeconds';

// All times are in milliseconds.
const POLL_INTERVAL = 10;
/** How long it waits for something that may never end, such as an open socket, while nothing happens. */
const MAX_QUIET = 5000;
/** How long it waits beside idle resources, and after a failure, in case there is work that it cannot see. */
const SHORT_WAIT = 200;

const HINT =
  'Make the function async and await its work: foreach(async x => { await … }). Close, cancel or unref() what is not needed.';

/** Requests to the file system or the name server, and attempts to connect. These always come to an end. */
const FINITE_KINDS = /^(FSReq|CloseReq|GetAddrInfoReq|ConnectWrap|Immediate)/;

/** The longest wait for work that nobody awaits, in milliseconds. */
export function maxWaitOf(conf: Configuration): number {
  return 1000 * conf.getNumber(MAX_WAIT_KEY, 60);
}

let failedTasks = new WeakSet<Owner>();
/** The first error in work that outlived a successful task. */
let lateFailure: UserError | undefined;

/** What a task has started and not finished, by the names that Node gives to resources. */
interface Pending {
  /** Work that will end. */
  readonly finite: readonly string[];
  /** Work that may never end, and fails the task if it does not. */
  readonly open: readonly string[];
  /** What may be work or housekeeping, and so may outlive the task. */
  readonly doubtful: readonly string[];
  /** Whether there are idle connections or timers of libraries, which are not waited for. */
  readonly hasIdle: boolean;
  /** The last of the user's timers to fire. */
  readonly lastTimer: Timer | undefined;
}

/** The work that one task has started on this thread. */
export class UnfinishedWork {
  private readonly before = process.getActiveResourcesInfo();
  /** Whose work is waited for. */
  private scope: Owner | 'any' = this;

  /** On the thread of an async function, `keepsConnections` lets a pool of connections outlive the task. */
  constructor(private readonly keepsConnections: boolean) {}

  /** Calls `body`. All that it starts, directly or not, is this task's work. */
  run<Result>(body: () => Result): Result {
    return runAs(this, body);
  }

  /** To be called from a listener for uncaught errors. It is false if an earlier task's work raised the error. */
  ownsCurrentError(): boolean {
    return currentOwner() === this;
  }

  /** Whether the task is waiting for something that can be expected to happen. */
  isUnderWay(): boolean {
    const { finite, open, doubtful } = this.pending();
    return finite.length + open.length + doubtful.length > 0;
  }

  /** The kinds of resource that keep the event loop alive, and did not when the task began. */
  newResources(): string[] {
    const before = [...this.before];
    return process.getActiveResourcesInfo().filter(kind => {
      const index = before.indexOf(kind);
      return index < 0 || !before.splice(index, 1);
    });
  }

  /** Runs the event loop until the work is done. It throws if there is work that does not end. */
  async finish(limit: number, hasFailed: boolean): Promise<void> {
    const left = await this.wait(hasFailed ? Math.min(SHORT_WAIT, limit) : Math.max(MAX_QUIET, limit), !hasFailed);
    const failing = left ? [...left.finite, ...left.open] : [];
    if (hasFailed || failing.length > 0) this.abandon();
    if (!hasFailed && failing.length > 0) throw new UserError('UNFINISHED_WORK', describe(failing), { hint: HINT });
  }

  /** Runs the event loop until the work of all tasks is done, apart from background timers. Resolves to what is not. */
  async finishAll(limit: number): Promise<string[]> {
    this.scope = 'any';
    const left = await this.wait(Math.max(MAX_QUIET, limit), true);
    return left ? [...new Set([...left.finite, ...left.open])] : [];
  }

  /** For a task that has failed or was cut short. The program knows that its work may be incomplete. */
  abandon(): void {
    failedTasks.add(this);
    abandonWorkOf(this);
  }

  /** Resolves to what is left when it gives up, or to undefined when nothing is. */
  private wait(limit: number, warnsOfLongWait: boolean): Promise<Pending | undefined> {
    return new Promise(resolve => {
      const start = now();
      const deadline = start + limit;
      let lastActivity = now();
      let hasWarned = !warnsOfLongWait;
      let stopListening: (() => void) | undefined;
      const noteActivity = (): void => {
        lastActivity = now();
      };
      const end = (left?: Pending): void => {
        clearInterval(timer);
        stopListening?.();
        process.off('beforeExit', whenLoopIsEmpty);
        setImmediate(resolve, left);
      };
      // Only this event covers all work, such as compiling WebAssembly. An open socket of an earlier task prevents it.
      const whenLoopIsEmpty = (): void => end();
      const poll = (): void => {
        const pending = this.pending();
        const { finite, open, doubtful, hasIdle, lastTimer } = pending;
        const isWaiting = finite.length + open.length + doubtful.length > 0;
        if (finite.length > 0) noteActivity();
        const isQuiet = now() - lastActivity > (isWaiting ? MAX_QUIET : SHORT_WAIT);
        if (!isWaiting && !hasIdle) {
          // Standard error is listed as a pipe once it has been opened, although it does not keep the loop alive.
          const older = process.getActiveResourcesInfo();
          const isLoopKeptAlive = older.some(kind => kind !== 'PipeWrap') || hasOpenSocket();
          if (isLoopKeptAlive || (older.length > 0 && isQuiet)) end();
        } else if (isQuiet || Math.max(now(), lastTimer?.dueAt ?? 0) > deadline) end(pending);
        else {
          stopListening ??= onPromiseSettled(noteActivity);
          if (hasWarned || finite.length === 0) return;
          if (Math.max(this.scope === 'any' ? now() : 0, lastTimer?.dueAt ?? 0) - start <= MAX_QUIET) return;
          hasWarned = true;
          warnOfLongWait(finite);
        }
      };
      const timer = setInterval(poll, POLL_INTERVAL).unref();
      onEmptyLoop(whenLoopIsEmpty);
      if (this.before.length > 0) setImmediate(poll);
    });
  }

  private pending(): Pending {
    const { scope } = this;
    const isDraining = scope === 'any';
    const kinds = this.newResources().filter(kind => kind !== 'Timeout');
    const finite = (isDraining ? process.getActiveResourcesInfo() : kinds).filter(kind => FINITE_KINDS.test(kind));
    const others = kinds.filter(kind => !FINITE_KINDS.test(kind));
    const open = this.keepsConnections ? others.filter(kind => kind === 'ProcessWrap') : others;
    // A task leaves doubtful work running. When the executor stops, there is no later time for it.
    const doubtful: string[] = isDraining ? finite : [];
    if (hasUnansweredSocket(scope)) doubtful.push('a socket that has not answered');
    if (hasUnansweredRequest(scope)) finite.push('an HTTP request');
    if (hasPoolJob(scope)) finite.push('compression or cryptography');

    let hasIdle = others.length > open.length;
    let lastTimer: Timer | undefined;
    for (const timer of activeTimers()) {
      // A timer that fires before the last one changes nothing, and reading a stack for each would be slow.
      if (lastTimer && timer.willEnd && timer.dueAt <= lastTimer.dueAt) continue;
      if (isDraining ? !isAwaitedAtStop(timer) : timer.owner !== this || timer.hasLostRace) continue;
      const isUsers = timer.author === 'user';
      if (isUsers && timer.willEnd) lastTimer = timer;
      else if (isUsers) doubtful.push(`an interval of ${timer.delay} ms`);
      else if (timer.willEnd && timer.delay <= MAX_QUIET) doubtful.push('a timer');
      else hasIdle = true;
    }
    if (lastTimer) finite.push(`a timer of ${lastTimer.delay} ms`);
    return { finite, open, doubtful, hasIdle, lastTimer };
  }
}

/** The user's timers fire at their own time or never. A short time-out is waited for, in case it stands for work. */
function isAwaitedAtStop(timer: Timer): boolean {
  if (timer.author !== 'user' || timer.isAbandoned || isBackground(timer)) return false;
  return !timer.isSpentTimeOut || timer.delay <= MAX_QUIET;
}

function onPromiseSettled(listener: () => void): () => void {
  return loadLibrary<typeof import('node:v8')>('node:v8').promiseHooks.onSettled(listener) as () => void;
}

/** Watches the work of a task's own thread, on which plain functions run. */
export class TaskWork {
  private readonly work = new UnfinishedWork(false);
  private readonly errors: unknown[] = [];
  /** A rejection that nobody handles comes this way too. */
  private readonly onError = (error: unknown): void => {
    if (this.work.ownsCurrentError()) this.errors.push(error);
    else warnOfLateError(error);
  };
  private hasBegun = false;
  private readonly noteBeginning = (): void => {
    this.hasBegun = true;
    trackResources();
    this.hook.disable();
  };
  private readonly hook: AsyncHook = createHook({
    init: (...resource) => {
      noteResource(...resource);
      this.noteBeginning();
    },
    promiseResolve: this.noteBeginning,
  });

  constructor() {
    process.on('uncaughtException', this.onError);
  }

  /** Calls a part of the task, and notes whether it makes a promise, a timer or a request. Most tasks make none. */
  watch(part: () => unknown): unknown {
    if (!this.hasBegun) this.hook.enable();
    try {
      return this.work.run(part);
    } finally {
      this.hook.disable();
    }
  }

  /** The task's last listener, which waits for its work or throws. */
  finish(conf: Configuration, hasFailed: boolean): Promise<void> | undefined {
    if (this.hasBegun || this.work.newResources().length > 0) return this.waitForWork(maxWaitOf(conf), hasFailed);
    process.off('uncaughtException', this.onError);
    return undefined;
  }

  private async waitForWork(limit: number, hasFailed: boolean): Promise<void> {
    const unfinished = await this.work.finish(limit, hasFailed).catch((error: Error) => error);
    process.off('uncaughtException', this.onError);
    if (this.errors.length > 0) this.work.abandon();
    if (this.errors.length > 0) throw unawaitedFailure(this.errors[0]);
    if (unfinished) throw unfinished;
  }
}

function describe(kinds: readonly string[]): string {
  return `A task has ended, but work that it started and did not await has not (${[...new Set(kinds)].join(', ')}).`;
}

function warnOfLongWait(kinds: readonly string[]): void {
  const advice = 'If it is no longer needed, clear it or call unref() on it.';
  log.warn('Executor', `Waiting for ${kinds.at(-1)}, which a task started and did not await. ${advice}`);
}

/** The failure of a task whose work raised an error that no call threw and nobody handled. */
export function unawaitedFailure(cause: unknown, { name, message }: ErrorData = errorToData(cause)): UserError {
  return new UserError('TASK_FAILED', `Work that a task started and did not await failed with ${name}: ${message}`, {
    hint: HINT,
    cause,
  });
}

/**
 * Notes an error in the work of a task that is over, and returns a warning. It must not fail whichever task is running
 * now, so it is thrown when the executor stops.
 */
export function noteLateError(error: unknown): string {
  if (!failedTasks.has(currentOwner() ?? {})) lateFailure ??= unawaitedFailure(error);
  const { name, message } = errorToData(error);
  return `Work that an earlier task started and did not await failed with ${name}: ${message}`;
}

export function warnOfLateError(error: unknown): void {
  log.warn('Executor', noteLateError(error));
}

/** A client's timer may have been set by a task that failed, and still send the rows of tasks that did not. */
export function countAllLateErrors(): void {
  failedTasks = new WeakSet();
}

export function takeLateFailure(): UserError | undefined {
  const failure = lateFailure;
  lateFailure = undefined;
  return failure;
}
