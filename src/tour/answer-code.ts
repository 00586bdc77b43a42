// At the prompt, an answer is spread over many entries, among experiments and other exercises. This picks out the
// statements that it needs, so that they can run on their own when they are graded. Where the text leaves a doubt, the
// statement is kept.
import { statementsOf } from '../shell/prompt/syntax.ts';
import { factsOf, isPath, type StatementFacts } from './statement-facts.ts';

interface Statement extends StatementFacts {
  readonly code: string;
}

/** Code can depend on a change to one of these without naming it. */
const SHARED = ['globalThis', 'Array', 'Map', 'Set', 'String', 'Number', 'Object', 'RDD'];
const FUNCTION_NAME = /^((?:async\s+)?function[\s*]+)([^\s(<]+)/;

/** `entries` are all that have run without failing, in order. */
export function codeOfAnswer(entries: readonly string[]): string {
  return codeFor(['answer', 'sc', ...SHARED], entries.flatMap(parseEntry));
}

/** At the prompt, an answer and its checks can use what the exercise's step has declared. This is that code. */
export function codeFromStep(entries: readonly string[], programs: readonly string[]): string {
  if (entries.length === 0) return '';
  const names = programs.flatMap(program => {
    const statements = parseEntry(program);
    const own = new Set(['answer', 'sc', ...statements.flatMap(({ declares }) => declares)]);
    return statements.flatMap(({ uses }) => uses).filter(name => !own.has(name));
  });
  // A second save to the same folder would fail.
  const written = programs.flatMap(parseEntry).flatMap(({ changes }) => changes.filter(isPath));
  return codeFor(
    names.filter(name => !written.includes(name)),
    entries.flatMap(parseEntry),
  );
}

function parseEntry(entry: string): Statement[] {
  return statementsOf(entry).map(({ start, end }) => {
    const code = entry
      .slice(start, end)
      .replace(/^export (default )?/, '')
      .replace(/;?$/, ';');
    return { code, ...factsOf(code) };
  });
}

function codeFor(names: readonly string[], statements: readonly Statement[]): string {
  const end = statements.length;
  const changes = statements.map((_, at) => changedBy(statements, at));
  const needed = new Set<number>();
  const seen = new Set<string>();
  /** Adds the declaration that a name had just before statement number `time`, and all changes to that variable. */
  const need = (name: string, time: number): void => {
    if (seen.has(`${name} ${time}`)) return;
    seen.add(`${name} ${time}`);
    const declaration = declarationOf(statements, name, time);
    for (let at = Math.max(declaration, 0); at < end; at++) {
      const { declares, uses, usesLater, isFunction } = statements[at];
      if (at > declaration && declares.includes(name)) {
        // A function can be used above its declaration.
        if (declaration < 0 && isFunction) need(name, at + 1);
        return;
      }
      if (at !== declaration && !changes[at].has(name)) continue;
      needed.add(at);
      for (const used of uses) if (!isFunction || !usesLater.includes(used)) need(used, at);
      for (const used of usesLater) for (const when of [time, end]) need(used, when);
    }
  };
  for (const name of names) need(name, end);
  return withoutHoisting(statements.filter((_, at) => needed.has(at))).join('\n');
}

/** The index of the last declaration of `name` before statement number `time`, or -1. */
function declarationOf(statements: readonly Statement[], name: string, time: number): number {
  return statements.findLastIndex(({ declares }, at) => at < time && declares.includes(name));
}

/** The variables that a statement may change, by itself or through the functions that it calls. */
function changedBy(statements: readonly Statement[], at: number): Set<string> {
  const statement = statements[at];
  if (statement.isFunction) return new Set();
  const declared = (name: string): Statement | undefined => statements[declarationOf(statements, name, at)];

  const changed = new Set(statement.changes);
  let { changesIndirectly } = statement;
  const reached = new Set(statement.uses);
  for (const name of reached) {
    // A call of an answer is only a test of it.
    const declaration = name === 'answer' ? undefined : declared(name);
    if (!declaration) continue;
    changesIndirectly ||= declaration.changesIndirectly;
    for (const each of declaration.changes)
      if (declaration.usesLater.includes(each) || (declaration.isFunction && isPath(each))) changed.add(each);
    for (const each of declaration.uses) reached.add(each);
  }
  if (changesIndirectly) {
    for (const name of reached) if (name !== 'answer' && declared(name)?.hasContents) changed.add(name);
  }
  for (const name of changed) for (const original of declared(name)?.aliasOf ?? []) changed.add(original);
  return changed;
}

/** In one piece of code, a function that redefines a name would be hoisted above the uses of the earlier definition. */
function withoutHoisting(statements: readonly Statement[]): string[] {
  return statements.map(({ code, declares: [name] }, at) =>
    declarationOf(statements, name, at) < 0 ? code : code.replace(FUNCTION_NAME, 'let $2 = $1'),
  );
}
