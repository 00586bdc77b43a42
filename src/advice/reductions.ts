import { type AnyNode, parseExpressionAt } from 'acorn';
import { ancestor, simple } from 'acorn-walk';
import { propertyName } from '../base/ast.ts';

/** Whether the function of a `mapValues` or `map` uses a group only to count or reduce it. */
export function reducesItsGroup(text: string, method: string): boolean {
  const f = parse(text);
  if (f?.type !== 'ArrowFunctionExpression' && f?.type !== 'FunctionExpression') return false;
  const [first] = f.params;
  const inPair = method === 'map' && first?.type === 'ArrayPattern' ? first.elements[1] : undefined;
  const group = method === 'mapValues' ? first : inPair;
  if (group?.type !== 'Identifier') return false;
  const locals = localsOf(f.body);
  const uses: boolean[] = [];
  ancestor(f.body, {
    Identifier(node, _, path) {
      if (node.name !== group.name) return;
      uses.push(isReducingUse(path.at(-2) as AnyNode, path.at(-3) as AnyNode, [group.name, ...locals]));
    },
  });
  return uses.length > 0 && uses.every(Boolean);
}

/** Whether the use gives one value, which could be computed a part at a time. `known` needs the whole group. */
function isReducingUse(parent: AnyNode | undefined, grandparent: AnyNode | undefined, known: string[]): boolean {
  if (propertyName(parent) === 'length') return true;
  if (grandparent?.type !== 'CallExpression') return false;
  if (parent?.type === 'SpreadElement') return ['min', 'max'].includes(propertyName(grandparent.callee) ?? '');
  return propertyName(parent) === 'reduce' && isPiecewise(grandparent.arguments, known);
}

/** False if a `reduce` looks at neighbours, needs the result of an earlier pass, or collects the values in an array. */
function isPiecewise([reducer, zero]: readonly AnyNode[], known: string[]): boolean {
  if (!reducer || (zero?.type === 'ArrayExpression' && zero.elements.length === 0)) return false;
  if (reducer.type !== 'ArrowFunctionExpression' && reducer.type !== 'FunctionExpression') return true;
  let needsGroup = reducer.params.length > 2;
  simple(reducer.body, {
    Identifier({ name }) {
      needsGroup ||= known.includes(name);
    },
  });
  return !needsGroup;
}

/** The variables that a function's body declares at its top level. */
function localsOf(body: AnyNode): string[] {
  const statements = body.type === 'BlockStatement' ? body.body : [];
  const declarations = statements.flatMap(each => (each.type === 'VariableDeclaration' ? each.declarations : []));
  return declarations.flatMap(({ id }) => (id.type === 'Identifier' ? [id.name] : []));
}

/** The text of a method or a built-in function is no expression. */
function parse(text: string): AnyNode | undefined {
  try {
    return parseExpressionAt(text, 0, { ecmaVersion: 'latest' });
  } catch {
    return undefined;
  }
}
