import { now } from '../../base/clock.ts';
import { STDOUT } from '../../base/output.ts';
import { errorToData, UserError } from '../../core/support/errors.ts';
import { log } from '../../core/support/log.ts';
import { type TaskContext, TaskKilledError } from '../../core/task/task-context.ts';
import { decode } from '../../serializer/decoder.ts';
import { encode } from '../../serializer/encoder.ts';
import { thrownFromData, thrownToData } from '../../serializer/thrown.ts';
import { joinUpdates } from '../shared-variables/task-accumulator.ts';
import { AsyncThread } from './async-thread.ts';
import type { Answer, AsyncStep, Elements, Results, Stall, TaskMessage, ThreadMessage } from './protocol.ts';
import { TurnRequest } from './rate-limit.ts';

const POLL_MILLISECONDS = 20;
/** How long the functions of a cancelled task have to stop, before they are ended with their thread. */
const GRACE_MILLISECONDS = 100;

const SETTLE_HINT = 'Check that every path through a new Promise() calls resolve or reject.';

/** What a chain needs of the iterator of one of its steps. */
export interface Link {
  readonly step: AsyncStep;
  /** The results that have come and have not been read. */
  readonly inbox: Results[];
  /** For a function of a partition, which asks for its elements. */
  nextElements?(): Elements | undefined;
}

/**
 * Neighbouring async steps of one task, which share a thread. The output of one step stays there for the next, so it may be
 * something that cannot be copied, such as a `Response`. The task's iterators pass a placeholder along for each element.
 */
export class Chain {
  readonly links: Link[] = [];
  private thread: AsyncThread | undefined;
  private state: 'open' | 'ending' | 'ended' = 'open';
  private isReusable = false;
  /** Set while the thread's latest message says that it has stalled. */
  private stall: Stall | undefined;
  /** How many messages the thread has been sent, counting the one that began the chain. */
  private sent = 1;

  constructor(
    private readonly partition: number,
    private readonly task: TaskContext,
  ) {}

  /** The thread starts with the first message. By then every step has joined. */
  send(message: TaskMessage): void {
    this.thread ??= this.begin();
    this.thread.send(message);
    this.sent++;
  }

  /** Handles the thread's next message. With `waiter`, the step that cannot go on without one, it waits a moment for it. */
  receive(waiter?: Link): void {
    this.task.killTaskIfInterrupted();
    const message = this.thread?.receive(waiter ? POLL_MILLISECONDS : 0);
    if (message) this.handle(message, this.thread as AsyncThread);
    if (message || !waiter) return;
    const element = this.stall?.elements[this.links.indexOf(waiter)];
    const error = this.takeStallError();
    if (error)
      waiter.inbox.push({ block: new Uint8Array(), groups: 0, failure: { error: errorToData(error), element } });
  }

  /** Lets the functions finish, runs their `finally` blocks and listeners, and takes over what they accumulated. */
  end(): void {
    const { thread } = this;
    if (!thread || this.state !== 'open') return;
    this.state = 'ending';
    const errors: unknown[] = [];
    try {
      const { failure } = this.task;
      if (this.task.isInterrupted()) thread.interrupt();
      this.send({ type: 'end', failure: failure && thrownToData(failure.error) });
      for (const since = now(); this.state === 'ending' && now() - since < this.grace(); ) {
        const message = thread.receive(POLL_MILLISECONDS);
        if (message?.type === 'failed') errors.push(thrownFromData(message.error));
        else if (message) this.handle(message, thread);
        const stallError = message ? undefined : this.takeStallError();
        if (stallError) throw errors[0] ?? stallError;
      }
    } finally {
      if (this.isReusable) thread.release();
      else thread.terminate();
    }
    if (errors.length > 0) throw errors[0];
  }

  private begin(): AsyncThread {
    const { task, partition } = this;
    task.addTaskCompletionListener(() => this.end());
    const steps = this.links.map(({ step }) => step);
    const { identity } = task;
    return AsyncThread.begin({
      steps,
      partition,
      identity,
      observed: task.observer !== undefined,
      conf: task.env.conf.getAll(),
      logLevel: log.level,
    });
  }

  /** To be called while the task waits for the thread. If the thread has stalled, neither can go on. */
  private takeStallError(): UserError | undefined {
    const { stall } = this;
    this.stall = undefined;
    if (stall?.received !== this.sent) return undefined;
    if (stall.verdict === 'stuck') {
      const message = 'An async function is waiting for a promise that can never settle, because no work is under way.';
      return new UserError('STUCK_PROMISE', message, { hint: SETTLE_HINT });
    }
    if (stall.verdict === 'overdue') {
      const message =
        'An async function has waited too long for a promise, with only timers of earlier tasks or of modules left.';
      const hint = `${SETTLE_HINT} If such a timer will settle it, raise spark.tsshell.async.maxWaitSeconds.`;
      return new UserError('STUCK_PROMISE', message, { hint });
    }
    const message = 'An async function has waited ten seconds for a promise, and no work seems to be under way.';
    log.warn('Executor', `${message} ${SETTLE_HINT}`);
    return undefined;
  }

  private grace(): number {
    if (!this.task.isInterrupted()) return Infinity;
    this.thread?.interrupt();
    return GRACE_MILLISECONDS;
  }

  private handle(message: ThreadMessage, thread: AsyncThread): void {
    this.stall = message.type === 'stalled' ? message : undefined;
    switch (message.type) {
      case 'results':
        this.links[message.step].inbox.push(message.results);
        break;
      case 'pull':
        this.answerPull(thread);
        break;
      case 'wantsTurns':
        if (this.state === 'open') {
          const delays = this.task.env.ask(new TurnRequest(message.limit, message.count)) as number[];
          this.send({ type: 'turns', step: message.step, delays });
        }
        break;
      case 'broadcast':
        try {
          thread.answer({ value: encode(this.task.env.fetchBroadcast(message.id)) });
        } catch (error) {
          thread.answer({ error: errorToData(error) });
        }
        break;
      case 'output':
        (message.fd === STDOUT ? process.stdout : process.stderr).write(message.bytes);
        break;
      case 'log':
        log.write(message.entry);
        break;
      case 'failed':
        throw thrownFromData(message.error);
      case 'ended':
        this.state = 'ended';
        this.isReusable = !message.hasOpenCalls;
        thread.hasTimers = message.hasTimers;
        joinUpdates(this.task.accumulated, decode(message.accumulated));
    }
  }

  /** Once the task is over, the function gets an error, so that it does not mistake a part of its input for all of it. */
  private answerPull(thread: AsyncThread): void {
    let answer: Answer<unknown> = { error: errorToData(new TaskKilledError('The task is over.')) };
    try {
      if (this.state === 'open') answer = { value: this.links[0].nextElements?.() };
    } finally {
      thread.answer(answer);
    }
  }
}
