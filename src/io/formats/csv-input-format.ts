import type { FileStatus, Listing, SplitBytes } from '../../core/io/files.ts';
import type { SplitRequest } from '../../core/io/input-format.ts';
import type { RecordReader } from '../../core/io/record-reader.ts';
import type { SplitPlan } from '../../core/io/splits.ts';
import { badArgument } from '../../core/support/arguments.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { UserError } from '../../core/support/errors.ts';
import { END } from '../../core/support/iterators.ts';
import { travelsByName } from '../../core/support/registry.ts';
import { UNSPLITTABLE } from '../../i18n/messages/splits.ts';
import { NO_COLUMNS, type Schema } from '../../schema/data-type.ts';
import { inputCodec } from '../codecs/input-codec.ts';
import type { Spelling } from '../csv/cells/cell-types.ts';
import type { DecimalMark } from '../csv/cells/numbers.ts';
import { Spellings } from '../csv/cells/spellings.ts';
import { endOfCompleteRows, reachOf, settleSpellings } from '../csv/complete-rows.ts';
import { CsvRecordReader } from '../csv/csv-record-reader.ts';
import { firstRows, readHead } from '../csv/head.ts';
import { columnNames } from '../csv/header.ts';
import { type InferredColumns, isTyped } from '../csv/inference.ts';
import type { CsvSchema } from '../csv/options.ts';
import { type CsvOptions, withoutColumns } from '../csv/options.ts';
import { type CsvFile, CsvRows, MAX_QUOTED_LENGTH_KEY } from '../csv/rows.ts';
import { type CsvRow, CsvTable, LARGE_SAMPLE } from '../csv/table.ts';
import type { ColumnTally } from '../csv/tally.ts';
import { TallyReader } from '../csv/tally-reader.ts';
import { bytesOfFile } from '../split-bytes.ts';
import { BadRecords } from './bad-records.ts';
import { LineInputFormat } from './line-input-format.ts';

const FILES_SAMPLED = 16;

abstract class CsvFormat<V> extends LineInputFormat<V> {
  private readonly settled: Record<string, Spelling> = {};
  /** The first files of the input, which may show how a schema's columns are spelled. */
  protected firstFiles: readonly string[] = [];

  constructor(
    /** @internal */
    readonly options: CsvOptions,
    /** @internal */
    readonly inferred: InferredColumns = {},
  ) {
    super(options.encoding);
    if (/["\r\n]/.test(options.delimiter ?? '')) {
      throw badArgument('What separates fields', 'free of quotes and line breaks', options.delimiter);
    }
  }

  /** @internal */
  override getSplits(listing: Listing, request: SplitRequest, conf: Configuration): SplitPlan {
    if (this.options.schema) this.firstFiles = listing.files.slice(0, FILES_SAMPLED).map(({ path }) => path);
    return super.getSplits(listing, request, conf);
  }

  /** @internal */
  override whyUnsplittable(file: FileStatus, conf: Configuration): string | undefined {
    return super.whyUnsplittable(file, conf) ?? (inputCodec(file.path, conf) && UNSPLITTABLE.compressedCsv);
  }

  /** @internal */
  override columnNames(path: string, conf: Configuration): string[] {
    if (this.options.header === false) return [];
    return columnNames(this.readHead(bytesOfFile(path, conf), conf).firstRow?.fields ?? [], this.options);
  }

  /** @internal What separates the fields of this file. */
  delimiterOf(path: string, conf: Configuration): string {
    return this.readHead(bytesOfFile(path, conf), conf).dialect.separator;
  }

  /** @internal The decimal mark that the first rows show for each column, by its name or, without a header, its index. */
  decimalMarksOf(path: string, conf: Configuration): [column: string | number, mark: DecimalMark | undefined][] {
    const { header = true } = this.options;
    const file = this.readHead(bytesOfFile(path, conf), conf);
    const rows = firstRows(file, LARGE_SAMPLE).map(row => row.fields);
    const sample = rows.slice(header ? 1 : 0);
    const spellings = new Spellings(sample, file.dialect.separator, {});
    // Points that seem to group thousands are not enough, since an IP address has them too.
    const hasCommas = sample.some(fields => fields.some(cell => /\d,\d/.test(cell)));
    return columnNames(rows[0] ?? [], this.options).map((name, index) => {
      const { decimal } = spellings.of(index, 'number');
      return [header ? name : index, decimal === ',' && !hasCommas ? undefined : decimal];
    });
  }

  /** @internal */
  override endOfCompleteRecords(path: string, start: number, linesEnd: number, conf: Configuration): number {
    const end = super.endOfCompleteRecords(path, start, linesEnd, conf);
    if (end === start) return start;
    const file = this.readHead(bytesOfFile(path, conf), conf);
    const rowsEnd = endOfCompleteRows(file, start, end, this.options.delimiter);
    return rowsEnd > start && settleSpellings(file, rowsEnd, this.options, this.settled) ? rowsEnd : start;
  }

  /** @internal */
  override contextLength(conf: Configuration): number {
    return reachOf(maxQuotedLengthOf(conf));
  }

  /** @internal The whole text of each row that begins at one of `offsets`, by its offset. It may have several lines. */
  rowTexts(path: string, offsets: readonly number[], conf: Configuration): Map<number, string> {
    const texts = new Map<number, string>();
    const wanted = new Set(offsets);
    const rows = new CsvRows(this.readHead(bytesOfFile(path, conf), conf), 0, Infinity);
    try {
      while (texts.size < wanted.size && rows.pull() !== END) {
        if (wanted.has(rows.offset)) texts.set(rows.offset, structuredClone(rows.record));
      }
    } finally {
      rows.close();
    }
    return texts;
  }

  protected readTable(bytes: SplitBytes, conf: Configuration): CsvTable {
    const { inferred, settled } = this;
    let others: CsvTable[] | undefined;
    const otherFiles = (): CsvTable[] =>
      (others ??= this.firstFiles.filter(path => path !== bytes.path).flatMap(path => this.sampleOf(path, conf)));
    return new CsvTable(this.readHead(bytes, conf), this.options, { inferred, settled, otherFiles });
  }

  private sampleOf(path: string, conf: Configuration): CsvTable[] {
    try {
      const known = { inferred: {}, settled: {}, otherFiles: () => [] };
      return [new CsvTable(this.readHead(bytesOfFile(path, conf), conf), this.options, known)];
    } catch (error) {
      // The task that reads this file will say what is wrong with it.
      if (error instanceof UserError) return [];
      throw error;
    }
  }

  private readHead(bytes: SplitBytes, conf: Configuration): CsvFile {
    const lineOptions = this.lineOptions(bytes.path, conf);
    const bad = new BadRecords(bytes, lineOptions, this.options.badRecords === 'skip' ? 'skip' : 'fail');
    const maxQuotedLength = maxQuotedLengthOf(conf);
    return readHead({ bytes, lineOptions, bad, maxQuotedLength }, this.options);
  }
}

function maxQuotedLengthOf(conf: Configuration): number {
  return conf.getBytes(MAX_QUOTED_LENGTH_KEY, 4 * 2 ** 20);
}

/** Comma-separated values, after RFC 4180. */
export class CsvInputFormat extends CsvFormat<CsvRow> {
  /** @internal The columns whose cells are not left as text. */
  get typedColumns(): CsvSchema {
    const inferred = Object.entries(this.inferred).filter(([, column]) => isTyped(column));
    return { ...Object.fromEntries(inferred.map(([name, { type }]) => [name, type])), ...this.options.schema };
  }

  /** @internal */
  override schemaOf(path: string, conf: Configuration): Schema {
    if (this.options.header === false) return NO_COLUMNS;
    const stored = this.columnNames(path, conf);
    const { columns = [], schema = {} } = this.options;
    const lacking = [...columns, ...Object.keys(schema)].filter(name => !stored.includes(name));
    return this.ignoring(lacking).readTable(bytesOfFile(path, conf), conf).schema;
  }

  /** The same format, for a file that lacks some of the columns that the options name. Its folders may have them. */
  protected ignoring(names: readonly string[]): CsvInputFormat {
    const format = new CsvInputFormat(withoutColumns(this.options, names), this.inferred);
    format.firstFiles = this.firstFiles;
    return format;
  }

  /** @internal */
  override readRecords(bytes: SplitBytes, conf: Configuration): RecordReader<number, CsvRow> {
    return new CsvRecordReader(this.readTable(bytes, conf), this.options.quote === undefined);
  }
}

/** The same files, as tallies of the types that their cells could have. */
export class CsvTallyFormat extends CsvFormat<ColumnTally[]> {
  /** @internal */
  override readRecords(
    bytes: SplitBytes,
    conf: Configuration,
    rowsPerTally?: number,
  ): RecordReader<number, ColumnTally[]> {
    const table = this.readTable(bytes, conf);
    return new TallyReader(table, new CsvRecordReader(table, false), this.options, rowsPerTally);
  }
}

travelsByName('CsvInputFormat', CsvInputFormat);
travelsByName('CsvTallyFormat', CsvTallyFormat);
