import type { TaskRunner } from '../core/task/task-runner.ts';
import { warnIfPastMemory } from './memory-warning.ts';
import { TaskWork } from './unfinished-work.ts';

/** Runs a task in a process of its own, which can wait for async listeners and for work that was not awaited. */
export async function runToEnd({ context, runTask }: TaskRunner): Promise<void> {
  warnIfPastMemory(context.env.conf);
  const work = new TaskWork();
  context.addTaskCompletionListener(() => work.finish(context.env.conf, context.failure !== undefined));
  // The first error stays in the context, where `TaskRunner.outcome` finds it.
  await context.run(runTask, work).catch(() => {});
  warnIfPastMemory(context.env.conf);
}
