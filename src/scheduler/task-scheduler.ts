import { TaskMetrics } from '../base/metrics.ts';
import type { ExecutorMessage, TaskEnded } from '../executor/protocol.ts';
import type { BlockTracker } from './block-tracker.ts';
import type { ExecutorExit } from './executor-pool.ts';
import type { Attempt, Executor, Executors } from './executors.ts';
import type { Job } from './job.ts';
import { placeTasks } from './locality.ts';
import type { MapOutputTracker } from './map-output-tracker.ts';
import { executorLostError, taskFailedError } from './task-error.ts';
import { TaskQueue } from './task-queue.ts';
import type { Task, TaskSet } from './task-set.ts';

/** An executor's death need not be its task's fault, so the task gets this many tries whatever the master says. */
const MAX_LOSSES = 4;
/** Running out of memory is slow, and twice is no accident. */
const MAX_OUT_OF_MEMORY = 2;
const TICK_MILLISECONDS = 100;

/** What outlives a job. */
export interface Cluster {
  readonly executors: Executors;
  readonly blocks: BlockTracker;
  readonly mapOutputs: MapOutputTracker;
  /** How often a task may throw before its job fails: the F of `local[N,F]`. */
  readonly maxFailures: number;
}

/** Runs the tasks of some stages on the executors, answers their requests, and tries again those that fail. */
export class TaskScheduler {
  private readonly queue: TaskQueue;
  private lostShuffleOutput = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly job: Job,
    sets: readonly TaskSet[],
  ) {
    const tasks = sets.flatMap(set =>
      [...set.partitions]
        .sort(([a], [b]) => a - b)
        .map(
          ([position, partition]): Task => ({
            set,
            position,
            partition,
            preferredExecutor: undefined,
            attempts: 0,
            failures: 0,
            outOfMemory: 0,
          }),
        ),
    );
    // Executors that died while idle must be off the books before tasks are promised to them.
    while (cluster.executors.nextEvent(0));
    placeTasks(tasks, cluster.blocks, cluster.executors);
    this.queue = new TaskQueue(tasks);
  }

  /** True when every task has succeeded; false as soon as one finds shuffle output missing. */
  run(): boolean {
    const { executors } = this.cluster;
    while (!this.lostShuffleOutput) {
      this.startTasks();
      if (executors.busy.length === 0) return true;
      const event = executors.nextEvent(TICK_MILLISECONDS);
      if (event && 'exit' in event) this.onExecutorLost(event.executor, event.attempt, event.exit);
      else if (event) this.onMessage(event.executor, event.attempt as Attempt, event.message);
      this.job.monitor.tick();
    }
    executors.cancelTasks();
    return false;
  }

  private startTasks(): void {
    const { executors } = this.cluster;
    if (executors.all.some(executor => executor.isSharing)) return;
    for (const executor of executors.all) if (!executor.attempt) this.offer(executor);
    while (this.nextTask('a new executor')) {
      const executor = executors.launch();
      if (!executor) return;
      this.offer(executor);
    }
  }

  private nextTask(executorId: string): Task | undefined {
    const { watcher, results } = this.job;
    const task = this.queue.peek(executorId);
    if (!task) return undefined;
    if (watcher?.serial && (this.cluster.executors.busy.length > 0 || task !== this.queue.peek())) return undefined;
    return task.set.stage.shuffle || results.mayStart(task.position) ? task : undefined;
  }

  private offer(executor: Executor): void {
    const task = this.nextTask(executor.id);
    if (!task) return;
    this.queue.remove(task);
    this.job.monitor.taskStarted(task.set.record, task.partition, task.attempts, executor.id);
    this.cluster.executors.startTask(executor, task, this.job.results.isStreamed);
  }

  private onMessage(executor: Executor, attempt: Attempt, message: ExecutorMessage): void {
    const { monitor, results, variables, watcher } = this.job;
    const reply = (value?: unknown): void => this.cluster.executors.send(executor, { type: 'reply', value });
    switch (message.type) {
      case 'taskEnded':
        this.onTaskEnded(executor, attempt, message);
        break;
      case 'results':
        results.add(attempt.task.position, message.block, reply);
        break;
      case 'mapOutputs':
        reply(this.cluster.mapOutputs.blocksFor(message.shuffleId, message.partition));
        break;
      case 'broadcast':
        reply(variables.broadcasts.get(message.broadcastId));
        break;
      case 'ask':
        reply(watcher?.onMessage(message.message, attempt.identity));
        break;
      case 'tell':
        watcher?.onMessage(message.message, attempt.identity);
        break;
      case 'catchUp':
        reply();
        break;
      case 'output':
        monitor.print(message.fd, message.bytes);
        break;
      case 'log':
        monitor.log(message.entry);
        break;
    }
  }

  private onTaskEnded(executor: Executor, attempt: Attempt, ended: TaskEnded): void {
    const { task, identity } = attempt;
    const { failure, lostShuffleId } = ended;
    this.record(executor, attempt, !failure && lostShuffleId === undefined, ended.metrics);
    if (lostShuffleId !== undefined) {
      this.lostShuffleOutput = true;
    } else if (!failure) {
      task.set.onSuccess(task.position, ended, identity);
    } else if (++task.failures < this.cluster.maxFailures) {
      this.retry(task, `failed with ${failure.error.name}: ${failure.error.message}`);
    } else {
      throw taskFailedError(failure, identity, this.job);
    }
  }

  private onExecutorLost(executor: Executor, attempt: Attempt | undefined, exit: ExecutorExit): void {
    this.queue.removeExecutor(executor.id);
    if (!attempt) return;
    const { task, identity } = attempt;
    this.record(executor, attempt, false, new TaskMetrics());
    if (exit.ranOutOfMemory) task.outOfMemory++;
    if (task.attempts - task.failures >= MAX_LOSSES || task.outOfMemory >= MAX_OUT_OF_MEMORY) {
      throw executorLostError(exit, identity, task.set.stage.rdd, this.job);
    }
    task.preferredExecutor = undefined;
    this.retry(task, `lost its executor (${exit.ranOutOfMemory ? 'out of memory' : exit.reason})`);
  }

  private retry(task: Task, reason: string): void {
    const message = `Task ${task.partition} of stage ${task.set.record.id} ${reason}; trying again.`;
    this.job.monitor.log({ level: 'WARN', source: 'TaskSetManager', message });
    if (!task.set.stage.shuffle) this.job.results.discard(task.position);
    this.queue.putBack([task]);
  }

  private record(
    { id }: Executor,
    { task, identity, startedAt }: Attempt,
    succeeded: boolean,
    metrics: TaskMetrics,
  ): void {
    this.job.monitor.taskEnded(task.set.record, {
      partition: task.partition,
      attempt: identity.attemptNumber,
      executorId: id,
      milliseconds: performance.now() - startedAt,
      succeeded,
      metrics,
    });
  }
}
