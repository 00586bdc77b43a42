import { ShuffleDependency } from '../../core/rdd/shuffle-dependency.ts';
import { takeBlame } from '../../core/support/blame.ts';
import { ElementwiseIterator, END, type End, type PullIterator } from '../../core/support/iterators.ts';
import { DETAILS } from '../../i18n/messages/trace.ts';
import { keyOf } from '../provenance/pair-set.ts';
import type { Predicate } from '../provenance/search-task.ts';
import { stackOfCaller } from './call-stacks.ts';
import { joinedPairs } from './joined-pairs.ts';
import { Frame, type Probe, type Recorded } from './probe.ts';
import { type Extras, LimitReached, type Particulars, type Recorder } from './recorder.ts';
import { cachedName, inputName, pairName } from './stored-names.ts';

/** A cached RDD has two iterators: the computed elements go into the block, and others come out of it. */
type Route = 'onward' | 'intoCache' | 'fromCache';

/** Stands between an RDD's iterator and whoever pulls from it, and records what goes by. */
export class ObservedIterator<T> extends ElementwiseIterator<T, T> {
  count = 0;
  hasEnded = false;
  private frame: Frame | undefined;
  /** The task's number of events when an element was last left unrecorded. Until that changes, the rest are too. */
  private quietSince = -1;

  constructor(
    elements: PullIterator<T>,
    private readonly recorder: Recorder,
    private readonly probe: Probe,
    private readonly route: Route,
    /** Set if the backward search replayed this RDD. If it has `isWanted`, that should hold for each marked element. */
    private readonly replayed?: { readonly isWanted: Predicate | undefined },
  ) {
    super(elements);
  }

  pull(): T | End {
    if (this.hasEnded) return END;
    const { recorder, probe } = this;
    const caller = recorder.frame;
    const puller = caller?.probe === probe ? undefined : caller?.probe;
    if (puller?.recorded) this.noteIfDropped(puller, puller.recorded);

    if (!this.frame || this.frame.caller !== caller) {
      this.frame = new Frame(probe, 'pull', caller);
      this.quietSince = -1;
    }
    recorder.frame = this.frame;
    try {
      const element = this.parent.pull();
      if (element === END) this.end(puller);
      else {
        const isMarked = this.route !== 'intoCache' && probe.isMarked(element);
        if (isMarked || this.quietSince !== recorder.eventsSent) this.examine(element, isMarked, puller);
        this.handOn(element, puller);
      }
      return element;
    } catch (error) {
      if (caller || !(error instanceof LimitReached)) throw recorder.failed(error);
      takeBlame(error);
      this.hasEnded = true;
      return END;
    } finally {
      recorder.frame = caller;
    }
  }

  /** Decides whether to record the element, and notes it as an input of the iterator that pulled it. */
  private examine(element: T, isMarked: boolean, puller: Probe | undefined): void {
    const { recorder, probe, route } = this;
    const { observed, inputs } = probe;
    if (recorder.followsMarks) recorder.meetElement(isMarked, probe.partitionMarks);
    else if (route === 'fromCache') recorder.leaveSource(++observed.started.cached);
    else if (!inputs.isFed || observed.link) recorder.leaveSource(++observed.started.computed);
    inputs.use();
    const matched = recorder.tests.length > 0 ? recorder.matching(element, observed.rdd.id) : undefined;
    if (!recorder.isFollowing && recorder.mayStop) throw new LimitReached();
    const recorded = recorder.isFollowing || matched?.length ? this.record(element, puller, matched) : undefined;
    if (puller) {
      puller.inputs.add(probe, recorded?.id);
      puller.recorded = recorded;
      puller.made = 0;
    } else if (route !== 'intoCache') recorder.outputId = recorded?.id;

    const isOneToOne = (observed.isElementwise || !inputs.isFed) && puller?.observed.isElementwise !== false;
    const isQuiet = isOneToOne && !observed.link && !recorded && !recorder.isFollowing && !matched && !recorder.mayStop;
    this.quietSince = isQuiet ? recorder.eventsSent : -1;
  }

  /** Counts the element. For most elements of a large job, nothing else is done. */
  private handOn(element: T, puller: Probe | undefined): void {
    const { probe } = this;
    probe.made++;
    this.count++;
    if (this.route === 'intoCache') return;
    probe.observed.handed++;
    if (puller) {
      puller.latest = element;
      puller.split = probe.split;
      if (probe.numbering) puller.numbering?.pulled(element, probe.numbering);
    } else {
      this.recorder.output = element;
      this.recorder.outputSplit = probe.split;
    }
  }

  private end(puller: Probe | undefined): void {
    const { recorder, probe } = this;
    this.hasEnded = true;
    if (puller) {
      puller.inputs.parentEnded(probe);
      puller.split = undefined;
    } else recorder.outputSplit = undefined;
    if (this.replayed && probe.partitionMarks?.left) recorder.hasMissedMarks = true;
  }

  private record(element: T, puller: Probe | undefined, matched: number[] | undefined): Recorded | undefined {
    const { recorder, probe, route } = this;
    const { id: rddId } = probe.observed.rdd;
    const copy = recorder.show(element);
    const detail = this.describe();
    const { loads, joins, ...origin } = this.originOf(element, copy.value);
    const isWanted = this.replayed?.isWanted;
    const extras: Extras = {
      loads,
      joins,
      matched,
      stackText: stackOfCaller(this.pull),
      ...(route === 'intoCache' && { stores: cachedName(rddId, probe.partition, this.count) }),
      ...(puller?.observed.link && { stores: inputName(puller, rddId, copy.value) }),
      ...(recorder.isFollowing && isWanted && !isWanted(element) && { hasDiverged: true }),
    };
    // A table gives its first element only when it is complete, so this is its final size.
    const table = probe.tableSize !== undefined && { entries: probe.tableSize };
    probe.tableSize = undefined;
    const id = recorder.recordFollowed('element', { ...copy, ...(detail && { detail }), ...origin, ...table }, extras);
    if (id === undefined) return undefined;
    if (route !== 'intoCache') probe.observed.recorded++;
    return { ...copy, id };
  }

  private originOf(
    element: T,
    copy: unknown,
  ): Pick<Particulars & Extras, 'from' | 'isPartial' | 'group' | 'loads' | 'joins'> {
    const { probe } = this;
    const { rdd, link, cogroup, shuffleId } = probe.observed;
    if (shuffleId !== undefined) return { loads: pairName(shuffleId, probe.partition, copy) };
    if (this.route === 'fromCache') return { loads: cachedName(rdd.id, probe.partition, this.count) };
    if (cogroup && probe.inputs.isFed) {
      return { joins: joinedPairs(probe, cogroup), ...(probe.recorded && { group: probe.recorded.id }) };
    }
    if (!link) {
      const { known, isPartial } = probe.inputs;
      return { ...(known.length > 0 && { from: known }), ...(isPartial && { isPartial }) };
    }
    if (link.elements === 'moved') {
      const [first] = rdd.dependencies;
      const isFetched = first instanceof ShuffleDependency;
      return {
        loads: isFetched ? pairName(first.shuffleId, probe.partition, copy) : inputName(probe, first.rdd.id, copy),
      };
    }
    const { last, hasGap = true } = probe.keys.get(keyOf(element, link.by)) ?? {};
    return { ...(last !== undefined && { from: [last] }), ...(hasGap && { isPartial: true }) };
  }

  private describe(): string | undefined {
    const { probe, route } = this;
    if (route === 'fromCache') return DETAILS.fromCache;
    if (probe.observed.shuffleId !== undefined) return DETAILS.fromShuffle(probe.observed.shuffleId);
    const ordinal = probe.made + 1;
    const isOneOfSeveral = ordinal > 1 && probe.recorded && takesOneAtATime(probe);
    if (route === 'intoCache') return isOneOfSeveral ? DETAILS.oneOfSeveralIntoCache(ordinal) : DETAILS.intoCache;
    return isOneOfSeveral ? DETAILS.oneOfSeveral(ordinal) : undefined;
  }

  /** An operator has dropped an element if it pulls the next one without having returned anything. */
  private noteIfDropped(puller: Probe, { id, ...copy }: Recorded): void {
    if (puller.made === 0 && takesOneAtATime(puller)) this.recorder.record('drop', { ...copy, from: [id] });
    puller.recorded = undefined;
  }
}

function takesOneAtATime({ observed }: Probe): boolean {
  return observed.isElementwise && observed.rdd.dependencies.length === 1;
}
