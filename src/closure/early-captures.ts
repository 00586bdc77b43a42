// A function may be captured before the declaration of a variable that it uses has run. Node 20 and the prompt then
// show the variable as undefined. That is found out when the function is sent, because the variable has a value by then.
import { UserError } from '../core/support/errors.ts';
import { errors } from '../i18n/messages/errors.ts';
import { isDeclaredWithValue, scopesOf } from './inspector.ts';
import { variableOf } from './scope-values.ts';

/** An outer variable of `f` that was undefined when `f` was given to the method `op`. */
export interface UndefinedVariable {
  readonly f: object;
  readonly name: string;
  readonly op: string;
}

let noted: UndefinedVariable[] | undefined;

export function noteUndefined(variable: UndefinedVariable): void {
  noted?.push(variable);
}

/** Calls `capture`, and adds the undefined variables that it meets to `found`. */
export function notingUndefined<Result>(found: UndefinedVariable[], capture: () => Result): Result {
  const outer = noted;
  noted = found;
  try {
    return capture();
  } finally {
    noted = outer;
  }
}

/** A `let` that is declared without a value may rightly get one later. The function then keeps the `undefined`. */
export function checkCapturedInTime({ f, name, op }: UndefinedVariable): void {
  if (variableOf(f, name) === undefined) return;
  const isGlobal = scopesOf(f).find(scope => Object.hasOwn(scope, name)) === globalThis;
  // The prompt keeps a constant as a global with a getter.
  const isConstantGlobal = Object.getOwnPropertyDescriptor(globalThis, name)?.get !== undefined;
  if (isGlobal ? isConstantGlobal : isDeclaredWithValue(f, name)) throw capturedTooEarly(op, name);
}

export function capturedTooEarly(op: string, name: string): UserError {
  return new UserError('CANNOT_TRAVEL', errors.capturedTooEarly(op, name), { hint: errors.declareFirst });
}
