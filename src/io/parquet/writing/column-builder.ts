// Takes rows apart into columns. Each column checks its values against its type, which it learns if need be.

import { isRecord } from '../../../base/rows.ts';
import { isMap } from '../../../base/values.ts';
import { type DataType, fieldType, type StructType, struct, UNKNOWN } from '../../../schema/data-type.ts';
import { typeOfValue } from '../../../schema/value-types.ts';
import { widerTypes } from '../../../schema/widening.ts';
import { cannotHold } from '../../output/output-format.ts';
import { PLACEHOLDER_FIELD } from '../column-types.ts';
import { describeValues, misfitHint, valuesOfType } from './value-types.ts';
import { type GroupState, grown, Values } from './values.ts';

/** A value that contains itself has no end. */
const DEEPEST = 64;

/** What is known of a column before its first value. */
interface ColumnPlan {
  readonly state: GroupState;
  readonly path: readonly string[];
  /** The type that the column must have, as far as there is one. */
  readonly given: DataType;
  /** The type that it gets if its values fit. */
  readonly expected: DataType;
}

/** One column, or one field inside a column. It has an entry for each value of its parent that is not null. */
export class ColumnBuilder {
  length = 0;
  nullCount = 0;
  /** 1 for each entry that is null. It may end after the last of them. */
  isNull = new Uint8Array(0);
  /** The entries that are not null. Undefined until the type is known. */
  content: Values | StructBuilder | ListBuilder | undefined;

  constructor(
    readonly name: string,
    private readonly plan: ColumnPlan,
  ) {
    this.content = this.contentOfType(plan.given, true);
  }

  /** It is unknown wherever there have been only nulls. */
  learnedType(): DataType {
    return this.content?.learnedType() ?? this.plan.given;
  }

  add(value: unknown): void {
    if (value === null || value === undefined) this.fillWithNulls(this.length + 1);
    else {
      if (!this.content?.add(value)) this.changeType(value);
      this.length++;
    }
  }

  fillWithNulls(length: number): void {
    if (length > this.isNull.length) this.isNull = grown(this.isNull, length);
    this.nullCount += length - this.length;
    while (this.length < length) this.isNull[this.length++] = 1;
  }

  clear(): void {
    this.length = this.nullCount = 0;
    this.isNull.fill(0);
    this.content?.clear();
  }

  /** Finds a type that holds `value` and the values before it, and adds the value. */
  private changeType(value: NonNullable<unknown>): void {
    const { content, plan } = this;
    if (!content) {
      const expected = this.contentOfType(plan.expected, false);
      this.content = expected;
      if (expected && (expected.add(value) || this.widen(value))) return;
      this.content = this.contentOfType(this.typeOf(value), false);
      if (this.content?.add(value) || this.widen(value)) return;
    } else if (this.mayWiden() && this.widen(value)) return;
    const type = this.learnedType();
    const reason = `a Parquet column of ${describeValues(type)} cannot hold`;
    throw cannotHold(plan.path.join('.'), value, reason, misfitHint(value, type));
  }

  /** The type "date" stands for any Date, so it gets a finer unit if a Timestamp needs one. */
  private mayWiden(): boolean {
    const { given } = this.plan;
    return given.kind === 'unknown' || (given.kind === 'timestamp' && given.unit === 'ms');
  }

  private widen(value: unknown): boolean {
    const { content } = this;
    if (!(content instanceof Values)) return false;
    for (const type of widerTypes(content.type)) {
      const wider = valuesOfType(type, this.plan.state, false);
      if (!wider) continue;
      while (wider.count < content.count && wider.add(content.get(wider.count)));
      if (wider.count < content.count || !wider.add(value)) continue;
      this.content = wider;
      return true;
    }
    return false;
  }

  private contentOfType(type: DataType, isGiven: boolean): ColumnBuilder['content'] {
    const { plan } = this;
    if (type.kind === 'struct') return new StructBuilder(plan, name => fieldType(plan.expected, name) ?? UNKNOWN);
    if (type.kind === 'list' || type.kind === 'map') return new ListBuilder(plan, type.kind);
    const isInheritedFloat = type.kind.startsWith('float') && plan.state.inherited?.includes(plan.path[0]);
    return valuesOfType(type, plan.state, isGiven && !isInheritedFloat);
  }

  private typeOf(value: NonNullable<unknown>): DataType {
    const { path } = this.plan;
    if (typeof value === 'object' && path.length > DEEPEST) {
      throw cannotHold(path[0], value, 'contains itself or is nested too deeply', 'Pick the fields that you need.');
    }
    const type = typeOfValue(value, 0);
    if (type.kind !== 'unknown') return type;
    const hint = 'It holds strings, numbers, BigInts, booleans, Dates, bytes, and arrays, objects and Maps of those.';
    throw cannotHold(path.join('.'), value, 'Parquet has no type for', hint);
  }
}

/** The fields of objects. The rows themselves are such objects. */
export class StructBuilder {
  count = 0;
  readonly fields = new Map<string, ColumnBuilder>();
  /** The columns in the order of the last object's fields, which is nearly always that of the next. */
  private readonly latest: ColumnBuilder[] = [];

  constructor(
    private readonly plan: ColumnPlan,
    private readonly expectedField: (name: string) => DataType,
  ) {}

  /** Fields stand in the given order if that names them all, and otherwise in the order in which they were met. */
  learnedType(): StructType {
    const { given: givenType, state } = this.plan;
    const given = new Map(givenType.kind === 'struct' ? givenType.fields : []);
    const met = [...this.fields]
      .filter(([name]) => !state.readsDraft || name !== PLACEHOLDER_FIELD)
      .map(([name, field]) => [name, field.learnedType()] as const);
    const order = met.every(([name]) => given.has(name)) ? given : met;
    return struct(new Map([...order, ...given, ...met]));
  }

  add(record: unknown): boolean {
    if (!isRecord(record)) return false;
    const { latest, count } = this;
    let index = 0;
    for (const name in record) {
      if (index === latest.length || latest[index].name !== name) latest[index] = this.field(name);
      const field = latest[index++];
      if (field.length < count) field.fillWithNulls(count);
      field.add(record[name]);
    }
    this.countAdded(1);
    return true;
  }

  /** Notes that the fields of so many more objects have been added. */
  countAdded(count: number): void {
    this.plan.state.size += 8 * this.fields.size * count;
    this.count += count;
  }

  field(name: string): ColumnBuilder {
    let field = this.fields.get(name);
    if (!field) {
      const { state, path, given } = this.plan;
      const types = { given: fieldType(given, name) ?? UNKNOWN, expected: this.expectedField(name) };
      field = new ColumnBuilder(name, { state, path: [...path, name], ...types });
      this.fields.set(name, field);
    }
    return field;
  }

  clear(): void {
    this.count = 0;
    for (const field of this.fields.values()) field.clear();
  }
}

/** Arrays, whose items are in one column, or Maps, whose keys and values are in two. */
export class ListBuilder {
  count = 0;
  lengths = new Int32Array(0);
  readonly items: readonly ColumnBuilder[];

  constructor(
    private readonly plan: ColumnPlan,
    private readonly kind: 'list' | 'map',
  ) {
    const { state, path, given, expected } = plan;
    this.items = (kind === 'list' ? ['element'] : ['key', 'value']).map(name => {
      const inner = (type: DataType): DataType => (type.kind === kind ? Reflect.get(type, name) : UNKNOWN);
      return new ColumnBuilder(name, { state, path: [...path, name], given: inner(given), expected: inner(expected) });
    });
  }

  learnedType(): DataType {
    const [first, second] = this.items.map(column => column.learnedType());
    return this.kind === 'list' ? { kind: 'list', element: first } : { kind: 'map', key: first, value: second };
  }

  add(value: unknown): boolean {
    const [first] = this.items;
    const before = first.length;
    if (this.kind === 'list' && Array.isArray(value)) for (let i = 0; i < value.length; i++) first.add(value[i]);
    else if (this.kind === 'map' && isMap(value)) this.addEntries(value);
    else return false;
    if (this.count === this.lengths.length) this.lengths = grown(this.lengths);
    this.lengths[this.count++] = first.length - before;
    this.plan.state.size += 12 * this.items.length * (first.length - before);
    return true;
  }

  clear(): void {
    this.count = 0;
    for (const column of this.items) column.clear();
  }

  private addEntries(entries: ReadonlyMap<unknown, unknown>): void {
    if (entries.has(null) || entries.has(undefined)) {
      const field = this.plan.path.join('.');
      throw cannotHold(field, entries, 'has a key that is null', 'A Parquet map cannot. Leave it out.');
    }
    const [keys, values] = this.items;
    for (const [key, value] of entries) {
      keys.add(key);
      values.add(value);
    }
  }
}
