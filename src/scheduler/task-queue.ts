import type { Task } from './task-set.ts';

/** Tasks that wait for an executor. One that reads cached blocks waits for the executor that holds them. */
export class TaskQueue {
  /** By preferred executor, each with its next task last. */
  private readonly lanes = new Map<string | undefined, Task[]>();
  private readonly ranks = new Map<Task, number>();

  constructor(tasks: readonly Task[]) {
    for (const [rank, task] of tasks.entries()) this.ranks.set(task, rank);
    for (const task of tasks.toReversed()) this.lane(task.preferredExecutor).push(task);
  }

  /** The first task that this executor could run or, with none given, the first of all. */
  peek(executorId?: string): Task | undefined {
    const lanes = executorId === undefined ? [...this.lanes.values()] : [this.lane(executorId), this.lane(undefined)];
    return lanes.flatMap(lane => lane.slice(-1)).sort((a, b) => this.rank(a) - this.rank(b))[0];
  }

  /** Takes out the task that `peek` gave. */
  remove(task: Task): void {
    this.lane(task.preferredExecutor).pop();
  }

  /** Puts tasks back at their old places in the order. */
  putBack(tasks: readonly Task[]): void {
    for (const task of tasks) this.lane(task.preferredExecutor).push(task);
    for (const lane of this.lanes.values()) lane.sort((a, b) => this.rank(b) - this.rank(a));
  }

  /** Lets any executor run the tasks that waited for one that is gone. */
  removeExecutor(executorId: string): void {
    const orphans = this.lane(executorId).splice(0);
    for (const task of orphans) task.preferredExecutor = undefined;
    this.putBack(orphans);
  }

  private rank(task: Task): number {
    return this.ranks.get(task) as number;
  }

  private lane(executorId: string | undefined): Task[] {
    const lane = this.lanes.get(executorId) ?? [];
    this.lanes.set(executorId, lane);
    return lane;
  }
}
