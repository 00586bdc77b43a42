import type { Configuration } from '../base/configuration.ts';
import type { TaskMemory } from '../base/memory.ts';
import type { TaskMetrics } from '../base/metrics.ts';

/** What tables and sorters need of the task that they work for. */
export interface Workspace {
  readonly metrics: TaskMetrics;
  readonly observed: boolean;
  /** The file being read, if any. */
  readonly input: object | undefined;
  readonly env: { readonly conf: Configuration; readonly memory: TaskMemory; temporaryFile(): string };
}

/** How many records may be held before a spill, however much memory is free. */
export function spillThreshold({ env }: Workspace): number {
  return Math.max(1, env.conf.getNumber('spark.shuffle.spill.numElementsForceSpillThreshold', 2 ** 26));
}
