import { isDate } from '../../base/values.ts';
import { ELEMENTWISE, operator, type PartitionFunction } from '../../core/rdd/operator.ts';
import { badArgument } from '../../core/support/arguments.ts';

/** What one must know of numbers or Dates in order to choose their buckets. */
interface Extent {
  min: number;
  max: number;
  /** How many have a place on an axis, and how many are null, NaN or infinite. */
  count: number;
  missing: number;
  /** Whether all are multiples of `unit`. */
  areWhole: boolean;
}

export type Axis = 'number' | 'date';

/** NaN for an element that has no place on the axis. */
function positionOf(element: unknown, axis: Axis): number {
  if (element === null || element === undefined) return Number.NaN;
  const fits = axis === 'date' ? isDate(element) : typeof element === 'number' || typeof element === 'bigint';
  if (fits) return Number(element);
  throw badArgument('Each element', `${axis === 'date' ? 'a Date' : 'a number'}, as the first is`, element);
}

export const positions = operator(
  'positions',
  (axis: Axis): PartitionFunction<unknown, number> =>
    elements =>
      elements.map(element => positionOf(element, axis)),
  ELEMENTWISE,
);

/** The elements that a plot draws: all of them if they are for a histogram, and otherwise the first `count`. */
export const plotted = operator(
  'plotted',
  (count: number): PartitionFunction<unknown, unknown> =>
    function* (elements) {
      let given = 0;
      let hasPairs = false;
      for (const element of elements) {
        yield element;
        hasPairs ||= Array.isArray(element);
        if (++given >= count && hasPairs) return;
      }
    },
);

export const extent = operator(
  'extent',
  (unit: number): PartitionFunction<number, Extent> =>
    numbers => {
      const found = { min: Infinity, max: -Infinity, count: 0, missing: 0, areWhole: true };
      numbers.forEach(value => {
        found[Number.isFinite(value) ? 'count' : 'missing']++;
        if (!Number.isFinite(value)) return;
        found.min = Math.min(found.min, value);
        found.max = Math.max(found.max, value);
        found.areWhole &&= value % unit === 0;
      });
      return [found];
    },
);
