import type { Closure } from '../../closure/closure.ts';
import { adoptDefinitions } from '../../closure/definitions.ts';
import { shipment } from '../../closure/shipped-modules.ts';
import { Configuration } from '../../core/support/configuration.ts';
import { errorToData } from '../../core/support/errors.ts';
import { log, printLogEntry } from '../../core/support/log.ts';
import { TaskContext } from '../../core/task/task-context.ts';
import type { TaskEnvironment } from '../../core/task/task-environment.ts';
import type { ChainPlan, TaskMessage, ThreadSetup } from '../../rdd/async/protocol.ts';
import { decode } from '../../serializer/decoder.ts';
import { encode } from '../../serializer/encoder.ts';
import { thrownFromData, thrownToData } from '../../serializer/thrown.ts';
import { trackResourcesButNotPromises } from '../async-resources.ts';
import { drain, hasTimersToDrain } from '../drain.ts';
import { hasExitListeners, holdExitEvents } from '../exit-listeners.ts';
import { redirectOutput } from '../task-output.ts';
import { trackRaces } from '../timers.ts';
import {
  maxWaitOf,
  noteLateError,
  takeLateFailure,
  UnfinishedWork,
  unawaitedFailure,
  warnOfLateError,
} from '../unfinished-work.ts';
import { AsyncTaskContext } from './async-task-context.ts';
import { rejectionToData } from './outbox.ts';
import { RunningChain } from './running-chain.ts';
import { StallDetector } from './stall-detector.ts';
import { TaskChannel } from './task-channel.ts';

type Begin = Extract<TaskMessage, { type: 'begin' }>;

/** The life of an async thread: it runs the chains that its executor's tasks give it, one after another. */
export async function runAsyncThread(setup: ThreadSetup): Promise<never> {
  shipment.entry = setup.shippedEntry;
  const server = new ChainServer(setup);
  for (;;) await server.serve();
}

class ChainServer {
  private readonly channel: TaskChannel;
  /** The work of the chain that is running. */
  private work: UnfinishedWork | undefined;
  /** How many messages of that chain have come from the task. */
  private received = 0;
  /** The broadcasts that this chain has read, and those of the one before. The rest are let go. */
  private broadcasts = new Map<number, unknown>();
  private earlierBroadcasts = new Map<number, unknown>();

  constructor(setup: ThreadSetup) {
    this.channel = new TaskChannel(setup);
    trackResourcesButNotPromises();
    trackRaces();
    holdExitEvents();
    redirectOutput(output => this.channel.send(output));
    process.on('uncaughtException', error => this.fail(error));
  }

  async serve(): Promise<void> {
    const message = await this.nextMessage();
    if (message.type !== 'drain') return this.serveChain(message as Begin);
    const error = await this.untilIdle(drain(message.limit, message.isLast)).then(takeLateFailure, error => error);
    this.channel.send({ type: 'drained', error: error && errorToData(error) });
  }

  private async serveChain(begin: Begin): Promise<void> {
    const { channel } = this;
    const plan = decode<ChainPlan>(begin.plan);
    const task = new AsyncTaskContext(plan.identity, this.environment(plan));
    task.observer = plan.observed ? {} : undefined;
    log.level = plan.logLevel;
    const limit = maxWaitOf(task.env.conf);
    let chain: RunningChain | undefined;
    let message: TaskMessage = begin;
    let accumulated = encode(new Map());
    let stalls: StallDetector | undefined;
    /** How many messages had come when the thread was last certain to be stuck. */
    let stuckAfter: number | undefined;
    let isEnding = false;
    this.received = 1;
    try {
      if (begin.definitions) await adoptDefinitions(decode(begin.definitions));
      const work = new UnfinishedWork(true);
      this.work = work;
      const isUnderWay = (): boolean => chain?.hasTimedWaits || work.isUnderWay();
      stalls = new StallDetector(channel, work, limit, isUnderWay, verdict => {
        if (verdict !== 'suspected') stuckAfter = this.received;
        channel.send({
          type: 'stalled',
          verdict,
          received: this.received,
          elements: chain?.oldestOpenElements() ?? [],
        });
      });
      const runChain = async (): Promise<void> => {
        task.addTaskCompletionListener(() => {
          stalls?.stop();
          // A cancelled task that lingers would be killed with its thread.
          const wait = channel.isInterrupted ? 0 : limit;
          if (!chain?.hasOpenCalls) return this.untilIdle(work.finish(wait, task.failure !== undefined));
          // The thread is about to be killed with its open calls, but not with the rows that a client still holds.
          work.abandon();
          isEnding = hasTimersToDrain() || hasExitListeners();
          return isEnding && this.untilIdle(drain(limit, true));
        });
        chain = new RunningChain(plan, channel, task);
        for (message = await this.nextMessage(); message.type !== 'end'; message = await this.nextMessage()) {
          if (message.type === 'elements') chain.add(message.step, message.elements);
          else if (message.type === 'turns') chain.grantTurns(message.step, message.delays);
          else chain.more();
        }
        if (message.failure) task.markTaskFailed(thrownFromData(message.failure));
        await chain.stop(stuckAfter === this.received - 1);
      };
      await work.run(() => task.run(runChain));
      accumulated = encode(task.accumulated);
    } catch (error) {
      channel.send({ type: 'failed', error: rejectionToData(error) });
      while ((message as TaskMessage).type !== 'end') message = await this.nextMessage();
    }
    const hasOpenCalls = isEnding || (chain?.hasOpenCalls ?? false);
    channel.send({ type: 'ended', accumulated, hasOpenCalls, hasTimers: !hasOpenCalls && hasTimersToDrain() });
  }

  /** The channel must not keep the event loop alive meanwhile, because an empty loop shows that all work is done. */
  private async untilIdle(work: Promise<void>): Promise<void> {
    this.channel.keepAlive(false);
    await work.finally(() => this.channel.keepAlive(true));
  }

  private async nextMessage(): Promise<TaskMessage> {
    const message = await this.channel.next();
    this.received++;
    return message;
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

  /** Handles an error that nobody else has. Between tasks nobody reads the channel, so a warning is printed directly. */
  private fail(error: unknown): void {
    if (!TaskContext.get()) printLogEntry({ level: 'WARN', source: 'Executor', message: noteLateError(error) });
    else if (!this.work?.ownsCurrentError()) warnOfLateError(error);
    else this.channel.send({ type: 'failed', error: thrownToData(unawaitedFailure(error, rejectionToData(error))) });
  }
}
