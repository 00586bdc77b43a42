// Compiles a function's statements on abstract values. At an `if` the path forks, and the statements that follow are
// compiled once for each branch.

import type { AnyNode, Function as FunctionNode, IfStatement, Pattern } from 'acorn';
import { boundNames } from '../../base/ast.ts';
import { callExits } from './calls.ts';
import type { Block } from './code.ts';
import { blaming, choose, evaluate, keyOf, type Place, storable } from './expressions.ts';
import { executeFor, executeForOf, type Iteration } from './loops.ts';
import { item, member } from './members.ts';
import { asNumber, binary, isNullish, isSameAs, primitive, truth, typeOf } from './primitives.ts';
import { tail } from './rows.ts';
import { asIfs } from './switches.ts';
import type { Unit } from './unit.ts';
import {
  computed,
  constant,
  type Exit,
  type Lambda,
  type Scope,
  Unsupported,
  unsupported,
  type Value,
} from './values.ts';
import { writeToCombiner } from './writes.ts';

const MAX_PATHS = 16;

/** Generates the code of a call of `f`, and returns one exit for each path through it. */
export function interpret(unit: Unit, block: Block, f: Lambda, args: readonly Value[]): Exit[] {
  const node = f.node as FunctionNode;
  return blaming(f.node, f.scope, () => {
    if (node.async || node.generator) unsupported();
    if (unit.writable) {
      for (const each of f.scope.of.syntax.nodes) if (mayShareObject(each)) unit.mayShare.add(each);
    }
    const parameters = node.params.flatMap(boundNames);
    const outside = declaring({ ...f.scope, assignable: new Set() }, node.id ? [node.id.name] : [], []);
    let place: Place = { unit, block, scope: declaring(outside, parameters, parameters) };
    for (const [index, parameter] of node.params.entries()) {
      place = bind(parameter, args[index] ?? constant(undefined), place);
    }
    const exits: Exit[] = [];
    if (node.expression) leave(node.body, place, exits);
    else
      for (const end of execute(node.body, place, exits)) exits.push({ block: end.block, value: constant(undefined) });
    return exits.length > 0 && exits.length <= MAX_PATHS ? exits : unsupported();
  });
}

/** Whether the code might store an object somewhere. An operator such as `+=` can only store a primitive. */
function mayShareObject(node: AnyNode): boolean {
  if (node.type === 'AssignmentExpression')
    return ['=', '||=', '&&=', '??='].includes(node.operator) && (node.right.type !== 'Literal' || !!node.right.regex);
  return node.type === 'CallExpression' || node.type === 'NewExpression' || node.type === 'TaggedTemplateExpression';
}

/** Adds the paths that return to `exits`, and returns the paths that continue with the next statement. */
function execute(node: AnyNode, place: Place, exits: Exit[]): Place[] {
  return blaming(node, place.scope, (): Place[] => {
    switch (node.type) {
      case 'EmptyStatement':
        return [place];
      case 'BlockStatement':
        return executeBlock(node.body, place, exits);
      case 'VariableDeclaration': {
        let next = place;
        for (const { id, init } of node.declarations)
          next = bind(id, init ? evaluate(init, next) : constant(undefined), next);
        return [next];
      }
      case 'ExpressionStatement':
        return [assign(node.expression, place)];
      case 'ReturnStatement':
        if (node.argument) leave(node.argument, place, exits);
        else exits.push({ block: place.block, value: constant(undefined) });
        return [];
      case 'IfStatement':
        return executeIf(node, place, exits);
      case 'SwitchStatement':
        return execute(asIfs(node), place, exits);
      case 'ForOfStatement':
        return executeForOf(node, place, exits, iteration(node.body));
      case 'ForStatement':
        return executeFor(node, place, exits, iteration(node.body));
      case 'TryStatement':
        // A record that throws bails out, and reaches the `catch` clause in the user's own function.
        return node.finalizer ? unsupported() : execute(node.block, place, exits);
      default:
        return unsupported();
    }
  });
}

function executeBlock(statements: readonly AnyNode[], place: Place, exits: Exit[]): Place[] {
  const declarations = statements.filter(each => each.type === 'VariableDeclaration');
  const namesOf = (some: typeof declarations): string[] =>
    some.flatMap(({ declarations }) => declarations.flatMap(({ id }) => boundNames(id)));
  const assignable = namesOf(declarations.filter(({ kind }) => kind !== 'const'));
  return inScope(namesOf(declarations), assignable, place, start => {
    let paths = [start];
    for (const statement of statements) {
      paths = paths.flatMap(path => execute(statement, path, exits));
      if (paths.length > MAX_PATHS) unsupported();
    }
    return paths;
  });
}

/** The loop's own variable is a constant in its body. */
function iteration(body: AnyNode): Iteration {
  return (variable, value, place, exits) =>
    inScope(boundNames(variable), [], place, start => execute(body, bind(variable, value, start), exits));
}

/** Runs `body` with some more variables, and takes them away again from the paths that it returns. */
function inScope(
  names: readonly string[],
  assignable: readonly string[],
  place: Place,
  body: (start: Place) => Place[],
): Place[] {
  // A variable that is hidden here would miss the writes to a combiner.
  if (place.unit.writable && place.scope.of.syntax.assigns && names.some(name => place.scope.locals.has(name)))
    unsupported();
  return body({ ...place, scope: declaring(place.scope, names, assignable) }).map(path => {
    const locals = new Map([...path.scope.locals].filter(([name]) => !names.includes(name)));
    for (const name of names) if (place.scope.locals.has(name)) locals.set(name, place.scope.locals.get(name));
    return { ...path, scope: { ...place.scope, locals } };
  });
}

/** One branch may be unsupported, as when it counts a bad line. A record that takes that branch bails out. */
function executeIf({ test, consequent, alternate }: IfStatement, place: Place, exits: Exit[]): Place[] {
  const condition = truth(evaluate(test, place));
  const follow = (branch: AnyNode | null | undefined, block: Block): Place[] =>
    branch ? execute(branch, { ...place, block }, exits) : [{ ...place, block }];
  if (typeof condition === 'boolean') return follow(condition ? consequent : alternate, place.block);
  let hasBailedOut = false;
  const exitsAtStart = exits.length;
  const paths = place.block.branch(condition).flatMap((block, side) => {
    const exitsBefore = exits.length;
    try {
      return follow(side === 0 ? consequent : alternate, block);
    } catch (error) {
      if (!(error instanceof Unsupported) || hasBailedOut) throw error;
      hasBailedOut = true;
      exits.length = exitsBefore;
      block.bailOut();
      place.unit.bailOutCount++;
      place.unit.bailOuts.add(error.code as string);
      return [];
    }
  });
  return exits.length === exitsAtStart && paths.length === 2 && !hasBailedOut ? joined(paths, place) : paths;
}

/** Two paths that differ only in numbers go on as one, so that the code after them is not compiled twice. */
function joined(paths: Place[], place: Place): Place[] {
  const [first, second] = paths.map(({ scope }) => scope.locals);
  const differing = [...first.keys()].filter(
    name => first.get(name) !== second.get(name) || first.get(name) !== place.scope.locals.get(name),
  );
  const isNumber = (value: Value | undefined): boolean => value !== undefined && typeOf(value) === 'number';
  if (!differing.every(name => isNumber(first.get(name)) && isNumber(second.get(name)))) return paths;
  const locals = new Map(first);
  for (const name of differing) {
    const variable = place.block.newName();
    for (const { block, scope } of paths) block.assign(variable, primitive(block, scope.locals.get(name) as Value));
    locals.set(name, computed(variable, 'number'));
  }
  return [{ ...place, scope: { ...place.scope, locals } }];
}

/** `return node`. The paths are not joined, so that each can return a virtual object. */
function leave(node: AnyNode, place: Place, exits: Exit[]): void {
  const { unit, block, scope } = place;
  if (node.type === 'ConditionalExpression') {
    const condition = truth(evaluate(node.test, place));
    const sides = [node.consequent, node.alternate];
    if (typeof condition === 'boolean') leave(sides[condition ? 0 : 1], place, exits);
    else
      for (const [side, path] of block.branch(condition).entries())
        leave(sides[side], { ...place, block: path }, exits);
  } else if (node.type === 'CallExpression' && node.callee.type === 'Identifier') {
    unit.compiledNodes.add(node);
    const [f, ...args] = [node.callee, ...node.arguments].map(part => evaluate(part, place));
    exits.push(...blaming(node, scope, () => callExits(unit, block, f, args)));
  } else exits.push({ block, value: storable(evaluate(node, place)) });
}

function assign(node: AnyNode, place: Place): Place {
  place.unit.compiledNodes.add(node);
  if (node.type === 'UpdateExpression' && node.argument.type === 'Identifier') {
    if (!place.scope.assignable.has(node.argument.name)) unsupported();
    const old = asNumber(place.block, evaluate(node.argument, place));
    return bind(node.argument, binary(place.block, node.operator[0], old, constant(1)), place);
  }
  if (node.type === 'UpdateExpression' && node.argument.type === 'MemberExpression') {
    const { block } = place;
    return writeToCombiner(node.argument, place, old =>
      binary(block, node.operator[0], asNumber(block, old), constant(1)),
    );
  }
  if (node.type !== 'AssignmentExpression') {
    evaluate(node, place);
    return place;
  }
  const { left, operator, right } = node;
  const change = (old: Value): Value => {
    const value = evaluate(right, place);
    return operator === '=' ? value : binary(place.block, operator.slice(0, -1), old, value);
  };
  if (left.type === 'MemberExpression') return writeToCombiner(left, place, change);
  if (left.type !== 'Identifier' || !place.scope.assignable.has(left.name)) return unsupported();
  return bind(left, change(evaluate(left, place)), place);
}

function bind(pattern: Pattern, value: Value, place: Place): Place {
  const { unit, block, scope } = place;
  let next = place;
  switch (pattern.type) {
    case 'Identifier':
      return { ...place, scope: { ...scope, locals: new Map(scope.locals).set(pattern.name, storable(value)) } };
    case 'AssignmentPattern':
      if (value.kind === 'constant' && value.value === undefined)
        return bind(pattern.left, evaluate(pattern.right, place), place);
      return bind(pattern.left, withDefault(value, pattern.right, place), place);
    case 'ArrayPattern':
      item(unit, block, value, -1);
      for (const [index, part] of pattern.elements.entries()) {
        if (part?.type === 'RestElement') next = bind(part.argument, tail(unit, block, value, index), next);
        else if (part) next = bind(part, item(unit, block, value, index), next);
      }
      return next;
    case 'ObjectPattern':
      if (pattern.properties.length === 0) unsupported();
      for (const property of pattern.properties) {
        if (property.type === 'RestElement') unsupported();
        next = bind(property.value, member(unit, block, value, keyOf(property, next)), next);
      }
      return next;
    default:
      return unsupported();
  }
}

/** A record that needs a default other than a literal bails out. */
function withDefault(value: Value, otherwise: AnyNode, place: Place): Value {
  const isMissing = value.kind === 'computed' && isNullish(value) && isSameAs(value, undefined);
  if (!isMissing) return value;
  if (otherwise.type === 'Literal' && !otherwise.regex)
    return choose(
      isMissing,
      place,
      inner => evaluate(otherwise, inner),
      () => value,
    );
  place.block.guard(`!(${isMissing})`);
  return value;
}

function declaring(scope: Scope, names: readonly string[], assignable: readonly string[]): Scope {
  return {
    of: scope.of,
    locals: new Map([...scope.locals, ...names.map(name => [name, undefined] as const)]),
    assignable: new Set([...[...scope.assignable].filter(name => !names.includes(name)), ...assignable]),
  };
}
