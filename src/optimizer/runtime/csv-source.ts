import type { PullIterator } from '../../core/support/iterators.ts';
import type { TaskContext } from '../../core/task/task-context.ts';
import type { CsvRecordReader } from '../../io/csv/csv-record-reader.ts';
import type { CsvRow, CsvTable } from '../../io/csv/table.ts';
import { addFolderColumns } from '../../io/tables/folder-reader.ts';
import type { FolderColumns } from '../../io/tables/partition-folders.ts';
import { encode } from '../../serializer/encoder.ts';
import { type Arena, MAX_FIELDS } from './arena.ts';
import { CsvColumns } from './csv-columns.ts';
import { LineSource } from './sources.ts';
import type { SpanBatch } from './span-batch.ts';

/** Which arrays of `CsvColumns` hold a column's cells: `starts` and `ends`, `numbers`, or `values`. */
export type CellKind = 'text' | 'number' | 'value';

interface Field {
  readonly name: string;
  readonly index: number;
  readonly kind: CellKind;
}

/** The regular rows of a CSV file. */
export class CsvSource extends LineSource {
  readonly columns: CsvColumns;
  readonly width: number;
  /** The index in `rows` of the line that is row 0 of `columns`. */
  firstLine = 0;
  /** The index after the last line in `columns`, and the version of the buffer that they are from. */
  private lastLine = 0;
  private version = -1;
  private readonly table: CsvTable;
  /** The properties of a row. Those that the file's folders add come last. */
  private readonly fields: readonly Field[];
  private readonly added: FolderColumns;
  private readonly addedDates: readonly Field[];
  private encodedNames: readonly DataView[] | undefined;

  static canRead({ table: { file, names } }: CsvRecordReader): boolean {
    return /^[\0-!#-~]$/.test(file.dialect.separator) && names.length > 0 && names.length < MAX_FIELDS;
  }

  constructor(
    elements: PullIterator<unknown>,
    private readonly csv: CsvRecordReader,
    task: TaskContext,
    arena: Arena,
    readsUtf8: boolean,
    folderColumns: FolderColumns,
  ) {
    super(elements, csv.rows.lines, task, arena, readsUtf8);
    const { table } = csv;
    const { names, given, typed } = table;
    this.table = table;
    this.width = names.length;
    this.added = folderColumns.filter(([name]) => !given.some(index => names[index] === name));
    const kindOf = (index: number): CellKind => {
      const type = typed.find(column => column.index === index)?.type;
      return type === undefined ? 'text' : type === 'number' ? 'number' : 'value';
    };
    this.fields = [
      ...[...new Set(given)].map(index => ({ name: names[index], index, kind: kindOf(index) })),
      ...this.added.map(([name], at): Field => ({ name, index: this.width + at, kind: 'value' })),
    ];
    const addedValues = this.added.map(([, value]) => value);
    this.addedDates = this.fields.filter(
      ({ index }) => table.hasHeader && index >= this.width && addedValues[index - this.width] instanceof Date,
    );
    this.columns = new CsvColumns(arena, this.buffer, table, addedValues);
  }

  /** The index of a column's first cell, or -1 if this file lacks it or its kind is not what the compiled code expects. */
  column(name: string, kind: CellKind): number {
    const field = this.fields.find(each => each.name === name);
    if (field?.kind !== kind) return -1;
    this.columns.require(field.index);
    return field.index * this.columns.stride;
  }

  /** The whole row with this index in `rows`, as the usual reader would give it. */
  row(line: number): CsvRow {
    const { width, table, buffer, columns } = this;
    const { starts, ends, stride } = columns;
    const row = line - this.firstLine;
    const cells = new Array<unknown>(width);
    for (let index = 0; index < width; index++) cells[index] = '';
    for (const { index, kind } of this.fields) {
      const cell = index * stride + row;
      if (kind === 'text') cells[index] = buffer.slice(starts[cell], ends[cell]);
      else if (index < width) cells[index] = kind === 'number' ? columns.numberAt(index, cell) : columns.values[cell];
    }
    const result = addFolderColumns(table.toRow(cells), this.added);
    // The compiled code may have read a folder's date from `columns`, and the row must hold that same object.
    for (const { name, index } of this.addedDates) Reflect.set(result, name, columns.values[index * stride + row]);
    return result;
  }

  /** Does the same as `output.write(this.row(line))`, for a file with a header. */
  writeRow(output: SpanBatch, line: number): void {
    const { buffer, columns, fields } = this;
    const row = line - this.firstLine;
    output.beginObject(fields.length);
    this.encodedNames ??= fields.map(({ name }) => new DataView(encode(name).buffer));
    for (let at = 0; at < fields.length; at++) {
      const { index, kind } = fields[at];
      const name = this.encodedNames[at];
      const cell = index * columns.stride + row;
      output.copy(name, 0, name.byteLength);
      if (kind === 'text') output.writeSpan(buffer, columns.starts[cell], columns.ends[cell]);
      else output.write(kind === 'number' ? columns.numberAt(index, cell) : columns.values[cell]);
    }
  }

  override advance(): boolean {
    const { next } = this.rows;
    if (this.version === this.buffer.version && next >= this.firstLine && next < this.last) return true;
    if (!super.advance()) return false;
    const isLoaded = this.version === this.buffer.version && next >= this.firstLine && next < this.lastLine;
    if (!isLoaded) this.loadColumns();
    this.last = next < this.lastLine ? this.firstLine + this.columns.endOfRegularRows(next - this.firstLine) : 0;
    return next < this.last;
  }

  override countRows(count: number): void {
    super.countRows(count);
    if (count !== 0) this.csv.rows.standAtLatestLine();
  }

  protected override mayAdvance(): boolean {
    return !this.csv.rows.hasReadAhead;
  }

  private loadColumns(): void {
    const { rows, columns, reader } = this;
    let last = Math.min(rows.last, rows.next + columns.stride);
    while (last > rows.next && !this.csv.rows.ownsLineAt(reader.offsetOfLine(last - 1))) last--;
    [this.firstLine, this.lastLine, this.version] = [rows.next, last, this.buffer.version];
    if (last > rows.next) columns.load(rows, rows.next, last - rows.next);
  }
}
