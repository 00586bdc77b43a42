// What the text of one statement at the prompt says about the variables that it declares, reads and changes.
import type { AnyNode, Identifier, VariableDeclarator } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { analyze } from 'eslint-scope';
import { propertyName } from '../base/ast.ts';
import { compile } from '../shell/compile.ts';
import { CONSOLE } from '../shell/evaluate.ts';
import { parseTypeScript, redefiningParser } from '../shell/parse.ts';

export interface StatementFacts {
  readonly declares: readonly string[];
  /** A string counts as a use of the file or folder that it may name. See `isPath`. */
  readonly uses: readonly string[];
  /** The uses inside a function, which reads them whenever it is called. */
  readonly usesLater: readonly string[];
  /** The variables that it assigns to, or whose contents it changes, and the paths that it writes. */
  readonly changes: readonly string[];
  /** Whether it changes an object that it knows by a local name, as `table => table.clear()` does. */
  readonly changesIndirectly: boolean;
  /** The variables that its own are another name for, or a part of: `table`, for `const row = table[0]`. */
  readonly aliasOf: readonly string[];
  /** Whether it only declares functions or classes. */
  readonly isFunction: boolean;
  /** Whether what it declares may have contents that can change. A function or a literal has none. */
  readonly hasContents: boolean;
}

const CHANGING_METHOD =
  /^(set|add|push|unshift|pop|shift|splice|sort$|reverse|fill|delete|clear|reset|merge|cache|(un)?persist|(localC|c)heckpoint)/;
/** These return a part of their object. Any other method is taken to return something new. */
const PART_METHOD = /^(get|at|find|findLast)$/;
const NEW_OBJECT = /^(Array|Object|New)Expression$/;
const CHANGES_FIRST_ARGUMENT = /^(Object\.(assign|define\w+|setPrototypeOf)|Reflect\.(set|defineProperty))$/;

const WRITES_PATH = /^(saveAs\w+|(writeFile|appendFile|mkdir|rm|unlink)(Sync)?)$/;

/** A file or folder is tracked like a variable, by a name that no variable can have: `./out`, for `out/part-*`. */
export function isPath(name: string): boolean {
  return name.startsWith('./');
}

export function factsOf(code: string): StatementFacts {
  const { js } = parseTypeScript(code, CONSOLE, redefiningParser());
  // Inside a function, `await` and `import` need no special treatment by the scope analysis.
  const source = `async () => {${/^\s*import\s*[^\s(.]/.test(js) ? '' : js}\n}`;
  const tree = redefiningParser().parse(source, { ecmaVersion: 'latest', ranges: true });
  const { scopes } = analyze(tree as never, { ecmaVersion: 2022, fallback: 'iteration', ignoreEval: true });
  const [, top] = scopes;
  const [statement] = (top.block as unknown as { body: { body: AnyNode[] } }).body.body;
  const { names: declares } = compile(code, CONSOLE);

  const references = scopes.flatMap(scope => scope.references);
  const globals = references.filter(({ resolved }) => !resolved || resolved.scope === top);
  /** The uses of local variables that may hold an object from elsewhere. */
  const borrowed = new Set<unknown>(
    references
      .filter(({ resolved }) => !NEW_OBJECT.test((resolved?.defs[0]?.node as VariableDeclarator)?.init?.type ?? ''))
      .map(({ identifier }) => identifier),
  );
  const globalNodes = new Set<unknown>(globals.map(({ identifier }) => identifier));
  const isGlobal = (node: AnyNode): node is Identifier => globalNodes.has(node);
  const namesOf = (some: typeof globals): string[] => some.map(({ identifier }) => identifier.name);

  const changes = namesOf(globals.filter(reference => reference.isWrite()));
  let changesIndirectly = false;
  const paths: string[] = [];
  fullAncestor(tree, (node, _, ancestors) => {
    paths.push(...pathsIn(node));
    const written = pathWrittenBy(node);
    if (written) changes.push(...(isGlobal(written) ? [written.name] : pathsIn(written)));
    const changed = objectChangedBy(node, ancestors[ancestors.length - 2], source);
    const root = changed && rootOf(changed);
    if (root && isGlobal(root)) changes.push(root.name);
    else if (borrowed.has(root) || root?.type === 'ThisExpression') changesIndirectly = true;
  });

  const values = statement?.type === 'VariableDeclaration' ? statement.declarations.map(({ init }) => init) : undefined;
  return {
    declares,
    uses: [...namesOf(globals.filter(reference => !reference.init)), ...paths],
    usesLater: namesOf(globals.filter(({ from }) => from.variableScope !== top)),
    changes,
    changesIndirectly,
    aliasOf: (values ?? [])
      .flatMap(value => (value ? [rootOf(value)] : []))
      .flatMap(root => (isGlobal(root) ? [root.name] : [])),
    hasContents: (values ?? []).some(value => !/Function|Class|Literal/.test(value?.type ?? '')),
    isFunction: (values ?? [statement]).every(value => /Function|Class/.test(value?.type ?? '')),
  };
}

function pathsIn(node: AnyNode): string[] {
  const text = node.type === 'TemplateLiteral' ? node.quasis[0].value.cooked : node.type === 'Literal' && node.value;
  return typeof text === 'string'
    ? text
        .split(',')
        .flatMap(path => /^(?:\.?\/)?([^/]+)/.exec(path)?.slice(1) ?? [])
        .map(name => `./${name}`)
    : [];
}

/** The expression with which the path starts, if `node` writes a file or folder. */
function pathWrittenBy(node: AnyNode): AnyNode | undefined {
  if (node.type !== 'CallExpression') return undefined;
  const name = node.callee.type === 'Identifier' ? node.callee.name : propertyName(node.callee);
  let path: AnyNode | undefined = WRITES_PATH.test(name ?? '') ? node.arguments[0] : undefined;
  while (path?.type === 'BinaryExpression') path = path.left;
  return path;
}

/** The expression for the object that `node` changes, if it changes one. */
function objectChangedBy(node: AnyNode, parent: AnyNode, source: string): AnyNode | undefined {
  if (node.type !== 'MemberExpression') return undefined;
  switch (parent.type) {
    case 'CallExpression':
      if (parent.callee !== node) return undefined;
      if (CHANGES_FIRST_ARGUMENT.test(source.slice(node.start, node.end))) return parent.arguments[0];
      return CHANGING_METHOD.test(propertyName(node) ?? '') ? node.object : undefined;
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return parent.left === node ? node.object : undefined;
    case 'UnaryExpression':
      return parent.operator === 'delete' ? node.object : undefined;
    case 'UpdateExpression':
    case 'ArrayPattern':
    case 'RestElement':
    case 'ObjectPattern':
      return node.object;
    default:
      return undefined;
  }
}

/** `table`, of `table.get(key)[0].counts`. */
function rootOf(node: AnyNode): AnyNode {
  if (node.type === 'MemberExpression') return rootOf(node.object);
  if (node.type === 'ChainExpression') return rootOf(node.expression);
  if (node.type === 'AssignmentExpression' || node.type === 'LogicalExpression') return rootOf(node.left);
  return node.type === 'CallExpression' && PART_METHOD.test(propertyName(node.callee) ?? '')
    ? rootOf(node.callee)
    : node;
}
