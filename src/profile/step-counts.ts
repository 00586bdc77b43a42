import type { RDD } from '../core/rdd/rdd.ts';
import type { PullIterator } from '../core/support/iterators.ts';
import type { TaskContext } from '../core/task/task-context.ts';
import { CompiledRDD } from '../optimizer/runtime/compiled-rdd.ts';
import { LOOP_WATCHERS } from '../optimizer/runtime/loop.ts';
import { PipelineTotal } from '../optimizer/runtime/pipeline-folds.ts';
import { PipelineIterator } from '../optimizer/runtime/pipeline-iterator.ts';
import { SpecializedRDD } from '../optimizer/runtime/specialized-rdd.ts';
import { inFrameOf, type PullCount, pullInFrameOf } from './step-frames.ts';
import type { TaskProfile } from './task-profiler.ts';

interface StepWatcher {
  /** Called before a step is asked for its iterator. */
  readonly onOpen: (id: number) => void;
  readonly onProgress: PullCount['onProgress'];
}

interface LoopCount {
  readonly stepIds: number[];
  readonly count: PullCount;
  /** How the action took elements other than by pulling them, if it did. The count is then too low. */
  shortcut?: 'skip' | 'fold';
}

/** Gives each step of a task its frame, and counts what is pulled from it. */
export class StepCounts {
  private readonly counts = new Map<number, PullCount>();
  private readonly loops: LoopCount[] = [];
  /** The steps that this task has asked for elements. A task of a union asks only those of one branch. */
  private readonly opened = new Set<RDD<unknown>>();

  constructor(
    private readonly task: TaskContext,
    private readonly rdds: readonly RDD<unknown>[],
    private readonly watcher: StepWatcher,
  ) {
    const ofLoops = new WeakSet<object>();
    for (const rdd of rdds) {
      const iterator = rdd.iterator.bind(rdd);
      rdd.iterator = (split, context) => {
        this.opened.add(rdd);
        watcher.onOpen(rdd.id);
        const elements = inFrameOf(rdd.id, () => iterator(split, context));
        const isCounted = isLoop(rdd) && ofLoops.has(elements) && !rdd.storageLevel.isValid;
        if (!isCounted) pullInFrameOf(rdd.id, elements, this.countOf(rdd.id));
        return elements;
      };
    }
    LOOP_WATCHERS.set(task, {
      step: (id, elements) => {
        ofLoops.add(elements);
        // What is pulled from a cached RDD is counted as it leaves the cache.
        pullInFrameOf(id, elements, this.isCached(id) ? this.newCount() : this.countOf(id));
      },
      loop: (stepIds, elements) => {
        ofLoops.add(elements);
        const loop = { stepIds, count: this.newCount() };
        this.loops.push(loop);
        pullInFrameOf(stepIds[stepIds.length - 1], elements, loop.count);
        noteShortcuts(elements, loop);
      },
    });
  }

  report(): Pick<TaskProfile, 'records' | 'loops'> {
    // A join takes the pairs of its shuffles without pulling them.
    const records = new Map([...this.counts].map(([id, count]) => [id, wasPulled(count) ? count.elements : undefined]));
    const pulled = new Map<number, number | undefined>();
    for (const { stepIds, count, shortcut } of this.loops) {
      const id = stepIds[stepIds.length - 1];
      const before = pulled.has(id) ? pulled.get(id) : 0;
      pulled.set(id, wasPulled(count) && !shortcut && before !== undefined ? before + count.elements : undefined);
    }
    // A loop takes records from its parent without pulling them. The task's own count serves if it read one input.
    const inputs = [...this.opened].filter(rdd => rdd.dependencies.length === 0);
    for (const { dependencies } of [...this.opened].filter(isLoop)) {
      const parent = dependencies[0].rdd;
      if (!this.opened.has(parent)) continue;
      const isFile = parent.fileInput() !== undefined && !parent.storageLevel.isValid;
      if (isFile && inputs.length === 1) records.set(parent.id, this.task.metrics.recordsRead);
      else if (isFile || this.loops.length > 0) records.set(parent.id, undefined);
    }
    for (const [id, count] of pulled) if (!this.isCached(id)) records.set(id, count);
    const loops = this.loops.map(({ stepIds, count, shortcut }) => ({
      stepIds,
      includesSink:
        (!wasPulled(count) || shortcut === 'fold') &&
        stepIds[stepIds.length - 1] === this.rdds[this.rdds.length - 1].id &&
        !this.isCached(stepIds[stepIds.length - 1]),
    }));
    return { records, loops };
  }

  private isCached(id: number): boolean {
    return this.rdds.some(rdd => rdd.id === id && rdd.storageLevel.isValid);
  }

  private countOf(id: number): PullCount {
    const count = this.counts.get(id) ?? this.newCount();
    this.counts.set(id, count);
    return count;
  }

  private newCount(): PullCount {
    return { elements: 0, hasEnded: false, onProgress: this.watcher.onProgress };
  }
}

/** `top` lets a loop skip the elements that cannot win, and `reduce` pulls only the first. */
function noteShortcuts(elements: PullIterator<unknown>, loop: LoopCount): void {
  if (elements instanceof PipelineIterator) {
    const skipFrom = elements.skipFrom.bind(elements);
    elements.skipFrom = key => {
      loop.shortcut = 'skip';
      skipFrom(key);
    };
  } else if (elements instanceof PipelineTotal) {
    const reduce = elements.reduce.bind(elements);
    elements.reduce = (f, ...zero) => {
      if (zero.length > 0) loop.shortcut = 'fold';
      return reduce(f, ...zero);
    };
  }
}

function wasPulled({ elements, hasEnded }: PullCount): boolean {
  return elements > 0 || hasEnded;
}

function isLoop(rdd: RDD<unknown>): boolean {
  return rdd instanceof CompiledRDD || rdd instanceof SpecializedRDD;
}
