import { evaluateHere } from '../base/contexts.ts';
import { valueNamed } from '../core/support/registry.ts';
import {
  defineProperties,
  fill,
  loosened,
  makeEmpty,
  type Property,
  type Ref,
} from '../serializer/object-description.ts';
import { applyPatch, builtInAt } from './built-ins.ts';
import { type Members, setMembers } from './class-members.ts';
import { Contents, holdsBytes } from './contents.ts';
import type { Copies, Copy } from './copies.ts';
import { compileAt, type ScriptPosition } from './debug-scripts.ts';
import { type Callable, type FunctionNode, type Graph, type GraphNode, stateVersions } from './graph.ts';
import { withoutBreakpoints } from './inspector.ts';
import { warnIfSettingsDiffer } from './library-settings.ts';
import { importFrom, requireExport, requireFrom } from './modules.ts';
import type { State } from './shared-state.ts';
import { taskLines } from './task-lines.ts';

/** A rebuilt function. Its outer variables are set later, because two functions may refer to each other. */
export interface Rebuilt {
  readonly f: Callable;
  setVariables?(values: unknown[]): void;
}

type Factory = (eager: unknown[]) => [made: object, setVariables: (values: unknown[]) => void];

/** The file name in the stack frames of a function that has travelled. */
export const TASK_CODE = '<task>';

const MAX_FACTORIES = 2000;
/**
 * Compiled code by its text. Each task gets new functions from the same code, so V8 does not have to optimize them
 * again.
 */
const factories = new Map<string, Factory>();

/** The kinds of node whose values exist once in a process, and are not copied for each task. */
const PROCESS_WIDE = new Set(['engine', 'global', 'export', 'require', 'import', 'prototype', 'symbol']);
/** Binary data is never reused, because copying it is as quick as checking that it is unchanged. */
const NEVER_REUSED = { areUnchanged: () => false };

/**
 * A copy of what was packed, and the states of classes and globals that it needs, not yet applied. `classes` holds
 * those that this process has defined, by id. Objects that are among `copies` are not made again.
 */
export function unpack(
  graph: Graph,
  classes: Map<string, Rebuilt>,
  copies?: Copies,
): { value: unknown; states: State[] } {
  const unpacker = new Unpacker(graph, classes, copies);
  const value = unpacker.valueOf(graph.root);
  const appliers = [
    ...graph.classes.map(index => unpacker.classState(index)),
    ...graph.patches.map(patch => unpacker.patchState(patch)),
  ];
  unpacker.fillAll();
  return { value, states: stateVersions(graph).map((state, at) => ({ ...state, apply: appliers[at] })) };
}

/** Creates every object empty and fills it later, so that cycles can be rebuilt. */
class Unpacker {
  private readonly made: unknown[] = [];
  private readonly fillings: [filling: () => void, parts: Copy[]][] = [];
  /** The new copies that a task could change. */
  private readonly changeable: Copy[] = [];
  /** The copies held by the object that is being made or filled. */
  private parts: Copy[] = [];
  private readonly regions: readonly Uint8Array[];
  private readonly resolve = (ref: Ref): unknown => this.valueOf(ref);

  constructor(
    private readonly graph: Graph,
    private readonly classes: Map<string, Rebuilt>,
    private readonly copies: Copies | undefined,
  ) {
    // A step's graph may serve the next task too.
    this.regions = copies ? graph.regions.map(bytes => new Uint8Array(bytes)) : graph.regions;
  }

  valueOf(ref: Ref): unknown {
    if (!Array.isArray(ref)) return ref;
    if (this.copies) return this.copyOf(ref[0], this.copies).value;
    this.made[ref[0]] ??= this.make(this.graph.nodes[ref[0]]);
    return this.made[ref[0]];
  }

  fillAll(): void {
    for (const [filling, parts] of this.fillings) {
      this.parts = parts;
      filling();
    }
    for (const copy of this.changeable)
      copy.contents = holdsBytes(copy.value) ? NEVER_REUSED : new Contents(copy.value as object);
  }

  /** Returns a function that gives a class its outer variables and members. */
  classState(index: number): () => void {
    const node = this.graph.nodes[index][1] as FunctionNode;
    const f = this.valueOf([index]) as Callable;
    const { setVariables } = this.classes.get(node.classId as string) ?? {};
    // On the driver it is the user's own class, which needs nothing.
    if (!setVariables) return () => {};
    const [values, statics, methods] = [
      this.valuesOf(node.values),
      this.members(node.properties),
      this.members(node.methods),
    ];
    if (node.inherits !== undefined) Object.setPrototypeOf(f.prototype, this.valueOf(node.inherits) as object);
    return () => {
      setVariables(values);
      setMembers(f, statics);
      setMembers(f.prototype, methods);
    };
  }

  patchState([path, property]: Graph['patches'][number]): () => void {
    const [[key, descriptor]] = this.members([property]);
    // A patch of a built-in is not enumerable, so that the engine's own `for…in` loops do not see it.
    return () => applyPatch(path, key as string, { ...descriptor, enumerable: path.length === 0 });
  }

  private copyOf(index: number, copies: Copies): Copy {
    const [node, version, holder] = [this.graph.nodes[index], this.graph.versions?.[index] as number, this.parts];
    let copy = copies.find(version);
    if (!copy) {
      const parts: Copy[] = [];
      this.parts = parts;
      copy = copies.add(version, this.make(node), parts);
      this.parts = holder;
      if (!PROCESS_WIDE.has(node[0]) && !(node[0] === 'function' && node[1].classId)) this.changeable.push(copy);
    }
    holder.push(copy);
    return copy;
  }

  private valuesOf(refs: readonly Ref[]): unknown[] {
    return refs.map(ref => this.valueOf(ref));
  }

  private make(node: GraphNode): unknown {
    switch (node[0]) {
      case 'engine':
        return valueNamed(node[1]);
      case 'global':
        return builtInAt(node[1]);
      case 'export': {
        const value = requireExport(node[1]);
        warnIfSettingsDiffer(node[1].state, value, node[1].source);
        return value;
      }
      case 'require':
        return requireFrom(node[1]);
      case 'import':
        return importFrom(node[1]);
      case 'prototype':
        return (this.valueOf(node[1]) as Callable).prototype;
      case 'symbol':
        return node[2] ? Symbol.for(node[1] as string) : Symbol(node[1]);
      case 'object': {
        const [, type, prototype, description] = node;
        return this.filledLater(makeEmpty(description, this.regions), object => {
          const inherited = type === undefined ? this.valueOf(prototype) : (this.valueOf(type) as Callable).prototype;
          fill(object, description, inherited, this.resolve);
        });
      }
      case 'bound': {
        const [target, self, ...args] = this.valuesOf(node[1]);
        return (target as Callable).bind(self, ...args);
      }
      case 'function':
        return this.makeFunction(node[1]);
    }
  }

  private makeFunction(node: FunctionNode): Callable {
    const known = node.classId === undefined ? undefined : this.classes.get(node.classId);
    if (known) return known.f;
    const { f, setVariables } = rebuild(node, this.valuesOf(node.values.slice(0, node.eager)));
    if (node.classId !== undefined) {
      this.classes.set(node.classId, { f, setVariables });
      return f;
    }
    return this.filledLater(f, () => {
      setVariables(this.valuesOf(node.values));
      defineProperties(f, node.properties, this.resolve);
    });
  }

  /** The properties are made configurable, because the next step may define them again. */
  private members(properties: readonly Property[]): Members {
    const holder = Object.create(null);
    defineProperties(holder, properties.map(loosened), this.resolve);
    return Reflect.ownKeys(holder).map(key => [
      key,
      Object.getOwnPropertyDescriptor(holder, key) as PropertyDescriptor,
    ]);
  }

  private filledLater<T>(empty: T, fillIn: (value: T) => unknown): T {
    this.fillings.push([() => fillIn(empty), this.parts]);
    return empty;
  }
}

type FunctionSource = Pick<FunctionNode, 'code' | 'isMethod' | 'name' | 'names' | 'position'>;

export function rebuild(node: FunctionSource, eager: unknown[]): Required<Rebuilt> {
  const { code, isMethod, name, names, position } = node;
  const source = `(function () { var [${names}] = arguments[0]; return [${code}, function () { [${names}] = arguments[0]; }]; })`;
  if (factories.size >= MAX_FACTORIES) factories.clear();
  const lineOffset = taskLines.offsetOf(code);
  const key = (position ? JSON.stringify(position) : lineOffset || '') + source;
  let factory = factories.get(key);
  factory ??= position ? debuggableFactory(node, position) : evaluateHere<Factory>(source, TASK_CODE, lineOffset);
  factories.set(key, factory);
  const [made, setVariables] = factory(eager);
  const method = isMethod ? Object.getOwnPropertyDescriptor(made, Reflect.ownKeys(made)[0]) : undefined;
  const f = method ? (method.value ?? method.get ?? method.set) : made;
  if (f.name !== name) Object.defineProperty(f, 'name', { value: name });
  return { f, setVariables };
}

function debuggableFactory({ code, isMethod, names }: FunctionSource, position: ScriptPosition): Factory {
  const make = compileAt(position, code, isMethod, names);
  return eager => {
    // A breakpoint further along the function's line would otherwise stop in the code that wraps it.
    const [made, variables] = withoutBreakpoints(() => make(...names.map((_, index) => eager[index])));
    // Outside strict mode, an assignment to `arguments` sets the parameter.
    return [made, values => Object.assign(variables, values)];
  };
}
