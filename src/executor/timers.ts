// The timers of one thread: who set each one, and whether it is the time-out of a `Promise.race`.

import { now } from '../base/clock.ts';
import { userFrames } from '../base/stack.ts';
import { LiveMap } from './live-map.ts';

/** Enough to get past Node's own frames to the caller of `setTimeout`. */
const STACK_FRAMES = 14;
/** The stack of a timer that `fetch` or `node:http` keeps for a connection. While that is idle, it settles no promise. */
const CONNECTION_TIMER = /\(node:timers:.*\n.*node:internal\/deps\/undici|Agent\.keepSocketAlive/;
/** The stack of a timer that settles a promise. On Node 24, that of `timers/promises` has no frame for the promise. */
const PROMISE_TIMER = /at new Promise |\(node:timers\/promises:/;

/** Whatever stands for a task. A resource has the owner of the code that created it. */
export type Owner = object;

export interface NodeTimer extends NodeJS.Timeout {
  readonly _destroyed: boolean;
  _idleTimeout: number;
  readonly _repeat: number | null;
}

interface Race {
  /** The timers that were set just before it. */
  readonly timers: readonly Timer[];
  /** Whether the last contestant won by a timer. That is where a time-out is usually written. */
  mayHaveTimedOut: boolean;
}

export class Timer {
  readonly delay: number;
  readonly dueAt: number;
  /** The race that it was set for, once that has ended. */
  endedRace: Race | undefined;
  /** Set if its task has failed, so that nothing waits for it any more. */
  isAbandoned = false;
  /** The stack is formatted only if it is read, which is rare. */
  private readonly origin = captureStack();
  private knownPlace: string | undefined;

  constructor(
    readonly handle: NodeTimer,
    readonly owner: Owner,
    /** The task that had begun last when it was set. */
    readonly setDuring: Owner | undefined,
  ) {
    this.delay = handle._idleTimeout;
    this.dueAt = now() + this.delay;
  }

  get isInterval(): boolean {
    return this.handle._repeat !== null;
  }

  /** An interval that clears itself is work with an end, as a `setTimeout` is. */
  get willEnd(): boolean {
    return !this.isInterval || String(this.handle._onTimeout).includes('clearInterval');
  }

  /** Whose code set it. The engine includes Node. */
  get author(): 'user' | 'library' | 'engine' {
    return this.place === '' ? 'engine' : this.place.includes('node_modules/') ? 'library' : 'user';
  }

  /** The stack frame that set it, or an empty string if that is the engine's. */
  get place(): string {
    this.knownPlace ??= userFrames(this.origin.stack)[0]?.trim() ?? '';
    return this.knownPlace;
  }

  get servesConnection(): boolean {
    return CONNECTION_TIMER.test(this.origin.stack ?? '');
  }

  /** Node does not say which promise a timer will settle, so this takes the user's longest timer to be the race's. */
  get hasLostRace(): boolean {
    const isLonger = (other: Timer): boolean => other.delay > this.delay && other.author === 'user';
    return this.endedRace !== undefined && this.author === 'user' && !this.endedRace.timers.some(isLonger);
  }

  /** Whether it has lost a race as its time-out, and not as the work that was too slow. */
  get isSpentTimeOut(): boolean {
    return this.hasLostRace && !this.endedRace?.mayHaveTimedOut && PROMISE_TIMER.test(this.origin.stack ?? '');
  }

  /** Whether nothing is to wait for it, even when the executor stops. */
  get isOfNoUse(): boolean {
    return this.isAbandoned || this.isSpentTimeOut;
  }

  /** Makes it due in a millisecond. If it repeats or is refreshed, it then has its own delay again. */
  fireSoon(): void {
    this.handle._idleTimeout = 1;
    this.handle.refresh();
    this.handle._idleTimeout = this.delay;
  }
}

const timers = new LiveMap<NodeTimer, Timer>(({ handle }) => !handle._destroyed);
let onNewTimer: ((timer: Timer) => void) | undefined;
/** The timers that the running code has set since it last awaited or began a race. Undefined unless races are tracked. */
let recentTimers: Timer[] | undefined;

export function noteTimer(timer: Timer): void {
  timers.set(timer.handle, timer);
  if (onNewTimer) process.nextTick(() => onNewTimer?.(timer));
  if (!recentTimers || timer.isInterval) return;
  if (recentTimers.push(timer) === 1) void Promise.resolve().then(() => recentTimers?.splice(0));
}

/** The timers that have not fired or been cleared, including those after `unref()`. */
export function allTimers(): Timer[] {
  return timers.live();
}

/** The timers that keep the event loop alive. */
export function activeTimers(): Timer[] {
  return timers.live().filter(({ handle }) => handle.hasRef());
}

/** Lets the event loop run empty despite some timers, until the returned function is called. They still fire on time. */
export function setTimersAside(isMeant: (timer: Timer) => boolean): () => void {
  const aside: NodeJS.Timeout[] = [];
  onNewTimer = timer => {
    if (timer.handle.hasRef() && isMeant(timer)) aside.push(timer.handle.unref());
  };
  timers.live().forEach(onNewTimer);
  return () => {
    onNewTimer = undefined;
    for (const handle of aside.splice(0)) handle.ref();
  };
}

/** Finds the timers that serve as time-outs, as in `Promise.race([work(), timeOut(30_000)])`. Few programs clear them. */
export function trackRaces(): void {
  const recent: Timer[] = [];
  recentTimers = recent;
  const original = Promise.race;
  Promise.race = function (this: PromiseConstructor, contestants: Iterable<unknown>): Promise<unknown> {
    const race: Race = { timers: recent.splice(0), mayHaveTimedOut: false };
    const last: unknown = Array.isArray(contestants) ? contestants.at(-1) : undefined;
    if (race.timers.length > 1 && last instanceof Promise) {
      const onSettled = (): void => {
        race.mayHaveTimedOut = !race.timers[0].endedRace && race.timers.some(({ handle }) => handle._destroyed);
      };
      last.then(onSettled, onSettled);
    }
    const winner: Promise<unknown> = Reflect.apply(original, this, [contestants]);
    if (race.timers.length === 0) return winner;
    return winner.finally(() => {
      for (const timer of race.timers) timer.endedRace = race;
    });
  };
}

function captureStack(): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_FRAMES;
  const origin = new Error();
  Error.stackTraceLimit = limit;
  return origin;
}
