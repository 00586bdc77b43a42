// Finds the step at which two runs part, and says why they do.

import type { Merging } from '../core/observer.ts';
import { type CallSite, formatCallSite } from '../core/rdd/call-site.ts';
import { isNarrow } from '../core/rdd/lineage.ts';
import type { MapPartitionsRDD } from '../core/rdd/map-partitions-rdd.ts';
import type { RDD } from '../core/rdd/rdd.ts';
import type { ShuffleDependency } from '../core/rdd/shuffle-dependency.ts';
import { openAggregator, type ShippedAggregator } from '../core/shuffle/aggregator.ts';
import { checkWords } from '../i18n/messages/check.ts';
import { testLaws } from './laws.ts';
import { AS_WRITTEN, type Layout, variedLineage, variedParents } from './layouts.ts';
import { findReuse, type Sample } from './probes.ts';
import type { Finding } from './report.ts';
import { type Answer, differ, type Outcome, type Reruns, type Step } from './reruns.ts';

type AnyRDD = RDD<unknown>;
type Two<T> = readonly [T, T];

const GROUPS_TRIED = 100;
/** Actions that hold on to the elements themselves. */
const KEEPS_ELEMENTS = ['check', 'collect', 'take', 'takeOrdered'];
/** The engine's own arithmetic, which can only round. */
const ARITHMETIC = ['sum', 'stats'];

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
    return suspect ? [dependence(suspect.callSite, layouts, answers)] : [];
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
      else
        return [this.reuseIn(variedParents(rdd)) ?? dependence(rdd.callSite, compared, this.elementsAt(rdd, compared))];
    }
  }

  private elementsAt(rdd: AnyRDD, [a, b]: Two<Layout>): Two<Outcome> {
    return [this.reruns.elementsAt(rdd, a), this.reruns.elementsAt(rdd, b)];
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
  return finding(
    kind,
    callSite,
    checkWords.gave(runs[0], a.text ?? onlyIn(a.sample, b.sample), runs[1], b.text ?? onlyIn(b.sample, a.sample)),
  );
}

/** The shortest element that one run has more often than the other. */
function onlyIn(sample: Sample = [], other: Sample = []): string {
  const times = (among: Sample, digest: number): number => among.filter(([each]) => each === digest).length;
  // Past the other's last, a sample cannot tell.
  const limit = other.length >= sample.length ? Math.max(...other.map(([digest]) => digest)) : Infinity;
  const extra = sample.filter(([digest]) => times(sample, digest) > times(other, digest));
  const sure = extra.filter(([digest]) => digest <= limit);
  const [shortest] = (sure.length > 0 ? sure : extra).map(([, element]) => element).sort((a, b) => a.length - b.length);
  return shortest === undefined ? checkWords.noSuchElement : checkWords.theElement(shortest);
}

function finding(kind: Finding['kind'], callSite: CallSite, example: string): Finding {
  const step = formatCallSite(callSite);
  return { kind, step, message: checkWords.findings[kind](step), example };
}
