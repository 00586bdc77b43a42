import type { Column } from '../../../columns/batch.ts';
import { type DecimalType, INTEGER_RANGES, type IntegerType, type ScalarType } from '../../../schema/data-type.ts';
import { EXACT_BELOW, MAX_EXACT_SCALE, unscaledOf } from '../../../schema/decimals.ts';
import { WHOLE_DOUBLES } from '../../../schema/widening.ts';
import { storageOf } from '../column-types.ts';
import { hyparquet } from '../library.ts';
import { type PlainValues, plainOf } from '../plain-values.ts';
import { grown, setLong, Values } from './values.ts';

/** Values that are kept as doubles until they are written. */
export abstract class NumberValues extends Values {
  protected numbers = new Float64Array(0);

  get(index: number): unknown {
    return this.numbers[index];
  }

  protected push(number: number): true {
    if (this.count === this.numbers.length) this.numbers = grown(this.numbers);
    this.numbers[this.count++] = number;
    return true;
  }

  /** Makes room for `count` more numbers. */
  protected room(count: number): Float64Array {
    if (this.count + count > this.numbers.length) this.numbers = grown(this.numbers, this.count + count);
    return this.numbers;
  }

  protected added(): Float64Array {
    return this.numbers.subarray(0, this.count);
  }

  /** The numbers as INT32 or INT64. `large` has the values, by index, that a double cannot hold. */
  protected toIntegers(large: ReadonlyMap<number, bigint>): PlainValues {
    const { count, numbers } = this;
    if (storageOf(this.type).type === 'INT32') return plainOf(new Int32Array(this.added()), count, 4);
    const halves = new Int32Array(2 * count);
    for (let i = 0; i < count; i++) setLong(halves, i, numbers[i]);
    const longs = new BigInt64Array(halves.buffer);
    for (const [index, value] of large) longs[index] = value;
    return plainOf(halves, count, 8);
  }
}

export class BooleanValues extends NumberValues {
  add(value: unknown): boolean {
    return typeof value === 'boolean' && this.push(value ? 1 : 0);
  }

  toPlain(): PlainValues {
    return plainOf(new Uint8Array(this.added()), this.count, 1);
  }
}

export class DoubleValues extends NumberValues {
  private hadFraction = false;
  /** How many of the first numbers are known to be whole. */
  private checked = 0;

  add(value: unknown): boolean {
    if (typeof value === 'number') return this.push(value);
    if (typeof value === 'string') {
      const digits = this.state.readsDraft ? unscaledOf(value, 100) : undefined;
      return digits !== undefined && digits === unscaledOf(+value, 100) && this.push(+value);
    }
    // Whole numbers and BigInts together make an int64, as when they come from `jsonFile`.
    if (typeof value !== 'bigint' || (!this.isGiven && this.isWhole())) return false;
    return Number.isSafeInteger(Number(value)) && this.push(Number(value));
  }

  override addRun(column: Column, from: number, to: number): number {
    if (column.kind !== 'number') return 0;
    this.room(to - from).set(column.values.subarray(from, to), this.count);
    this.count += to - from;
    return to - from;
  }

  toPlain(): PlainValues {
    return plainOf(this.numbers, this.count, 8);
  }

  override learnedType(): ScalarType {
    return this.isWhole() ? WHOLE_DOUBLES : this.type;
  }

  override clear(): void {
    this.isWhole();
    this.checked = 0;
    super.clear();
  }

  private isWhole(): boolean {
    const { numbers, count } = this;
    let i = this.checked;
    while (i < count && Math.floor(numbers[i]) === numbers[i] && Math.abs(numbers[i]) < 2 ** 53) i++;
    this.checked = i;
    this.hadFraction ||= i < count;
    return !this.hadFraction;
  }
}

/** Floating-point numbers of 32 or 16 bits. */
export class FloatValues extends NumberValues {
  add(value: unknown): boolean {
    if (typeof value !== 'number') return false;
    const rounded = this.type.kind === 'float' ? Math.fround(value) : hyparquet().parseFloat16(halfOf(value));
    const fits = this.isGiven ? Number.isFinite(rounded) === Number.isFinite(value) : Object.is(rounded, value);
    return fits && this.push(value);
  }

  toPlain(): PlainValues {
    if (this.type.kind === 'float') return plainOf(new Float32Array(this.added()), this.count, 4);
    return plainOf(Buffer.concat(Array.from(this.added(), halfOf)), this.count, 2);
  }
}

function halfOf(value: number): Uint8Array {
  return hyparquet().unconvertFloat16(value) as Uint8Array;
}

export class IntegerValues extends NumberValues {
  private readonly range = INTEGER_RANGES[(this.type as IntegerType).kind];
  private readonly least = Math.max(Number(this.range[0]), Number.MIN_SAFE_INTEGER);
  private readonly greatest = Math.min(Number(this.range[1]), Number.MAX_SAFE_INTEGER);
  private readonly large = new Map<number, bigint>();

  add(value: unknown): boolean {
    if (typeof value === 'number') return this.fits(value) && this.push(value);
    const whole = typeof value === 'string' && this.state.readsDraft ? unscaledOf(value, 0) : value;
    if (typeof whole !== 'bigint' || whole < this.range[0] || whole > this.range[1]) return false;
    const number = Number(whole);
    if (!Number.isSafeInteger(number)) this.large.set(this.count, whole);
    return this.push(number);
  }

  override addRun(column: Column, from: number, to: number): number {
    if (column.kind !== 'number') return 0;
    const { values } = column;
    let row = from;
    while (row < to && this.fits(values[row])) this.push(values[row++]);
    return row - from;
  }

  private fits(value: number): boolean {
    return Math.floor(value) === value && value >= this.least && value <= this.greatest;
  }

  override get(index: number): unknown {
    return this.large.get(index) ?? this.numbers[index];
  }

  toPlain(): PlainValues {
    return this.toIntegers(this.large);
  }

  override clear(): void {
    this.large.clear();
    super.clear();
  }
}

/** The numbers are unscaled. A decimal may be given as a number, a BigInt or text. */
export class DecimalValues extends NumberValues {
  private readonly scale = (this.type as DecimalType).scale;
  private readonly limit = 10n ** BigInt((this.type as DecimalType).precision);
  private readonly factor = Number(`1e${this.scale}`);
  private readonly numberLimit = this.scale > MAX_EXACT_SCALE ? 0 : Math.min(Number(this.limit), EXACT_BELOW);
  private readonly large = new Map<number, bigint>();
  private readonly originals = new Map<number, unknown>();

  add(value: unknown): boolean {
    if (typeof value === 'string') return this.isMeantAsDecimal(value) && this.addExactly(value);
    if (typeof value !== 'number') return typeof value === 'bigint' && this.addExactly(value);
    if (this.addShort(value)) return true;
    // The 17th digit of 0.1 + 0.2 is an error of binary arithmetic, and not a digit that anyone wants to keep.
    // In a larger number, rounding to 15 digits would change digits that the column stores.
    const mayRound = this.isGiven && Math.abs(value * this.factor) < 1e15;
    return this.addExactly(value) || (mayRound && this.addExactly(Number(value.toPrecision(15))));
  }

  override addRun(column: Column, from: number, to: number): number {
    if (column.kind !== 'number') return 0;
    let row = from;
    while (row < to && this.addShort(column.values[row])) row++;
    return row - from;
  }

  override get(index: number): unknown {
    return this.originals.get(index) ?? this.numbers[index] / this.factor;
  }

  toPlain(): PlainValues {
    const { count, numbers, large } = this;
    const width = storageOf(this.type).type_length;
    if (width === undefined) return this.toIntegers(large);
    const bytes = Buffer.allocUnsafe(count * width);
    for (let i = 0; i < count; i++) {
      const bits = BigInt.asUintN(8 * width, large.get(i) ?? BigInt(numbers[i]));
      bytes.write(bits.toString(16).padStart(2 * width, '0'), i * width, 'hex');
    }
    return { bytes, count, width };
  }

  override clear(): void {
    this.large.clear();
    this.originals.clear();
    super.clear();
  }

  /** Text that a program has made of a decimal, such as `"000123"`, stays text unless a decimal was asked for. */
  private isMeantAsDecimal(text: string): boolean {
    const { readsDraft, decimalsAreText = false } = this.state;
    return this.isGiven || readsDraft || (decimalsAreText && !/^-?0\d/.test(text));
  }

  /** Adds a number that has at most 15 digits, without making a BigInt. */
  private addShort(value: number): boolean {
    const unscaled = Math.round(value * this.factor);
    return Math.abs(unscaled) < this.numberLimit && unscaled / this.factor === value && this.push(unscaled);
  }

  private addExactly(value: number | bigint | string): boolean {
    const unscaled = unscaledOf(value, this.scale);
    if (unscaled === undefined || unscaled >= this.limit || unscaled <= -this.limit) return false;
    this.large.set(this.count, unscaled);
    // A copy, since a slice would keep a whole chunk of the input alive.
    this.originals.set(this.count, typeof value === 'string' ? ` ${value}`.slice(1) : value);
    this.state.size += 150;
    return this.push(Number(unscaled));
  }
}
