// The syntax tree of a function and the facts that follow from its text alone. Each text is parsed once.
import { type AnyNode, type Identifier, type MemberExpression, parseExpressionAt } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { analyze } from 'eslint-scope';
import { propertyName } from '../base/ast.ts';
import { Memo } from '../base/memo.ts';

const cache = new Memo<string, Syntax>(500);

export class Syntax {
  readonly tree: AnyNode;
  readonly nodes: AnyNode[] = [];
  /** The identifiers that refer to a variable outside the function. */
  readonly outerReferences: ReadonlySet<Identifier>;
  /** For the identifier that declares a variable, those that read it. A variable that is reassigned has no entry. */
  readonly readers = new Map<unknown, AnyNode[]>();
  /** Whether it uses `eval`, `with` or `arguments`, which reach variables without naming them. */
  readonly hasDynamicScope: boolean;
  /** Whether each variable is declared once, in the block that it belongs to, and nothing is hoisted. */
  readonly hasSimpleScopes: boolean;
  /** Whether it has an assignment, an increment or a decrement. */
  readonly assigns: boolean;
  private readonly parents = new Map<AnyNode, AnyNode | undefined>();

  private constructor(code: string) {
    const tree = parseExpressionAt(code, 0, { ecmaVersion: 'latest', ranges: true });
    this.tree = tree;
    fullAncestor(tree, (node, _, above) => {
      this.nodes.push(node);
      this.parents.set(node, above.at(-2));
    });
    const program = { type: 'Program', body: [{ type: 'ExpressionStatement', expression: tree }], range: tree.range };
    const { scopes, globalScope } = analyze(program as never, { ecmaVersion: 2022, fallback: 'iteration' });
    this.outerReferences = new Set(globalScope?.through.map(({ identifier }) => identifier as Identifier));
    const variables = scopes.flatMap(scope => scope.variables);
    for (const { identifiers, references } of variables) {
      if (identifiers.length !== 1 || references.some(each => each.isWrite() && !each.init)) continue;
      const reads = references.filter(each => each.isRead()).map(each => each.identifier as AnyNode);
      this.readers.set(identifiers[0], reads);
    }
    this.hasDynamicScope = this.nodes.some(
      node =>
        node.type === 'WithStatement' ||
        (node.type === 'Identifier' && (node.name === 'eval' || node.name === 'arguments')),
    );
    this.hasSimpleScopes =
      !this.hasDynamicScope &&
      variables.every(({ identifiers }) => identifiers.length <= 1) &&
      !this.nodes.some(node => this.isIrregularDeclaration(node));
    this.assigns = this.nodes.some(({ type }) => type === 'AssignmentExpression' || type === 'UpdateExpression');
  }

  static of(code: string): Syntax {
    return cache.get(code, () => new Syntax(code));
  }

  /** The node around this one. The wrapper that acorn puts around `a?.b` is skipped. */
  parentOf(node: AnyNode): AnyNode | undefined {
    return this.parents.get(this.withChain(node));
  }

  /** The node as its parent refers to it. */
  withChain(node: AnyNode): AnyNode {
    const parent = this.parents.get(node);
    return parent?.type === 'ChainExpression' ? parent : node;
  }

  /** What is done with a property. A method that is called is given the whole object as `this`. */
  accessOf(member: MemberExpression): 'read' | 'call' | 'write' {
    const [node, parent] = [this.withChain(member), this.parentOf(member)];
    switch (parent?.type) {
      case 'CallExpression':
        return parent.callee === node ? 'call' : 'read';
      case 'TaggedTemplateExpression':
        return 'call';
      case 'UnaryExpression':
        return parent.operator === 'delete' ? 'write' : 'read';
      case 'AssignmentExpression':
      case 'AssignmentPattern':
      case 'ForInStatement':
      case 'ForOfStatement':
        return parent.left === node ? 'write' : 'read';
      case 'UpdateExpression':
      case 'ArrayPattern':
      case 'ObjectPattern':
      case 'RestElement':
        return 'write';
      default:
        return 'read';
    }
  }

  private isIrregularDeclaration(node: AnyNode): boolean {
    if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') return true;
    if (node.type !== 'VariableDeclaration' || node.kind === 'let' || node.kind === 'const') return false;
    const block = this.parents.get(node);
    return node.kind !== 'var' || !block || !isFunction(this.parents.get(block));
  }
}

export function isFunction(
  node: AnyNode | undefined,
): node is AnyNode & { type: 'ArrowFunctionExpression' | 'FunctionExpression' } {
  return node?.type === 'ArrowFunctionExpression' || node?.type === 'FunctionExpression';
}

/** The `name` of `object.name(…)`. */
export function methodName(node: AnyNode | undefined): string | undefined {
  return node?.type === 'CallExpression' ? propertyName(node.callee) : undefined;
}
