import { runInThisContext } from 'node:vm';
import { type PullIterator, pullFrom } from '../../base/iterators.ts';
import { Closure } from '../../closure/closure.ts';
import { nameOf, travelsByName } from '../../serializer/registry.ts';
import type { KeyedLink } from '../lineage/traits.ts';
import type { TaskContext } from '../task/task-context.ts';

/** What a transformation or an action does with the elements of one partition. */
export type PartitionFunction<T, U> = (elements: PullIterator<T>, index: number, task: TaskContext) => Iterable<U>;

type Bind<Args extends unknown[], T, U> = (...args: Args) => PartitionFunction<T, U>;

/** An argument is given either as it is or as a closure, which the task opens. */
type Shipped<Args> = { [Index in keyof Args]: Args[Index] | Closure<Args[Index]> };

/**
 * A partition function with its arguments, among them the user's cleaned functions, kept apart from it. So it can
 * travel to an executor, and `explain`, `trace` and `why` can read it.
 */
export interface Operation<T = never, U = unknown> {
  /** Which kind of step this is, such as `map`. The optimizer trusts it, so it is never just the caller's name. */
  readonly op: string;
  readonly args: readonly unknown[];
  /** Makes the partition function from the arguments. One that is written in place travels as its text. */
  readonly bind: Bind<never[], T, U> | string;
  /** Whether each output comes from the element pulled just before it, so that it can be led back to that one. */
  readonly elementwise: boolean;
  /** Set if it takes the place of a shuffle, because equal keys are in one partition already. */
  readonly keyedLink?: KeyedLink;
}

type Traits = Partial<Pick<Operation, 'elementwise' | 'keyedLink'>>;

export const ELEMENTWISE = { elementwise: true };

/** An operation whose function is written in place, as Spark's are. It must use nothing but its arguments. */
export function operation<Args extends unknown[], T, U>(
  op: string,
  args: Shipped<Args>,
  bind: Bind<Args, T, U>,
  traits: Traits = {},
): Operation<T, U> {
  return { op, args, bind: nameOf(bind) ? (bind as never) : String(bind), elementwise: false, ...traits };
}

/**
 * For a function that needs more of the engine than its arguments: declared at the top of a module, it is there in
 * the executors too. Returns the maker of its operations. Write the `PartitionFunction` type out, or the compiler
 * loses the type parameters.
 */
export function operator<Args extends unknown[], T, U>(
  op: string,
  bind: Bind<Args, T, U>,
  traits: Traits = {},
): (...args: Shipped<Args>) => Operation<T, U> {
  travelsByName(`operators.${op}`, bind);
  return (...args) => operation(op, args, bind, traits);
}

/** Opens an operation's closures and applies it to one partition. */
export function applyOperation<T, U>(
  { args, bind }: Operation<T, U>,
  elements: PullIterator<T>,
  index: number,
  task: TaskContext,
): PullIterator<U> {
  const opened = args.map(arg => (arg instanceof Closure ? arg.open() : arg));
  const f = (typeof bind === 'string' ? compile<T, U>(bind) : bind)(...(opened as never[]));
  return pullFrom(f(elements, index, task));
}

const compiled = new Map<string, unknown>();

function compile<T, U>(text: string): Bind<never[], T, U> {
  if (!compiled.has(text)) compiled.set(text, runInThisContext(text));
  return compiled.get(text) as Bind<never[], T, U>;
}
