import { END, type PullIterator, pullWith, settled } from '../../base/iterators.ts';
import type { Value } from '../../base/types.ts';
import { InterruptibleIterator } from '../interruptible-iterator.ts';
import type { TaskContext } from '../task-context.ts';
import { ELEMENTWISE, operator } from './operator.ts';

export const map = operator(
  'map',
  <T, U extends Value>(f: (element: T) => U) =>
    (elements: PullIterator<T>) =>
      elements.map(f),
  ELEMENTWISE,
);

export const filter = operator(
  'filter',
  <T>(keep: (element: T) => unknown) =>
    (elements: PullIterator<T>) =>
      elements.filter(keep),
  ELEMENTWISE,
);

export const flatMap = operator(
  'flatMap',
  <T, U extends Value>(f: (element: T) => Iterable<U>) =>
    (elements: PullIterator<T>) =>
      elements.flatMap(f),
  ELEMENTWISE,
);

export const keyBy = operator(
  'keyBy',
  <T, K>(keyOf: (element: T) => K) =>
    (elements: PullIterator<T>) =>
      elements.map((element): [K, T] => [settled(keyOf(element)), element]),
  ELEMENTWISE,
);

export const mapPartitions = operator(
  'mapPartitions',
  <T, U>(f: (elements: PullIterator<T>) => Iterable<U>) =>
    (elements: PullIterator<T>) =>
      f(elements),
);

export const mapPartitionsWithIndex = operator(
  'mapPartitionsWithIndex',
  <T, U>(f: (index: number, elements: PullIterator<T>) => Iterable<U>) =>
    (elements: PullIterator<T>, index: number) =>
      f(index, elements),
);

export const glom = operator(
  'glom',
  <T>() =>
    function* (elements: PullIterator<T>) {
      yield elements.toArray();
    },
);

/** Partition k of n numbers its elements k, n + k, 2n + k and so on. */
export const zipWithUniqueId = operator(
  'zipWithUniqueId',
  <T>(numPartitions: number) =>
    (elements: PullIterator<T>, index: number) => {
      let count = 0;
      return elements.map((element): [T, number] => [element, count++ * numPartitions + index]);
    },
  ELEMENTWISE,
);

/** Where slice `index` of `slices` starts among `length` items. The product can pass 2^53, hence the BigInts. */
export function sliceStart(index: number, length: number, slices: number): number {
  return Number((BigInt(index) * BigInt(length)) / BigInt(slices));
}

/** One slice of the `length` numbers from `start` on. */
export const range = operator(
  'range',
  (start: number, step: number, length: number, slices: number) =>
    (_: PullIterator<unknown>, index: number, task: TaskContext) => {
      let position = sliceStart(index, length, slices);
      const end = sliceStart(index + 1, length, slices);
      return new InterruptibleIterator(
        task,
        pullWith(() => (position < end ? start + step * position++ : END)),
      );
    },
);
