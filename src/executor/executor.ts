import { errorToData } from '../base/errors.ts';
import type { PullIterator } from '../base/iterators.ts';
import { log } from '../base/log.ts';
import { adoptDefinitions } from '../closure/definitions.ts';
import { decode } from '../serializer/decoder.ts';
import { runAsyncThread } from './async/run-async-thread.ts';
import { DriverChannel } from './driver-channel.ts';
import { LocalEnvironment } from './local-environment.ts';
import { endOrphan } from './orphan.ts';
import { CHANNEL_FD, type ExecutorSetup, type StageMessage, type TaskEnded, type TaskMessage } from './protocol.ts';
import { sendResults } from './results.ts';
import { runTask } from './run-task.ts';
import { adoptEnvironment, followDriverTo, serve } from './serve.ts';
import { redirectOutput } from './task-output.ts';

/** The life of a local executor process: it does what the driver says, one message at a time. */
export function runExecutor(afterTask: () => void): Promise<never> {
  let setup: ExecutorSetup | undefined;
  const driver = new DriverChannel(CHANNEL_FD, () => endOrphan(setup?.scratch));
  setup = driver.receive() as ExecutorSetup;
  const env = new LocalEnvironment(setup, driver);
  redirectOutput(output => driver.send(output));

  let stage: StageMessage | undefined;
  return serve(async () => {
    const message = driver.receive();
    switch (message.type) {
      case 'stage':
        stage = message;
        await prepare(stage);
        break;
      case 'task': {
        const ended = await launch(message, stage as StageMessage, env, driver);
        afterTask();
        report(ended, driver);
        break;
      }
      case 'shareBlocks':
        for (const block of message.blocks) env.blocks.share(block);
        driver.send({ type: 'blocksShared', blockUpdates: env.blocks.takeUpdates() });
        break;
      case 'removeBlock':
        env.blocks.removeBlock(message.block);
        break;
      case 'removeRdd':
        env.blocks.removeRdd(message.rddId);
        break;
      case 'removeBroadcast':
        env.broadcasts.delete(message.broadcastId);
        break;
    }
  });
}

/** Makes this process look to the user's functions as the driver does now. */
async function prepare({ definitions, logLevel, cwd, variables }: StageMessage): Promise<void> {
  log.level = logLevel;
  followDriverTo(cwd);
  adoptEnvironment(variables);
  if (definitions) await adoptDefinitions(definitions);
}

async function launch(
  message: TaskMessage,
  stage: StageMessage,
  env: LocalEnvironment,
  driver: DriverChannel,
): Promise<TaskEnded> {
  let block: Uint8Array | undefined;
  const deliver = (results: PullIterator<unknown>): void => {
    block = sendResults(results, stage.streamsResults, block => driver.request({ type: 'results', block }));
  };

  env.beginTask(message);
  const outcome = await runTask(stage.plan, decode(message.partition), message.identity, env, deliver);
  const { lostShuffleId, mapOutput } = env;
  env.endTask(!outcome.failure && lostShuffleId === undefined);
  outcome.metrics.blockUses = env.blocks.uses.take();
  const blockUpdates = env.blocks.takeUpdates();
  return { type: 'taskEnded', ...outcome, block, mapOutput: mapOutput?.index, lostShuffleId, blockUpdates };
}

function report(ended: TaskEnded, driver: DriverChannel): void {
  try {
    driver.send(ended);
  } catch (error) {
    // Something that the task gave to an accumulator cannot be encoded.
    driver.send({ ...ended, accumulated: new Map(), failure: { error: errorToData(error) } });
  }
}

runExecutor.asyncThread = runAsyncThread;
