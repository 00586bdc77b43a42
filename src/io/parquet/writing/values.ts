// The values of one column that wait for the next row group. Nulls are not among them.

import type { Column } from '../../../columns/batch.ts';
import type { ScalarType } from '../../../schema/data-type.ts';
import type { PlainValues } from '../plain-values.ts';

/** What all the columns of one row group share. */
export interface GroupState {
  /** Roughly how many bytes the waiting values take. */
  size: number;
  /** Set when the rows are read back from a draft, which gives its decimals as text. */
  readonly readsDraft: boolean;
  /** Set when the rows come from a reader that gives its decimals as text. */
  readonly decimalsAreText?: boolean;
  /** The columns whose types an append takes from the table. The user has not agreed to round their floats. */
  readonly inherited?: readonly string[];
}

export abstract class Values {
  count = 0;

  /** `isGiven` is set if the user asked for the type. A value may then be rounded to it. */
  constructor(
    readonly type: ScalarType,
    protected readonly state: GroupState,
    protected readonly isGiven: boolean,
  ) {}

  /** Adds a copy of a value that is not null. Returns false, with nothing added, if the type cannot hold it. */
  abstract add(value: unknown): boolean;

  /**
   * Adds the rows of a column from `from` on, none of which is null, and returns how many. It stops at `to`, or at a
   * value that has to go through `add`.
   */
  addRun(_column: Column, _from: number, _to: number): number {
    return 0;
  }

  /** A value as it was added, so that it can be moved to a wider type. */
  abstract get(index: number): unknown;

  abstract toPlain(): PlainValues;

  /** The type as it is merged with those that other tasks have found. */
  learnedType(): ScalarType {
    return this.type;
  }

  clear(): void {
    this.count = 0;
  }
}

/** A longer copy of a typed array, with room for at least `length` items. */
export function grown<T extends Uint8Array | Int32Array | Float64Array>(items: T, length = 0): T {
  const larger = new (items.constructor as new (length: number) => T)(Math.max(2 * items.length, length, 16));
  larger.set(items);
  return larger;
}

/** Stores a safe integer as an INT64, given as two halves. Making a BigInt would take many times as long. */
export function setLong(halves: Int32Array, index: number, value: number): void {
  const high = Math.floor(value / 2 ** 32);
  halves[2 * index] = value - high * 2 ** 32;
  halves[2 * index + 1] = high;
}
