import { ancestorsFirst } from '../../core/rdd/lineage.ts';
import type { RDD } from '../../core/rdd/rdd.ts';
import type { FileInput } from '../../core/rdd/traits.ts';
import { UserError } from '../../core/support/errors.ts';
import { CsvInputFormat } from '../../io/formats/csv-input-format.ts';
import { FileInputFormat } from '../../io/formats/file-input-format.ts';
import { ParquetInputFormat } from '../../io/parquet/parquet-input-format.ts';
import { hasTime } from '../../io/tables/folder-values.ts';
import { foldersAbove, type TableSplit } from '../../io/tables/partition-folders.ts';
import {
  DAY,
  type DataType,
  fieldType,
  INT64,
  NO_COLUMNS,
  type Schema,
  struct,
  timestamp,
  typeName,
  UNKNOWN,
} from '../../schema/data-type.ts';
import { typeOfValue } from '../../schema/value-types.ts';
import { mergeSchemas, mergeTypes } from '../../schema/widening.ts';

/** An input may have thousands of files. Where only the order of the columns is at stake, a sample of them will do. */
export const FILES_ASKED = 16;
/** Spark and an append put one UUID in the names of all parts of a save. */
const SAVE_ID = /(?<=\/part-\d{5,}-)[\da-f-]{36}(?=[^/]*$)/;

/** The names of the columns of the files that `rdd` comes from, in the files' order. It runs on the driver. */
export function fileColumnsOf(rdd: RDD<unknown>): string[] {
  const inputs = ancestorsFirst(rdd).flatMap(each => each.fileInput() ?? []);
  const namesOf = (input: FileInput): string[] =>
    fromFiles(sampleOf(pathsOf(input)), path => input.inputFormat.columnNames(path, input.getJobConf()));
  return [...new Set(inputs.flatMap(namesOf))];
}

/** The columns of an input's rows with their types, including those that come from the names of folders. */
export function schemaOfInput(input: FileInput): Schema {
  const { inputFormat } = input;
  if (!(inputFormat instanceof FileInputFormat)) return NO_COLUMNS;
  const found = fromFiles(filesWithTypes(inputFormat, pathsOf(input)), path => [
    inputFormat.schemaOf(path, input.getJobConf()),
  ]);
  const different = new Map(found.map(schema => [typeName(schema) + schema.arrowSchema, schema]));
  const [first = NO_COLUMNS, ...others] = different.values();
  const stored = others.reduce(mergeSchemas, first);
  const splits: readonly Partial<TableSplit>[] =
    !input.openPipe && input.plan.kind === 'split' ? input.plan.splits : [];
  const inFolders = new Map<string, DataType>();
  for (const [name, type] of splits.flatMap(folderTypesOf)) {
    if ((fieldType(stored, name) ?? UNKNOWN).kind === 'unknown')
      inFolders.set(name, mergeTypes(inFolders.get(name) ?? type, type));
  }
  return inFolders.size === 0 ? stored : mergeSchemas(stored, struct(inFolders));
}

/** The name of a folder shows whether its Date is a day or a timestamp, which a value at midnight does not. */
function folderTypesOf({ path = '', folderColumns = [] }: Partial<TableSplit>): [name: string, type: DataType][] {
  return folderColumns.map(([name, value]) => {
    if (!(value instanceof Date)) return [name, Number.isInteger(value) ? INT64 : typeOfValue(value, 0)];
    const text = new Map(foldersAbove(path, new Set())).get(name) ?? '';
    return [name, hasTime(text) ? timestamp('us') : DAY];
  });
}

function fromFiles<T>(paths: readonly string[], read: (path: string) => T[]): T[] {
  return paths.flatMap(path => {
    try {
      return read(path);
    } catch (error) {
      // If the job needs this file, it will say what is wrong with it.
      if (error instanceof UserError) return [];
      throw error;
    }
  });
}

function pathsOf(input: FileInput): string[] {
  const { openPipe } = input;
  // Its first lines are all that it takes, and listing it would wait for the last.
  if (openPipe && openPipe.linesEnd > 0) return [openPipe.path];
  const { plan } = input;
  return plan.kind === 'split' ? plan.files.map(({ file }) => file.path) : [];
}

/** A column keeps its type even if only one file has it. So if the format has types, no file that may differ is left out. */
function filesWithTypes(format: FileInputFormat<unknown, unknown>, paths: string[]): string[] {
  // The Parquet parts of one save have one schema.
  if (format instanceof ParquetInputFormat)
    return [...new Map(paths.map(path => [SAVE_ID.exec(path)?.[0] ?? path, path])).values()];
  const hasTypes = format instanceof CsvInputFormat && Object.keys(format.typedColumns).length > 0;
  return hasTypes ? paths : sampleOf(paths);
}

function sampleOf(paths: string[]): string[] {
  if (paths.length <= FILES_ASKED) return paths;
  // A table gains columns over time, so the files are spread evenly from the first to the last.
  const step = (paths.length - 1) / (FILES_ASKED - 1);
  return Array.from({ length: FILES_ASKED }, (_, index) => paths[Math.round(index * step)]);
}
