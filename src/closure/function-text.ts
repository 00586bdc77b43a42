// What the text of a function says about the outer variables that it needs.
import { type AnyNode, type Class, type Expression, parse } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { analyze } from 'eslint-scope';
import { propertyName } from '../base/ast.ts';
import { Memo } from '../base/memo.ts';
import { specifierOfViteUrl } from './dynamic-imports.ts';

/** One use of an outer variable, such as `config.limits.max`: the name, and the properties that are read from it. */
export interface Use {
  readonly name: string;
  readonly path: readonly string[];
  /** The method that is called on the end of the path, if any. */
  readonly method?: string;
  /** `x = …` assigns to the variable, and `x.y = …` or `Object.assign(x, …)` to a property. */
  readonly assigns?: 'variable' | 'property';
  /** The property that is assigned to, if its name is written out. */
  readonly assigned?: string;
  /** Whether a class needs it while it is being defined, as for `extends`. */
  readonly isEager: boolean;
}

export interface FunctionText {
  /** An expression that makes the function again. For a method, it makes an object that has only that method. */
  readonly code: string;
  readonly isMethod: boolean;
  readonly uses: readonly Use[];
  /** Why the function cannot be rebuilt from its text. The words follow the function's name in an error message. */
  readonly obstacle?: string;
  /** Whether it has an `import()`, which `code` has as a call of the outer variable `IMPORT`. */
  readonly hasImport?: boolean;
}

/** Stands for a class's parent. V8 keeps no variable that only `extends` has used. */
export const SUPERCLASS = '$superclass';

/** Stands for `import` in `import()`. The shell compiles it to the same name. */
export const IMPORT = '__import';

const CONSTANTS = new Set(['undefined', 'NaN', 'Infinity', 'arguments']);
const remembered = new Memo<string, FunctionText>(2000);

export function readFunction(source: string): FunctionText {
  return remembered.get(source, () => read(source));
}

function read(source: string): FunctionText {
  for (const [code, isMethod] of [
    [`(${source}\n)`, false],
    [`({${source}\n})`, true],
  ] as const) {
    const tree = tryToParse(code);
    if (!tree) continue;
    const rewritten = withImportsAsCalls(tree, code);
    if (rewritten !== code) return { ...read(rewritten.slice(isMethod ? 2 : 1, isMethod ? -3 : -2)), hasImport: true };
    const { expression } = (tree as { body: AnyNode[] }).body[0] as { expression: Expression };
    const cut = expression.type === 'ClassExpression' ? withoutWhatHasRun(expression, code) : code;
    return { code: cut, isMethod, ...findUses(cut === code ? tree : (tryToParse(cut) as AnyNode)) };
  }
  const obstacle = /\bimport\.meta\b/.test(source)
    ? 'uses import.meta'
    : 'uses `super` or a #private member of its class';
  return { code: source, isMethod: false, uses: [], obstacle };
}

function tryToParse(code: string): AnyNode | undefined {
  try {
    return parse(code, { ecmaVersion: 'latest', ranges: true });
  } catch {
    return undefined;
  }
}

/** Code that is compiled from text has no file, so its `import()` could not resolve anything. */
function withImportsAsCalls(tree: AnyNode, code: string): string {
  const edits: { start: number; end: number; text: string }[] = [];
  fullAncestor(tree, node => {
    const { start } = node;
    if (node.type === 'ImportExpression') edits.push({ start, end: start + 'import'.length, text: IMPORT });
    if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier') return;
    if (node.callee.name !== '__vite_ssr_dynamic_import__') return;
    edits.push({ start, end: node.callee.end, text: IMPORT });
    const [url] = node.arguments;
    if (url.type === 'Literal') edits.push({ ...url, text: JSON.stringify(specifierOfViteUrl(String(url.value))) });
  });
  edits.sort((a, b) => b.start - a.start);
  return edits.reduce((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), code);
}

/**
 * Removes static initializers and the expression after `extends`. They have run on the driver, and their results are
 * sent instead.
 */
function withoutWhatHasRun({ body, superClass }: Class, code: string): string {
  const cut = body.body.reduceRight((text, member) => {
    const isCut =
      member.type === 'StaticBlock' ||
      (member.type === 'PropertyDefinition' && member.static && member.key.type !== 'PrivateIdentifier');
    if (!isCut) return text;
    // The members that follow keep their lines, for stack traces and breakpoints.
    const lineBreaks = text.slice(member.start, member.end).replace(/[^\n]/g, '');
    return `${text.slice(0, member.start)};${lineBreaks}${text.slice(member.end)}`;
  }, code);
  if (!superClass || superClass.type === 'Literal') return cut;
  return `${cut.slice(0, superClass.start)}${SUPERCLASS}${cut.slice(superClass.end)}`;
}

function findUses(tree: AnyNode): Pick<FunctionText, 'uses' | 'obstacle'> {
  const free = analyze(tree as never, { ecmaVersion: 2022, fallback: 'iteration' }).globalScope?.through ?? [];
  const references = new Map(free.map(reference => [reference.identifier as unknown, reference]));
  const uses: Use[] = [];
  let obstacle: string | undefined;
  fullAncestor(tree, (node, _, above) => {
    const reference = references.get(node);
    if (reference && !CONSTANTS.has(reference.identifier.name)) {
      const isEager = !above.some(
        each =>
          each.type.includes('Function') || (each.type === 'PropertyDefinition' && !each.static && !each.computed),
      );
      const { name } = reference.identifier;
      uses.push(
        reference.isWrite()
          ? { name, path: [], assigns: 'variable', isEager }
          : { name, isEager, ...followPath(above) },
      );
    }
    if (node.type === 'ThisExpression' && !above.some(({ type }) => /^Function|^ClassBody/.test(type))) {
      obstacle = 'is an arrow function that uses `this`';
    }
    if (reference?.identifier.name === 'arguments') obstacle = 'is an arrow function that uses `arguments`';
    if (node.type === 'PropertyDefinition' && node.static && node.key.type === 'PrivateIdentifier') {
      obstacle = 'has static #private state';
    }
  });
  return { uses, obstacle };
}

/** Climbs from a variable, the last of `nodes`, through the property reads around it. */
function followPath(nodes: readonly AnyNode[]): Pick<Use, 'path' | 'method' | 'assigns' | 'assigned'> {
  const path: string[] = [];
  for (let at = nodes.length - 1; ; at--) {
    const [node, member, outer] = [nodes[at], nodes[at - 1], nodes[at - 2]];
    if (isTargetOfObjectAssign(node, member)) return { path, assigns: 'property' };
    if (member.type !== 'MemberExpression' || member.object !== node) return { path };
    const isAssigned =
      (outer.type === 'AssignmentExpression' && outer.left === member) ||
      outer.type === 'UpdateExpression' ||
      (outer.type === 'UnaryExpression' && outer.operator === 'delete');
    const name = propertyName(member);
    if (isAssigned) return { path, assigns: 'property', assigned: name };
    if (name === undefined) return { path };
    const callee =
      outer.type === 'CallExpression' ? outer.callee : outer.type === 'TaggedTemplateExpression' && outer.tag;
    if (callee === member) return { path, method: name };
    path.push(name);
  }
}

function isTargetOfObjectAssign(node: AnyNode, parent: AnyNode): boolean {
  if (parent.type !== 'CallExpression' || parent.arguments[0] !== node || parent.callee.type !== 'MemberExpression')
    return false;
  const { object, property } = parent.callee;
  return (
    object.type === 'Identifier' &&
    object.name === 'Object' &&
    property.type === 'Identifier' &&
    property.name === 'assign'
  );
}
