// A captured value as data: a flat list of nodes that refer to each other by index, so that cycles and shared
// objects survive, and no chain of them is too long.
import type { ModuleExport } from './modules.ts';

/** A function or a class. */
export type Callable = (...args: unknown[]) => unknown;

/** A primitive as it is, or else `[index]` of a node. */
export type Ref = string | number | bigint | boolean | null | undefined | [number];

/** A key and its value, or a key, its getter and its setter; and whether it is enumerable. */
export type Property =
  [key: Ref, isEnumerable: boolean, value: Ref] | [key: Ref, isEnumerable: boolean, get: Ref, set: Ref];

export interface FunctionNode {
  readonly code: string;
  readonly isMethod: boolean;
  readonly name: string;
  /** Set for a class. However many closures carry it, a process defines it once, so `instanceof` holds. */
  readonly classId: string | undefined;
  /** The outer variables. The first `eager` of them are needed to define it. */
  readonly names: string[];
  readonly values: Ref[];
  readonly eager: number;
  readonly properties: Property[];
  /** What was put on its prototype, or how that was replaced, outside its text. */
  readonly prototype: Ref;
}

export type GraphNode =
  | [kind: 'engine', name: string]
  | [kind: 'global', path: string[]]
  | [kind: 'export', where: ModuleExport]
  | [kind: 'require', directory: string]
  | [kind: 'symbol', description: string | undefined, isRegistered: boolean]
  /** Bytes, a Date or the like, which the serializer knows. */
  | [kind: 'data', value: unknown]
  | [kind: 'array' | 'set', items: Ref[]]
  | [kind: 'map', keysAndValues: Ref[]]
  /** `type` is its class, and `base` the built-in value that this extends. With no class, `base` is its prototype. */
  | [kind: 'object', type: Ref, base: Ref, properties: Property[]]
  | [kind: 'bound', targetThisAndArguments: Ref[]]
  | [kind: 'function', f: FunctionNode];

export interface Graph {
  readonly root: Ref;
  readonly nodes: GraphNode[];
}
