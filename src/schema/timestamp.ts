import { badArgument } from '../core/support/arguments.ts';
import { travelsByName } from '../core/support/registry.ts';

export const MILLISECONDS_PER_DAY = 86_400_000;

/**
 * A Date that also has the digits below the millisecond. Keys, sorts and saves use them. `getTime()`, `<` and `-` see
 * whole milliseconds, as they do for any Date. Setting the milliseconds, as `setHours(0, 0, 0, 0)` and `setTime()` do,
 * clears the digits below them. Readers make a Timestamp only for a value that has such digits.
 *
 * @example
 * new Timestamp(Date.UTC(2024, 2, 1), 456_000).toISOString() // '2024-03-01T00:00:00.000456Z'
 */
export class Timestamp extends Date {
  /** The nanoseconds after `getTime()`, from 0 to 999,999. */
  declare readonly nanos: number;

  constructor(time: number | string | Date, nanos = nanosOf(time)) {
    super(time);
    if (!Number.isInteger(nanos) || nanos < 0 || nanos > 999_999) {
      throw badArgument('The nanos of a Timestamp', 'a whole number from 0 to 999999', nanos);
    }
    // Without a field of its own, it is the same key as the Date for that time.
    if (nanos > 0) this.nanos = nanos;
  }

  /** Has six or nine digits after the second, if three are not enough. `toJSON()` gives the same. */
  override toISOString(): string {
    const digits = String(this.nanos)
      .padStart(6, '0')
      .replace(/(000)+$/, '');
    return `${super.toISOString().slice(0, -1)}${digits}Z`;
  }

  /** @internal It prints as a Date does, with all its digits. */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toJSON() ?? 'Invalid Date';
  }
}

Object.defineProperty(Timestamp.prototype, 'nanos', { value: 0, writable: true });
travelsByName('Timestamp', Timestamp);

/** The setters of Date that can set the milliseconds, each with the position of that argument. */
const MILLISECOND_SETTERS = {
  setTime: 0,
  setMilliseconds: 0,
  setUTCMilliseconds: 0,
  setSeconds: 1,
  setUTCSeconds: 1,
  setMinutes: 2,
  setUTCMinutes: 2,
  setHours: 3,
  setUTCHours: 3,
};

// If the nanos stayed, times that were truncated to the same day or hour would still be different keys.
for (const [name, position] of Object.entries(MILLISECOND_SETTERS)) {
  function set(this: Timestamp, ...args: number[]): number {
    if (args.length > position) Reflect.deleteProperty(this, 'nanos');
    return Reflect.apply(Reflect.get(Date.prototype, name), this, args);
  }
  Object.defineProperty(Timestamp.prototype, name, { value: set, writable: true, configurable: true });
}

/** A plain Date, unless there are digits below the millisecond. */
export function dateWithNanos(milliseconds: number, nanos: number): Date {
  return nanos === 0 ? new Date(milliseconds) : new Timestamp(milliseconds, nanos);
}

function nanosOf(time: number | string | Date): number {
  if (typeof time !== 'string') return time instanceof Timestamp ? time.nanos : 0;
  return nanosInFraction(/:\d\d\.(\d+)/.exec(time)?.[1] ?? '');
}

/** The nanoseconds below the millisecond, in the digits that follow a second's decimal point. */
export function nanosInFraction(digits: string): number {
  return digits.length > 3 ? Number(digits.slice(3, 9).padEnd(6, '0')) : 0;
}
