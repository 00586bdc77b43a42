import { subscribe } from 'node:diagnostics_channel';
import { on } from 'node:events';
import { Configuration } from '../../base/configuration.ts';
import { errorFromData, errorToData } from '../../base/errors.ts';
import { log, printLogEntry } from '../../base/log.ts';
import type { Closure } from '../../closure/closure.ts';
import { adoptDefinitions } from '../../closure/definitions.ts';
import { shipment } from '../../closure/shipped-modules.ts';
import type { ChainPlan, TaskMessage, ThreadSetup } from '../../rdd/async/protocol.ts';
import { TaskContext } from '../../rdd/task/task-context.ts';
import type { TaskEnvironment } from '../../rdd/task/task-environment.ts';
import { decode } from '../../serializer/decoder.ts';
import { encode } from '../../serializer/encoder.ts';
import { redirectOutput } from '../task-output.ts';
import { type Patience, UnfinishedWork, unawaitedFailure, warnOf } from '../unfinished-work.ts';
import { AsyncTaskContext } from './async-task-context.ts';
import { rejectionToData } from './outbox.ts';
import { RunningChain } from './running-chain.ts';
import { TaskChannel } from './task-channel.ts';

/** An idle pool of connections looks like any other open socket, so what is quiet is given just a moment. */
const PATIENCE: Patience = { quiet: 200, total: 5000 };

type Begin = Extract<TaskMessage, { type: 'begin' }>;

/** The life of an async thread: it runs the chains that its executor's tasks give it, one after another. */
export async function runAsyncThread(setup: ThreadSetup): Promise<never> {
  shipment.entry = setup.shippedEntry;
  const server = new ChainServer(setup);
  for (;;) await server.serveChain();
}

class ChainServer {
  private readonly channel: TaskChannel;
  private readonly messages: AsyncIterator<TaskMessage[]>;
  private readonly fetches = unansweredFetches();
  /** The broadcasts that this chain has read, and those of the one before. The rest are let go. */
  private broadcasts = new Map<number, unknown>();
  private earlierBroadcasts = new Map<number, unknown>();

  constructor(setup: ThreadSetup) {
    this.channel = new TaskChannel(setup);
    this.messages = on(setup.messages, 'message');
    redirectOutput(output => this.channel.send(output));
    process.on('uncaughtException', error => this.fail(error));
  }

  async serveChain(): Promise<void> {
    const { channel } = this;
    const begin = (await this.nextMessage()) as Begin;
    const plan = decode<ChainPlan>(begin.plan);
    const task = new AsyncTaskContext(plan.identity, this.environment(plan));
    task.observed = plan.observed;
    log.level = plan.logLevel;
    let chain: RunningChain | undefined;
    let message: TaskMessage = begin;
    let accumulated = encode(new Map());
    try {
      if (begin.definitions) await adoptDefinitions(decode(begin.definitions));
      const work = new UnfinishedWork(() => this.fetches.size > 0);
      await task.run(async () => {
        task.addTaskCompletionListener(() => chain?.hasOpenCalls || this.finish(work));
        chain = new RunningChain(plan, channel, task);
        for (message = await this.nextMessage(); message.type !== 'end'; message = await this.nextMessage()) {
          if (message.type === 'elements') chain.add(message.step, message.elements);
          else chain.more();
        }
        if (message.failure) task.markTaskFailed(errorFromData(message.failure));
        await chain.stop();
      });
      accumulated = encode(task.accumulated);
    } catch (error) {
      channel.send({ type: 'failed', error: rejectionToData(error) });
      while ((message as TaskMessage).type !== 'end') message = await this.nextMessage();
    }
    channel.send({ type: 'ended', accumulated, hasOpenCalls: chain?.hasOpenCalls ?? false });
  }

  private async finish(work: UnfinishedWork): Promise<void> {
    const leftovers = await this.channel.unreferenced(() => work.wait(PATIENCE));
    this.fetches.clear();
    if (leftovers?.isBusy) warnOf(leftovers);
  }

  private async nextMessage(): Promise<TaskMessage> {
    return (await this.messages.next()).value[0];
  }

  /** The part of a task's environment that a user's function can reach. */
  private environment({ conf }: ChainPlan): TaskEnvironment {
    [this.earlierBroadcasts, this.broadcasts] = [this.broadcasts, new Map()];
    const environment: Partial<TaskEnvironment> = {
      conf: new Configuration(conf),
      isInterrupted: () => this.channel.isInterrupted,
      broadcastValue: id => {
        const known = this.broadcasts.has(id) ? this.broadcasts : this.earlierBroadcasts;
        const value = known.has(id)
          ? known.get(id)
          : decode<Closure<unknown>>(this.channel.ask({ type: 'broadcast', id })).open();
        this.broadcasts.set(id, value);
        return value;
      },
    };
    return environment as TaskEnvironment;
  }

  /** Nobody has handled `error`. Between tasks nobody reads the channel either, so it goes to the executor's own output. */
  private fail(error: unknown): void {
    const failure = unawaitedFailure(rejectionToData(error));
    if (TaskContext.get()) this.channel.send({ type: 'failed', error: errorToData(failure) });
    else printLogEntry({ level: 'WARN', source: 'Executor', message: failure.message });
  }
}

/** The requests of `fetch` that wait for their response, as they come and go. */
function unansweredFetches(): Set<unknown> {
  const requests = new Set<unknown>();
  const requestOf = (message: unknown): unknown => (message as { request: unknown }).request;
  subscribe('undici:request:create', message => requests.add(requestOf(message)));
  subscribe('undici:request:headers', message => requests.delete(requestOf(message)));
  subscribe('undici:request:error', message => requests.delete(requestOf(message)));
  return requests;
}
