import type { PullIterator } from '../../base/iterators.ts';
import { type Clue, caveat, MAX_KEYS } from './clues.ts';
import { Follower, type Replay } from './followers.ts';

/** What a function of whole partitions has pulled so far. Any of it may be behind the next element that it gives. */
export class Trail {
  private readonly pending = new Set<Clue>();
  /** The RDD some of whose keys found no room. */
  private overflowAt: number | undefined;
  private isEmpty = true;

  constructor(private readonly limit: number) {}

  /** `parent`, with the clues of each element noted as it is pulled. */
  watch<T>(parent: PullIterator<T>): PullIterator<T> {
    return parent.filter(() => {
      for (const clue of parent.origins() as Clue[]) this.note(clue);
      return true;
    });
  }

  /** The clues that have not been handed out before. */
  take(rddId: number): Clue[] {
    if (this.isEmpty) return [];
    const clues = [caveat(rddId, 'hidden'), ...this.pending];
    this.pending.clear();
    if (this.overflowAt !== undefined) clues.push(caveat(this.overflowAt, 'tooManyKeys'));
    return clues;
  }

  private note(clue: Clue): void {
    this.isEmpty = false;
    // Lines come in input order, so those that find no room would have been past the limit.
    if (this.pending.size <= Math.max(MAX_KEYS, this.limit)) this.pending.add(clue);
    else if (clue.kind === 'key') this.overflowAt = clue.rddId;
  }
}

/** Follows an RDD that hides which elements each of its own was made from, as `mapPartitions` does. */
export class TrailFollower<T> extends Follower<T> {
  constructor(
    source: PullIterator<T>,
    rddId: number,
    replay: Replay,
    private readonly trail: Trail,
  ) {
    super(source, rddId, replay);
  }

  protected override findClues(): readonly Clue[] {
    return this.trail.take(this.rddId);
  }
}
