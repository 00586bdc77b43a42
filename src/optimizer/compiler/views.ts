// What the compiler does with a `View`, which reads the parts of a value without making the value.
import type { Block } from './code.ts';
import type { Unit } from './unit.ts';
import { isPrimitive, isVirtual, partsOf, type Row, type Tuple, type Value, type View } from './values.ts';

export function viewOf(value: Value): View | undefined {
  return value.kind === 'computed' ? value.view : undefined;
}

/** Bails out if the value is null or undefined. */
export function requirePresent(block: Block, { isNullish }: View): void {
  if (isNullish) block.guard(`!(${isNullish})`);
}

/** A virtual object with the same parts, if the view has one. It is another object, so it must not be handed on. */
export function opened(block: Block, value: Value): Value {
  const view = viewOf(value);
  if (!view?.copy) return value;
  requirePresent(block, view);
  return view.copy(block);
}

/** The same, for code that expects an array. Undefined if the compiler cannot see the items. */
export function itemsOf(block: Block, value: Value): Row | Tuple | undefined {
  const array = viewOf(value)?.asArray?.(block) ?? opened(block, value);
  return array.kind === 'row' || array.kind === 'tuple' ? array : undefined;
}

/** `time` gives the code for the date's milliseconds. */
export function dateView(unit: Unit, time: (block: Block) => string): View {
  return {
    isNullish: false,
    isObject: true,
    time(block) {
      unit.relyOn('Date.prototype.valueOf');
      unit.relyOn('Date.prototype[Symbol.toPrimitive]');
      return time(block);
    },
  };
}

/** Whether no object can occur twice in the value. Its parts can then be copied one by one. */
export function isTree(value: Value): boolean {
  const objects = partsOf(value).filter(part => !isPrimitive(part));
  const paths = objects.filter(part => !isVirtual(part)).map(part => viewOf(part)?.path);
  if (new Set(objects).size < objects.length) return false;
  // The parts of a row or a CSV record are out of sight, and may be among the other objects.
  if (paths.length > 0 && objects.some(({ kind }) => kind === 'row' || kind === 'record')) return false;
  // Two copies of a CSV record hold the same dates.
  if (objects.filter(({ kind }) => kind === 'record').length > 1) return false;
  const overlaps = (path: string, index: number): boolean =>
    paths.some((other, at) => at !== index && other?.startsWith(path));
  return paths.every((path, index) => path !== undefined && !overlaps(path, index));
}
