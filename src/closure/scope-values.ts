// A `const`, `let` or `class` has no value until its declaration has run. In the debugger's view of a scope, Node 20
// shows it as undefined, and Node 24 throws when it is read.
import { scopesOf } from './inspector.ts';

/** The present value of one outer variable of a function. */
export function variableOf(f: object, name: string): unknown {
  const scope = scopesOf(f).find(each => Object.hasOwn(each, name));
  return scope && readVariable(scope, name);
}

/** Returns what `ifUndeclared` gives if Node says that the variable's declaration has not run yet. */
export function readVariable(
  scope: Record<string, unknown>,
  name: string,
  ifUndeclared: () => unknown = () => undefined,
): unknown {
  try {
    return scope[name];
  } catch (error) {
    // What a global's getter throws is the program's own error.
    if (scope === globalThis) throw error;
    return ifUndeclared();
  }
}
