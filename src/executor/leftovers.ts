// What the tasks of an executor have left behind, on its main thread and on its async threads.
import { STDOUT } from '../base/output.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { type ErrorData, errorToData } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { AsyncThread } from '../rdd/async/async-thread.ts';
import { type Leftovers, lostTimersError } from '../rdd/async/protocol.ts';
import { isTrackingResources } from './async-resources.ts';
import { drain, hasTimersToDrain } from './drain.ts';
import { hasExitListeners } from './exit-listeners.ts';
import { maxWaitOf, takeLateFailure } from './unfinished-work.ts';

const POLL_MILLISECONDS = 20;

export function leftovers(): Leftovers {
  if (hasTimersToDrain() || AsyncThread.hasLostTimers || AsyncThread.idle.some(thread => thread.hasTimers))
    return 'timers';
  return isTrackingResources() || hasExitListeners() || AsyncThread.idle.length > 0 ? 'unknown' : 'none';
}

/** Drains all threads at once. Resolves to the first error, if work has failed, was lost or does not end. */
export async function drainExecutor(conf: Configuration, isLast = false): Promise<ErrorData | undefined> {
  const limit = maxWaitOf(conf);
  for (const thread of AsyncThread.idle) thread.send({ type: 'drain', limit, isLast });
  const errors = [await drain(limit, isLast).then(takeLateFailure, error => error)].filter(Boolean).map(errorToData);
  for (const thread of AsyncThread.idle) {
    try {
      const error = awaitDrained(thread);
      if (error) errors.push(error);
    } catch (exitError) {
      errors.push(errorToData(exitError));
    }
  }
  if (AsyncThread.hasLostTimers) errors.push(errorToData(lostTimersError()));
  AsyncThread.hasLostTimers = false;
  return errors[0];
}

function awaitDrained(thread: AsyncThread): ErrorData | undefined {
  for (;;) {
    const message = thread.receive(POLL_MILLISECONDS);
    if (message?.type === 'output') (message.fd === STDOUT ? process.stdout : process.stderr).write(message.bytes);
    else if (message?.type === 'log') log.write(message.entry);
    else if (message?.type === 'broadcast') thread.answer({ error: errorToData(new Error('The task is over.')) });
    else if (message?.type === 'drained') {
      thread.hasTimers = false;
      return message.error;
    }
  }
}
