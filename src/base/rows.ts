import { inFileOrder } from './column-order.ts';
import { toJson } from './json.ts';

/** An element as one line of a text file: a string as it is, and anything else as JSON. */
export function toLine(element: unknown): string {
  return typeof element === 'string' ? element : toJson(element);
}

/** Whether a value's fields make up a row. Not so for a Date, a Map or a byte array, whose content is elsewhere. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** The names of all fields of the elements that are records, in the order first seen or that of their files. */
export function columnsOf(elements: readonly unknown[], fileColumns: () => readonly string[]): string[] {
  return inFileOrder([...new Set(elements.filter(isRecord).flatMap(Object.keys))], fileColumns);
}

/** An element as a row: a record's fields under `columns`, an array's items, or else the one value. */
export function cellsOf(element: unknown, columns: readonly string[], spellDate: DateSpelling): (string | number)[] {
  const toCell = (value: unknown, field: string | number): string | number => {
    if (value === undefined || value === null) return '';
    if (value instanceof Date) return spellDate(value, String(field));
    return typeof value === 'number' ? value : toLine(value);
  };
  if (!isRecord(element)) return Array.isArray(element) ? Array.from(element, toCell) : [toCell(element, '')];
  return columns.map(name => toCell(Object.hasOwn(element, name) ? element[name] : undefined, name));
}

export type DateSpelling = (date: Date, field: string) => string;

/** A field's name in the code of an object literal, where a plain "__proto__" would set the prototype. */
export function literalKey(name: string): string {
  return name === '__proto__' ? '["__proto__"]' : JSON.stringify(name);
}
