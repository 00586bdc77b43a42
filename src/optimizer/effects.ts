// Finds out which captured objects stay the same while a task runs. The functions of a task share their copies of
// what they capture, so every function of the stage counts: a step, a reducer, the action's function, a getter.
//
// There are two proofs. Either no function of the stage can write to any object, or the object never escapes:
//
//     const limits = { max: 10 }, seen = new Set();
//     filter(n => n < limits.max)     // `limits` is only read, so 10 is a constant
//     map(n => remember(seen, n))     // `seen` escapes, so it may change at any time
import type { AnyNode, CallExpression, Identifier, NewExpression } from 'acorn';
import { propertyName } from '../base/ast.ts';
import type { FunctionNode, GraphNode } from '../closure/graph.ts';
import { travelsByName } from '../core/support/registry.ts';
import type { Property, Ref } from '../serializer/object-description.ts';
import {
  ARRAY_METHODS,
  CALLBACK_METHODS,
  DATE_METHODS,
  FUNCTIONS,
  isKnownGlobal,
  LOOKUP_METHODS,
  PATTERN_METHODS,
  STRING_METHODS,
} from './built-ins.ts';
import { isFunction, methodName, Syntax } from './syntax.ts';
import { type Captured, capturedProperty, nodeOf, objectsAt, outerVariable, type Part } from './user-function.ts';

type ObjectNode = Extract<GraphNode, ['object', ...unknown[]]>;

/** The compiler does not inline these globals, but they write to no object either. */
const HARMLESS_GLOBALS = new Set(['undefined', 'NaN', 'Infinity', 'BigInt', 'Error', 'TypeError', 'RangeError']);
const REG_EXP_METHODS = new Set(['test', 'exec']);
const READ_ONLY_METHODS = new Set([
  ...[STRING_METHODS, ARRAY_METHODS, DATE_METHODS, LOOKUP_METHODS].flatMap(methods => [...methods.keys()]),
  ...REG_EXP_METHODS,
  'toFixed',
]);

export class StageEffects {
  /** Whether some function may write to an object. */
  mayWrite = false;
  /** Whether some function may read `RegExp.$1` or the like, which would reveal that a match was skipped. */
  readsLastMatch = false;
  private hasUnknownCode = false;
  /** The versions of the objects that have escaped. */
  private readonly escaped = new Set<unknown>();

  /** `functions` are all that the stage calls. `undefined` stands for code that cannot be read. */
  constructor(functions: readonly (Captured | undefined)[]) {
    const visited = new Set<unknown>();
    for (const f of functions) {
      this.hasUnknownCode ||= f === undefined;
      // A closure also carries the classes whose methods it may call on its elements.
      const roots = f ? [f, ...f.graph.classes.map(node => ({ graph: f.graph, node }))] : [];
      for (const object of reachable(roots, everythingIn, visited)) this.analyze(object);
    }
    this.mayWrite ||= this.hasUnknownCode;
  }

  /** Whether the object's own properties stay as they were on the driver. */
  isConstant(object: Captured): boolean {
    return !this.mayWrite || (!this.hasUnknownCode && !this.escaped.has(versionOf(object)));
  }

  /** Whether the same holds for all that can be read through the object. A broadcast's value is out of sight. */
  isDeeplyConstant(object: Captured): boolean {
    const isFixed = (part: Captured): boolean => isPlainData(nodeOf(part)) && this.isConstant(part);
    return !this.mayWrite || reachable([object], contentsOf, new Set()).every(isFixed);
  }

  private analyze(object: Captured): void {
    const node = nodeOf(object);
    if (node[0] === 'function') this.analyzeFunction(object, node[1]);
    else if (node[0] === 'global') {
      this.mayWrite ||= !isKnownGlobal(node[1].join('.'));
      this.readsLastMatch ||= node[1][0] === 'RegExp';
    } else if (node[0] === 'object') {
      // A match moves the `lastIndex` of a global or sticky regular expression.
      this.mayWrite ||= node[3][0] === 'regExp' && isStateful((node[3][1] as string[])[1]);
    } else {
      this.mayWrite = true;
      this.escape(contentsOf(object));
    }
  }

  private analyzeFunction(f: Captured, packed: FunctionNode): void {
    const syntax = Syntax.of(packed.code);
    this.mayWrite ||= syntax.hasDynamicScope || syntax.nodes.some(node => mayWriteAt(node, syntax));
    this.escape(syntax.hasDynamicScope ? everythingIn(f) : contentsOf(f));
    for (const reference of syntax.outerReferences) {
      const { name } = reference;
      const variable = outerVariable(f, packed, name);
      if (variable) this.followUse(variable, reference, syntax);
      else {
        this.mayWrite ||= !isKnownGlobal(name) && !HARMLESS_GLOBALS.has(name);
        this.readsLastMatch ||= name === 'RegExp' && !isCallee(reference, syntax);
      }
    }
  }

  /** `expression` evaluates to `part`. The part escapes unless the code around that expression only reads it. */
  private followUse(part: Part, expression: AnyNode, syntax: Syntax): void {
    if ('value' in part) return;
    const [node, parent] = [nodeOf(part), syntax.parentOf(expression)];
    if (!isPlainData(node)) this.escape([part]);
    else if (parent?.type === 'MemberExpression' && parent.object === syntax.withChain(expression)) {
      const [name, access] = [propertyName(parent), syntax.accessOf(parent)];
      const property = access === 'read' && name !== undefined && capturedProperty(part, name);
      if (property) this.followUse(property, parent, syntax);
      else if (access === 'read') this.escape(contentsOf(part));
      else if (access === 'write' || !isLookup(node, name ?? '')) this.escape([part]);
      else if (name === 'get') this.escape(contentsOf(part));
    } else if (!isOnlyRead(node, parent)) this.escape([part]);
  }

  private escape(objects: readonly Captured[]): void {
    reachable(objects, contentsOf, this.escaped);
  }
}

travelsByName('StageEffects', StageEffects);

export function isStateful(flags: string): boolean {
  return flags.includes('g') || flags.includes('y');
}

/** Whether it is an object of a built-in class that has no getters or setters. */
export function isPlainData(node: GraphNode): node is ObjectNode {
  if (node[0] !== 'object' || node[1] !== undefined || node[2] !== undefined) return false;
  return node[3][3].every(property => property.length === 3);
}

/** Whether calling this method on the object runs a built-in that only reads it. */
function isLookup([, , , [kind, , , properties]]: ObjectNode, method: string): boolean {
  if (properties.some(([key]) => key === method)) return false;
  if (kind === 'date') return DATE_METHODS.has(method);
  if (kind === 'regExp') return REG_EXP_METHODS.has(method);
  return (kind === 'set' || kind === 'map' || kind === 'array') && LOOKUP_METHODS.has(method);
}

/** Whether the object is a pattern that is given to a string's method, or a date that is given to an operator. */
function isOnlyRead([, , , [kind, , , properties]]: ObjectNode, parent: AnyNode | undefined): boolean {
  if (kind === 'regExp') return PATTERN_METHODS.has(methodName(parent) ?? '');
  return (
    kind === 'date' &&
    properties.length === 0 &&
    parent?.type === 'BinaryExpression' &&
    parent.operator !== 'instanceof'
  );
}

function mayWriteAt(node: AnyNode, syntax: Syntax): boolean {
  switch (node.type) {
    case 'MemberExpression':
      return syntax.accessOf(node) === 'write';
    case 'CallExpression':
    case 'NewExpression':
      return !isReadOnlyCall(node, syntax);
    case 'TaggedTemplateExpression':
    case 'ImportExpression':
      return true;
    default:
      return false;
  }
}

/** An outer variable and a function that is written in place are analyzed separately, so calling them adds nothing. */
function isReadOnlyCall({ callee, arguments: args }: CallExpression | NewExpression, syntax: Syntax): boolean {
  const isOuter = (node: AnyNode): node is Identifier => syntax.outerReferences.has(node as Identifier);
  const isAnalyzed = (node: AnyNode): boolean => isFunction(node) || isOuter(node);
  const method = propertyName(callee);
  if (callee.type !== 'MemberExpression' || method === undefined) return isAnalyzed(callee);
  if (CALLBACK_METHODS.has(method)) return args.length > 0 && isAnalyzed(args[0]);
  return READ_ONLY_METHODS.has(method) || (isOuter(callee.object) && FUNCTIONS.has(`${callee.object.name}.${method}`));
}

function isCallee(node: AnyNode, syntax: Syntax): boolean {
  const parent = syntax.parentOf(node);
  return (parent?.type === 'CallExpression' || parent?.type === 'NewExpression') && parent.callee === node;
}

/** Two closures that captured the same object in the same state give it the same version. */
function versionOf({ graph, node }: Captured): unknown {
  return graph.versions?.[node] ?? graph.nodes[node];
}

/** The objects that can be reached from `roots` and whose versions are not yet in `visited`. It adds them there. */
function reachable(
  roots: readonly Captured[],
  next: (object: Captured) => Captured[],
  visited: Set<unknown>,
): Captured[] {
  const found: Captured[] = [];
  const add = (object: Captured): void => {
    if (!visited.has(versionOf(object))) found.push(object);
    visited.add(versionOf(object));
  };
  roots.forEach(add);
  for (const object of found) next(object).forEach(add);
  return found;
}

/** The objects that can be taken out of this one. A function's outer variables cannot. */
function contentsOf(object: Captured): Captured[] {
  const node = nodeOf(object);
  const refsOf = (properties: readonly Property[]): Ref[] => properties.flatMap(([, , ...refs]) => refs);
  switch (node[0]) {
    case 'object': {
      const [, type, prototype, [, , contents, properties]] = node;
      // The engine's own classes, such as `Broadcast`, hold none of the user's objects.
      const classes = objectsAt(object, [type]).filter(each => nodeOf(each)[0] !== 'engine');
      return [...classes, ...objectsAt(object, [prototype, ...contents, ...refsOf(properties)])];
    }
    case 'function':
      return objectsAt(object, [node[1].inherits, ...refsOf([...node[1].properties, ...node[1].methods])]);
    case 'bound':
      return objectsAt(object, node[1]);
    case 'prototype':
      return objectsAt(object, [node[1]]);
    default:
      return [];
  }
}

function everythingIn(object: Captured): Captured[] {
  const node = nodeOf(object);
  return [...contentsOf(object), ...(node[0] === 'function' ? objectsAt(object, node[1].values) : [])];
}
