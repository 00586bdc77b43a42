// Answers from the getters that `src/browser/scopes` attaches to the learner's functions.
import type * as node from '../../../closure/inspector.ts';
import { boundParts, gettersOf } from '../../scopes/function-scopes.ts';

/** As on Node 24, reading a `const` or `let` throws if its declaration has not run. */
export const scopesOf: typeof node.scopesOf = f => {
  const locals = Object.entries(gettersOf.get(f) ?? {}).map(([name, get]) => [name, { get, enumerable: true }]);
  return [Object.defineProperties({}, Object.fromEntries(locals)), globalThis];
};

/** The getters already refuse a local variable that is read too early, and they know every name. */
export const sourceAround: typeof node.sourceAround = () => ['', ''];

export const enclosingFunctionOf: typeof node.enclosingFunctionOf = () => undefined;

export const boundPartsOf: typeof node.boundPartsOf = f => boundParts.get(f);

export const withoutBreakpoints: typeof node.withoutBreakpoints = body => body();
