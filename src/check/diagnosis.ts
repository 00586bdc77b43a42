// Finds the step at which two runs part, and says why they do.

import type { Merging } from '../core/observer.ts';
import { type CallSite, formatCallSite } from '../core/rdd/call-site.ts';
import { isNarrow } from '../core/rdd/lineage.ts';
import type { MapPartitionsRDD } from '../core/rdd/map-partitions-rdd.ts';
import type { RDD } from '../core/rdd/rdd.ts';
import type { ShuffleDependency } from '../core/rdd/shuffle-dependency.ts';
import { openAggregator, type ShippedAggregator } from '../core/shuffle/aggregator.ts';
import { preview } from '../core/support/text.ts';
import { checkWords } from '../i18n/messages/check.ts';
import { testLaws } from './laws.ts';
import { AS_WRITTEN, copyLineage, type Layout, variedLineage, variedParents } from './layouts.ts';
import { EXAMPLE_LENGTH, findReuse, type Sample } from './probes.ts';
import type { Finding } from './report.ts';
import { type Answer, differ, type Outcome, type Reruns, type Step } from './reruns.ts';

type AnyRDD = RDD<unknown>;
type Two<T> = readonly [T, T];

const GROUPS_TRIED = 100;
/** Actions that hold on to the elements themselves. */
const KEEPS_ELEMENTS = ['check', 'collect', 'take', 'takeOrdered'];
/** The engine's own arithmetic, which can only round. */
const ARITHMETIC = ['sum', 'stats'];
/** These choose elements by rank. The function that merges their results is the engine's, so its laws tell nothing. */
const RANKINGS = ['top', 'topBy', 'topByKey', 'takeOrdered', 'min', 'minBy', 'max', 'maxBy'];
const SORTS = ['sortBy', 'sortByKey', 'repartitionAndSortWithinPartitions'];

export class Diagnosis {
  constructor(
    private readonly reruns: Reruns,
    /** The run of the program as it was written. */
    private readonly first: Answer,
  ) {}

  /**
   * We encode an element before we make the next, where Spark would hold the object itself. So a reused one can give
   * the same answer at every layout here, and a wrong one there.
   */
  findReuse(): Finding | undefined {
    const held = this.first.steps.flatMap(({ rdd, op }) => [
      ...(KEEPS_ELEMENTS.includes(op) ? [rdd] : []),
      ...variedLineage(rdd).flatMap(each => each.dependencies.filter(link => !isNarrow(link)).map(link => link.rdd)),
      ...this.reruns.persisted(),
    ]);
    return this.reuseIn([...new Set(held)]);
  }

  /** Nothing, if the answers differ by rounding alone. */
  explain(layouts: Two<Layout>, answers: Two<Outcome>): Finding[] {
    const { steps } = this.first;
    const suspects: Step[] = [];
    for (const step of steps) {
      const { rdd, op, callSite, merging } = step;
      const broken = merging && this.brokenLaws(callSite, merging, () => [rdd.take(GROUPS_TRIED)]);
      if (Array.isArray(broken) && broken.length > 0 && !this.differsAt(rdd, [layouts[0], layouts[0]])) return broken;
      if (this.differsAt(rdd, layouts)) return this.traceBack(rdd, layouts);
      // Rounding excuses only this job, and the action may run others.
      if (broken !== 'rounding' && !ARITHMETIC.includes(op)) suspects.push(step);
    }
    // A count beside a sum, as in a mean, is not what rounds.
    const hasSum = suspects.length < steps.length;
    const suspect = suspects.findLast(({ op }) => op !== 'count' || !hasSum);
    const reuse = this.reuseIn([(suspect ?? steps[steps.length - 1]).rdd]);
    if (reuse) return [reuse];
    return suspect ? [this.blame(suspect.callSite, suspect.rdd, layouts, answers)] : [];
  }

  /** From an RDD whose elements differ, up to the one whose parents' do not. */
  private traceBack(start: AnyRDD, layouts: Two<Layout>): Finding[] {
    const again: Two<Layout> = [layouts[0], layouts[0]];
    // The first two answers may have agreed by luck.
    const compared = this.differsAt(start, again) ? again : layouts;
    for (let rdd = start; ; ) {
      const broken = compared === again ? [] : this.brokenLawsOf(rdd);
      if (Array.isArray(broken) && broken.length > 0) return broken;
      const parent = variedParents(rdd).find(each => this.differsAt(each, compared));
      if (parent) rdd = parent;
      else if (broken === 'rounding' && !this.keysDifferAt(rdd, compared)) return [];
      else {
        const reuse = this.reuseIn(variedParents(rdd));
        return [reuse ?? this.blame(rdd.callSite, orderedInputOf(rdd), compared, this.examplesAt(rdd, compared))];
      }
    }
  }

  /** `input` is the RDD whose order the step can see, if there is one. */
  private blame(callSite: CallSite, input: AnyRDD | undefined, layouts: Two<Layout>, outcomes: Two<Outcome>): Finding {
    const found = dependence(callSite, layouts, outcomes);
    if (found.kind === 'chance') return found;
    if (RANKINGS.includes(callSite.method)) return { ...found, message: checkWords.tiesInRanking(found.step) };
    const sorted = found.kind === 'order' && input && sortBefore(input);
    if (!sorted) return found;
    const tied = this.reruns.watched(AS_WRITTEN, {}, () => repeatedKeys(copyLineage(sorted, AS_WRITTEN)).take(1));
    if (tied.length === 0) return found;
    const key = preview(tied[0], EXAMPLE_LENGTH);
    return { ...found, message: checkWords.tiesInSort(found.step, formatCallSite(sorted.callSite), key) };
  }

  /** Two pairs with different keys show nothing, so this narrows the outcomes to one key whose values differ. */
  private examplesAt(rdd: AnyRDD, layouts: Two<Layout>): Two<Outcome> {
    const all = this.elementsAt(rdd, layouts);
    const [, , key] = onlyIn(all[0].sample, all[1].sample) ?? onlyIn(all[1].sample, all[0].sample) ?? [];
    if (key === undefined) return all;
    const ofKey = this.elementsAt(rdd, layouts, key);
    return differ(...ofKey) && ofKey.every(({ sample }) => sample?.length) ? ofKey : all;
  }

  private elementsAt(rdd: AnyRDD, [a, b]: Two<Layout>, onlyKey?: number): Two<Outcome> {
    return [this.reruns.elementsAt(rdd, a, onlyKey), this.reruns.elementsAt(rdd, b, onlyKey)];
  }

  private differsAt(rdd: AnyRDD, layouts: Two<Layout>): boolean {
    return differ(...this.elementsAt(rdd, layouts));
  }

  /** Rounding changes only values. The keys differ if a step before has changed them but kept its partitioner. */
  private keysDifferAt(pairs: AnyRDD, layouts: Two<Layout>): boolean {
    return this.differsAt((pairs as RDD<[unknown, unknown]>).keys(), layouts);
  }

  private brokenLawsOf(rdd: AnyRDD): Finding[] | 'rounding' {
    const aggregator = aggregatorOf(rdd);
    if (!aggregator) return [];
    const { createCombiner, mergeValue, mergeCombiners } = openAggregator(aggregator);
    const merging = {
      zero: aggregator.zero && { value: aggregator.zero.open() },
      create: createCombiner,
      add: mergeValue,
      merge:
        aggregator.mergeValue === aggregator.mergeCombiners && !aggregator.createCombiner ? mergeValue : mergeCombiners,
    };
    return this.brokenLaws(rdd.callSite, merging, () => someGroups(rdd.dependencies[0].rdd as RDD<[unknown, unknown]>));
  }

  private brokenLaws(callSite: CallSite, merging: Merging, groups: () => unknown[][]): Finding[] | 'rounding' {
    if (RANKINGS.includes(callSite.method)) return [];
    const breaches = testLaws(merging, this.reruns.watched(AS_WRITTEN, {}, groups));
    if (breaches === 'rounding') return breaches;
    return breaches.map(({ law, terms: [a, b] }) => {
      const example =
        law === 'zero'
          ? checkWords.isNot(a.text, a.value, b.value)
          : checkWords.unequal(a.text, a.value, b.text, b.value);
      return finding(law, callSite, example);
    });
  }

  /** Blames the first RDD in which the reuse shows. */
  private reuseIn(rdds: readonly AnyRDD[]): Finding | undefined {
    for (const rdd of rdds) {
      const [change] = this.reruns.watched(AS_WRITTEN, {}, () => rdd.context.runJob(rdd, findReuse()));
      if (change)
        return this.reuseIn(variedParents(rdd)) ?? finding('reuse', rdd.callSite, checkWords.changed(...change));
    }
    return undefined;
  }
}

function aggregatorOf(rdd: AnyRDD): ShippedAggregator<unknown, unknown> | undefined {
  if (rdd.operatorName() !== 'combineByKey')
    return (rdd.dependencies[0] as ShuffleDependency | undefined)?.mapSideCombine;
  return (rdd as MapPartitionsRDD<unknown, unknown>).operation.args[0] as ShippedAggregator<unknown, unknown>;
}

/** A step that takes one element at a time cannot depend on their order, and a shuffle does not keep it. */
function orderedInputOf(rdd: AnyRDD): AnyRDD | undefined {
  const [link, other] = rdd.dependencies;
  return link && !other && isNarrow(link) && !rdd.partitionOperation()?.elementwise ? link.rdd : undefined;
}

/** The sorted pairs from which this RDD has its order, if it has it from a sort. */
function sortBefore(last: AnyRDD): AnyRDD | undefined {
  for (let rdd = last; rdd.dependencies.length === 1; rdd = rdd.dependencies[0].rdd) {
    if (!isNarrow(rdd.dependencies[0])) return SORTS.includes(rdd.callSite.method) ? rdd : undefined;
  }
  return undefined;
}

function repeatedKeys(pairs: AnyRDD): AnyRDD {
  const counts = (pairs as RDD<[unknown, unknown]>).mapValues(() => 1).reduceByKey((a, b) => a + b);
  return counts.filter(([, count]) => count > 1).keys();
}

/** A few values of each of some keys. Those with several unequal values tell most, and come first. */
function someGroups(pairs: RDD<[unknown, unknown]>): unknown[][] {
  const few = pairs.aggregateByKey(
    [] as unknown[],
    (kept, value) => (kept.length < 3 || (kept.length < 8 && !kept.includes(value)) ? [...kept, value] : kept),
    (a, b) => [...a, ...b.filter(value => a.length < 3 || !a.includes(value))].slice(0, 8),
  );
  return few.values().topBy(GROUPS_TRIED, values => new Set(values).size * 10 + values.length);
}

function dependence(callSite: CallSite, layouts: Two<Layout>, [a, b]: Two<Outcome>): Finding {
  const [left, right] = layouts;
  const kind = left === right ? 'chance' : right.isReversed ? 'order' : 'partitioning';
  const runs = {
    chance: checkWords.twice,
    order: checkWords.bothWays,
    partitioning: checkWords.atCounts(right.count ?? 0),
  }[kind];
  return finding(kind, callSite, checkWords.gave(runs[0], describe(a, b), runs[1], describe(b, a)));
}

function describe({ text, sample }: Outcome, other: Outcome): string {
  if (text !== undefined) return text;
  const [, element] = onlyIn(sample, other.sample) ?? [];
  return element === undefined ? checkWords.noSuchElement : checkWords.theElement(element);
}

/** The shortest element that one run has more often than the other. */
function onlyIn(sample: Sample = [], other: Sample = []): Sample[number] | undefined {
  const times = (among: Sample, digest: number): number => among.filter(([each]) => each === digest).length;
  // Past the other's last, a sample cannot tell.
  const limit = other.length >= sample.length ? Math.max(...other.map(([digest]) => digest)) : Infinity;
  const extra = sample.filter(([digest]) => times(sample, digest) > times(other, digest));
  const sure = extra.filter(([digest]) => digest <= limit);
  return (sure.length > 0 ? sure : extra).sort(([, a], [, b]) => a.length - b.length)[0];
}

function finding(kind: Finding['kind'], callSite: CallSite, example: string): Finding {
  const step = formatCallSite(callSite);
  return { kind, step, message: checkWords.findings[kind](step), example };
}
