// Leaves out of a value what no later stage reads, before it is written to a shuffle. `runtime/prune-value.ts` does the
// same for a record that falls back, so that all values of a shuffle have the same fields.
import { ALL, NOTHING, type Projection, projectionOn } from '../projection.ts';
import { keepsItems, keptFields } from '../runtime/prune-value.ts';
import type { Block } from './code.ts';
import { cellOf } from './csv.ts';
import type { Unit } from './unit.ts';
import { computed, constant, isPrimitive, isVirtual, partsOf, type Value } from './values.ts';
import { isTree, opened, viewOf } from './views.ts';

export function pruned(unit: Unit, block: Block, value: Value, projection: Projection): Value {
  if (projection === ALL) return value;
  // A function cannot be written, and that error must not go away. An object that occurs twice must stay one.
  const isData = partsOf(value).every(part => isPrimitive(part) || isVirtual(part) || viewOf(part));
  // The cells of a CSV record are never copied in parts, so only the fields that were added to it count.
  const copied: Value = value.kind === 'record' ? { kind: 'struct', id: value.id, fields: value.fields } : value;
  return isData && isTree(copied) ? prunePart(unit, block, value, projection) : value;
}

function prunePart(unit: Unit, block: Block, given: Value, projection: Projection): Value {
  if (projection === NOTHING) return constant(null);
  const view = viewOf(given);
  if (projection === ALL) return given;
  const names = keptFields(projection);
  if (view?.project && names) return computed(view.project(block, projection), 'data');
  const value = view?.isNullish ? given : opened(block, given);
  const part = (name: string, item: Value): Value => prunePart(unit, block, item, projectionOn(projection, name));
  if (value.kind === 'tuple' && keepsItems(projection)) {
    return { kind: 'tuple', id: unit.nextId++, items: value.items.map((item, index) => part(String(index), item)) };
  }
  if ((value.kind !== 'struct' && value.kind !== 'record') || !names) return given;
  const fieldOf = (name: string): Value =>
    value.kind === 'record' ? cellOf(unit, block, value, name) : (value.fields.get(name) ?? constant(undefined));
  return { kind: 'struct', id: unit.nextId++, fields: new Map(names.map(name => [name, part(name, fieldOf(name))])) };
}
