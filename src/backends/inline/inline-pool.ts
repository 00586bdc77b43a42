// The simplest host: executors that are objects in the driver's own thread. A task runs when the scheduler asks for
// the next event. Messages are still encoded and decoded, so a task works on copies, as it would in another process.

import { Executor } from '../../core/executor/executor.ts';
import type {
  DriverChannel,
  DriverMessage,
  ExecutorMessage,
  ExecutorRequest,
  TaskMessage,
} from '../../core/executor/protocol.ts';
import { platform } from '../../core/platform.ts';
import type { ExecutorPool, PoolEvent } from '../../core/scheduler/executor-pool.ts';
import { cancellation } from '../../core/scheduler/job-manager.ts';
import type { ScratchStore } from '../../core/storage/scratch-store.ts';
import { Configuration } from '../../core/support/configuration.ts';
import { notInline, UserError } from '../../core/support/errors.ts';
import { log } from '../../core/support/log.ts';
import { formatBytes } from '../../core/support/quantities.ts';
import { running } from '../../core/support/running-task.ts';
import { type TaskContext, TaskKilledError } from '../../core/task/task-context.ts';

/** A task cannot be paused here, so the results that the program has not read pile up, to this limit. */
const MAX_UNREAD_BYTES = 64 * 2 ** 20;

/** Keeps the state of the driver and of each executor apart, as separate processes would. */
export interface Isolation {
  /** Returns a function that runs code with the state of a new executor. */
  newExecutor(): <Result>(body: () => Result) => Result;
  onDriver<Result>(body: () => Result): Result;
  /** Runs a task. If it is stopped from outside, as by Ctrl-C, the result is false. */
  runTask(body: () => void, task: TaskContext): boolean;
}

/** The scheduler cannot run while a task holds the thread, so the task calls it through this. */
interface InlineDriver {
  /** Handles one event that is waiting, if there is one. */
  handleNextEvent(): boolean;
  wake(): void;
}

export class InlinePool implements ExecutorPool {
  private readonly executors = new Map<string, InlineExecutor>();
  /** Messages for the executors, and events for the driver, each in the order in which they were sent. */
  private readonly inbox: { readonly to: InlineExecutor; readonly bytes: Uint8Array }[] = [];
  readonly events: PoolEvent[] = [];
  private lastId = -1;

  constructor(
    readonly conf: Configuration,
    readonly scratch: ScratchStore,
    readonly driver: InlineDriver,
    readonly isolation: Isolation,
  ) {}

  launch(): string {
    const id = String(++this.lastId);
    this.executors.set(id, new InlineExecutor(id, this));
    return id;
  }

  send(executorId: string, message: DriverMessage): void {
    const to = this.executors.get(executorId);
    if (!to) return;
    const bytes = platform.serializer.encode(message);
    if (message.type === 'reply' || message.type === 'cancelled') to.replies.push(bytes);
    else this.inbox.push({ to, bytes });
    this.driver.wake();
  }

  interrupt(taskAttemptId: number): void {
    for (const executor of this.executors.values()) executor.cancelled.add(taskAttemptId);
  }

  kill(executorId: string): void {
    const executor = this.executors.get(executorId);
    if (executor) executor.isDead = true;
    this.executors.delete(executorId);
  }

  /** This is where tasks run. If it is called from inside one, it starts no other, and only returns that task's events. */
  nextEvent(): PoolEvent | undefined {
    const isInTask = [...this.executors.values()].some(({ isBusy }) => isBusy);
    // The task has called an action, whose tasks could not start before this one has ended.
    if (isInTask && running.task) throw new UserError('CONTEXT_IN_TASK', 'A task cannot run a job.');
    while (this.events.length === 0 && !isInTask) {
      const next = this.inbox.shift();
      if (!next) break;
      if (!next.to.isDead) next.to.receive(next.bytes);
    }
    return this.events.shift();
  }

  stop(): void {
    for (const id of this.executors.keys()) this.kill(id);
  }
}

/** One executor, and its connection to the driver. */
class InlineExecutor implements DriverChannel {
  isBusy = false;
  isDead = false;
  readonly replies: Uint8Array[] = [];
  readonly cancelled = new Set<number>();
  private unreadBytes = 0;
  private readonly executor: Executor;
  private readonly asExecutor: <Result>(body: () => Result) => Result;

  constructor(
    private readonly id: string,
    private readonly pool: InlinePool,
  ) {
    this.executor = new Executor(id, new Configuration(pool.conf.getAll()), pool.scratch, this);
    this.asExecutor = pool.isolation.newExecutor();
  }

  receive(bytes: Uint8Array): void {
    this.asExecutor(() => {
      const message = platform.serializer.decode<DriverMessage>(bytes);
      if (message.type === 'task') this.runTask(message);
      else this.executor.receive(message);
    });
  }

  send(message: ExecutorMessage): void {
    if (this.isDead) return;
    const bytes = platform.serializer.encode(message);
    this.pool.isolation.onDriver(() => {
      this.pool.events.push({ executorId: this.id, message: platform.serializer.decode(bytes) });
      if (this.isBusy) this.letDriverCatchUp();
    });
  }

  request<Reply>(message: ExecutorRequest): Reply {
    this.replies.length = 0;
    this.send(message);
    const bytes = this.replies.pop();
    const reply = bytes && platform.serializer.decode<DriverMessage>(bytes);
    if (this.isDead || reply?.type === 'cancelled') throw new TaskKilledError('The job was cancelled.');
    // The driver withholds its reply to pause a task whose results are not being read. It keeps those results.
    if (!reply && message.type === 'results') this.unreadBytes += message.block.length;
    if (this.unreadBytes > MAX_UNREAD_BYTES) {
      throw notInline(`A for await loop over a partition of more than ${formatBytes(MAX_UNREAD_BYTES)}`);
    }
    return (reply?.type === 'reply' ? reply.value : undefined) as Reply;
  }

  private runTask(message: TaskMessage): void {
    const { executor, cancelled } = this;
    const runner = executor.startTask(message, () => this.isDead || cancelled.has(message.identity.taskAttemptId));
    const { context } = runner;
    const driversSink = log.sink;
    // The driver shows a warning once in a job, however many tasks give it.
    log.sink = entry => (running.task ? this.send({ type: 'log', entry }) : driversSink(entry));
    this.isBusy = true;
    this.unreadBytes = 0;
    const hasFinished = this.pool.isolation.runTask(() => context.runSync(runner.runTask), context);
    // Ctrl-C skips `finally` blocks, so the task's listeners have yet to run.
    if (!hasFinished) context.runSync(() => context.markTaskFailed(cancellation()));
    this.isBusy = false;
    log.sink = driversSink;
    cancelled.clear();
    executor.endTask(runner);
  }

  /** Lets the scheduler handle the task's messages, so that a request has its reply when `send` returns. */
  private letDriverCatchUp(): void {
    const { task } = running;
    running.task = undefined;
    try {
      while (this.pool.events.length > 0 && this.pool.driver.handleNextEvent());
    } finally {
      running.task = task;
    }
  }
}
