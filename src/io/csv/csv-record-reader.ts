import { END, type End } from '../../base/iterators.ts';
import { plural, preview } from '../../base/text.ts';
import { SKIP_HINT } from '../formats/bad-records.ts';
import { type RecordPosition, RecordReader, type SkippedRecords } from '../record-reader.ts';
import { columnNames, type Row } from './head.ts';
import { startsInQuotes } from './quote-state.ts';
import { type CsvFile, CsvRows, QUOTE_HINT } from './rows.ts';

export type CsvRow = Record<string, string> | string[];

/** The rows of one split, each checked against the first row of its file. */
export class CsvRecordReader extends RecordReader<number, CsvRow> {
  private readonly rows: CsvRows;
  private readonly toRow: (fields: string[]) => CsvRow;
  private state: 'before' | 'reading' | 'after' = 'before';

  constructor(
    private readonly file: CsvFile,
    private readonly firstRow: Row,
    private readonly hasHeader: boolean,
  ) {
    super();
    const { path, start, end } = file.bytes;
    this.toRow = hasHeader ? objectMaker(firstRow.fields, path) : fields => fields;
    this.rows = new CsvRows(file, start, end, startsInQuotes(file, start));
  }

  pull(): [number, CsvRow] | End {
    const { rows, firstRow } = this;
    this.state = 'reading';
    for (let fields = rows.pull(); fields !== END; fields = rows.pull()) {
      if (this.hasHeader && rows.offset === firstRow.offset) continue;
      if (fields?.length === firstRow.fields.length) return [rows.offset, this.toRow(fields)];
      this.reject(fields);
    }
    this.state = 'after';
    return END;
  }

  position(): RecordPosition | undefined {
    return this.state === 'reading' ? { path: this.file.bytes.path, offset: this.rows.offset } : undefined;
  }

  get bytesRead(): number {
    const { compressedBytesRead, start, end } = this.file.bytes;
    return compressedBytesRead ?? Math.max(0, (this.state === 'after' ? end : this.rows.offset) - start);
  }

  override get skipped(): SkippedRecords {
    return this.file.bad.skipped;
  }

  close(): void {
    this.rows.close();
  }

  private reject(fields: string[] | undefined): void {
    const { bad, dialect } = this.file;
    const model = this.hasHeader ? 'the header' : 'the first row';
    if (!fields) bad.reject(this.rows.offset, 'has a quote out of place', `${QUOTE_HINT} ${SKIP_HINT}`);
    else {
      bad.reject(
        this.rows.offset,
        `has ${plural(fields.length, 'field')} where ${model} has ${this.firstRow.fields.length}`,
        `If ${model} is really a title, pass { skipLines: n }; if fields are not separated by ` +
          `${preview(dialect.separator)}, pass { delimiter }. ${SKIP_HINT}`,
      );
    }
  }
}

function objectMaker(header: readonly string[], path: string): (fields: string[]) => Record<string, string> {
  const names = columnNames(header, path);
  // A copy of this has its keys already, so even "__proto__" is assigned as a plain field.
  const template = Object.fromEntries(names.filter((_, i) => header[i] !== '').map(name => [name, '']));
  return fields => {
    const row = { ...template };
    // Spreadsheets leave unnamed, empty columns at the edge of a table.
    for (let i = 0; i < names.length; i++) if (fields[i] !== '' || header[i] !== '') row[names[i]] = fields[i];
    return row;
  };
}
