import { inFileOrder } from '../../base/column-order.ts';
import { isRecord } from '../../base/rows.ts';
import type { Column } from '../../columns/batch.ts';
import { UserError } from '../../core/support/errors.ts';
import { plural, preview } from '../../core/support/text.ts';
import { fieldNamesOf, fieldType } from '../../schema/data-type.ts';
import { type ExpectedTypes, expectedColumn } from '../../schema/expected-types.ts';
import type { ByteBuffer } from './byte-buffer.ts';
import { ColumnCells, isCellColumn } from './column-cells.ts';
import { CsvCells } from './csv-cells.ts';
import type { CsvLayout, CsvSection } from './csv-draft.ts';
import { CsvLines } from './csv-lines.ts';
import { type DateStyle, dateStyleOf } from './text-buffer.ts';

export interface CsvSettings {
  readonly header: boolean | undefined;
  readonly columns: readonly string[] | undefined;
  readonly delimiter: string;
  readonly escapeFormulas: boolean;
  readonly expected: ExpectedTypes;
  /** The columns, by name or by index, whose numbers get a decimal comma because the table of an append has one. */
  readonly decimalCommas?: readonly (string | number)[];
}

/** The names of the columns, or null if the rows are arrays. */
export type Columns = readonly string[] | null;

export function csvHeader(settings: CsvSettings, columns: Columns | undefined): string {
  const { header = true, delimiter, escapeFormulas } = settings;
  const cells = new CsvCells(delimiter, escapeFormulas);
  return header && columns ? cells.line(columns.map(name => cells.text(name))) : '';
}

/** Turns the elements of one partition into lines. Unless it is given the columns, it learns them as it goes. */
export class CsvRows {
  readonly lines: CsvLines;
  columns: Columns | undefined;
  private count = 0;
  private headerLength = 0;
  private readonly sections: CsvSection[] = [];
  private known = new Set<string>();
  private styles: DateStyle[] = [];
  /** Those of the latest batch. */
  private writers: ColumnCells[] = [];
  private readonly itemStyles: DateStyle[] = [];
  /** If there are any, every row goes through `addCells`. */
  private readonly decimalCommas: ReadonlySet<string | number> | undefined;

  constructor(
    private readonly settings: CsvSettings,
    private readonly given: Columns | undefined,
    private readonly hasHeader: boolean,
  ) {
    this.lines = new CsvLines(settings.delimiter, settings.escapeFormulas);
    this.columns = given;
    this.decimalCommas = settings.decimalCommas?.length ? new Set(settings.decimalCommas) : undefined;
    if (given) this.setColumns(given);
  }

  get out(): ByteBuffer {
    return this.lines.out;
  }

  get layout(): CsvLayout {
    return { headerLength: this.headerLength, sections: this.sections, blankChanges: this.lines.blankChanges };
  }

  add(element: unknown): void {
    if (!isRecord(element)) this.addArray(element);
    else if (this.decimalCommas || !this.addUsualRow(element)) this.addAnyRow(element);
    this.count++;
  }

  /** The function that adds a row of a batch, if the batch has just the columns and none of them is nested. */
  rowWriter(column: Column): ((row: number) => void) | undefined {
    const { columns, lines, styles } = this;
    if (this.decimalCommas) return undefined;
    if (column.kind !== 'struct' || column.nulls || column.names.length !== columns?.length) return undefined;
    const { names, fields } = column;
    if (names.some((name, index) => name !== columns[index]) || !fields.every(isCellColumn)) return undefined;
    const writers = fields.map((field, at) => new ColumnCells(lines, names[at], field, styles[at], this.writers[at]));
    this.writers = writers;
    return row => {
      lines.startLine();
      for (let index = 0; index < writers.length; index++) {
        if (index > 0) lines.addDelimiter();
        writers[index].add(row);
      }
      lines.endLine(fields.length);
      this.count++;
    };
  }

  /** Nearly every row has just the columns, in their order. Returns false, with nothing added, for any other. */
  private addUsualRow(row: Record<string, unknown>): boolean {
    const { columns, lines, styles } = this;
    if (!columns) return false;
    const { length } = lines.out;
    const { guardedCells } = lines.cells;
    lines.startLine();
    let count = 0;
    for (const name in row) {
      if (name !== columns[count]) {
        count = -1;
        break;
      }
      if (count > 0) lines.addDelimiter();
      lines.addCell(name, row[name], styles[count++]);
    }
    if (count === columns.length) lines.endLine(count);
    else {
      lines.out.length = length;
      lines.cells.guardedCells = guardedCells;
    }
    return count === columns.length;
  }

  private addAnyRow(row: Record<string, unknown>): void {
    if (this.columns === null) throw mixedRows('an object', 'are not');
    const others = Object.keys(row).filter(name => !this.known.has(name));
    const columns = this.columns && others.length === 0 ? this.columns : this.addColumns(others);
    const field = (name: string): unknown => (name in Object.prototype && !Object.hasOwn(row, name) ? null : row[name]);
    this.addCells(columns.map(field), columns, this.styles);
  }

  private addColumns(names: string[]): readonly string[] {
    if (this.given) {
      throw new UserError('UNWRITABLE_VALUE', `The field ${preview(names[0])} is not among the columns.`, {
        hint: `Add it to columns, which are ${preview(this.columns)}, or leave it out with map().`,
      });
    }
    const columns = inFileOrder([...this.known, ...names], () => fieldNamesOf(this.settings.expected.inputColumns));
    this.setColumns(columns);
    return columns;
  }

  private setColumns(columns: readonly string[]): void {
    const { settings, lines } = this;
    if (this.hasHeader && this.sections.length === 0) {
      lines.out.addText(csvHeader(settings, columns));
      this.headerLength = lines.out.length;
    }
    this.sections.push({ firstLine: this.count, columns });
    this.columns = columns;
    this.known = new Set(columns);
    this.styles = columns.map(name => dateStyleOf(expectedColumn(settings.expected, name)));
  }

  /** Any other value is a row of one cell. */
  private addArray(element: unknown): void {
    const items = Array.isArray(element) ? element : [element];
    const { columns: names, header, expected } = this.settings;
    if (names && items.length !== names.length) {
      const counts = `${plural(items.length, 'item')}, for ${plural(names.length, 'column')}`;
      throw new UserError('UNWRITABLE_VALUE', `The row has ${counts}.`, { hint: 'Give columns a name for each item.' });
    }
    if (!names && this.columns) throw mixedRows('no object', 'are');
    if (!names && header) {
      throw new UserError('UNWRITABLE_VALUE', 'The row is no object, so it has no names for a header.', {
        hint: 'Name its items with { columns: ["word", "count"] }.',
      });
    }
    this.columns ??= null;
    const { itemStyles } = this;
    while (itemStyles.length < items.length) {
      itemStyles.push(
        dateStyleOf(expected.isArray ? fieldType(expected.row, String(itemStyles.length)) : expected.row),
      );
    }
    this.addCells(items, names, itemStyles);
  }

  private addCells(values: readonly unknown[], names: readonly string[] | undefined, styles: DateStyle[]): void {
    const { lines, decimalCommas } = this;
    lines.startLine();
    for (let index = 0; index < values.length; index++) {
      if (index > 0) lines.addDelimiter();
      const field = names?.[index] ?? index;
      const value = values[index];
      const hasComma = decimalCommas && (decimalCommas.has(field) || decimalCommas.has(index));
      if (hasComma && typeof value === 'number' && String(value).includes('.')) {
        // Without quotes, a reader could take the comma for the delimiter.
        lines.out.addText(`"${String(value).replace('.', ',')}"`);
      } else lines.addCell(field, value, styles[index]);
    }
    lines.endLine(values.length);
  }
}

export function mixedRows(thisOne: string, others: string): UserError {
  return new UserError('UNWRITABLE_VALUE', `This row is ${thisOne}, and the rows before it ${others}.`, {
    hint: 'Map all rows to objects, or all to arrays. Or name the columns.',
  });
}
