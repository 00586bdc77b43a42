import type { CompressionCodec, RowGroup } from 'hyparquet';
import { inFileOrder } from '../../base/column-order.ts';
import { UserError } from '../../core/support/errors.ts';
import { type PullIterator, pullFrom } from '../../core/support/iterators.ts';
import { travelsByName } from '../../core/support/registry.ts';
import { preview } from '../../core/support/text.ts';
import {
  type DataType,
  fieldNamesOf,
  fieldType,
  isSameType,
  NO_COLUMNS,
  type Schema,
  struct,
  UNKNOWN,
} from '../../schema/data-type.ts';
import { type ExpectedTypes, expectedColumn, expectedSchema } from '../../schema/expected-types.ts';
import { mergeSchemas } from '../../schema/widening.ts';
import type { ByteSink } from '../file-system.ts';
import { consume } from '../output/consume.ts';
import { type Draft, OutputFormat, type PartRequest, type PartSummary, type Piece } from '../output/output-format.ts';
import { schemaElements, storedFields } from './column-types.ts';
import { ParquetFile } from './parquet-file.ts';
import { objectReader, RowAssembly } from './reading/row-assembly.ts';
import { addBatchRows } from './writing/batch-columns.ts';
import { StructBuilder } from './writing/column-builder.ts';
import { ParquetFileWriter } from './writing/file-writer.ts';

/** A row group waits in memory until it has this many rows, or about this many bytes. */
const ROWS_PER_GROUP = 100_000;
const BYTES_PER_GROUP = 32 * 2 ** 20;

interface ParquetSummary extends PartSummary<Schema> {
  /** Whenever the schema changes, the row groups so far get a footer. This is where each footer ends. */
  readonly footerEnds: readonly number[];
  /** For a piece: what its footer says. */
  readonly rowGroups?: readonly RowGroup[];
}

export class ParquetOutputFormat extends OutputFormat<Schema> {
  constructor(
    private readonly pageCodec: CompressionCodec,
    private readonly given: Schema,
    private readonly expected: ExpectedTypes,
    /** The columns of `given` that come from the table of an append, and not from the option `schema`. */
    private readonly inherited: readonly string[] = [],
  ) {
    super('.parquet', undefined);
  }

  override get learnsSchema(): boolean {
    return true;
  }

  write(elements: PullIterator<unknown>, sink: ByteSink, request: PartRequest<Schema>): ParquetSummary {
    return this.writeRows(elements, sink, request, false);
  }

  override rewrite(draft: Draft<ParquetSummary>, sink: ByteSink, request: PartRequest<Schema>): ParquetSummary {
    return this.writeRows(pullFrom(rowsOf(draft)), sink, request, true);
  }

  override mergeSchemas(schemas: readonly Schema[]): Schema {
    const found = schemas.length > 0 ? schemas.reduce(mergeSchemas) : this.schemaWithoutRows();
    const merged = this.completed(found);
    requireFields(merged);
    if (schemas.length > 0 && merged.fields.length === 0)
      throw new UserError('UNWRITABLE_VALUE', 'The rows have no fields to store, and a Parquet file needs a column.', {
        hint: 'The fields that partitionBy names go into the names of folders, so at least one other must be left.',
      });
    return merged;
  }

  /** A column of nothing but nulls is stored as one of strings, so it may turn out to be that at no cost. */
  override isSameSchema(found = NO_COLUMNS, merged = NO_COLUMNS): boolean {
    return isStoredAlike(this.completed(found), merged);
  }

  /** Other programs refuse a folder that has a file without columns, and a guess must not bind a table's later parts. */
  override showsColumns(schema = NO_COLUMNS, bindsLaterParts: boolean): boolean {
    const isKnown = this.given.fields.length > 0 || expectedSchema(this.expected) !== undefined;
    const isGuess = !isKnown || schema.fields.some(([, type]) => type.kind === 'unknown');
    return schema.fields.length > 0 && !(bindsLaterParts && isGuess);
  }

  join(pieces: readonly Piece<ParquetSummary>[], schema = NO_COLUMNS, sink: ByteSink): void {
    const file = new ParquetFileWriter(sink, this.pageCodec);
    for (const piece of pieces) file.copyRowGroups(piece.openRaw(), piece.summary.rowGroups ?? []);
    file.writeFooter(schema);
    sink.close();
  }

  private writeRows(
    elements: PullIterator<unknown>,
    sink: ByteSink,
    request: PartRequest<Schema>,
    readsDraft: boolean,
  ): ParquetSummary {
    const state = { size: 0, readsDraft, decimalsAreText: this.expected.decimalsAreText, inherited: this.inherited };
    const plan = { state, path: [], given: request.schema ?? this.given, expected: UNKNOWN };
    const rows = new StructBuilder(plan, name => expectedColumn(this.expected, name));
    const file = new ParquetFileWriter(sink, this.pageCodec);
    const footerEnds: number[] = [];
    let stored: Schema | undefined;
    const writeFooter = (schema = NO_COLUMNS): void => {
      file.writeFooter(file.rowGroups.length > 0 ? { ...schema, fields: storedFields(schema) } : schema);
      footerEnds.push(file.length);
    };
    const count = consume(elements, {
      add(row) {
        if (!rows.add(row)) throw noRow('The row is no object');
      },
      addRows: batchRows => addBatchRows(rows, batchRows, ROWS_PER_GROUP - rows.count),
      isFull: () => rows.count >= ROWS_PER_GROUP || state.size >= BYTES_PER_GROUP,
      flush: () => {
        const schema = this.completed(rows.learnedType());
        if (stored && !isStoredAlike(stored, schema)) writeFooter(stored);
        stored = schema;
        if (rows.count > 0) file.writeRowGroup(rows, schema);
        rows.clear();
        state.size = 0;
      },
    });
    const rowGroups = request.isPiece ? file.rowGroups : undefined;
    writeFooter(stored);
    return { count, schema: rows.learnedType(), isOutgrown: footerEnds.length > 1, footerEnds, rowGroups };
  }

  /** Other programs refuse a file without columns, so those of the input are used if nothing better is known. */
  private schemaWithoutRows(): Schema {
    const { given, expected } = this;
    const { fields } = expectedSchema(expected) ?? (given.fields.length > 0 ? given : expected.inputColumns);
    const isAllGiven = fields.every(([name]) => fieldType(given, name));
    return isAllGiven ? given : struct(new Map([...fields.map(([name]) => [name, UNKNOWN] as const), ...given.fields]));
  }

  /** Puts the columns in order, and gives those that had only nulls their expected types. */
  private completed(learned: Schema): Schema {
    const { expected } = this;
    const types = new Map(learned.fields);
    const names = inFileOrder([...types.keys()], () => fieldNamesOf(expected.inputColumns));
    const schema = struct(
      names.map(name => [name, filledIn(types.get(name) ?? UNKNOWN, expectedColumn(expected, name))]),
    );
    return expected.row.kind === 'struct' && isSameType(expected.row, schema) ? expected.row : schema;
  }
}

travelsByName('ParquetOutputFormat', ParquetOutputFormat);

function filledIn(learned: DataType, expected: DataType = UNKNOWN): DataType {
  if (learned.kind === 'unknown') return emptyStructIn(expected) === undefined ? expected : UNKNOWN;
  if (learned.kind === 'struct') {
    return struct(learned.fields.map(([name, type]) => [name, filledIn(type, fieldType(expected, name))]));
  }
  if (learned.kind === 'list' && expected.kind === 'list') {
    return { kind: 'list', element: filledIn(learned.element, expected.element) };
  }
  if (learned.kind !== 'map' || expected.kind !== 'map') return learned;
  return { kind: 'map', key: filledIn(learned.key, expected.key), value: filledIn(learned.value, expected.value) };
}

function isStoredAlike(a: Schema, b: Schema): boolean {
  return JSON.stringify(schemaElements(a)) === JSON.stringify(schemaElements(b));
}

/** The path to a struct that has no fields, if `type` has one. */
function emptyStructIn(type: DataType): string[] | undefined {
  if (type.kind === 'struct' && type.fields.length === 0) return [];
  const inner =
    type.kind === 'struct'
      ? type.fields
      : Object.entries(
          type.kind === 'map'
            ? { key: type.key, value: type.value }
            : type.kind === 'list'
              ? { element: type.element }
              : {},
        );
  for (const [name, field] of inner) {
    const path = emptyStructIn(field);
    if (path) return [name, ...path];
  }
  return undefined;
}

/** Throws if a struct has no fields, since only those are stored. */
function requireFields(schema: Schema): void {
  const path = emptyStructIn(schema);
  if (!path?.length) return;
  const message = `The field ${preview(path.join('.'))} is never more than {}, which Parquet cannot hold.`;
  throw new UserError('UNWRITABLE_VALUE', message, { hint: 'Leave it out, or name its fields in the option schema.' });
}

function noRow(problem: string): UserError {
  return new UserError('UNWRITABLE_VALUE', `${problem}, and Parquet's columns need names.`, {
    hint: 'Name the fields first, as in map(([word, count]) => ({ word, count })).',
  });
}

/** Reads a draft back without losing a digit. */
function* rowsOf({ path, conf, summary }: Draft<ParquetSummary>): Iterable<unknown> {
  for (const end of summary.footerEnds) {
    const file = new ParquetFile(path, conf, undefined, end);
    try {
      for (const { group } of file.rowGroups) {
        const assembly = new RowAssembly(file, group, { bigInt: true, decimals: 'string' });
        const read = objectReader(file.schema.children.map(node => [node.element.name, assembly.column(node)]));
        for (let left = Number(group.num_rows); left > 0; left--) yield read();
      }
    } finally {
      file.close();
    }
  }
}
