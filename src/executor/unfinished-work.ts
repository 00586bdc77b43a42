// A function may start I/O and return without awaiting it. One plain Node process would finish that work before it
// exits, and would die of an error in it. So a task is not done until its work is, and fails if that does.
import { type AsyncHook, createHook } from 'node:async_hooks';
import { now } from '../base/clock.ts';
import { type ErrorData, errorToData, UserError } from '../base/errors.ts';
import { loadLibrary } from '../base/installation.ts';
import { log } from '../base/log.ts';

/** A socket or a timer may stay for ever, so waiting has its limits. Both are in milliseconds. */
export interface Patience {
  /** For work in which nothing happens. */
  readonly quiet: number;
  readonly total: number;
}

/** What was still there when patience ran out, as Node names it, and whether it was still at work. */
export interface Leftovers {
  readonly kinds: readonly string[];
  readonly isBusy: boolean;
}

const MILLISECONDS_PER_LOOK = 10;
const PATIENCE: Patience = { quiet: 5000, total: 60_000 };
/** The work of a failed task is given a moment too, or its errors would fail the next task. */
const PATIENCE_AFTER_FAILURE: Patience = { quiet: 200, total: 200 };
const HINT =
  'Make the function async and await its work: foreach(async x => { await … }). Close what it opens, or unref() it.';

/** What keeps this thread's event loop alive, beyond what did so when this was made. */
export class UnfinishedWork {
  private readonly before = process.getActiveResourcesInfo();

  constructor(private readonly expectsAnswer: () => boolean = () => false) {}

  /** Runs the event loop until the work is done, or `patience` runs out. */
  wait(patience: Patience): Promise<Leftovers | undefined> {
    return new Promise(resolve => {
      const start = now();
      let lastBusy = start;
      let stopListening: (() => void) | undefined;
      const noteBusy = (): void => {
        lastBusy = now();
      };
      const finish = (leftovers?: Leftovers): void => {
        clearInterval(timer);
        stopListening?.();
        process.off('beforeExit', whenLoopIsEmpty);
        setImmediate(resolve, leftovers);
      };
      // Only this tells of all work: zlib's and crypto's are in no list. But it never comes beside an older server.
      const whenLoopIsEmpty = (): void => finish();
      const look = (): void => {
        const kinds = this.left();
        const expectsAnswer = this.expectsAnswer() || kinds.some(isRequest);
        if (expectsAnswer) noteBusy();
        const isBusy = now() - lastBusy < patience.quiet;
        if (kinds.length === 0 && !expectsAnswer) {
          if (this.hasOlderWork()) finish();
        } else if (!isBusy || now() - start > patience.total) finish({ kinds, isBusy });
        else stopListening ??= onPromiseSettled(noteBusy);
      };
      const timer = setInterval(look, MILLISECONDS_PER_LOOK).unref();
      process.once('beforeExit', whenLoopIsEmpty);
      if (this.before.length > 0) setImmediate(look);
    });
  }

  left(): string[] {
    const before = [...this.before];
    return process.getActiveResourcesInfo().filter(kind => {
      const place = before.indexOf(kind);
      return place < 0 || !before.splice(place, 1);
    });
  }

  private hasOlderWork(): boolean {
    return process.getActiveResourcesInfo().length > 0;
  }
}

function onPromiseSettled(listener: () => void): () => void {
  return loadLibrary<typeof import('node:v8')>('node:v8').promiseHooks.onSettled(listener) as () => void;
}

/** A request to the file system or to the name server always comes to an end. */
function isRequest(kind: string): boolean {
  return /^(FSReq|CloseReq|GetAddrInfoReq)/.test(kind);
}

/** Watches a task's own thread, from when it is made. */
export class TaskWork {
  private readonly work = new UnfinishedWork();
  private readonly errors: unknown[] = [];
  /** A rejection that nobody handles comes this way too. */
  private readonly onError = (error: unknown): void => void this.errors.push(error);
  private hasBegun = false;
  private readonly noteBeginning = (): void => {
    this.hasBegun = true;
    this.hook.disable();
  };
  private readonly hook: AsyncHook = createHook({ init: this.noteBeginning, promiseResolve: this.noteBeginning });

  constructor() {
    process.on('uncaughtException', this.onError);
  }

  /** Calls a part of the task, and notes whether it makes a promise, a timer or a request. Most tasks make none. */
  watch(part: () => unknown): unknown {
    if (!this.hasBegun) this.hook.enable();
    try {
      return part();
    } finally {
      this.hook.disable();
    }
  }

  /** The task's last listener, which waits for its work or throws. */
  finish(hasFailed: boolean): Promise<void> | undefined {
    if (this.hasBegun || this.work.left().length > 0) return this.waitForWork(hasFailed);
    process.off('uncaughtException', this.onError);
    return undefined;
  }

  private async waitForWork(hasFailed: boolean): Promise<void> {
    const leftovers = await this.work.wait(hasFailed ? PATIENCE_AFTER_FAILURE : PATIENCE);
    process.off('uncaughtException', this.onError);
    if (this.errors.length > 0) throw unawaitedFailure(errorToData(this.errors[0]));
    if (!leftovers || hasFailed) return;
    // Libraries keep timers for their housekeeping, so those alone fail no task.
    if (!leftovers.isBusy && leftovers.kinds.every(kind => kind === 'Timeout')) warnOf(leftovers);
    else throw new UserError('UNFINISHED_WORK', describe(leftovers), { hint: HINT });
  }
}

export function warnOf(leftovers: Leftovers): void {
  log.warn('Executor', `${describe(leftovers)} It is lost if the program ends first. ${HINT}`);
}

function describe({ kinds }: Leftovers): string {
  return `A task has ended, but work that it started and did not await has not (${[...new Set(kinds)].join(', ')}).`;
}

/** The error for one that no call threw, and nobody handled. */
export function unawaitedFailure({ name, message }: ErrorData): UserError {
  return new UserError('TASK_FAILED', `Work that a task started and did not await failed with ${name}: ${message}`, {
    hint: HINT,
  });
}
