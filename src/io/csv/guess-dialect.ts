// A CSV file does not say how it is written, so its first lines have to show it.

import { sum } from '../../base/sum.ts';
import { log } from '../../core/support/log.ts';
import { preview } from '../../core/support/text.ts';
import { displayPath, pathName } from '../path.ts';
import { Dialect } from './dialect.ts';
import type { CsvOptions } from './options.ts';

export const USUAL_SEPARATORS = [',', ';', '\t', '|'];
/** A quoted field with one of those separators, or the edge of a line, on each side. */
const QUOTED_FIELD = /(?<=^|[,;\t|])"[^"]*(?:""[^"]*)*"(?=$|[,;\t|])/gm;
const DECIMAL_COMMA = /^\s*[+-]?[\d.]*\d,\d+\s*\D?$/;

/** The lines as one separator cuts them. */
interface Reading {
  readonly separator: string;
  readonly rows: string[][];
  /** The share of the rows that are as wide as the first. */
  readonly fit: number;
}

export function guessDialect(lines: readonly string[], path: string, options: CsvOptions): Dialect {
  const separator = options.delimiter ?? guessSeparator(lines, path, options);
  const dialect = new Dialect(separator, options);
  if (options.escape !== undefined || !lines.some(line => line.includes('\\"'))) return dialect;
  const sparks = new Dialect(separator, { ...options, escape: '\\' });
  return fitOf(rowsOf(lines, sparks)) > fitOf(rowsOf(lines, dialect)) ? sparks : dialect;
}

function guessSeparator(lines: readonly string[], path: string, options: CsvOptions): string {
  const filled = lines.filter(line => /[^\s,;|]/.test(line));
  if (/\.(tsv|tab)(\.\w+)?$/i.test(pathName(path)) && filled[0]?.includes('\t')) return '\t';

  const readings = USUAL_SEPARATORS.map(separator => {
    const rows = rowsOf(filled, new Dialect(separator, options));
    return { separator, rows, fit: rows[0]?.length > 1 ? fitOf(rows) : 0 };
  }).filter(({ fit }) => fit > 0.5);
  const hasHeader = options.header ?? true;
  const outsideQuotes = filled.join('\n').replace(QUOTED_FIELD, '');
  const rivals = readings
    .filter(({ separator }) => outsideQuotes.includes(separator))
    .filter(({ separator }, _, all) => !all.some(other => isInValues(separator, other, hasHeader)));
  const perfect = rivals.filter(({ fit }) => fit === 1);
  const best = perfect.length > 0 ? perfect : rivals;
  if (best.length === 1) return best[0].separator;

  const guess = mostRegular(filled.slice(0, 12), options);
  if (readings.length > 1) {
    const choices = readings.map(({ separator }) => preview(separator)).join(' or by ');
    log.warn(
      'CsvInputFormat',
      `The fields of ${displayPath(path)} could be separated by ${choices}; ${preview(guess)} was taken. ` +
        'Pass { delimiter } to say which.',
    );
  }
  return guess;
}

/** Whether `mark` is mere punctuation in the values of another reading: `12,50`, or `Mozilla/5.0 (X11; Linux)`. */
function isInValues(mark: string, { separator, rows }: Reading, hasHeader: boolean): boolean {
  if (mark === separator) return false;
  const holders = rows.slice(hasHeader ? 1 : 0).flatMap(row => row.filter(field => field.includes(mark)));
  // `7,1;2;3` may as well be an id and a list.
  const isOnlyInFirst = rows.every(row => !row.slice(1).some(field => field.includes(mark)));
  const isPunctuated = (field: string): boolean =>
    (mark === ',' && !isOnlyInFirst && DECIMAL_COMMA.test(field)) ||
    !field.replace(/\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\}/g, '').includes(mark);
  return holders.length > 0 && holders.every(isPunctuated);
}

/** A row whose quotes make no sense has no fields. Nor has one that the sample cuts short. */
function rowsOf(lines: readonly string[], dialect: Dialect): string[][] {
  const rows: string[][] = [];
  let open: string | undefined;
  for (const line of lines) {
    const record = open === undefined ? line : `${open}\n${line}`;
    open = dialect.endOf(line, open !== undefined) === 'open' ? record : undefined;
    if (open === undefined) rows.push(dialect.split(record) ?? []);
  }
  return open === undefined ? rows : [...rows, []];
}

function fitOf(rows: readonly string[][]): number {
  return rows.filter(row => row.length > 0 && row.length === rows[0].length).length / rows.length;
}

/** The separator whose count varies least from line to line. */
function mostRegular(lines: readonly string[], options: CsvOptions): string {
  // A ragged row or a title defeats the guess, and a wrong separator would then hide the very fault to report.
  const belowTitle = [1, 2, 3, 4].map(skip => lines.slice(skip)).filter(rest => rest.length > 1);
  for (const sample of [lines, lines.slice(0, 1), ...belowTitle]) {
    const candidates = USUAL_SEPARATORS.map(separator => regularityOf(sample, new Dialect(separator, options))).filter(
      ({ meanWidth }) => meanWidth >= 2,
    );
    if (candidates.length === 0) continue;
    // A less usual separator has to give more fields, and be at least as regular.
    const beats = (rival: Regularity, best: Regularity): boolean =>
      rival.meanWidth > best.meanWidth && rival.variation <= best.variation;
    return candidates.reduce((best, rival) => (beats(rival, best) ? rival : best)).separator;
  }
  return ',';
}

interface Regularity {
  readonly separator: string;
  readonly meanWidth: number;
  /** The sum of the changes in width from each row to the next. */
  readonly variation: number;
}

function regularityOf(lines: readonly string[], dialect: Dialect): Regularity {
  const widths = rowsOf(lines, dialect).map(row => Math.max(1, row.length));
  const changes = widths.slice(1).map((width, index) => Math.abs(width - widths[index]));
  return { separator: dialect.separator, meanWidth: sum(widths) / widths.length, variation: sum(changes) };
}
