/** Where an error first passed through an operator, and the element that the operator was working on. */
export interface Blame {
  error: unknown;
  /** The iterator whose function threw. */
  culprit: object;
  /** The RDD or operation that answers for it, as `blamedOn` was told. */
  owner: object | undefined;
  /** Absent when the function works on a whole partition. */
  element?: { value: unknown };
}

let latest: Blame | undefined;
const owners = new WeakMap<object, object>();

/**
 * Notes who is to blame for `error` and returns it, to be thrown on. The error itself stays as it is, since a
 * user's `catch` further up may want it. Of the operators that it passes, the first is kept.
 */
export function blame(error: unknown, culprit: object, element?: { value: unknown }): unknown {
  if (!latest || latest.error !== error) latest = { error, culprit, owner: undefined, element };
  latest.owner ??= owners.get(culprit);
  return error;
}

/** As `blame`, for a loop that consumes `source`. That knows where the element is from, but is not at fault. */
export function blameConsumer(error: unknown, source: { origins(): unknown }, value: unknown): unknown {
  return blame(error, { origins: () => source.origins() }, { value });
}

/** As `blame`, for a function that returns an iterator. A generator throws later, but for the same element. */
export function blameExpansion(error: unknown, culprit: object, value: unknown): unknown {
  if (!latest?.owner && !latest?.element) latest = undefined;
  return blame(error, culprit, { value });
}

/** Builds an iterator for whose errors `owner` answers, whether they come now or when it is pulled. */
export function blamedOn<Elements extends object>(owner: object, build: () => Elements): Elements {
  try {
    const elements = build();
    if (!owners.has(elements)) owners.set(elements, owner);
    return elements;
  } catch (error) {
    owners.set(owner, owner);
    throw blame(error, owner);
  }
}

/** What was noted about `error`, if anything. Forgets it. */
export function takeBlame(error: unknown): Blame | undefined {
  const noted = latest;
  latest = undefined;
  return noted?.error === error ? noted : undefined;
}
