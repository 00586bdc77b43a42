import type { RDD } from '../../core/rdd/rdd.ts';
import { CsvOutputFormat } from '../../io/output/csv-output-format.ts';
import { ObjectOutputFormat } from '../../io/output/object-output-format.ts';
import { JsonOutputFormat, TextOutputFormat } from '../../io/output/text-output-format.ts';
import { pageCodecNamed } from '../../io/parquet/page-codecs.ts';
import { ParquetOutputFormat } from '../../io/parquet/parquet-output-format.ts';
import { expectedTypesOf } from '../../rdd/lineage/element-types.ts';
import { COMPUTED_DATE } from '../../rdd/lineage/function-types.ts';
import { fieldType, NO_COLUMNS, type Schema } from '../../schema/data-type.ts';
import { type ExpectedTypes, expectedColumn } from '../../schema/expected-types.ts';
import { parseSchema } from '../../schema/parse-type.ts';
import {
  appendingCsv,
  appendingParquet,
  appendingUnnamed,
  decimalCommasOf,
  delimiterOf,
  withoutFields,
} from './appending.ts';
import { save } from './save-job.ts';
import type { TableSaveOptions } from './save-options.ts';
import {
  type CsvSaveOptions,
  checkSave,
  chooseCodec,
  type ParquetSaveOptions,
  type SaveOptions,
} from './save-options.ts';

/**
 * Writing an RDD to a directory, a file to a partition and `_SUCCESS`, or with `singleFile` to one file. The output
 * appears whole or not at all.
 */
export class Saving {
  /**
   * Writes one line for each element: a string as it is, and anything else as JSON. The second argument may also be the
   * name of a codec. Nothing is replaced without `mode: "overwrite"`.
   *
   * @example
   * sc.parallelize(['a', ['b', 2]], 1).saveAsTextFile('out');
   * fs.readFileSync('out/part-00000', 'utf8') // 'a\n["b",2]\n'
   * sc.range(3).saveAsTextFile('out', { mode: 'overwrite', compression: 'gzip' });
   * sc.textFile('out').collect() // ['0', '1', '2']
   */
  saveAsTextFile<T>(this: RDD<T>, path: string, options?: SaveOptions | string): void {
    const checked = checkSave(path, typeof options === 'string' ? { compression: options } : options);
    const format = new TextOutputFormat(chooseCodec(path, checked));
    save(this, path, format, checked, table => appendingUnnamed(table, format));
  }

  /**
   * Writes JSON Lines, which `sc.jsonFile` reads: each element as JSON on a line, strings too.
   *
   * @example
   * sc.parallelize([{ n: 1 }, 'two']).saveAsJsonFile('out.jsonl', { singleFile: true });
   * fs.readFileSync('out.jsonl', 'utf8') // '{"n":1}\n"two"\n'
   */
  saveAsJsonFile<T>(this: RDD<T>, path: string, options?: TableSaveOptions): void {
    const checked = checkSave(path, options, ['partitionBy']);
    const expected = expectedTypesOf(this);
    const timestamps = timestampsAmong(checked.partitionBy ?? [], expected);
    save(this, path, new JsonOutputFormat(chooseCodec(path, checked), expected), { ...checked, timestamps });
  }

  /**
   * Writes CSV: objects under a header of their fields, and arrays without one. Text that a spreadsheet would run as a
   * formula is escaped, and a nested value is an error. Rows may differ in their fields.
   *
   * @example
   * sc.parallelize([{ name: 'Li, Wei', n: 1 }, { name: 'Ana', n: null }]).saveAsCsvFile('out.csv', { singleFile: true });
   * fs.readFileSync('out.csv', 'utf8') // 'name,n\n"Li, Wei",1\nAna,\n'
   */
  saveAsCsvFile<T>(this: RDD<T>, path: string, options?: CsvSaveOptions): void {
    const checked = checkSave(path, options, ['header', 'columns', 'delimiter', 'escapeFormulas', 'partitionBy']);
    const isTsv = checked.singleFile && /\.tsv(\.\w+)?$/i.test(path);
    const { partitionBy = [] } = checked;
    const columns = checked.columns?.filter(name => !partitionBy.includes(name));
    const { header, delimiter = isTsv ? '\t' : ',', escapeFormulas = true } = checked;
    const settings = { header, columns, delimiter, escapeFormulas, expected: expectedTypesOf(this) };
    const codec = chooseCodec(path, checked);
    const timestamps = timestampsAmong(partitionBy, settings.expected);
    save(this, path, new CsvOutputFormat(codec, settings), { ...checked, timestamps }, table => {
      const dialect = { header, delimiter: checked.delimiter ?? delimiterOf(table) ?? delimiter };
      const fitted = { ...settings, ...dialect, decimalCommas: decimalCommasOf(table, dialect) };
      return appendingCsv(table, new CsvOutputFormat(codec, fitted), fitted, partitionBy);
    });
  }

  /**
   * Writes objects as Parquet, compressed with snappy unless `compression` says otherwise. A column that `schema` does
   * not name keeps the type of the input column that it came from, if its values fit. Otherwise it gets its type from
   * its values, and a number is a DOUBLE. All parts have one schema.
   *
   * @example
   * sc.parallelize([{ id: 1, tags: ['a'] }]).saveAsParquetFile('out', { schema: { id: 'int32' } });
   * sc.parquetFile('out').collect() // [{ id: 1, tags: ['a'] }]
   * sc.parallelize([{ shop: 'Oslo', n: 1 }]).saveAsParquetFile('sales', { partitionBy: ['shop'], mode: 'append' });
   * fs.readdirSync('sales') // ['_SUCCESS', 'shop=Oslo']
   */
  saveAsParquetFile<T>(this: RDD<T>, path: string, options?: ParquetSaveOptions): void {
    const checked = checkSave(path, options, ['schema', 'partitionBy']);
    const { partitionBy = [] } = checked;
    const given = parseSchema(checked.schema ?? {}, 'schema');
    const [codec, expected] = [pageCodecNamed(checked.compression), expectedTypesOf(this)];
    const formatFor = (schema: Schema, inherited?: readonly string[]): ParquetOutputFormat =>
      new ParquetOutputFormat(codec, schema, expected, inherited);
    const timestamps = timestampsAmong(partitionBy, expected, given);
    save(this, path, formatFor(withoutFields(given, partitionBy)), { ...checked, timestamps }, table =>
      appendingParquet(table, given, partitionBy, formatFor),
    );
  }

  /**
   * Writes the elements in a binary form that keeps Maps, Dates, BigInts and bytes as they are. `sc.objectFile` reads
   * it; Scala's Spark cannot.
   *
   * @example
   * sc.parallelize([new Set([1n])]).saveAsObjectFile('out');
   * sc.objectFile('out').collect() // [new Set([1n])]
   */
  saveAsObjectFile<T>(this: RDD<T>, path: string, options?: SaveOptions): void {
    const checked = checkSave(path, options);
    const format = new ObjectOutputFormat(chooseCodec(path, checked));
    save(this, path, format, checked, table => appendingUnnamed(table, format));
  }
}

/** A Date that a function made does not count as a timestamp, since it is just as likely to be a day. */
function timestampsAmong(columns: readonly string[], expected: ExpectedTypes, given: Schema = NO_COLUMNS): string[] {
  return columns.filter(name => {
    const type = fieldType(given, name) ?? expectedColumn(expected, name);
    return type.kind === 'timestamp' && type !== COMPUTED_DATE;
  });
}
