// How the columns of an append are made to fit those of the table that is there.

import type { UserError } from '../../core/support/errors.ts';
import { preview } from '../../core/support/text.ts';
import { CsvInputFormat } from '../../io/formats/csv-input-format.ts';
import type { CsvSettings } from '../../io/output/csv-rows.ts';
import { ObjectOutputFormat } from '../../io/output/object-output-format.ts';
import type { OutputFormat } from '../../io/output/output-format.ts';
import { schemaOfFile } from '../../io/parquet/column-types.ts';
import { ParquetFile } from '../../io/parquet/parquet-file.ts';
import { joinPath } from '../../io/path.ts';
import { openContent } from '../../io/split-bytes.ts';
import type { ExistingTable } from '../../io/tables/existing-table.ts';
import {
  type DataType,
  fieldNamesOf,
  fieldType,
  isSameType,
  type Schema,
  struct,
  typeName,
} from '../../schema/data-type.ts';
import { isRecordFile } from '../../serializer/record-file.ts';

/** What a format needs in order to add parts to one table. */
export interface Appending<Columns = unknown> {
  readonly format: OutputFormat<Columns>;
  /** The columns to write, given those that the rows have. It throws if they do not fit. */
  fit?(found: Columns): Columns;
  /** Throws if the folders of these parts, whose names are relative to the table, do not fit. */
  checkFolders?(names: readonly string[]): void;
  /** Throws if the columns that were written conflict with the files of appends that ran at the same time. */
  check?(written: Columns, others: ExistingTable): void;
}

/** The table's types are given to the writer, which refuses a value that does not fit. `given` is the option `schema`. */
export function appendingParquet(
  table: ExistingTable,
  given: Schema,
  partitionBy: readonly string[],
  formatFor: (schema: Schema, inherited: readonly string[]) => OutputFormat<Schema>,
): Appending<Schema> {
  const existing = withoutFields(parquetColumnsOf(table), partitionBy);
  const inFiles = withoutFields(given, partitionBy);
  requireSameTypes(inFiles, existing, table);
  const typed = existing.fields.filter(([, type]) => type.kind !== 'null');
  const schema = struct(new Map([...typed, ...inFiles.fields]));
  return {
    format: formatFor(schema, fieldNamesOf(withoutFields(existing, fieldNamesOf(given)))),
    fit(found) {
      const added = fieldNamesOf(found).find(name => !fieldType(existing, name) && !fieldType(given, name));
      if (added !== undefined && existing.fields.length > 0)
        throw noSuchColumn(table, added, fieldNamesOf(existing), 'schema');
      // The writer adds a field to a struct, or gives a timestamp a finer unit, if a value needs that.
      requireSameTypes(found, existing, table);
      return found;
    },
    checkFolders(names) {
      const paths = names.map(name => joinPath(table.target, name));
      for (const name of partitionBy)
        if (fieldType(given, name)?.kind !== 'string') table.requireFolderType(name, paths);
    },
    check: (written, others) => requireSameTypes(written, parquetColumnsOf(others), table),
  };
}

/** The delimiter of a CSV table, unless it has no rows yet. */
export function delimiterOf(table: ExistingTable): string | undefined {
  return table.sample(path => new CsvInputFormat({}).delimiterOf(path, table.conf))[0];
}

/** The columns of a CSV table that have a decimal comma. In those, a reader would take a new `1.085` for 1085. */
export function decimalCommasOf(
  table: ExistingTable,
  options: Pick<CsvSettings, 'header' | 'delimiter'>,
): (string | number)[] {
  const marks = table.sample(path => new CsvInputFormat(options).decimalMarksOf(path, table.conf)).flat();
  const columnsWith = (wanted: string): Set<string | number> =>
    new Set(marks.filter(([, mark]) => mark === wanted).map(([column]) => column));
  const withPoints = columnsWith('.');
  return [...columnsWith(',')].filter(column => !withPoints.has(column));
}

/** Spark reads the columns of CSV by their position, so they keep the table's order. */
export function appendingCsv(
  table: ExistingTable,
  format: OutputFormat<readonly string[] | null>,
  { header, columns, delimiter }: CsvSettings,
  partitionBy: readonly string[],
): Appending<readonly string[] | null> {
  const fit = (found: readonly string[] | null): readonly string[] | null => {
    const [names = []] = table.sample(path => new CsvInputFormat({ delimiter }).columnNames(path, table.conf));
    if (!found || header === false) {
      // A reader of a table with headers would take the first row of each new part for one.
      const hasHeader = found ? found.some(name => names.includes(name)) : header === undefined && names.length > 0;
      if (!hasHeader) return found;
      throw table.refusal(
        `its files begin with ${preview(names, 400)}, and the new ones would have no header`,
        found
          ? 'Leave out header: false.'
          : 'If that is a header, name the items in the option columns. If it is not, pass { header: false }.',
      );
    }
    const existing = names.filter(name => !partitionBy.includes(name));
    if (columns && existing.some((name, index) => name !== columns[index])) {
      throw table.refusal(`its columns are ${preview(existing, 400)}`, 'Begin columns with those, in that order.');
    }
    if (columns || existing.length === 0) return found;
    const added = found.find(name => !existing.includes(name));
    if (added !== undefined) throw noSuchColumn(table, added, existing, 'columns');
    return existing;
  };
  return { format, fit };
}

/** The names of text files and object files are alike, so only their content tells them apart. */
export function appendingUnnamed(table: ExistingTable, format: OutputFormat): Appending {
  const kinds = table.sample(path => isRecordFile(openContent(path, table.conf)));
  const writesObjects = format instanceof ObjectOutputFormat;
  if (!kinds.includes(!writesObjects)) return { format };
  throw table.refusal(`it holds ${writesObjects ? 'text' : 'object'} files`, 'Save to another folder.');
}

export function withoutFields(schema: Schema, names: readonly string[]): Schema {
  return names.length === 0 ? schema : struct(schema.fields.filter(([name]) => !names.includes(name)));
}

/** If the files disagree on a column's type, the latest decides. */
function parquetColumnsOf(table: ExistingTable): Schema {
  const schemas = table.sample(path => schemaOfFile(new ParquetFile(path, table.conf)));
  return struct(new Map(schemas.toReversed().flatMap(({ fields }) => fields)));
}

function requireSameTypes(ours: Schema, existing: Schema, table: ExistingTable): void {
  for (const [name, type] of ours.fields) {
    const theirs = fieldType(existing, name) ?? type;
    if (agree(theirs, type)) continue;
    const reason = `its column ${preview(name)} has the type ${typeName(theirs)}, not ${typeName(type)}`;
    throw table.refusal(reason, 'A column has one type in all parts. Convert the values, or save to another folder.');
  }
}

/** Whether two types are the same, except where one of them has nothing but nulls. */
function agree(a: DataType, b: DataType): boolean {
  if ([a, b].some(({ kind }) => kind === 'null' || kind === 'unknown')) return true;
  if (a.kind === 'list' && b.kind === 'list') return agree(a.element, b.element);
  if (a.kind === 'map' && b.kind === 'map') return agree(a.key, b.key) && agree(a.value, b.value);
  if (a.kind !== 'struct' || b.kind !== 'struct') return isSameType(a, b);
  return (
    a.fields.length === b.fields.length &&
    a.fields.every(([name, type]) => {
      const other = fieldType(b, name);
      return other !== undefined && agree(type, other);
    })
  );
}

function noSuchColumn(table: ExistingTable, name: string, existing: readonly string[], option: string): UserError {
  const hint = `Its columns are ${preview(existing, 400)}. To add one, name it in the option ${option}.`;
  return table.refusal(`it has no column ${preview(name)}`, hint);
}
