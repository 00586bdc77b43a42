// Scalar replacement. An array or object stays virtual while the steps only read its parts. It is materialized, that
// is, really allocated, only when it leaves the compiled code.

import { ALL, NOTHING, type Projection, projectionOn } from '../projection.ts';
import { MAX_FIELDS } from '../runtime/arena.ts';
import { callExits, commonType } from './calls.ts';
import { Block, literal } from './code.ts';
import { cellOf } from './csv.ts';
import { number, primitive, truth, typeOf } from './primitives.ts';
import { countAll } from './rows.ts';
import type { Unit } from './unit.ts';
import {
  type Computed,
  type CsvRecord,
  computed,
  constant,
  type Exit,
  isPrimitive,
  isVirtual,
  partsOf,
  type Row,
  unsupported,
  type Value,
} from './values.ts';

/** Returns code that materializes a value with at least the parts in `projection`. The others are undefined. */
export function materialize(unit: Unit, block: Block, value: Value, projection: Projection = ALL): string {
  if (projection === NOTHING) return 'undefined';
  if (value.kind === 'computed' && value.type === 'data' && !unit.withholdsData) {
    const { view } = value;
    if (unit.copiesViews && view?.project && projection !== ALL) return view.project(block, projection);
    if (!unit.copiesViews || !view || view.isNullish || view.id !== undefined) return value.code;
    // The source makes a whole row just as fast, and with less code.
    if (view.path === '/' && projection === ALL) return value.code;
    if (view.isPlainDate) return block.create(`new Date(${view.time?.(block)})`);
    const copy = view.copy?.(block);
    return copy ? materialize(unit, block, copy, copy.kind === 'row' ? ALL : projection) : value.code;
  }
  // A captured object bails out here, because the code that received it could change it.
  if (!isVirtual(value)) return primitive(block, value);
  const part = (key: string | number, item: Value): string =>
    materialize(unit, block, item, projectionOn(projection, String(key)));
  // An object that appears twice must keep its identity, so it is materialized whole.
  if (projection !== ALL && hasSharedParts(value)) return materialize(unit, block, value);
  return block.cached(value, () => {
    if (value.kind === 'row') return materializeRow(unit, block, value, projection);
    if (value.kind === 'record') return materializeRecord(unit, block, value, projection);
    if (value.kind === 'tuple') return block.create(`[${value.items.map((item, index) => part(index, item))}]`);
    return block.create(`{ ${[...value.fields].map(([name, item]) => `${literal(name)}: ${part(name, item)}`)} }`);
  });
}

export function hasSharedParts(value: Value): boolean {
  const objects = partsOf(value).filter(isVirtual);
  return new Set(objects).size < objects.length;
}

function materializeRecord(unit: Unit, block: Block, record: CsvRecord, projection: Projection): string {
  const isWhole = typeof projection === 'string' || projection.has('__proto__');
  // A whole row holds the dates of its cells, which exist already.
  if (isWhole && unit.withholdsData && [...record.typed.values()].includes('value')) unsupported();
  const names = [...(isWhole ? record.fields : projection).keys()];
  const fields = names.map(name => `${literal(name)}: ${materialize(unit, block, cellOf(unit, block, record, name))}`);
  if (!isWhole) return block.create(`{ ${fields} }`);
  const row = block.assign(block.newName(), 'source.row(row)', '*');
  return fields.length > 0 ? block.create(`{ ...${row}, ${fields} }`) : row;
}

function materializeRow(unit: Unit, block: Block, row: Row, projection: Projection): string {
  if (typeof projection === 'object' && isIndexable(unit, block, row)) {
    const indexes = [...projection.keys()].filter(key => /^(0|[1-9]\d{0,2})$/.test(key)).map(Number);
    if (indexes.length + Number(projection.has('length')) === projection.size) {
      const length = projection.has('length') ? countAll(block, row) : Math.max(-1, ...indexes) + 1;
      const array = block.create(`new Array(${length})`);
      for (const index of indexes)
        block.run(`${array}[${index}] = ${materialize(unit, block, fieldOf(unit, block, row, index))}`);
      return array;
    }
  }
  const isFiltered = row.stages.some(({ method }) => method === 'filter');
  const count = countAll(block, row);
  const array = block.create(isFiltered ? '[]' : `new Array(${count})`);
  forEachItem(unit, block, row, array, (inner, item, index) => {
    inner.run(`${array}[${isFiltered ? `${array}.length` : index}] = ${materialize(unit, inner, item)}`);
  });
  return array;
}

/** Generates a loop over a row. The loop is dropped if it only `sets` a variable that is never read. */
export function forEachItem(
  unit: Unit,
  block: Block,
  row: Row,
  sets: string | undefined,
  body: (block: Block, item: Value, index: string) => void,
): void {
  const [loop, index] = block.repeat(countAll(block, row), sets);
  const item = throughStages(unit, loop, row, index);
  body(item.block, item.value, index);
}

function throughStages(unit: Unit, first: Block, { tokens, stages }: Row, index: number | string): Exit {
  const firstId = unit.nextId;
  let [block, value] = [first, tokens.field(first, index)];
  for (const { method, f } of stages) {
    const result = call(unit, block, f, takesOneArgument(f) ? [value] : [value, asIndex(index)]);
    if (method === 'map') value = result;
    else [block] = block.branch(String(truth(result)));
  }
  // A virtual object that all the items share would be materialized once for each, and so lose its identity.
  return isAllocatedSince(value, firstId) ? { block, value } : unsupported();
}

function isAllocatedSince(value: Value, firstId: number): boolean {
  return partsOf(value).every(part => !isVirtual(part) || part.id >= firstId);
}

/** `row.map(f)` or `row.filter(f)`. `f` is only called for the items that are read. */
export function withStage(unit: Unit, block: Block, row: Row, method: 'map' | 'filter', f: Value): Row {
  if (!takesOneArgument(f) && !takesIndexAtMost(f, row, 1)) unsupported();
  const staged: Row = { ...row, id: unit.nextId++, stages: [...row.stages, { method, f }] };
  // If it may fail for an item, a loop makes sure now that it does not. Only the guards of that loop are printed.
  if (!dryRun(unit, block, staged).trial.cannotFail) forEachItem(unit, block, staged, undefined, () => {});
  unit.relyOn(`Array.prototype.${method}`);
  return staged;
}

/** Whether a callback ignores the index and the array that it is given after the item. */
export function takesOneArgument(f: Value): boolean {
  return f.kind === 'builtIn' ? ['Number', 'String', 'Boolean', 'parseFloat'].includes(f.path) : parameterCount(f) <= 1;
}

/** Whether a callback, whose index would be parameter `place`, needs nothing that a loop over the row lacks. */
function takesIndexAtMost(f: Value, { stages }: Row, place: number): boolean {
  return parameterCount(f) <= (stages.every(({ method }) => method === 'map') ? place + 1 : place);
}

function parameterCount(f: Value): number {
  return f.kind === 'function' && 'params' in f.node ? f.node.params.length : Infinity;
}

function asIndex(index: number | string): Value {
  // An index that was computed may be -0.
  return typeof index === 'number' ? constant(index) : computed(`(${index} | 0)`, 'number');
}

/** Compiles a row's stages into a block that is then discarded, to find out what they do. */
function dryRun(unit: Unit, block: Block, row: Row): { trial: Block; item: Value } {
  const trial = new Block(block);
  return { trial, item: throughStages(unit, trial, row, trial.newName()).value };
}

/** Whether computing an item twice gives the same value: a primitive, or an object of the input. */
export function hasStableItems(unit: Unit, block: Block, row: Row): boolean {
  if (row.stages.length === 0) return true;
  const firstId = unit.nextId;
  const { item } = dryRun(unit, block, row);
  return (
    isPrimitive(item) || (item.kind === 'computed' && item.view?.path !== undefined && (item.view.id ?? -1) < firstId)
  );
}

function isIndexable(unit: Unit, block: Block, row: Row): boolean {
  return row.stages.every(({ method }) => method === 'map') && hasStableItems(unit, block, row);
}

/** `row[index]`, where the index is a number or code for one. A row that is too short bails out. */
export function fieldOf(unit: Unit, block: Block, row: Row, index: number | string): Value {
  if (!isIndexable(unit, block, row))
    return computed(block.define(`${materializePrivately(unit, block, row)}[${index}]`), 'data');
  if (typeof index === 'string') {
    block.guard(`${index} >>> 0 === ${index} && ${index} < ${countAll(block, row)}`);
  } else {
    if (index < 0 || index >= MAX_FIELDS) unsupported();
    row.tokens.need(index + 1);
    block.guard(`${row.tokens.count} > ${index}`);
  }
  return throughStages(unit, block, row, index).value;
}

/** Materializes a row of stable items that only the compiled code will see. */
export function materializePrivately(unit: Unit, block: Block, row: Row): string {
  return hasStableItems(unit, block, row) ? materialize(unit, block, row) : unsupported();
}

export function lengthOf(unit: Unit, block: Block, row: Row): string {
  if (row.stages.every(({ method }) => method === 'map')) return countAll(block, row);
  const count = block.create('0');
  forEachItem(unit, block, row, count, inner => inner.run(`${count}++`));
  return count;
}

/** `row.reduce(f, zero)`, where the result is a number. */
export function fold(unit: Unit, block: Block, row: Row, f: Value, zero: Value): Value {
  if (!takesIndexAtMost(f, row, 2) || typeOf(zero) !== 'number') unsupported();
  unit.relyOn('Array.prototype.reduce');
  const total = block.attempt(primitive(block, zero));
  forEachItem(unit, block, row, undefined, (inner, item, index) => {
    const result = call(unit, inner, f, [computed(inner.attempt(total), 'number'), item, asIndex(index)]);
    inner.run(`${total} = ${number(inner, result)}`);
  });
  return computed(total, 'number');
}

/** Compiles a call inside an expression, where the paths through the function must join again. */
export function call(unit: Unit, block: Block, f: Value, args: readonly Value[]): Value {
  const firstId = unit.nextId;
  const exits = callExits(unit, block, f, args);
  return exits.length === 1 ? exits[0].value : merge(unit, block, exits, firstId);
}

/**
 * Joins several paths in one variable. A virtual object may only go into it if it was allocated on its own path, that
 * is, if its id is at least `firstId`.
 */
export function merge(unit: Unit, block: Block, exits: readonly Exit[], firstId: number): Computed {
  const name = block.newName();
  for (const { block: path, value } of exits) {
    if (!isAllocatedSince(value, firstId)) unsupported();
    path.assign(name, value.kind === 'computed' ? value.code : materialize(unit, path, value));
  }
  return computed(name, commonType(exits.map(({ value }) => value)));
}
