import { STDERR, writeFully } from '../base/output.ts';
import { adoptDefinitions, type Definitions } from '../closure/definitions.ts';
import { TaskContext } from '../core/task/task-context.ts';
import { notingResources } from './async-resources.ts';
import { warnOfLateError } from './unfinished-work.ts';

/** The main loop of a process that runs tasks. A fault of its own ends it, or the driver would wait for ever. */
export async function serve(handleNext: () => Promise<void>): Promise<never> {
  // What fails between two tasks must not take the process, and its cache, down. A running task has its own listener.
  process.on('uncaughtException', error => {
    if (!TaskContext.get()) warnOfLateError(error);
  });
  try {
    for (;;) {
      await handleNext();
      // Lets the ticks that a task queued run, or they would pile up.
      await new Promise(setImmediate);
    }
  } catch (error) {
    writeFully(STDERR, `${(error as Error)?.stack ?? error}\n`);
    process.exit(1);
  }
}

/** Imports the user's modules and runs the setups. The timers that they set are drained like those of tasks. */
export function loadDefinitions(definitions: Definitions): Promise<void> {
  return notingResources(() => adoptDefinitions(definitions));
}

/** Moves to the driver's working folder, if it can. */
export function followDriverTo(cwd: string): void {
  try {
    process.chdir(cwd);
  } catch {
    // It has been removed, is on another machine, or is closed to the user that executors run as.
  }
}

/** What came from the driver. A variable that a setup or a task has made is not in it. */
let adopted: NodeJS.ProcessEnv | undefined;

/** Takes on the driver's environment, or returns to it. */
export function adoptEnvironment(variables = adopted ?? {}): void {
  for (const name of Object.keys(adopted ?? process.env)) if (!Object.hasOwn(variables, name)) delete process.env[name];
  Object.assign(process.env, variables);
  adopted = variables;
}
