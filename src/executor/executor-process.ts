import { Executor } from '../core/executor/executor.ts';
import { Configuration } from '../core/support/configuration.ts';
import { assert } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { runAsyncThread } from './async/run-async-thread.ts';
import { watchForCancellation } from './cancellation.ts';
import { DiskScratch } from './disk-scratch.ts';
import { holdExitEvents } from './exit-listeners.ts';
import { drainExecutor, leftovers } from './leftovers.ts';
import { endOrphan } from './orphan.ts';
import { PipeChannel } from './pipe-channel.ts';
import { CHANNEL_FD } from './process-protocol.ts';
import { runToEnd } from './run-to-end.ts';
import { adoptEnvironment, followDriverTo, loadDefinitions, serve } from './serve.ts';
import { redirectOutput } from './task-output.ts';

/** The life of a local executor process: it does what the driver says, one message at a time. */
export function runExecutor(afterTask: () => void): Promise<never> {
  let scratch: string | undefined;
  const driver = new PipeChannel(CHANNEL_FD, () => endOrphan(scratch));
  const setup = driver.receive();
  assert(setup.type === 'setup', 'The first message to an executor is its setup.');
  scratch = setup.scratch;
  const conf = new Configuration(setup.conf);
  const executor = new Executor(setup.executorId, conf, new DiskScratch(scratch), driver);
  redirectOutput(output => driver.send(output));
  holdExitEvents();

  let cwd = process.cwd();
  let reported = leftovers();
  return serve(async () => {
    const message = driver.receive();
    if (message.type === 'task') {
      const runner = executor.startTask(message, watchForCancellation(setup.scratch, message.identity.taskAttemptId));
      await runToEnd(runner);
      afterTask();
      const left = leftovers();
      if (left !== reported) driver.send({ type: 'leftovers', leftovers: left });
      reported = left;
      executor.endTask(runner);
      return;
    }
    if (message.type === 'drain') return driver.send({ type: 'drained', error: await drainExecutor(conf, true) });
    if (message.type === 'driverState') {
      log.level = message.logLevel;
      cwd = message.cwd;
    }
    // A task of an earlier stage may have changed the folder or the environment.
    if (message.type === 'stage' || message.type === 'driverState') {
      followDriverTo(cwd);
      adoptEnvironment('variables' in message ? message.variables : undefined);
    }
    if (message.type === 'driverState') await (message.definitions && loadDefinitions(message.definitions));
    else if (message.type !== 'setup') executor.receive(message);
  });
}

runExecutor.asyncThread = runAsyncThread;
