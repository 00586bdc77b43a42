// What the tasks of a check do.

import type { TaskHooks, TaskObserver } from '../core/observer.ts';
import type { StageSink } from '../core/plan/stage-plan.ts';
import { operator, type PartitionFunction } from '../core/rdd/operator.ts';
import type { RDD } from '../core/rdd/rdd.ts';
import { END } from '../core/support/iterators.ts';
import { travelsByName } from '../core/support/registry.ts';
import { preview } from '../core/support/text.ts';
import type { TaskContext } from '../core/task/task-context.ts';
import type { TaskEnvironment } from '../core/task/task-environment.ts';
import { ReplayObserver } from '../trace/provenance/replay.ts';
import { type Digest, digestOf, NOTHING, together } from './digest.ts';

const SAMPLE_SIZE = 50;
const REUSE_TRIES = 1000;
export const EXAMPLE_LENGTH = 60;

/** The elements with the lowest digests. Two runs pick the same ones, unless their elements differ. */
export type Sample = [digest: number, element: string, keyDigest?: number][];

export interface Summary {
  readonly digest: Digest;
  readonly sample: Sample;
}

export function lowest(sample: Sample): Sample {
  return sample.sort(([a], [b]) => a - b).slice(0, SAMPLE_SIZE);
}

function keyDigestOf(element: unknown): number | undefined {
  return Array.isArray(element) && element.length === 2 ? digestOf(element[0]).rounded : undefined;
}

/** Given the digest of a key, it looks only at the pairs with that key. */
export const summarize = operator(
  'check',
  (onlyKey?: number): PartitionFunction<unknown, Summary> =>
    elements => {
      let digest = NOTHING;
      let sample: Sample = [];
      elements.forEach(element => {
        if (onlyKey !== undefined && keyDigestOf(element) !== onlyKey) return;
        const own = digestOf(element);
        digest = together(digest, own);
        if (sample.length < SAMPLE_SIZE || own.rounded < sample[SAMPLE_SIZE - 1][0]) {
          sample = lowest([...sample, [own.rounded, preview(element, EXAMPLE_LENGTH), keyDigestOf(element)]]);
        }
      });
      return [{ digest, sample }];
    },
);

/** An element as it was handed on and as it is after the next was made, if that changed it. */
export const findReuse = operator(
  'findReuse',
  (): PartitionFunction<unknown, [before: string, after: string]> => elements => {
    let element = elements.pull();
    for (let tries = 0; element !== END && tries < REUSE_TRIES; tries++) {
      const [{ exact }, before] = [digestOf(element), preview(element, EXAMPLE_LENGTH)];
      const next = elements.pull();
      if (digestOf(element).exact !== exact) return [[before, preview(element, EXAMPLE_LENGTH)]];
      element = next;
    }
    return [];
  },
);

/** Leaves caches and accumulators alone, and can have the map tasks' blocks arrive the other way round. */
export class CheckObserver extends ReplayObserver implements TaskObserver {
  constructor(private readonly isReversed: boolean) {
    super();
  }

  override attach(task: TaskContext, rdds: readonly RDD<unknown>[], sink: StageSink): TaskHooks | undefined {
    if (this.isReversed) task.env = withLastMapFirst(task.env);
    return super.attach(task, rdds, sink);
  }

  protected override watch(): void {}
}

travelsByName('CheckObserver', CheckObserver);

function withLastMapFirst(env: TaskEnvironment): TaskEnvironment {
  const readShuffleBlocks: TaskEnvironment['readShuffleBlocks'] = (shuffleId, partition) =>
    [...env.readShuffleBlocks(shuffleId, partition)].sort((a, b) => b.mapId - a.mapId);
  return new Proxy(env, {
    get(_, key) {
      const member = key === 'readShuffleBlocks' ? readShuffleBlocks : Reflect.get(env, key);
      return typeof member === 'function' ? member.bind(env) : member;
    },
  });
}
