// Work can outlive its task, as the timer of a client that sends rows in batches does. A plain Node program would
// stay alive for it. So a thread is drained before it is stopped: its work is finished, or the program gets an error.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { now } from '../base/clock.ts';
import { UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { countOfIO, isBackground, trackResources } from './async-resources.ts';
import { callExitListeners } from './exit-listeners.ts';
import { activeTimers, setTimersAside, type Timer } from './timers.ts';
import { countAllLateErrors, MAX_WAIT_KEY, UnfinishedWork } from './unfinished-work.ts';

/** After this many runs in a row without I/O, a timer is taken to have nothing left to do. */
const IDLE_RUNS = 10;
/** After this many runs with I/O, a timer that is still busy keeps its own pace. It may be a heartbeat or a rate limit. */
const BUSY_RUNS = 3;
// All times are in milliseconds.
/** How long a timer that only looks at the clock is given. It may be waiting for a batch to reach some age. */
const MAX_AGE = 10_500;
const MAX_PAUSE = 250;
/** A module's own `setTimeout` that is longer than this is a deadline, and is never run early. */
const LONG_DELAY = 60_000;

/** What the timers from one place in the code have done in their runs. */
class Runs {
  idle = 0;
  withIO = 0;
  readsClock = false;
}

/** The places whose timers have looked at the clock for `MAX_AGE` in vain. On Spark, later tasks do not wait for them. */
const outwaited = new Set<string>();

const { setTimeout } = globalThis;
const pause = (milliseconds: number): Promise<void> => new Promise(resolve => setTimeout(resolve, milliseconds));

const isDeadline = (timer: Timer): boolean => timer.author === 'user' && !timer.isInterval && timer.delay > LONG_DELAY;
const backgroundTimers = (): Timer[] => activeTimers().filter(timer => isBackground(timer) && !isDeadline(timer));

/** Whether stopping this thread without draining it could lose work that a timer has yet to do. */
export function hasTimersToDrain(): boolean {
  return activeTimers().some(timer =>
    isBackground(timer) ? !isDeadline(timer) : timer.author === 'user' && !timer.isOfNoUse,
  );
}

/**
 * Finishes the work that tasks have left on this thread, or throws after `limit` milliseconds.
 * `isLast` says that the thread will run no more tasks.
 */
export async function drain(limit: number, isLast: boolean): Promise<void> {
  const deadline = now() + limit;
  try {
    await finishWork(deadline);
    if (callExitListeners('beforeExit')) await finishWork(deadline);
  } finally {
    if (isLast) callExitListeners('exit');
  }
}

/**
 * A background timer may flush a batch or only close an idle connection, and nothing but running it tells which. Waiting
 * for it would delay every program that has a pool. So whenever no other work is under way, these timers are run at once.
 * The clock is never changed, because they may write the time into the user's data.
 */
async function finishWork(deadline: number): Promise<void> {
  trackResources();
  const finish = async (work: UnfinishedWork): Promise<void> => {
    const restoreTimers = setTimersAside(isBackground);
    const left = await work.finishAll(deadline - now()).finally(restoreTimers);
    if (left.length > 0) throw unfinishedAtStop(left);
  };

  await finish(new UnfinishedWork(true));
  const oldEnough = Math.min(deadline, now() + MAX_AGE);
  const runsByPlace = new Map<string, Runs>();
  const runsOf = ({ place }: Timer): Runs => runsByPlace.get(place) ?? new Runs();
  const awaitsAge = (timer: Timer): boolean =>
    runsOf(timer).readsClock && runsOf(timer).withIO === 0 && !outwaited.has(timer.place);
  const hasWork = (timer: Timer): boolean => runsOf(timer).idle < IDLE_RUNS;

  for (;;) {
    const timers = backgroundTimers().filter(timer => hasWork(timer) || (awaitsAge(timer) && now() < oldEnough));
    if (timers.length === 0) break;
    if (!timers.some(hasWork)) await pause(Math.min(MAX_PAUSE, timers[0].delay / 2));
    // One place at a time, and in order: a retry that succeeds clears the time-out that is due after it.
    for (const place of new Set(timers.sort((a, b) => a.dueAt - b.dueAt).map(timer => timer.place))) {
      const group = backgroundTimers().filter(timer => timer.place === place);
      if (group.length === 0) continue;
      const [{ delay }, runs] = [group[0], runsOf(group[0])];
      const isEarly = runs.withIO < BUSY_RUNS || runs.idle > 0;
      if (!isEarly && now() + delay > deadline) throw unfinishedAtStop([`a timer of ${delay} ms that keeps doing I/O`]);
      countAllLateErrors();
      const work = new UnfinishedWork(true);
      const before = countOfIO();
      if (isEarly) for (const timer of group) timer.fireSoon();
      // Timers of the same delay fire in the order in which they were set.
      const { hasWritten, hasReadClock } = await watchFor(isEarly ? 1 : delay);
      await finish(work);
      runsByPlace.set(place, runs);
      runs.readsClock = hasReadClock;
      if (hasWritten || countOfIO() > before) {
        // Its I/O may have given the others something to do.
        for (const other of runsByPlace.values()) other.idle = Math.min(other.idle, 1);
        runs.idle = 0;
        runs.withIO++;
      } else runs.idle++;
    }
  }
  for (const timer of backgroundTimers()) {
    if (!awaitsAge(timer)) continue;
    outwaited.add(timer.place);
    const advice = 'If it holds a batch, that is lost. Flush and close clients in foreachPartition(async rows => …).';
    log.warn('Executor', `A timer of ${timer.delay} ms is still waiting for a later time (${timer.place}). ${advice}`);
  }
}

/** Runs the event loop for a time, and reports the blocking calls in it that no async hook sees. */
async function watchFor(milliseconds: number): Promise<{ hasWritten: boolean; hasReadClock: boolean }> {
  const [{ writeFileSync }, { now: readClock }] = [fs, Date];
  const seen = { hasWritten: false, hasReadClock: false };
  // `appendFileSync` calls this too.
  fs.writeFileSync = (...args) => {
    seen.hasWritten = true;
    writeFileSync(...args);
  };
  syncBuiltinESMExports();
  Date.now = () => {
    seen.hasReadClock = true;
    return readClock();
  };
  await pause(milliseconds);
  Date.now = readClock;
  fs.writeFileSync = writeFileSync;
  syncBuiltinESMExports();
  return seen;
}

function unfinishedAtStop(kinds: readonly string[]): UserError {
  const message = `Work that tasks started and did not await has not ended, and may be lost (${kinds.join(', ')}).`;
  const hint = `Await the work, and flush and close clients in foreachPartition(async rows => …). Call unref() on a timer or socket that need not end, or raise ${MAX_WAIT_KEY}.`;
  return new UserError('UNFINISHED_WORK', message, { hint });
}
