import { log } from '../../../core/support/log.ts';
import { preview } from '../../../core/support/text.ts';
import type { Fault } from '../../formats/bad-records.ts';
import { compileDateFormat } from './date-format.ts';
import { type DateOrder, parseDate } from './dates.ts';
import { type DecimalMark, parseBigInt, parseNumber } from './numbers.ts';

export interface CellValues {
  number: number;
  bigint: bigint;
  boolean: boolean;
  date: Date;
  string: string;
}

export type ColumnType = keyof CellValues;

export const COLUMN_TYPES: readonly ColumnType[] = ['number', 'bigint', 'boolean', 'date', 'string'];

export interface CellOptions {
  /** The decimal mark of numbers; the other of the two may group thousands. By default the cells decide. */
  decimal?: DecimalMark;
  /** Whether the day or the month comes first in `01/02/2024`. By default the cells decide. */
  dateOrder?: DateOrder;
  /** A pattern for dates, such as `"d/M/yy"`. Dates in the usual spellings are still read. */
  dateFormat?: string;
  /** What stands for a missing value in any column, such as `"NA"`. In a typed column, an empty cell does too. */
  nullValue?: string | readonly string[];
}

/** How the cells of one column are written. */
export interface Spelling extends CellOptions {
  /** Set if no number has shown the decimal mark, in a file where it may well be a comma. */
  doubtsPoints?: boolean;
}

/** Gives null for an empty cell, and undefined for one that is not of the type. */
export type CellParser = (text: string) => unknown;

/** A number whose point may group thousands. */
export const AMBIGUOUS_POINT = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const WITH_UNIT = /^[+-]?(?:\p{Sc}\s?-?\d[\d.,]*|\d[\d.,]*\s?[\p{Sc}%])$/u;
/** `(5.00)`, `5.00-` or `5.00 DR`, as on a bank statement. Without the cents, it could be a footnote or a code. */
const WITH_ACCOUNTING_SIGN = /^(?:\(\d[\d.,'’\s]*[.,]\d\d\)|\d[\d.,'’\s]*[.,]\d\d\s?(?:[+-]|CR|DR))$/i;

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map(word => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map(word => [word, false] as const),
]);

export const DECIMAL_REMEDY =
  'Say which is the decimal mark and which groups thousands, with { decimal: "," } or { decimal: "." }.';
export const ORDER_REMEDY =
  'Say whether the day or the month comes first, with { dateOrder: "dmy" } or { dateOrder: "mdy" }.';

export function nullMarkers({ nullValue = [] }: CellOptions): readonly string[] {
  return typeof nullValue === 'string' ? [nullValue] : nullValue;
}

/** `place` names the column in a warning. */
export function cellParser(type: ColumnType, spelling: Spelling, place: string): CellParser {
  const markers = nullMarkers(spelling);
  const parse = valueParser(type, spelling, place);
  return text => {
    if (text === '' || markers.includes(text)) return null;
    const value = parse(text);
    if (value !== undefined) return value;
    const trimmed = text.trim();
    if (trimmed === text) return undefined;
    return trimmed === '' || markers.includes(trimmed) ? null : parse(trimmed);
  };
}

function valueParser(type: ColumnType, spelling: Spelling, place: string): CellParser {
  const { decimal, dateOrder, dateFormat, doubtsPoints } = spelling;
  if (type === 'string') return text => text;
  if (type === 'boolean') return text => BOOLEANS.get(text.toLowerCase());
  if (type === 'date') {
    if (dateFormat === undefined) return text => parseDate(text, dateOrder);
    const format = compileDateFormat(dateFormat);
    return text => format.parse(text) ?? parseDate(text, dateOrder ?? format.order);
  }
  const parse = type === 'bigint' ? parseBigInt : parseNumber;
  if (!doubtsPoints) return text => parse(text, decimal);
  let hasWarned = false;
  return text => {
    if (!hasWarned && AMBIGUOUS_POINT.test(text)) {
      hasWarned = true;
      const doubt = 'has numbers such as 1.234, whose point was taken for the decimal mark but may group thousands';
      log.warn('CsvInputFormat', `${place} ${doubt}. Pass { decimal: "." } or { decimal: "," } to say which.`);
    }
    return parse(text, decimal);
  };
}

export function cellFault(text: string, type: ColumnType, column: string): Fault {
  const remedy = remedyFor(text.trim(), type);
  const isMarker = /^(|n\/?a|#n\/a|null|none|nil|\\n|[-–?.])$/i.test(text.trim());
  const hint = isMarker
    ? `If that stands for a missing value, pass { nullValue: ${JSON.stringify(text.trim())} }.`
    : 'To convert the column yourself, leave it out of the schema.';
  const problem = `has ${preview(text)} in the column ${preview(column)}, which cannot be read as a ${type}`;
  return { problem, hint, remedy };
}

/** What to do about a cell that is of the type, but is spelled in a way that we cannot be sure of. */
export function remedyFor(text: string, type: ColumnType): string | undefined {
  if (type === 'date') {
    if (parseDate(text, 'dmy') ?? parseDate(text, 'mdy')) return ORDER_REMEDY;
    if (/^\d\d?([-/.])(\d\d?|[a-z]{3})\1\d\d\b/i.test(text)) {
      return 'A year of two digits does not tell its century. To read it as 2000 to 2099, pass a pattern such as { dateFormat: "d/M/yy" }.';
    }
    return undefined;
  }
  if (type !== 'number' && type !== 'bigint') return undefined;
  const parse = type === 'bigint' ? parseBigInt : parseNumber;
  if (/[.,]/.test(text) && (parse(text, '.') ?? parse(text, ',')) !== undefined) {
    return DECIMAL_REMEDY;
  }
  if (parseBigInt(text, '.') !== undefined) return 'A number would lose some of its digits. Use "bigint" or "string".';
  // Accountants put a negative amount in parentheses.
  if (WITH_UNIT.test(text.replace(/^\((.*)\)$/, '$1')))
    return 'It has a currency or percent sign. Read the column as text, and convert it yourself.';
  if (WITH_ACCOUNTING_SIGN.test(text))
    return 'Its sign is written as accountants do. Read the column as text, and convert it yourself.';
  return undefined;
}
