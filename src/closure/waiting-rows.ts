// The text of the code does not show every way to add a row to a buffer. So an executor watches the arrays that the code
// reads and then empties, and sees for itself whether its tasks have added rows. Adopting a state never discards those.
import { isProxy } from '../base/values.ts';
import { UserError } from '../core/support/errors.ts';

interface Watch {
  read(): unknown;
  /** The rows that were there when the executor last adopted a state. */
  readonly adopted: readonly unknown[];
}

/** By the function or object that has the variable or field, and then by its name. */
const watches = new Map<object, Map<string, Watch>>();
/** The collections to which tasks have added rows, each with the rows that it has from the driver. */
const grown = new Map<unknown, readonly unknown[]>();

/** The array itself, or the fields of a plain object that has only arrays. Anything else has none. */
export function arraysIn(value: unknown): unknown[][] {
  if (typeof value !== 'object' || value === null || isProxy(value)) return [];
  if (Array.isArray(value)) return [value];
  if (Object.getPrototypeOf(value) !== Object.prototype) return [];
  const fields = Object.values(Object.getOwnPropertyDescriptors(value)).map(field => field.value);
  return fields.every(Array.isArray) ? fields : [];
}

/** Call it before a state is adopted. A job's state lists all the places to watch, so it replaces the earlier ones. */
export function findAddedRows(isForJob: boolean): void {
  grown.clear();
  for (const places of watches.values()) {
    for (const { read, adopted } of places.values()) {
      const value = read();
      const isAdopted = takerOf(adopted);
      if (!arraysIn(value).every(rows => rows.every(isAdopted))) grown.set(value, adopted);
    }
  }
  if (isForJob) watches.clear();
}

export function hasAddedRows(value: unknown): boolean {
  return grown.has(value);
}

/** Call it after a state has been adopted. */
export function watchRows(holder: object, key: string, read: () => unknown): void {
  const value = read();
  const adopted = grown.get(value) ?? arraysIn(value).flat();
  watches.set(holder, (watches.get(holder) ?? new Map<string, Watch>()).set(key, { read, adopted }));
}

/** What a setup has added is not the work of tasks. */
export function watchRowsAfterSetup(): void {
  for (const [holder, places] of watches) for (const [key, { read }] of places) watchRows(holder, key, read);
}

/** The driver has written its rows, so only those that tasks have added are left to write. */
export function dropDriversRows(value: unknown): void {
  const isAdopted = takerOf(grown.get(value) ?? []);
  for (const rows of arraysIn(value)) {
    const added = rows.filter(row => !isAdopted(row));
    if (added.length === rows.length) continue;
    rows.length = 0;
    for (const row of added) rows.push(row);
  }
  grown.set(value, []);
}

export function mixedRowsError(name: string): UserError {
  const message = `Both the driver and tasks have added rows to "${name}", so rows could be lost or written twice.`;
  return new UserError('CANNOT_TRAVEL', message, {
    hint: `Empty "${name}" on the driver before each action, or collect the tasks' rows inside foreachPartition().`,
  });
}

export function unflushedRowsError(name: string): UserError {
  const message = `Rows wait in "${name}" on the driver, and every executor would write them again.`;
  return new UserError('CANNOT_TRAVEL', message, { hint: `Empty "${name}" on the driver before the action.` });
}

/** Returns a test that passes once for each of these rows. */
function takerOf(rows: readonly unknown[]): (row: unknown) => boolean {
  const counts = new Map<unknown, number>();
  for (const row of rows) counts.set(row, (counts.get(row) ?? 0) + 1);
  return row => {
    const count = counts.get(row) ?? 0;
    if (count > 0) counts.set(row, count - 1);
    return count > 0;
  };
}
