// Finds the numbers at given ranks, exactly, with no sort of them all and no shuffle. Pivots cut the numbers into
// cells, and a count of each cell tells which ones hold the wanted ranks. A sample of those cells gives the next
// pivots, until so few numbers are left in them that they can be fetched and sorted.

import { sum } from '../../base/sum.ts';
import { applyOperation, type Operation } from '../../core/rdd/operator.ts';
import { UserError } from '../../core/support/errors.ts';
import type { PullIterator } from '../../core/support/iterators.ts';
import type { TaskContext } from '../../core/task/task-context.ts';
import { countInCells, takeFromCells } from '../operators/selection.ts';

/** Applies an operation to all the blocks of numbers. On the driver that is a job, which it yields to wait for it. */
export type Pass<Wait> = (operation: Operation<Float64Array, Float64Array>) => Generator<Wait, Float64Array[], void>;

/** How many numbers may be held at once: 8 MiB. */
const MOST_FETCHED = 2 ** 20;
/** A round leaves about two cells' worth of numbers for each rank, so there must be many more pivots than ranks. */
const PIVOTS_PER_RANK = 32;
const FEWEST_PIVOTS = 256;
/** `selectRank` sorts what is left after so many rounds, or once so few numbers are left. */
const [MOST_ROUNDS, FEW_NUMBERS] = [48, 32];

/** How many numbers each cell has. See `cellOf`. */
interface Cells {
  readonly pivots: Float64Array;
  readonly counts: Float64Array;
}

export function* countCells<Wait>(pass: Pass<Wait>, pivots = new Float64Array(0)): Generator<Wait, Cells, void> {
  const counts = new Float64Array(2 * pivots.length + 2);
  for (const partial of yield* pass(countInCells(pivots))) {
    for (let cell = 0; cell < counts.length; cell++) counts[cell] += partial[cell];
  }
  return { pivots, counts };
}

/** The quantiles of the numbers that `cells` counts. There must be at least one. */
export function* selectQuantiles<Wait>(
  pass: Pass<Wait>,
  cells: Cells,
  shares: readonly number[],
): Generator<Wait, number[], void> {
  const places = shares.map(share => (sum(cells.counts) - 1) * share);
  const ranks = places.flatMap(place => [Math.floor(place), Math.ceil(place)]);
  const found = yield* selectRanks(pass, cells, ranks);
  return places.map(place => quantileAt(place, rank => found.get(rank) as number));
}

/** The same within one task, for numbers that `read` gives anew for each pass. Nothing has to be waited for. */
export function quantileOfBlocks(read: () => PullIterator<Float64Array>, share: number, task: TaskContext): number {
  // biome-ignore lint/correctness/useYield: a pass within a task has no job to wait for
  const pass: Pass<never> = function* (operation) {
    return applyOperation(operation, read(), 0, task).toArray();
  };
  const cells = countCells(pass).next().value;
  return selectQuantiles(pass, cells, [share]).next().value[0];
}

/** The number at a place that may lie between two ranks. */
export function quantileAt(place: number, numberAt: (rank: number) => number): number {
  const [low, high, fraction] = [numberAt(Math.floor(place)), numberAt(Math.ceil(place)), place % 1];
  return low === high ? low : low * (1 - fraction) + high * fraction;
}

/** The number that a sort would put at `rank`. This is quickselect, which reorders the numbers. */
export function selectRank(numbers: Float64Array, rank: number): number {
  let [from, to] = [0, numbers.length];
  // NaN and the two zeros need the order of a sort. So does the rest if the pivots have been bad too often.
  for (let rounds = numbers.includes(Number.NaN) ? 0 : MOST_ROUNDS; rounds > 0 && to - from > FEW_NUMBERS; rounds--) {
    const samples = [numbers[from], numbers[(from + to) >>> 1], numbers[to - 1]];
    const pivot = Math.max(Math.min(samples[0], samples[1]), Math.min(Math.max(samples[0], samples[1]), samples[2]));
    const equalFrom = moveForward(numbers, from, to, pivot, 0);
    if (rank < equalFrom) to = equalFrom;
    else {
      const equalTo = moveForward(numbers, equalFrom, to, pivot, 1);
      if (rank >= equalTo) from = equalTo;
      else if (pivot !== 0) return pivot;
      else [from, to, rounds] = [equalFrom, equalTo, 0];
    }
  }
  return numbers.subarray(from, to).sort()[rank - from];
}

/** Moves the numbers below `pivot`, and those equal to it if `withEqual` is 1, to the front. Returns where they end. */
function moveForward(numbers: Float64Array, from: number, to: number, pivot: number, withEqual: number): number {
  let end = from;
  for (let at = from; at < to; at++) {
    // The processor could not predict a branch here.
    const number = numbers[at];
    numbers[at] = numbers[end];
    numbers[end] = number;
    end += +(number < pivot) | (withEqual & +(number === pivot));
  }
  return end;
}

/** The number at each of `ranks`, which count from 0. As everywhere, NaN comes last. */
export function* selectRanks<Wait>(
  pass: Pass<Wait>,
  firstCells: Cells,
  ranks: readonly number[],
  mostFetched = MOST_FETCHED,
): Generator<Wait, Map<number, number>, void> {
  const found = new Map<number, number>();
  const rising = [...new Set(ranks)].sort((a, b) => a - b);
  for (let cells = firstCells; ; ) {
    const { pivots } = cells;
    const { isWanted, total, places } = locate(rising, cells, found);
    if (places.size === 0) return found;
    const isLast = total <= mostFetched;
    const step = isLast ? 1 : Math.ceil(total / Math.max(FEWEST_PIVOTS, PIVOTS_PER_RANK * places.size));
    const taken = sorted(yield* pass(takeFromCells(pivots, isWanted, step)));
    if (isLast ? taken.length !== total : taken.length === 0) throw changed();
    if (isLast) {
      for (const [rank, place] of places) found.set(rank, taken[place]);
      return found;
    }
    const bounds = pivots.filter((_, i) => isWanted[2 * i] || isWanted[2 * i + 2]);
    cells = yield* countCells(pass, Float64Array.from(new Set(sorted([bounds, taken]))));
    if (sum(cells.counts) !== sum(firstCells.counts)) throw changed();
  }
}

/**
 * Adds to `found` the ranks whose cell has only one value. Of the others it marks the cells, and gives each its place
 * among all the numbers in those.
 */
function locate(rising: readonly number[], { pivots, counts }: Cells, found: Map<number, number>) {
  const isWanted = new Uint8Array(counts.length);
  const places = new Map<number, number>();
  let total = 0;
  let cell = 0;
  let below = 0;
  for (const rank of rising.filter(each => !found.has(each))) {
    while (below + counts[cell] <= rank) below += counts[cell++];
    if (cell % 2 === 1) found.set(rank, pivots[cell >> 1] ?? Number.NaN);
    else {
      if (!isWanted[cell]) total += counts[cell];
      isWanted[cell] = 1;
      places.set(rank, total - counts[cell] + rank - below);
    }
  }
  return { isWanted, total, places };
}

function sorted(arrays: readonly Float64Array[]): Float64Array {
  const all = new Float64Array(arrays.reduce((length, array) => length + array.length, 0));
  let at = 0;
  for (const array of arrays) {
    all.set(array, at);
    at += array.length;
  }
  return all.sort();
}

function changed(): UserError {
  return new UserError('UNSTABLE_RDD', 'A partition was lost, and has other numbers now that it is computed again.', {
    hint: 'Try again, or checkpoint() the RDD first.',
  });
}
