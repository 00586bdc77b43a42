/** Where an error first passed through an operator, and the element that the operator was working on. */
export interface Blame {
  error: unknown;
  /** The iterator, or the RDD, whose function threw. */
  culprit: object;
  /** Absent when the function works on a whole partition. */
  element?: { value: unknown };
}

let latest: Blame | undefined;

/**
 * Notes who is to blame for `error` and returns it, to be thrown on. The error itself stays as it is, since a
 * user's `catch` further up may want it. Of the operators that it passes, the first is kept.
 */
export function blame(error: unknown, culprit: object, element?: { value: unknown }): unknown {
  if (!latest || latest.error !== error) latest = { error, culprit, element };
  return error;
}

/** What was noted about `error`, if anything. Forgets it. */
export function takeBlame(error: unknown): Blame | undefined {
  const noted = latest;
  latest = undefined;
  return noted?.error === error ? noted : undefined;
}
