// A module may hold a table of many thousands of rows, and a node of the snapshot for each row would be slow. So such a
// collection is described by two flat lists. One quick walk then tells whether a collection still has those contents.
import { isProxy } from '../base/values.ts';
import { KINDS } from '../serializer/kinds.ts';
import { classOf } from '../serializer/object-description.ts';
import { hasOnlyFields, hasOnlyItems } from '../serializer/plainness.ts';

type RowKind = 'object' | 'array' | 'map' | 'set' | 'date';

/** What similar objects have in common. */
interface Shape {
  readonly kind: RowKind;
  readonly keys: readonly string[];
  /** For an instance of the user's class: the position of that class among the links. */
  readonly link?: number;
  readonly isFrozen: boolean;
}

export interface Table {
  readonly shapes: Shape[];
  /** For each value, depth first: the position of its shape, or one of the three codes below. */
  readonly codes: Int8Array | Int32Array;
  /** The primitives, the sizes of collections, and the positions that `LINK` and `REPEAT` refer to. */
  readonly cells: unknown[];
}

/** A table with the objects that it stands for. */
export interface Listed {
  readonly table: Table;
  /** The objects inside the table, each with its position in the walk. */
  readonly rows: ReadonlyMap<object, number>;
  readonly rowsInOrder: object[];
  /** The classes and objects that the table only refers to. The snapshot has a node for each. */
  readonly links: readonly object[];
  /** Whether it has no links, and no row twice. */
  readonly isTree: boolean;
}

export interface TableRules {
  isLink(value: object): boolean;
  /** Whether these fields are all the state of an instance. */
  isOpen(instance: object, keys: readonly string[]): boolean;
}

const [PRIMITIVE, LINK, REPEAT] = [-1, -2, -3];
const MAX_DEPTH = 200;
const NO_KEYS: readonly string[] = [];
const PROTOTYPES: Record<RowKind, object> = {
  object: Object.prototype,
  array: Array.prototype,
  map: Map.prototype,
  set: Set.prototype,
  date: Date.prototype,
};
const KINDS_BY_PROTOTYPE = new Map(Object.entries(PROTOTYPES).map(([kind, prototype]) => [prototype, kind as RowKind]));

/** For each table, the others that are known to have none of its rows. */
const disjointTables = new WeakMap<Listed, WeakSet<Listed>>();

/** Undefined if the collection holds anything but data, such as a function or a getter. */
export function listTable(collection: object, rules: TableRules): Listed | undefined {
  const [shapes, codes, cells]: [Shape[], number[], unknown[]] = [[], [], []];
  const [rows, links] = [new Map<object, number>(), new Map<object, number>()];
  const codesByText = new Map<string, number>();
  /** By depth: the prototype and the code of the last object, which the next one usually shares. */
  const recent: [object, number][] = [];
  const linkTo = (value: object): number => links.get(value) ?? links.set(value, links.size).size - 1;

  function codeOf(value: object, depth: number): number | undefined {
    const prototype = Object.getPrototypeOf(value);
    const kind = KINDS_BY_PROTOTYPE.get(prototype) ?? 'object';
    const keys = kind === 'object' ? Object.keys(value) : NO_KEYS;
    const isFrozen = !Object.isExtensible(value);
    if (kind === 'object' ? !hasOnlyFields(value, keys) : !isBare(value, kind)) return undefined;
    if (isFrozen && !Object.isFrozen(value)) return undefined;
    const last = recent[depth]?.[0] === prototype ? shapes[recent[depth][1]] : undefined;
    if (last?.isFrozen === isFrozen && areSame(last.keys, keys)) return recent[depth][1];

    const isInstance = prototype !== PROTOTYPES[kind];
    if (isInstance && !rules.isOpen(value, keys)) return undefined;
    const shape = { kind, keys, link: isInstance ? linkTo(classOf(value) as object) : undefined, isFrozen };
    const text = JSON.stringify(shape);
    if (!codesByText.has(text)) codesByText.set(text, shapes.push(shape) - 1);
    recent[depth] = [prototype, codesByText.get(text) as number];
    return recent[depth][1];
  }

  function addCell(code: number, cell: unknown): true {
    codes.push(code);
    cells.push(cell);
    return true;
  }

  function add(value: unknown, depth: number): boolean {
    if (typeof value === 'function' || typeof value === 'symbol') return false;
    if (typeof value !== 'object' || value === null) return addCell(PRIMITIVE, value);
    if (depth > 0 && rules.isLink(value)) return addCell(LINK, linkTo(value));
    const position = rows.get(value);
    if (position !== undefined) return addCell(REPEAT, position);
    const code = depth > MAX_DEPTH || isProxy(value) ? undefined : codeOf(value, depth);
    if (code === undefined) return false;
    rows.set(value, rows.size);
    codes.push(code);
    const { kind, keys } = shapes[code];
    if (kind === 'object') {
      for (const key of keys) if (!add(value[key as keyof object], depth + 1)) return false;
      return true;
    }
    const items = itemsOf(value, kind);
    cells.push(items.length);
    for (let at = 0; at < items.length; at++) if (!add(items[at], depth + 1)) return false;
    return true;
  }

  if (!add(collection, 0)) return undefined;
  const table = { shapes, codes: shapes.length < 128 ? new Int8Array(codes) : new Int32Array(codes), cells };
  const isTree = links.size === 0 && !codes.includes(REPEAT);
  return { table, rows, rowsInOrder: [...rows.keys()], links: [...links.keys()], isTree };
}

/**
 * Walks a collection along a table, and also returns what it has in place of each link. If `rows` is given, the
 * collection must consist of those very objects.
 */
export function compareTable(
  { shapes, codes, cells }: Table,
  collection: object,
  rows: unknown[] = [],
): { isSame: boolean; links: unknown[] } {
  const links: unknown[] = [];
  let [nextCode, nextCell, nextRow, isSame] = [0, 0, 0, true];

  function visitLink(position: number, value: unknown): void {
    links[position] ??= value;
    if (links[position] !== value) isSame = false;
  }

  function visit(value: unknown): void {
    const code = codes[nextCode++];
    if (code >= 0) visitRow(value, shapes[code]);
    else if (code === LINK) visitLink(cells[nextCell++] as number, value);
    else if (!Object.is(value, code === REPEAT ? rows[cells[nextCell++] as number] : cells[nextCell++])) isSame = false;
  }

  function visitRow(value: unknown, { kind, keys, link }: Shape): void {
    if (nextRow === rows.length) rows.push(value);
    if (rows[nextRow++] !== value) isSame = false;
    const prototype = typeof value === 'object' && value !== null ? Object.getPrototypeOf(value) : undefined;
    if (link !== undefined) visitLink(link, prototype?.constructor);
    const row = (link === undefined ? prototype === PROTOTYPES[kind] : prototype) ? (value as object) : undefined;
    if (kind === 'object') {
      if (!row || !areSame(keys, Object.getOwnPropertyNames(row))) isSame = false;
      for (let at = 0; at < keys.length; at++) visit(row?.[keys[at] as keyof object]);
      return;
    }
    const size = cells[nextCell++] as number;
    const isOfKind = row !== undefined && isBare(row, kind);
    if (isOfKind && kind === 'map' && 2 * (row as Map<unknown, unknown>).size === size) {
      (row as Map<unknown, unknown>).forEach(visitEntry);
      return;
    }
    const items = isOfKind ? itemsOf(row, kind) : [];
    if (!isOfKind || items.length !== size) isSame = false;
    for (let at = 0; at < size; at++) visit(items[at]);
  }

  function visitEntry(value: unknown, key: unknown): void {
    visit(key);
    visit(value);
  }

  visit(collection);
  return { isSame, links };
}

/** Whether a collection still has the very objects and values that were listed. */
export function isStillListed({ table, rowsInOrder, links }: Listed, collection: object): boolean {
  const found = compareTable(table, collection, rowsInOrder);
  return found.isSame && areSame(links, found.links);
}

/** Trees of plain data are copied each for itself, as they are when they are sent whole. Other tables must share no row. */
export function canBeApart(one: Listed, other: Listed): boolean {
  if (one.isTree && other.isTree) return true;
  const known = disjointTables.get(one) ?? new WeakSet();
  if (known.has(other)) return true;
  for (const row of one.rows.keys()) if (other.rows.has(row)) return false;
  disjointTables.set(one, known.add(other));
  return true;
}

/** Fills an empty collection with new rows. */
export function fillFromTable({ shapes, codes, cells }: Table, collection: object, links: readonly unknown[]): void {
  const rows: object[] = [];
  let [nextCode, nextCell] = [0, 0];

  function read(): unknown {
    const code = codes[nextCode++];
    if (code === PRIMITIVE) return cells[nextCell++];
    if (code < 0) return (code === LINK ? links : rows)[cells[nextCell++] as number];
    const { kind, keys, link, isFrozen } = shapes[code];
    const row = rows.length === 0 ? collection : KINDS[kind].make(0, []);
    rows.push(row);
    const items = Array.from({ length: kind === 'object' ? 0 : (cells[nextCell++] as number) }, read);
    if (kind === 'date') (row as Date).setTime(items[0] as number);
    else KINDS[kind].fill?.(row, items);
    for (const key of keys)
      Object.defineProperty(row, key, { value: read(), enumerable: true, writable: true, configurable: true });
    if (link !== undefined) Object.setPrototypeOf(row, Reflect.get(links[link] as object, 'prototype'));
    return isFrozen ? Object.freeze(row) : row;
  }

  read();
}

function itemsOf(value: object, kind: RowKind): readonly unknown[] {
  if (kind === 'date') return [(value as Date).getTime()];
  return kind === 'array' ? (value as unknown[]) : (KINDS[kind].contents?.(value) ?? []);
}

/** Whether a built-in has no fields besides its items. */
function isBare(value: object, kind: RowKind): boolean {
  if (kind === 'array') return Array.isArray(value) && hasOnlyItems(value);
  return KINDS[kind].holds(value) && Reflect.ownKeys(value).length === 0;
}

function areSame(these: readonly unknown[], those: readonly unknown[]): boolean {
  if (these.length !== those.length) return false;
  for (let at = 0; at < these.length; at++) if (these[at] !== those[at]) return false;
  return true;
}
