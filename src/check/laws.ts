// Spark merges values in any grouping and order. Here a merging function is tried against the laws that make that safe.

import type { Merging } from '../core/observer.ts';
import { preview } from '../core/support/text.ts';
import { decode } from '../serializer/decoder.ts';
import { encode } from '../serializer/encoder.ts';
import { areAlike, type Digest, digestOf } from './digest.ts';
import { EXAMPLE_LENGTH } from './probes.ts';

type Law = 'zero' | 'associativity' | 'commutativity' | 'combiners';

/** A value, with the calls that gave it: `f(f(1, 2), 3)`. */
interface Term {
  readonly text: string;
  readonly value: string;
  readonly digest: Digest;
}

interface Computed extends Term {
  /** The functions may change what they are given, so each call gets a copy. */
  copy(): unknown;
}

/** Two terms that should be equal and are not. */
interface Breach {
  readonly law: Law;
  readonly terms: readonly [Term, Term];
}

/** Of a group, so many of the shortest values are tried. */
const VALUES_TRIED = 5;

/**
 * The shortest example for each law that the values of some group break. "rounding" says that they break none but by
 * the last digits of fractions.
 */
export function testLaws(merging: Merging, groups: readonly unknown[][]): Breach[] | 'rounding' {
  const equations = groups.flatMap(values => equationsOf(merging, values));
  const broken = equations.filter(({ terms: [a, b] }) => !areAlike(a.digest, b.digest));
  const isSum = groups.length > 0 && groups.every(values => addsNumbers(merging, values));
  const length = ({ terms }: Breach): number => terms[0].text.length + terms[1].text.length;
  const shortest = (law: Law): Breach[] =>
    broken
      .filter(breach => breach.law === law)
      .sort((a, b) => length(a) - length(b))
      .slice(0, 1);
  const basic = [...shortest('zero'), ...(isSum ? [] : shortest('associativity')), ...shortest('commutativity')];
  const breaches = basic.length > 0 ? basic : shortest('combiners');
  const rounds = isSum || equations.some(({ terms: [a, b] }) => a.digest.exact !== b.digest.exact);
  return breaches.length === 0 && rounds ? 'rounding' : breaches;
}

function equationsOf({ zero, create, add, merge }: Merging, group: unknown[]): Breach[] {
  const values = group.map(value => term(value)).sort((a, b) => a.text.length - b.text.length);
  const isOneFunction = add === merge;
  const start = zero && term(zero.value);
  const f = (a: Computed, b: Computed): Computed => call(isOneFunction ? 'f' : 'merge', merge, a, b);
  // What a task has made of one value.
  const partial = (value: Computed): Computed =>
    isOneFunction ? value : term(create ? create(value.copy()) : add(start?.copy(), value.copy()));
  const equations: Breach[] = [];
  const demand = (law: Law, sides: () => [Term, Term]): void => {
    try {
      equations.push({ law, terms: sides() });
    } catch {
      // A function need not accept values in a combination that no job would give it.
    }
  };
  const tried = values.slice(0, VALUES_TRIED);
  for (const a of tried) {
    if (start) demand('zero', () => [f(start, partial(a)), partial(a)]);
    for (const b of tried.filter(each => each !== a)) {
      demand('commutativity', () => [f(partial(a), partial(b)), f(partial(b), partial(a))]);
      if (!isOneFunction) demand('combiners', () => [call('add', add, partial(a), b), f(partial(a), partial(b))]);
      for (const c of tried.filter(each => each !== a && each !== b)) {
        demand('associativity', () => {
          const [x, y, z] = [a, b, c].map(partial);
          return [f(f(x, y), z), f(x, f(y, z))];
        });
      }
    }
  }
  return equations;
}

function addsNumbers({ add, merge }: Merging, values: unknown[]): boolean {
  const [a, b = a] = values;
  return (
    typeof a === 'number' &&
    typeof b === 'number' &&
    add(a, b) === a + b &&
    merge(b, a) === a + b &&
    merge(0.5, 0.25) === 0.75
  );
}

function term(value: unknown, text?: string): Computed {
  const bytes = encode(value);
  const shown = preview(value, EXAMPLE_LENGTH);
  return { text: text ?? shown, value: shown, digest: digestOf(value), copy: () => decode(bytes) };
}

function call(name: string, f: Merging['merge'], a: Computed, b: Computed): Computed {
  return term(f(a.copy(), b.copy()), `${name}(${a.text}, ${b.text})`);
}
