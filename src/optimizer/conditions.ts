// Reads a filter's function as a condition on columns. Whatever it does not understand becomes an opaque expression.
import type { AnyNode, CallExpression } from 'acorn';
import { propertyName } from '../base/ast.ts';
import type { ObjectDescription } from '../serializer/object-description.ts';
import { DATE_METHODS } from './built-ins.ts';
import { isPlainData, type StageEffects } from './effects.ts';
import { type Expression, isOperator, RowCondition } from './runtime/row-condition.ts';
import { capturedProperty, nodeOf, type Part, type UserFunction } from './user-function.ts';

const OPAQUE: Expression = { kind: 'opaque' };
/** Given constant arguments, each of these throws for all strings or valid Dates, or for none. */
const METHODS = new Set([
  ...['startsWith', 'endsWith', 'includes', 'slice', 'substring', 'toLowerCase', 'toUpperCase', 'trim'],
  ...DATE_METHODS.keys(),
]);

/** The condition under which a row passes all these filters, in order. Undefined if it looks at no column. */
export function conditionOf(
  filters: readonly (UserFunction | undefined)[],
  effects: StageEffects,
): RowCondition | undefined {
  const uses = { columns: new Set<string>(), methods: new Set<string>() };
  const expression = filters
    .map(f => (f ? new ConditionReader(f, effects, uses).read() : OPAQUE))
    .reduce((left, right) => ({ kind: 'and', left, right }), constant(true));
  return uses.columns.size > 0 ? new RowCondition(expression, [...uses.columns], [...uses.methods]) : undefined;
}

/** What a function of one argument returns, if that is all that it does. */
export function returnedBy({ tree, syntax }: UserFunction): AnyNode | undefined {
  if (tree.async || tree.generator || tree.params.length !== 1 || syntax.assigns) return undefined;
  if (tree.body.type !== 'BlockStatement') return tree.body;
  const [only, ...others] = tree.body.body;
  return only?.type === 'ReturnStatement' && others.length === 0 ? (only.argument ?? undefined) : undefined;
}

function constant(value: unknown): Expression {
  return { kind: 'constant', value };
}

class ConditionReader {
  /** The name of the row, or else the column of each variable that the row is destructured into. */
  private row: string | undefined;
  private readonly variables = new Map<string, string>();

  constructor(
    private readonly f: UserFunction,
    private readonly effects: StageEffects,
    private readonly uses: { columns: Set<string>; methods: Set<string> },
  ) {}

  read(): Expression {
    const result = returnedBy(this.f);
    return result && this.bind(this.f.tree.params[0]) ? this.expression(result) : OPAQUE;
  }

  private bind(parameter: AnyNode): boolean {
    if (parameter.type === 'Identifier') this.row = parameter.name;
    else if (parameter.type !== 'ObjectPattern') return false;
    for (const part of parameter.type === 'ObjectPattern' ? parameter.properties : []) {
      if (
        part.type !== 'Property' ||
        part.computed ||
        part.key.type !== 'Identifier' ||
        part.value.type !== 'Identifier'
      )
        return false;
      this.variables.set(part.value.name, part.key.name);
    }
    return true;
  }

  private expression(node: AnyNode): Expression {
    const column = this.columnAt(node);
    if (column !== undefined) {
      this.uses.columns.add(column);
      return { kind: 'column', name: column };
    }
    switch (node.type) {
      case 'Literal':
        return node.regex ? OPAQUE : constant(node.value);
      case 'ChainExpression':
        return this.expression(node.expression);
      case 'LogicalExpression': {
        if (node.operator === '??') return OPAQUE;
        const [left, right] = [this.expression(node.left), this.expression(node.right)];
        return { kind: node.operator === '&&' ? 'and' : 'or', left, right };
      }
      case 'BinaryExpression': {
        const operator = node.operator.replace('!', '=');
        if (!isOperator(operator)) return OPAQUE;
        const [left, right] = [this.expression(node.left), this.expression(node.right)];
        const binary: Expression = { kind: 'binary', operator, left, right };
        return operator === node.operator ? binary : { kind: 'not', operand: binary };
      }
      case 'UnaryExpression': {
        const operand = this.expression(node.argument);
        if (node.operator === '!' || node.operator === '+')
          return { kind: node.operator === '!' ? 'not' : 'plus', operand };
        return node.operator === '-' && operand.kind === 'constant' ? constant(-(operand.value as number)) : OPAQUE;
      }
      case 'NewExpression': {
        const [time, ...others] = this.constants(node.arguments) ?? [];
        // Text with a time and no zone is in local time, which may differ on an executor.
        const isFixed = typeof time === 'number' || (typeof time === 'string' && /^\d{4}-\d\d-\d\d(T.*Z)?$/.test(time));
        return this.isGlobal(node.callee, 'Date') && isFixed && others.length === 0 ? constant(new Date(time)) : OPAQUE;
      }
      case 'CallExpression':
        return this.call(node);
      default:
        return this.isGlobal(node, 'undefined') ? constant(undefined) : this.capturedConstant(node);
    }
  }

  private columnAt(node: AnyNode): string | undefined {
    if (node.type === 'Identifier') return this.variables.get(node.name);
    if (node.type !== 'MemberExpression' || node.object.type !== 'Identifier' || node.object.name !== this.row)
      return undefined;
    const [key] = (node.computed && this.constants([node.property])) || [propertyName(node)];
    return typeof key === 'string' ? key : undefined;
  }

  private call({ callee, arguments: args }: CallExpression): Expression {
    const method = propertyName(callee);
    if (callee.type !== 'MemberExpression' || method === undefined) return OPAQUE;
    this.uses.methods.add(method);
    const values = args.length === 1 && this.members(callee.object, method);
    if (values) return { kind: 'oneOf', operand: this.expression(args[0]), values };
    const constants = METHODS.has(method) && this.constants(args);
    if (!constants) return OPAQUE;
    return {
      kind: 'call',
      target: this.expression(callee.object),
      method,
      args: constants,
      isOptional: callee.optional,
    };
  }

  /** The values in the Set before `.has`, or in the array before `.includes`, if all are primitives. */
  private members(node: AnyNode, method: string): readonly unknown[] | undefined {
    if (node.type === 'ArrayExpression') return method === 'includes' ? this.constants(node.elements) : undefined;
    const [kind, state, contents = [], properties = []] = this.description(this.captured(node)) ?? [];
    // An array with holes has undefined among its members.
    const isWhole = kind === 'set' ? method === 'has' : kind === 'array' && method === 'includes' && state === 0;
    return isWhole && properties.length === 0 && !contents.some(Array.isArray) ? contents : undefined;
  }

  /** The values of these expressions, if all are primitive constants. */
  private constants(nodes: readonly (AnyNode | null)[]): unknown[] | undefined {
    const values = nodes
      .map(node => (node ? this.expression(node) : OPAQUE))
      .flatMap(each => (each.kind === 'constant' && !(each.value instanceof Date) ? [each.value] : []));
    return values.length === nodes.length ? values : undefined;
  }

  private capturedConstant(node: AnyNode): Expression {
    const part = this.captured(node);
    if (part && 'value' in part) return constant(part.value);
    const [kind, time, , properties] = this.description(part) ?? [];
    return kind === 'date' && properties?.length === 0 ? constant(new Date(time as number)) : OPAQUE;
  }

  /** An outer variable, or a property of one, as in `limits.max`. */
  private captured(node: AnyNode): Part | undefined {
    if (node.type === 'Identifier')
      return this.f.syntax.outerReferences.has(node) ? this.f.variable(node.name) : undefined;
    const name = propertyName(node);
    const object = node.type === 'MemberExpression' ? this.captured(node.object) : undefined;
    return name && object && 'node' in object && this.description(object) ? capturedProperty(object, name) : undefined;
  }

  /** What a captured object holds, if it is plain data that stays the same while the task runs. */
  private description(part: Part | undefined): ObjectDescription | undefined {
    if (!part || 'value' in part) return undefined;
    const node = nodeOf(part);
    return isPlainData(node) && this.effects.isConstant(part) ? node[3] : undefined;
  }

  private isGlobal(node: AnyNode, name: string): boolean {
    return (
      node.type === 'Identifier' &&
      node.name === name &&
      this.f.syntax.outerReferences.has(node) &&
      !this.f.variable(name)
    );
  }
}
