import type { CachedBlock } from '../storage/block-store.ts';
import type { BlockTracker } from './block-tracker.ts';
import type { Executors } from './executors.ts';
import type { Task } from './task-set.ts';

/**
 * Sends each task to the executor that holds its cached blocks. Where a task reads blocks of several executors,
 * as after `coalesce` or `cartesian`, the others are told to write theirs to disk, and stay busy until they have.
 */
export function placeTasks(tasks: readonly Task[], blocks: BlockTracker, executors: Executors): void {
  const toShare = new Set<CachedBlock>();
  for (const task of tasks) {
    const inMemory = blocks
      .blocksReadBy(task.set.stage.rdd, task.partition)
      .filter(block => block.executors.length > 0);
    // Taking turns among the holders keeps all of them at work.
    const holder = inMemory[task.partition % inMemory.length]?.executors[0];
    task.preferredExecutor = holder;
    for (const block of inMemory) if (!block.executors.includes(holder) && block.diskBytes === 0) toShare.add(block);
  }
  for (const executor of executors.all) {
    const held = [...toShare].filter(block => block.executors[0] === executor.id);
    if (held.length === 0) continue;
    executor.isSharing = true;
    executors.send(executor, {
      type: 'shareBlocks',
      blocks: held.map(({ rddId, partition }) => ({ rddId, partition })),
    });
  }
}
