import { Random } from '../../base/random.ts';
import { ELEMENTWISE, operator, type PartitionFunction } from '../../core/rdd/operator.ts';
import { UserError } from '../../core/support/errors.ts';
import { KeyMap } from '../../core/support/key-map.ts';
import { preview } from '../../core/support/text.ts';
import type { Pair, Value } from '../../core/support/types.ts';

// Each partition draws from its own stream of the seed, so a rerun of a task draws the same sample.

/** Keeps the elements whose draw falls in a range. Ranges that do not overlap share no element. */
export const sampleRange = operator(
  'sample',
  <T>(from: number, to: number, seed: number): PartitionFunction<T, T> =>
    (elements, index) => {
      const random = new Random(seed, index);
      return elements.filter(() => {
        const draw = random.next();
        return draw >= from && draw < to;
      });
    },
  ELEMENTWISE,
);

export const sampleWithReplacement = operator(
  'sampleWithReplacement',
  <T extends Value>(mean: number, seed: number): PartitionFunction<T, T> =>
    (elements, index) => {
      const random = new Random(seed, index);
      return elements.flatMap(element => new Array<T>(random.poisson(mean)).fill(element));
    },
  ELEMENTWISE,
);

/** Takes `wanted[index]` of the `sizes[index]` elements of each partition. */
export const sampleExactly = operator(
  'takeSample',
  <T extends Value>(
    sizes: number[],
    wanted: number[],
    withReplacement: boolean,
    seed: number,
  ): PartitionFunction<T, T> =>
    (elements, index) => {
      const copies = copiesCounter(new Random(seed, index), sizes[index], wanted[index], withReplacement);
      return elements.flatMap(element => new Array<T>(copies()).fill(element));
    },
  ELEMENTWISE,
);

/** Each key has its own chance or, with replacement, its own mean number of copies. */
export const sampleByKey = operator(
  'sampleByKey',
  <K, V>(fractions: Pair<K, number>[], withReplacement: boolean, seed: number): PartitionFunction<Pair<K, V>, [K, V]> =>
    (pairs, index) => {
      const random = new Random(seed, index);
      const byKey = new KeyMap(fractions);
      return pairs.flatMap(([key, value]) => {
        const fraction = fractionOf(byKey, key);
        return Array.from(
          { length: withReplacement ? random.poisson(fraction) : Number(random.next() < fraction) },
          () => [key, value],
        );
      });
    },
  ELEMENTWISE,
);

/** How many elements of a key each partition has, and how many of them it is to give. */
export interface Stratum {
  readonly sizes: number[];
  readonly wanted: number[];
}

export const sampleByKeyExact = operator(
  'sampleByKeyExact',
  <K, V>(strata: Pair<K, Stratum>[], withReplacement: boolean, seed: number): PartitionFunction<Pair<K, V>, [K, V]> =>
    (pairs, index) => {
      const random = new Random(seed, index);
      const counters = new KeyMap(
        strata.map(([key, { sizes, wanted }]) => [
          key,
          copiesCounter(random, sizes[index], wanted[index], withReplacement),
        ]),
      );
      return pairs.flatMap(([key, value]) => Array.from({ length: counters.get(key)?.() ?? 0 }, () => [key, value]));
    },
  ELEMENTWISE,
);

/** How many elements of each key a partition has, in the order of `fractions`. */
export const stratumSizes = operator(
  'stratumSizes',
  <K>(fractions: Pair<K, number>[]): PartitionFunction<Pair<K, unknown>, number[]> =>
    pairs => {
      const places = new KeyMap(fractions.map(([key], place) => [key, place]));
      const sizes = fractions.map(() => 0);
      pairs.forEach(([key]) => {
        sizes[fractionOf(places, key)]++;
      });
      return [sizes];
    },
);

function fractionOf<K>(byKey: KeyMap<K, number>, key: K): number {
  const found = byKey.get(key);
  if (found !== undefined) return found;
  const hint =
    (typeof key !== 'object' || key === null) && byKey.get(String(key) as K) !== undefined
      ? `There is one for the string ${preview(String(key))}. The keys of an object are always strings, so pass a Map.`
      : 'Give one for every key; 0 leaves a key out.';
  throw new UserError('NO_FRACTION', `No fraction was given for the key ${preview(key)}.`, { hint });
}

/** A function to call once for each of `size` elements in turn. It says how often that one is in the sample. */
function copiesCounter(random: Random, size: number, wanted: number, withReplacement: boolean): () => number {
  const chosen = random.positions(size, wanted, withReplacement);
  let [position, next] = [0, 0];
  return () => {
    const first = next;
    while (chosen[next] === position) next++;
    position++;
    return next - first;
  };
}
