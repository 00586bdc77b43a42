import { UserError } from '../core/support/errors.ts';
import { interruptibly } from '../driver/interrupts.ts';
import { errors } from '../i18n/messages/errors.ts';
import { compile, DECLARE, type Entry, FINISHED, IMPORT_META, MAKE_CONSTANT } from './compile.ts';
import { abandonDeclarations, beginDeclaration, constants, defineGlobal, makeConstant } from './constants.ts';
import { isInterruption } from './errors.ts';
import type { Imports } from './imports.ts';
import { watchEffects } from './lost-effects.ts';
import { directoryOfImports, importedGlobals } from './reload.ts';
import { metaOf, runScript } from './scripts.ts';

/** What stands in call sites and stacks for code that was typed, as in spark-shell. */
export const CONSOLE = '<console>';

/** The shell, the engine and their libraries share the global scope with what is typed, and cannot work without these. */
const NEEDED = new Set(
  `process globalThis Buffer Object Function Array String Number BigInt Boolean Symbol Date RegExp Map Set WeakMap WeakSet
  Promise Math JSON Reflect Proxy Error TypeError Uint8Array`.split(/\s+/),
);

type Statements = AsyncGenerator<void, [unknown] | undefined>;

interface Evaluation {
  /** Undefined if the code ends in a declaration. A promise is left as it is. */
  readonly value: unknown;
  /** The globals that it declared. */
  readonly names: readonly string[];
}

let finishedCount = 0;

function noteFinished(count: number): void {
  finishedCount = count;
}

/** After `evaluate` has failed: how many statements of the JavaScript ran before the one that failed. */
export function statementsFinished(): number {
  return finishedCount;
}

/** Runs TypeScript in the global scope. Ctrl-C ends it with an error, and once `signal` aborts, no `await` goes on. */
export async function evaluate(code: string, filename = CONSOLE, signal?: AbortSignal): Promise<Evaluation> {
  finishedCount = 0;
  // A file that `-i` or `.load` runs has no scope of its own, so its `import.meta` is written into it.
  const importMeta = filename === CONSOLE ? IMPORT_META : `Object(${JSON.stringify(metaOf(filename))})`;
  const { js, isAsync, names, hasValue, imports, effects } = compile(code, filename, importMeta, importedGlobals);
  refuseNeededNames(names, imports);
  watchEffects(effects, filename, directoryOfImports());
  Object.defineProperties(globalThis, {
    [DECLARE]: { value: beginDeclaration },
    [FINISHED]: { value: noteFinished },
    [MAKE_CONSTANT]: { value: makeConstant },
  });
  abandonDeclarations();
  // Some of Node's globals, such as `crypto`, would ignore an assignment, and a plain `var` could not become a constant.
  for (const name of names) if (!constants.has(name)) defineGlobal(name, Reflect.get(globalThis, name));
  const result = runScript(js, code, filename, filename === CONSOLE ? undefined : filename);
  const value = isAsync
    ? (await runStatements((result as (entry: Entry) => Statements)(entryUntil(signal)), signal))?.[0]
    : result;
  for (const name of names) importedGlobals.delete(name);
  for (const [name, imported] of imports) importedGlobals.set(name, imported);
  return { value: hasValue ? value : undefined, names };
}

/** Importing one from Node, as in `import process from "node:process"`, leaves it as it is. */
function refuseNeededNames(names: readonly string[], imports: Imports): void {
  const isFromNode = (name: string): boolean => /^(node:)?(process|buffer)$/.test(imports.get(name)?.specifier ?? '');
  const name = names.find(each => NEEDED.has(each) && !isFromNode(each));
  if (name) throw new UserError('NEEDED_NAME', errors.neededName(name), { hint: errors.otherName });
}

/** Only the error of a cancelled job gets through to code that was given up, so that its `finally` runs. */
function entryUntil(signal: AbortSignal | undefined): Entry {
  const never = (): Promise<never> => new Promise(() => {});
  const waitFor = (value: unknown): Promise<unknown> =>
    Promise.resolve(value).then(
      result => (signal?.aborted ? never() : result),
      error => (signal?.aborted && !isInterruption(error) ? never() : Promise.reject(error)),
    );
  return {
    get isAbandoned() {
      return signal?.aborted === true;
    },
    waitFor: signal ? waitFor : value => value,
  };
}

/** A signal cannot break into code that a promise has resumed. So what follows a wait is started afresh, from here. */
async function runStatements(statements: Statements, signal?: AbortSignal): Promise<[unknown] | undefined> {
  while (!signal?.aborted) {
    const { done, value } = await interruptibly(() => statements.next());
    if (done) return value;
  }
  return undefined;
}
