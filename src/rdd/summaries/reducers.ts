// How each kind of aggregate turns values into a result. The state of a key is plain data, so that it can be shuffled.

import { copyOf } from '../../core/shuffle/pairs.ts';
import { badArgument } from '../../core/support/arguments.ts';
import { detachKey } from '../../core/support/keys.ts';
import { compareValues, rankOf } from '../../core/support/order.ts';
import { StatCounter } from '../statistics/stat-counter.ts';
import type { AggregateKind } from './agg.ts';
import { DISTINCT_VALUES, QUANTILE } from './kept-values.ts';
import { addToSum, mergeSums, type Sum, sumOf, valueOfSum } from './sums.ts';

/** An aggregate as it travels to the tasks, without its function. */
export interface SummaryColumn {
  readonly name: string;
  readonly kind: AggregateKind;
  readonly share?: number;
}

/** No method sees a missing value. `add` and `merge` may change and return their first argument. */
export interface Reducer<V = unknown, State = unknown> {
  /** Checks what the user's function gave, and returns the part of it that is needed. */
  accept(value: unknown, column: SummaryColumn): V;
  start(value: V): State;
  add(state: State, value: V): State;
  merge(a: State, b: State): State;
  result(state: State, column: SummaryColumn): unknown;
  /** Set if the state grows with the values. It moves a large state to files that only this task can read. */
  spill?(state: State): void;
}

type Numeric = number | bigint;

function asNumeric(value: unknown, { name }: SummaryColumn): Numeric {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  const hint =
    typeof value === 'string'
      ? 'Convert it with Number(), or read a CSV file with { inferSchema: true }.'
      : 'Convert it with Number(), which makes 1 or 0 of a boolean, and milliseconds of a Date.';
  throw badArgument(`Each value for "${name}"`, 'a number or null', value, hint);
}

function asDouble(value: unknown, column: SummaryColumn): number {
  return typeof value === 'number' ? value : Number(asNumeric(value, column));
}

/** The user's function may reuse an object, and a piece of a line would keep its whole chunk alive. */
function toKeep(value: unknown): unknown {
  return typeof value === 'object' ? copyOf(value) : detachKey(value);
}

/** A column of JSON has BigInts only where numbers would lose digits, so the two may meet. */
function plus(a: Numeric, b: Numeric): Numeric {
  const isWhole = (n: Numeric): boolean => typeof n === 'bigint' || Number.isInteger(n);
  return isWhole(a) && isWhole(b) ? BigInt(a) + BigInt(b) : Number(a) + Number(b);
}

function itself<T>(value: T): T {
  return value;
}

const COUNT: Reducer<number, number> = {
  accept: () => 1,
  start: itself,
  add: count => count + 1,
  merge: (a, b) => a + b,
  result: itself,
};

const startSum = (value: Numeric): Sum | bigint => (typeof value === 'bigint' ? value : sumOf(value));
const endSum = (sum: Sum | bigint): Numeric => (typeof sum === 'bigint' ? sum : valueOfSum(sum));

const SUM: Reducer<Numeric, Sum | bigint> = {
  accept: asNumeric,
  start: startSum,
  add: (sum, value) =>
    typeof sum !== 'bigint' && typeof value !== 'bigint' ? addToSum(sum, value) : startSum(plus(endSum(sum), value)),
  merge: (a, b) =>
    typeof a !== 'bigint' && typeof b !== 'bigint' ? mergeSums(a, b) : startSum(plus(endSum(a), endSum(b))),
  result: endSum,
};

const MEAN: Reducer<number, [sum: Sum, count: number]> = {
  accept: asDouble,
  start: value => [sumOf(value), 1],
  add(state, value) {
    addToSum(state[0], value);
    state[1]++;
    return state;
  },
  merge: (a, b) => [mergeSums(a[0], b[0]), a[1] + b[1]],
  result: ([sum, count]) => valueOfSum(sum, count),
};

const STDEV: Reducer<number, StatCounter> = {
  accept: asDouble,
  start: value => new StatCounter().add(value),
  add: (counter, value) => counter.add(value),
  merge: (a, b) => a.merge(b),
  result: counter => (counter.count > 1 ? counter.sampleStdev : null),
};

/** `sign` is 1 for the largest value, and -1 for the smallest. */
function extreme(sign: number): Reducer {
  const better = (best: unknown, value: unknown): unknown =>
    sign * compareValues(value, best) > 0 ? toKeep(value) : best;
  const accept = (value: unknown): unknown => {
    // This throws for a value that has no order, even if it is the only one of its group.
    if (typeof value !== 'number') rankOf(value);
    return value;
  };
  return { accept, start: toKeep, add: better, merge: better, result: itself };
}

export const REDUCERS: Readonly<Record<AggregateKind, Reducer>> = {
  count: COUNT,
  countDistinct: { ...DISTINCT_VALUES, accept: toKeep },
  sum: SUM,
  mean: MEAN,
  stdev: STDEV,
  min: extreme(-1),
  max: extreme(1),
  quantile: { ...QUANTILE, accept: asDouble },
};
