import type { Closure } from '../closure/closure.ts';
import { decode } from '../serializer/decoder.ts';
import { encode } from '../serializer/encoder.ts';
import type { Aggregator } from '../shuffle/combining.ts';

/** An aggregator as data. A key's first value is its combiner, unless `createCombiner` or `zero` says otherwise. */
export interface ShippedAggregator<V, C> {
  readonly createCombiner?: Closure<(value: V) => C>;
  readonly zero?: Closure<C>;
  readonly mergeValue: Closure<(combiner: C, value: V) => C>;
  readonly mergeCombiners: Closure<(a: C, b: C) => C>;
}

export function openAggregator<V, C>(shipped: ShippedAggregator<V, C>): Aggregator<V, C> {
  const mergeValue = shipped.mergeValue.open();
  const newZero = shipped.zero && copierOf(shipped.zero.open());
  const createCombiner = newZero
    ? (value: V): C => mergeValue(newZero(), value)
    : (shipped.createCombiner?.open() ?? (asItIs as (value: V) => C));
  return { createCombiner, mergeValue, mergeCombiners: shipped.mergeCombiners.open() };
}

function asItIs(value: unknown): unknown {
  return value;
}

/** Each key gets a zero of its own, since the functions may change it. */
function copierOf<C>(zero: C): () => C {
  if (Object(zero) !== zero) return () => zero;
  if (Array.isArray(zero) && zero.every(item => Object(item) !== item)) return () => zero.slice() as C;
  const bytes = encode(zero);
  return () => decode(bytes);
}
