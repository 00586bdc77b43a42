// Turns what the user typed into a script. Every edit stays on its line, so errors and call sites keep their numbers.
import type { AnyNode, ImportDeclaration, Program, VariableDeclaration } from 'acorn';
import { recursive } from 'acorn-walk';
import { boundNames } from '../base/ast.ts';
import { type Effect, findEffects, findImports, type Imports } from './imports.ts';
import { parseTypeScript, redefiningParser } from './parse.ts';

/** The names by which compiled code reaches `import()` and `import.meta`. */
export const IMPORT = '__import';
export const IMPORT_META = '__importMeta';
/** And those by which it tells `constants.ts` of its declarations. */
export const DECLARE = '__declare';
export const MAKE_CONSTANT = '__makeConstant';
/** It calls this after each statement but the last, with the number that have finished. */
export const FINISHED = '__finished';
const ENTRY = '__entry';

/** How code that awaits learns that the user has given it up. */
export interface Entry {
  readonly isAbandoned: boolean;
  /** What to await in place of `value`. */
  waitFor(value: unknown): unknown;
}

export interface Compiled {
  /**
   * A script whose value is that of the last expression. If it `isAsync`, its value is an async generator function
   * of an `Entry`, which yields after each statement that awaits and returns `[value]`.
   */
  readonly js: string;
  readonly isAsync: boolean;
  /** The variables, functions, classes and imports that it declares. They become globals. */
  readonly names: readonly string[];
  /** False if it ends in a declaration. */
  readonly hasValue: boolean;
  /** Those of its names that stand for modules or their exports. */
  readonly imports: Imports;
  readonly effects: readonly Effect[];
}

/** Input for the prompt or `-e`. Its declarations become globals, so that later input sees them and can redefine them. */
export function compile(code: string, filename: string, importMeta = IMPORT_META, imported?: Imports): Compiled {
  const { js, tree } = parseInput(code, filename);
  const edits = new Edits(js);
  const waits = rewriteModuleSyntax(tree, edits, '', importMeta);
  const isAsync = waits.length > 0;
  for (const wait of waits) {
    if (wait.type === 'AwaitExpression') edits.wrap(wait.argument, ` ${ENTRY}.waitFor((`, '))');
    if (wait.type === 'ForOfStatement') edits.wrap(wait.body, `{ if (${ENTRY}.isAbandoned) return; `, '}');
  }
  const statements = tree.body.map(withoutExport).filter(({ type }) => type !== 'EmptyStatement');
  const names = [...new Set(statements.flatMap(declaredNames))];
  const last = statements.at(-1);
  const hasValue = last !== undefined && !last.type.endsWith('Declaration');
  const facts = {
    isAsync,
    names,
    hasValue,
    imports: findImports(statements),
    effects: findEffects(js, tree, imported),
  };

  let prologue = names.length > 0 ? `var ${names.join(', ')}; ` : '';
  if (isAsync) prologue += `(async function* (${ENTRY}) { `;
  for (const [index, statement] of statements.entries()) {
    if (statement.type === 'VariableDeclaration') toAssignments(statement, edits);
    if (statement.type === 'ClassDeclaration')
      edits.wrap(statement, `;${callWithNames(DECLARE, statement)}, ${statement.id?.name} = `, ';');
    if (statement.type === 'FunctionDeclaration' && isAsync)
      prologue += `${callWithNames(DECLARE, statement)}; globalThis.${statement.id?.name} = ${statement.id?.name}; `;
    if (statement !== last) edits.replace(statement.end, statement.end, `;${FINISHED}(${index + 1});`);
    // Only there: anywhere else, a pause would let in events that the next statement is about to listen for.
    const awaits = waits.some(({ start }) => start >= statement.start && start < statement.end);
    if (awaits && statement !== last) edits.replace(statement.end, statement.end, ';yield;');
  }
  if (!isAsync) return { js: prologue + edits.apply(), ...facts };
  if (last?.type === 'ExpressionStatement') {
    edits.replace(last.start, last.start, ';return [(');
    edits.replace(js[last.end - 1] === ';' ? last.end - 1 : last.end, last.end, ')];');
  }
  return { js: `${prologue}${edits.apply()}\n})`, ...facts };
}

/** A program file, as the body of an async function. Its declarations stay its own. */
export function compileProgram(code: string, filename: string): Pick<Compiled, 'js' | 'effects'> {
  const { js, tree } = parseTypeScript(code, filename);
  const edits = new Edits(js);
  rewriteModuleSyntax(tree, edits, 'const ', IMPORT_META);
  return { js: edits.apply(), effects: findEffects(js, tree) };
}

function parseInput(code: string, filename: string): { js: string; tree: Program } {
  try {
    // As at Node's own prompt, `{ a: 1 }` is an object and not a block.
    if (/^\s*\{.*\}\s*$/s.test(code)) return parseTypeScript(`(${code})`, filename, redefiningParser());
  } catch {
    // It is a block after all.
  }
  return parseTypeScript(code, filename, redefiningParser());
}

class Edits {
  private readonly edits: { start: number; end: number; text: string }[] = [];

  constructor(readonly js: string) {}

  replace(start: number, end: number, text: string): void {
    this.edits.push({ start, end, text: text + this.js.slice(start, end).replace(/[^\n]/g, '') });
  }

  wrap({ start, end }: AnyNode, before: string, after: string): void {
    this.replace(start, start, before);
    this.replace(end, end, after);
  }

  apply(): string {
    let [result, done] = ['', 0];
    for (const { start, end, text } of this.edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
      result += this.js.slice(done, start) + text;
      done = end;
    }
    return result + this.js.slice(done);
  }
}

/** Imports become calls, and `export` is dropped. Returns where the top level awaits, inner places first. */
function rewriteModuleSyntax(tree: Program, edits: Edits, keyword: string, importMeta: string): AnyNode[] {
  const waits: AnyNode[] = [];
  recursive<{ inFunction: boolean }>(
    tree,
    { inFunction: false },
    {
      Function(node, _, walk) {
        for (const part of [...node.params, node.body]) walk(part, { inFunction: true });
      },
      AwaitExpression(node, state, walk) {
        walk(node.argument, state);
        if (!state.inFunction) waits.push(node);
      },
      ForOfStatement(node, state, walk) {
        for (const part of [node.left, node.right, node.body]) walk(part, state);
        if (node.await && !state.inFunction) waits.push(node);
      },
      ImportDeclaration(node) {
        waits.push(node);
        edits.replace(node.start, node.end, importAsCall(node, keyword));
      },
      ImportExpression(node, state, walk) {
        edits.replace(node.start, node.start + 'import'.length, IMPORT);
        walk(node.source, state);
      },
      MetaProperty(node) {
        if (node.meta.name === 'import') edits.replace(node.start, node.end, importMeta);
      },
    },
  );
  for (const statement of tree.body) {
    if (statement.type.startsWith('Export')) {
      const inner = withoutExport(statement);
      edits.replace(statement.start, inner === statement ? statement.end : inner.start, ';');
    }
  }
  return waits;
}

function importAsCall(declaration: ImportDeclaration, keyword: string): string {
  const { specifiers, source } = declaration;
  const module = `await ${IMPORT}(${source.raw})`;
  const statements = specifiers.map(specifier => {
    const { name } = specifier.local;
    if (specifier.type === 'ImportNamespaceSpecifier') return `${keyword}${name} = ${module};`;
    const { imported } = specifier.type === 'ImportSpecifier' ? specifier : { imported: undefined };
    const key = imported?.type === 'Identifier' ? imported.name : (imported?.value ?? 'default');
    return `${keyword}${name} = (${module})[${JSON.stringify(key)}];`;
  });
  const code = `;${statements.join(' ') || `${module};`}`;
  return keyword ? code : `;${callWithNames(DECLARE, declaration)}${code}${callWithNames(MAKE_CONSTANT, declaration)};`;
}

function callWithNames(f: string, declaration: AnyNode): string {
  return `${f}(${declaredNames(declaration).map(name => JSON.stringify(name))})`;
}

function withoutExport(statement: AnyNode): AnyNode {
  return ('declaration' in statement && statement.declaration) || statement;
}

/** `const a = 1, b` becomes `void (a = 1, b = undefined)`. If an initialiser throws, the old value stays. */
function toAssignments(declaration: VariableDeclaration, edits: Edits): void {
  const { start, end, kind, declarations } = declaration;
  edits.replace(start, start + kind.length, `;void (${callWithNames(DECLARE, declaration)},`);
  // A `var` with no value keeps the one it has, which is how an enum is extended.
  for (const { init, id } of declarations) if (!init && kind !== 'var') edits.replace(id.end, id.end, ' = undefined');
  edits.replace(
    edits.js[end - 1] === ';' ? end - 1 : end,
    end,
    kind === 'const' ? `, ${callWithNames(MAKE_CONSTANT, declaration)});` : ');',
  );
}

function declaredNames(statement: AnyNode): string[] {
  switch (statement.type) {
    case 'VariableDeclaration':
      return statement.declarations.flatMap(({ id }) => boundNames(id));
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return statement.id ? [statement.id.name] : [];
    case 'ImportDeclaration':
      return statement.specifiers.map(({ local }) => local.name);
    default:
      return [];
  }
}
