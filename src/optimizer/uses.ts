// Finds which parts of an element some steps read, by following it through the text of their functions.
import type {
  AnyNode,
  ArrayExpression,
  AssignmentProperty,
  Identifier,
  MemberExpression,
  Pattern,
  Property,
} from 'acorn';
import { propertyName } from '../base/ast.ts';
import {
  ALL,
  ITEMS,
  NOTHING,
  PRESENT,
  type Projection,
  pairProjection,
  projectionOn,
  projectionOnItems,
  union,
  withoutItems,
} from './projection.ts';
import type { Step } from './steps.ts';
import { isFunction } from './syntax.ts';
import { type Captured, UserFunction } from './user-function.ts';

/** The methods of an array that hand its items to a callback, and to nothing else but the result of `filter`. */
const VISITING_METHODS = new Set(['map', 'flatMap', 'filter', 'forEach', 'some', 'every', 'reduce']);

/** What some consecutive steps need of the elements that the first is given. */
export function projectionOfSteps(steps: readonly Step[], ofLast: Projection = ALL): Projection {
  return withoutItems(steps.reduceRight<Projection>((needed, step) => projectionOfStep(step, needed), ofLast));
}

/** What a step needs of its input elements, given what is needed of its output elements. */
export function projectionOfStep(step: Step, after: Projection): Projection {
  switch (step.op) {
    case 'count':
      return NOTHING;
    case 'map':
      return readBy(step, after);
    case 'flatMap':
    case 'foreach':
      return readBy(step);
    case 'filter':
      return union(readBy(step), after);
    case 'keyBy':
      return union(readBy(step), projectionOn(after, '1'));
    case 'mapValues':
      return pairProjection(projectionOn(after, '0'), readBy(step, projectionOn(after, '1')));
    case 'flatMapValues':
      return pairProjection(projectionOn(after, '0'), readBy(step));
    case 'summaryInputs': {
      const functions = step.summary
        ? [step.summary.by, ...step.summary.aggregates.flatMap(({ f }) => f ?? [])]
        : [undefined];
      return functions.map(f => readBy({ op: 'map', f })).reduce(union);
    }
    case 'keys':
      return pairProjection(after, NOTHING);
    case 'values':
      return pairProjection(NOTHING, after);
    default:
      return ALL;
  }
}

/** `ofResult` is what is needed of the function's result, which may be a part of its argument. */
function readBy({ f }: Step, ofResult: Projection = ALL): Projection {
  return readOfParameter(f, 0, ofResult);
}

/** `ofResult` is what is needed of the function's result, which may hold a part of the argument. */
export function readOfParameter(f: Captured | undefined, place: number, ofResult: Projection = ALL): Projection {
  const user = f && UserFunction.of(f);
  if (!user) return ALL;
  const { params, async, generator } = user.tree;
  if (params.slice(0, place).some(({ type }) => type === 'RestElement')) return ALL;
  return params[place]
    ? union(PRESENT, new Uses(user, async || generator ? ALL : ofResult).ofPattern(params[place]))
    : PRESENT;
}

/** Whether `parent` only asks if the value is there, as `if (row)` and `row === null` do. */
function isOnlyTested(node: AnyNode, parent: AnyNode): boolean {
  if (parent.type === 'IfStatement' || parent.type === 'ConditionalExpression') return parent.test === node;
  if (parent.type === 'UnaryExpression') return parent.operator === '!';
  if (parent.type !== 'BinaryExpression' || !/^[!=]==?$/.test(parent.operator)) return false;
  const other = parent.left === node ? parent.right : parent.left;
  return other.type === 'Literal' && other.raw === 'null';
}

/** Follows a value through the variables of one function. */
class Uses {
  /** The variables that are being followed. One may occur in its own declaration, as in `let [a] = [a]`. */
  private readonly following = new Set<Pattern>();

  constructor(
    private readonly f: UserFunction,
    private readonly ofResult: Projection,
  ) {}

  ofPattern(pattern: Pattern): Projection {
    switch (pattern.type) {
      case 'Identifier':
        return this.ofVariable(pattern);
      case 'ArrayPattern':
        return this.ofParts(pattern.elements.flatMap((part, index) => (part ? [[String(index), part]] : [])));
      case 'ObjectPattern':
        return this.ofParts(
          pattern.properties.map(part =>
            part.type === 'Property' ? [this.nameOf(part.key, part.computed), part.value] : [undefined, part],
          ),
        );
      default:
        return ALL;
    }
  }

  private ofVariable(variable: Identifier): Projection {
    const readers = this.f.syntax.readers.get(variable);
    if (!readers || this.following.has(variable)) return ALL;
    this.following.add(variable);
    const projection = readers.reduce<Projection>((sum, node) => union(sum, this.ofExpression(node)), PRESENT);
    this.following.delete(variable);
    return projection;
  }

  private ofParts(parts: [name: string | undefined, part: Pattern][]): Projection {
    let projection = PRESENT;
    for (const [name, part] of parts) {
      if (name === undefined || part.type === 'RestElement') return ALL;
      projection = union(projection, new Map([[name, this.ofPattern(part)]]));
    }
    return projection;
  }

  private ofExpression(expression: AnyNode): Projection {
    const { syntax, tree } = this.f;
    const [node, parent] = [syntax.withChain(expression), syntax.parentOf(expression)];
    if (parent === tree && node === tree.body) return this.ofResult;
    if (parent?.type === 'ReturnStatement') return this.functionAround(parent) === tree ? this.ofResult : ALL;
    if (parent && isOnlyTested(node, parent)) return PRESENT;
    if (parent?.type === 'ConditionalExpression' || parent?.type === 'LogicalExpression')
      return union(PRESENT, this.ofExpression(parent));
    if (parent?.type === 'ArrayExpression' || parent?.type === 'Property') return this.inLiteral(node, parent);
    if (
      parent?.type === 'ForOfStatement' &&
      parent.right === node &&
      !parent.await &&
      parent.left.type === 'VariableDeclaration'
    ) {
      return new Map([[ITEMS, this.ofPattern(parent.left.declarations[0].id)]]);
    }
    if (parent?.type === 'VariableDeclarator' && parent.init === node) return this.ofPattern(parent.id);
    if (parent?.type !== 'MemberExpression' || parent.object !== node || syntax.accessOf(parent) === 'write')
      return ALL;
    if (syntax.accessOf(parent) === 'call') return this.ofReceiver(parent);
    const name = this.nameOf(parent.property, parent.computed);
    return name === undefined ? ALL : new Map([[name, this.ofExpression(parent)]]);
  }

  /** The value becomes a part of a new array or object, as in `row => [row.id, row]`. */
  private inLiteral(node: AnyNode, parent: ArrayExpression | Property | AssignmentProperty): Projection {
    const literal = parent.type === 'Property' ? this.f.syntax.parentOf(parent) : parent;
    let name: string | undefined;
    if (literal?.type === 'ArrayExpression' && literal.elements.every(item => item?.type !== 'SpreadElement')) {
      name = String((literal.elements as (AnyNode | null)[]).indexOf(node));
    } else if (literal?.type === 'ObjectExpression' && parent.type === 'Property' && parent.value === node) {
      // A getter could read any field, and so could one that comes from a prototype.
      const isPlain = literal.properties.every(
        each =>
          each.type !== 'Property' ||
          (each.kind === 'init' && !each.computed && this.nameOf(each.key, false) !== '__proto__'),
      );
      name = isPlain ? this.nameOf(parent.key, false) : undefined;
    }
    return literal && name !== undefined ? union(PRESENT, projectionOn(this.ofExpression(literal), name)) : ALL;
  }

  /** What `value.map(item => …)` and its like need of the value. */
  private ofReceiver(callee: MemberExpression): Projection {
    const call = this.f.syntax.parentOf(callee);
    const method = propertyName(callee) ?? '';
    if (call?.type !== 'CallExpression' || !VISITING_METHODS.has(method)) return ALL;
    const [callback] = call.arguments;
    // Without a zero, the first item becomes the total.
    const place = method === 'reduce' ? 1 : 0;
    if (!isFunction(callback) || call.arguments.length <= place || call.arguments[place].type === 'SpreadElement')
      return ALL;
    const { params } = callback;
    if (params.length > place + 2 || params.some(({ type }) => type === 'RestElement')) return ALL;
    const kept = method === 'filter' ? projectionOnItems(this.ofExpression(call)) : PRESENT;
    return new Map([[ITEMS, union(kept, params[place] ? this.ofPattern(params[place]) : PRESENT)]]);
  }

  private functionAround(node: AnyNode): AnyNode | undefined {
    let outer = this.f.syntax.parentOf(node);
    while (outer && !isFunction(outer)) outer = this.f.syntax.parentOf(outer);
    return outer;
  }

  private nameOf(key: AnyNode, isComputed: boolean): string | undefined {
    if (key.type === 'Literal') return String(key.value);
    if (key.type !== 'Identifier') return undefined;
    if (!isComputed) return key.name;
    const captured = this.f.syntax.outerReferences.has(key) ? this.f.variable(key.name) : undefined;
    return captured && 'value' in captured ? String(captured.value) : undefined;
  }
}
