// A function may be captured before the declaration of a variable that it uses has run. Node 20 and the prompt then
// show the variable as undefined. That is found out when the function is sent, because the variable has a value by then.
import { UserError } from '../core/support/errors.ts';
import { errors } from '../i18n/messages/errors.ts';
import { scopesOf, sourceAround } from './inspector.ts';
import { asPattern } from './reassigned-exports.ts';
import { variableOf } from './scope-values.ts';

/** An outer variable of `f` that was undefined when `f` was given to the method `op`. */
export interface UndefinedVariable {
  readonly f: object;
  readonly name: string;
  readonly op: string;
}

const DECLARATION = /\b(const|class|let|var)\s+([\w$]+)(\s*=(?!\s*(?:undefined|void 0)))?/g;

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
  if (isGlobal ? isDeclaredAtPrompt(f, name) : isDeclaredWithValue(f, name)) throw capturedTooEarly(op, name);
}

/** The prompt keeps a constant as a global with a getter. It compiles `let x = 1` to `__declare("x"), x = 1`. */
function isDeclaredAtPrompt(f: object, name: string): boolean {
  if (Object.getOwnPropertyDescriptor(globalThis, name)?.get) return true;
  const word = asPattern(name);
  const declaration = new RegExp(`__declare\\([^)]*"${word}"[^;]*?[ ,]${word}\\s*=(?!\\s*undefined)`);
  return declaration.test(sourceAround(f)[1]);
}

/**
 * Whether a variable is a constant, or a `let` that is declared with a value below the function. V8 does not say how a
 * variable was declared, so every declaration of the name in the file must be of these kinds.
 */
function isDeclaredWithValue(f: object, name: string): boolean {
  const [above, below] = sourceAround(f);
  const declarations = [...(above + below).matchAll(DECLARATION)].filter(match => match[2] === name);
  const hasValue = ({ 1: kind, 3: initializer, index }: RegExpExecArray): boolean =>
    kind === 'const' || kind === 'class' || (kind === 'let' && initializer !== undefined && index > above.length);
  return declarations.length > 0 && declarations.every(hasValue);
}

export function capturedTooEarly(op: string, name: string): UserError {
  return new UserError('CANNOT_TRAVEL', errors.capturedTooEarly(op, name), { hint: errors.declareFirst });
}
