// Runs a check's action, and the steps before it, at one layout after another.

import type { JobObserver, Merging } from '../core/observer.ts';
import { atCallSite, type CallSite, formatCallSite } from '../core/rdd/call-site.ts';
import { ancestorsFirst } from '../core/rdd/lineage.ts';
import { RDD } from '../core/rdd/rdd.ts';
import type { Job } from '../core/scheduler/job.ts';
import { errorCode, INTERRUPTED, UserError } from '../core/support/errors.ts';
import { preview } from '../core/support/text.ts';
import { checkWords } from '../i18n/messages/check.ts';
import { areAlike, type Digest, digestOf, NOTHING, together } from './digest.ts';
import { copyLineage, isKept, type Layout, variedLineage } from './layouts.ts';
import { CheckObserver, EXAMPLE_LENGTH, lowest, type Sample, summarize } from './probes.ts';

type AnyRDD = RDD<unknown>;

/** Running these again would do again whatever they do to the world. */
const HAS_EFFECTS = /^(save|foreach)/;
const NOT_CHECKABLE = 'NOT_CHECKABLE';

/** What came of one run. */
export interface Outcome {
  readonly digest: Digest;
  /** The answer or the error, in short. Of an RDD there is a sample instead. */
  readonly text?: string;
  readonly sample?: Sample;
  readonly failure?: { readonly error: unknown };
}

/** One job of the action. */
export interface Step {
  readonly rdd: AnyRDD;
  readonly op: string;
  readonly callSite: CallSite;
  merging?: Merging;
}

export interface Answer extends Outcome {
  readonly steps: readonly Step[];
}

export function differ(a: Outcome, b: Outcome): boolean {
  return !areAlike(a.digest, b.digest);
}

export class Reruns {
  /** The shuffles whose stages added nothing to accumulators, so that no later job may reuse them. */
  private readonly uncounted = new Set<number>();

  constructor(
    private readonly rdd: AnyRDD,
    private readonly action: (rdd: AnyRDD) => unknown,
  ) {}

  answerAt(layout: Layout): Answer {
    const steps: Step[] = [];
    let refusal: UserError | undefined;
    const jobStarted = ({ rdd, operation, callSite }: Job): void => {
      if (HAS_EFFECTS.test(callSite.method)) refusal = refuse(checkWords.hasEffects(callSite.method));
      if (refusal) throw refusal;
      steps.push({ rdd, op: operation.op, callSite });
    };
    const beforeMerge = (partials: unknown[], merging: Merging): void => {
      if (layout.isReversed) partials.reverse();
      steps[steps.length - 1].merging = merging;
    };
    const outcome = this.attempt(layout, () => {
      const copy = copyLineage(this.rdd, layout);
      return this.watched(layout, { jobStarted, beforeMerge }, () => {
        const outcome = this.outcomeOf(atCallSite(undefined, () => this.action(copy)));
        if (!steps.some(({ rdd }) => ancestorsFirst(rdd).includes(copy))) refusal ??= refuse(checkWords.runsNoJob);
        return outcome;
      });
    });
    if (refusal) throw refusal;
    return { ...outcome, steps };
  }

  elementsAt(rdd: AnyRDD, layout: Layout, onlyKey?: number): Outcome {
    return this.attempt(layout, () => this.outcomeOf(copyLineage(rdd, layout), onlyKey));
  }

  /** Runs jobs that leave no mark on caches, checkpoints and accumulators. */
  watched<Result>({ isReversed = false }: Layout, hooks: Partial<JobObserver>, body: () => Result): Result {
    const taskObserver = new CheckObserver(isReversed);
    const onMessage = (shuffleId: unknown): void => void this.uncounted.add(shuffleId as number);
    const observer = { observerFor: () => taskObserver, serial: false, bypassesCaches: true, onMessage, ...hooks };
    return this.rdd.context.jobs.withObserver(observer, body);
  }

  persisted(): AnyRDD[] {
    return variedLineage(this.rdd).filter(({ storageLevel }) => storageLevel.isValid);
  }

  /** A sentence for each step whose parents were not varied. */
  unvaried(): string[] {
    const hasSteps = (rdd: AnyRDD): boolean => rdd.dependencies.length > 0 && rdd.operatorName() !== 'range';
    return variedLineage(this.rdd)
      .filter(rdd => isKept(rdd) && hasSteps(rdd))
      .map(rdd =>
        checkWords[rdd.isCheckpointedAndMaterialized ? 'checkpointed' : 'unvaried'](formatCallSite(rdd.callSite)),
      );
  }

  cleanUp(): void {
    for (const shuffleId of this.uncounted) this.rdd.context.backend.removeShuffle(shuffleId);
  }

  /** To fail at one layout and not at another is to depend on it too. */
  private attempt(layout: Layout, run: () => Outcome): Outcome {
    try {
      return this.watched(layout, {}, run);
    } catch (error) {
      if (errorCode(error) === INTERRUPTED || errorCode(error) === NOT_CHECKABLE) throw error;
      const [reason] = String((error as Error)?.message ?? error).split('\n');
      return { digest: digestOf(Symbol.for('failure')), text: checkWords.anError(reason), failure: { error } };
    }
  }

  private outcomeOf(answer: unknown, onlyKey?: number): Outcome {
    if (answer instanceof RDD) {
      const parts = answer.context.runJob(answer, summarize(onlyKey));
      const digest = parts.map(part => part.digest).reduce(together, NOTHING);
      return { digest, sample: lowest(parts.flatMap(part => part.sample)) };
    }
    if (answer instanceof Promise) {
      answer.catch(() => {});
      Reflect.get(answer, 'cancel')?.();
      throw refuse(checkWords.isAsync);
    }
    if (answer === undefined) throw refuse(checkWords.returnsNothing);
    return { digest: digestOf(answer), text: preview(answer, EXAMPLE_LENGTH) };
  }
}

function refuse(message: string): UserError {
  return new UserError(NOT_CHECKABLE, message, { hint: checkWords.giveAnAction });
}
