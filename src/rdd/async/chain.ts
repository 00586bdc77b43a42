import { now } from '../../base/clock.ts';
import { errorFromData, errorToData } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { STDOUT } from '../../base/output.ts';
import { decode } from '../../serializer/decoder.ts';
import { encode } from '../../serializer/encoder.ts';
import { joinUpdates } from '../shared-variables/task-accumulator.ts';
import { type TaskContext, TaskKilledError } from '../task/task-context.ts';
import { AsyncThread } from './async-thread.ts';
import type { Answer, AsyncStep, Elements, Results, TaskMessage, ThreadMessage } from './protocol.ts';

const MILLISECONDS_PER_LOOK = 20;
/** How long the functions of a cancelled task have to stop, before they are ended with their thread. */
const GRACE_MILLISECONDS = 100;

/** What a chain needs of the iterator of one of its steps. */
export interface Link {
  readonly step: AsyncStep;
  /** The results that have come and have not been read. */
  readonly inbox: Results[];
  /** For a function of a partition, which asks for its elements. */
  nextElements?(): Elements | undefined;
}

/**
 * Neighbouring async steps of one task, which share a thread. What one makes stays there for the next, so it may be
 * something that cannot be copied, such as a `Response`. The task's iterators pass a stand-in along for each.
 */
export class Chain {
  readonly links: Link[] = [];
  private thread: AsyncThread | undefined;
  private state: 'open' | 'ending' | 'ended' = 'open';
  private isReusable = false;

  constructor(
    private readonly partition: number,
    private readonly task: TaskContext,
  ) {}

  /** The thread starts with the first message. By then every step has joined. */
  send(message: TaskMessage): void {
    this.thread ??= this.begin();
    this.thread.send(message);
  }

  /** Handles what the thread has sent. If that is nothing, it may wait a moment for it. */
  receive(waits: boolean): void {
    this.task.killTaskIfInterrupted();
    const message = this.thread?.receive(waits ? MILLISECONDS_PER_LOOK : 0);
    if (message) this.handle(message, this.thread as AsyncThread);
  }

  /** Lets the functions finish, runs their `finally` blocks and listeners, and takes over what they accumulated. */
  end(): void {
    const { thread } = this;
    if (!thread || this.state !== 'open') return;
    this.state = 'ending';
    const errors: unknown[] = [];
    try {
      const { failure } = this.task;
      thread.send({ type: 'end', failure: failure && errorToData(failure.error) });
      for (const since = now(); this.state === 'ending' && now() - since < this.grace(); ) {
        const message = thread.receive(MILLISECONDS_PER_LOOK);
        if (message?.type === 'failed') errors.push(errorFromData(message.error));
        else if (message) this.handle(message, thread);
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
    const { identity, observed } = task;
    return AsyncThread.begin({
      steps,
      partition,
      identity,
      observed,
      conf: task.env.conf.getAll(),
      logLevel: log.level,
    });
  }

  private grace(): number {
    if (!this.task.isInterrupted()) return Infinity;
    this.thread?.interrupt();
    return GRACE_MILLISECONDS;
  }

  private handle(message: ThreadMessage, thread: AsyncThread): void {
    switch (message.type) {
      case 'results':
        this.links[message.step].inbox.push(message.results);
        break;
      case 'pull':
        this.answerPull(thread);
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
        throw errorFromData(message.error);
      case 'ended':
        this.state = 'ended';
        this.isReusable = !message.hasOpenCalls;
        joinUpdates(this.task.accumulated, decode(message.accumulated));
    }
  }

  /** A function that gets no more elements is told so by an error. It must not take them for its whole partition. */
  private answerPull(thread: AsyncThread): void {
    let answer: Answer<unknown> = { error: errorToData(new TaskKilledError('The task is over.')) };
    try {
      if (this.state === 'open') answer = { value: this.links[0].nextElements?.() };
    } finally {
      thread.answer(answer);
    }
  }
}
