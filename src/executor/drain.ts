// Work can outlive its task, as the timer of a client that sends rows in batches does. A plain Node program would
// stay alive for it. So a thread is drained before it is stopped: its work is finished, or the program gets an error.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { now } from '../base/clock.ts';
import { UserError } from '../core/support/errors.ts';
import { countOfIO, isBackground, trackResources } from './async-resources.ts';
import { callExitListeners } from './exit-listeners.ts';
import { activeTimers, setTimersAside, type Timer } from './timers.ts';
import { countAllLateErrors, MAX_WAIT_KEY, UnfinishedWork } from './unfinished-work.ts';

/** After this many rounds in a row without I/O, the background timers are taken to have nothing left to do. */
const IDLE_ROUNDS = 10;
/** The longest pause between two rounds that do I/O, in milliseconds. */
const MAX_PAUSE = 1000;
/** How far the clock is put forward in a round, in milliseconds. */
const CLOCK_JUMP = 3_600_000;

const { setTimeout } = globalThis;
const pause = (milliseconds: number): Promise<void> => new Promise(resolve => setTimeout(resolve, milliseconds));

const backgroundTimers = (): Timer[] => activeTimers().filter(isBackground);

/** Whether stopping this thread without draining it could lose work that a timer has yet to do. */
export function hasTimersToDrain(): boolean {
  return activeTimers().some(timer => isBackground(timer) || (timer.author === 'user' && !timer.isOfNoUse));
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
 */
async function finishWork(deadline: number): Promise<void> {
  trackResources();
  const finish = async (work: UnfinishedWork): Promise<void> => {
    const restoreTimers = setTimersAside(isBackground);
    const left = await work.finishAll(deadline - now()).finally(restoreTimers);
    if (left.length > 0) throw unfinishedAtStop(left);
  };

  await finish(new UnfinishedWork(true));
  for (let idleRounds = 0; idleRounds < IDLE_ROUNDS && backgroundTimers().length > 0; ) {
    countAllLateErrors();
    const work = new UnfinishedWork(true);
    const before = countOfIO();
    // A timer that found nothing to do may be waiting for a batch to reach some age.
    const hasWritten = await runTimers(backgroundTimers(), idleRounds === 0 ? 0 : CLOCK_JUMP);
    await finish(work);
    idleRounds = hasWritten || countOfIO() > before ? 0 : idleRounds + 1;
    const [next] = backgroundTimers();
    if (idleRounds > 0 || !next) continue;
    if (now() > deadline) throw unfinishedAtStop([`a timer of ${next.delay} ms that keeps doing I/O`]);
    await pause(Math.min(next.delay, MAX_PAUSE));
  }
}

/** Runs each timer once, in order. Returns whether one wrote a file with a blocking call, which no async hook sees. */
async function runTimers(timers: Timer[], clockJump: number): Promise<boolean> {
  const [{ writeFileSync }, { now: realNow }] = [fs, Date];
  let hasWritten = false;
  // `appendFileSync` calls this too.
  fs.writeFileSync = (...args) => {
    hasWritten = true;
    writeFileSync(...args);
  };
  syncBuiltinESMExports();
  Date.now = () => realNow() + clockJump;
  for (const timer of timers.sort((a, b) => a.dueAt - b.dueAt)) timer.fireSoon();
  // Timers of the same delay fire in the order in which they were set.
  await pause(1);
  Date.now = realNow;
  fs.writeFileSync = writeFileSync;
  syncBuiltinESMExports();
  return hasWritten;
}

function unfinishedAtStop(kinds: readonly string[]): UserError {
  const message = `Work that tasks started and did not await has not ended, and may be lost (${kinds.join(', ')}).`;
  const hint = `Await the work, and flush and close clients in foreachPartition(async rows => …). Call unref() on a timer or socket that need not end, or raise ${MAX_WAIT_KEY}.`;
  return new UserError('UNFINISHED_WORK', message, { hint });
}
