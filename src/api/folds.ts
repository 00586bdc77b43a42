import type { Zero } from '../base/types.ts';
import * as operators from '../rdd/operators/actions.ts';
import type { RDD } from '../rdd/rdd.ts';
import { emptyCollection } from './actions.ts';

/** The actions that merge all elements into one value: each task merges its own, and the driver merges theirs. */
export class Folds {
  /**
   * Merges all elements with a function that must not depend on their grouping. An empty RDD is an error.
   *
   * @example
   * sc.parallelize([2, 3, 4]).reduce((a, b) => a * b) // 24
   */
  reduce<T>(this: RDD<T>, merge: (a: T, b: T) => T): T {
    const partials = this.context.runJob(this, operators.reduce(this.context.clean(merge)));
    if (partials.length === 0) throw emptyCollection();
    return partials.reduce((a, b) => merge(a, b));
  }

  /**
   * As `reduce`, starting from `zero`. A fresh copy of it starts each partition and the final merge, so it should
   * be neutral.
   *
   * @example
   * sc.parallelize([1, 2, 3], 2).fold(0, (a, b) => a + b) // 6
   * sc.parallelize([1, 2, 3], 2).fold(100, (a, b) => a + b) // 306
   */
  fold<T>(this: RDD<T>, zero: NoInfer<T>, merge: (a: T, b: T) => T): T {
    return aggregateWith(this, zero, merge, merge);
  }

  /**
   * As `fold`, with a result of another type: `add` takes an element in, and `merge` joins two partial results.
   * Both may change and return their first argument.
   *
   * @example
   * sc.parallelize([1, 2, 6]).aggregate([0, 0], ([sum, n], x) => [sum + x, n + 1], (a, b) => [a[0] + b[0], a[1] + b[1]]) // [9, 3]
   */
  aggregate<T, U extends Zero>(this: RDD<T>, zero: U, add: (sum: U, element: T) => U, merge: (a: U, b: U) => U): U {
    return aggregateWith(this, zero, add, merge);
  }
}

function aggregateWith<T, U>(rdd: RDD<T>, zero: U, add: (sum: U, element: T) => U, merge: (a: U, b: U) => U): U {
  const sc = rdd.context;
  const zeros = sc.snapshot(zero);
  return sc.runJob(rdd, operators.aggregate(zeros, sc.clean(add))).reduce((a, b) => merge(a, b), zeros.open());
}
