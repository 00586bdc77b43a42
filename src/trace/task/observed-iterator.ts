import { takeBlame } from '../../base/blame.ts';
import { ElementwiseIterator, END, type End, type PullIterator } from '../../base/iterators.ts';
import { MapPartitionsRDD } from '../../rdd/map-partitions-rdd.ts';
import { LimitReached, type Recorder, type Station } from './recorder.ts';

/** A cached RDD has two iterators: the computed elements go into the block, and others come out of it. */
export type Route = 'onward' | 'intoCache' | 'fromCache';

/** Stands between an RDD's iterator and whoever pulls from it, and records what goes by. */
export class ObservedIterator<T> extends ElementwiseIterator<T, T> {
  count = 0;
  hasEnded = false;
  private readonly frame: { station: Station; method: 'pull' };

  constructor(
    elements: PullIterator<T>,
    private readonly recorder: Recorder,
    private readonly station: Station,
    private readonly route: Route,
  ) {
    super(elements);
    this.frame = { station, method: 'pull' };
  }

  pull(): T | End {
    if (this.hasEnded) return END;
    const { recorder } = this;
    const caller = recorder.stack.at(-1)?.station;
    const puller = caller === this.station ? undefined : caller;
    if (puller?.input) this.noteIfDropped(puller);

    recorder.stack.push(this.frame);
    try {
      const element = this.parent.pull();
      if (element === END) this.hasEnded = true;
      else this.handOn(element, puller);
      return element;
    } catch (error) {
      if (caller || !(error instanceof LimitReached)) throw recorder.failed(error);
      takeBlame(error);
      this.hasEnded = true;
      return END;
    } finally {
      recorder.stack.pop();
    }
  }

  private handOn(element: T, puller: Station | undefined): void {
    const { recorder, station, route } = this;
    if (route === 'fromCache') recorder.leaveSource(station.rdd);
    else if (!station.isFed || station.gathers) recorder.leaveSource(station);
    station.made++;
    const recorded = recorder.handOn(element, this.describe);
    this.count++;
    if (route !== 'intoCache') station.handed++;
    if (!puller) return;
    puller.isFed = true;
    puller.input = recorded;
    puller.made = 0;
  }

  private readonly describe = (): string | undefined => {
    const { station, route } = this;
    if (route === 'fromCache') return 'from the cache';
    const isMultiple = station.made > 1 && station.input && isElementwise(station);
    const notes = [isMultiple && `no. ${station.made} from one input`, route === 'intoCache' && 'into the cache'];
    return notes.filter(Boolean).join(', ');
  };

  /** Nothing says that an element was dropped, but it was if the operator comes back for another empty-handed. */
  private noteIfDropped(puller: Station): void {
    if (puller.made === 0 && isElementwise(puller)) this.recorder.record('drop', puller.input);
    puller.input = undefined;
  }
}

function isElementwise({ rdd }: Station): boolean {
  return rdd instanceof MapPartitionsRDD && rdd.operation.elementwise;
}
