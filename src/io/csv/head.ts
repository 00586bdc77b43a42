// Every task reads the head of its file, since the separator and the header are found nowhere else.
import { END } from '../../base/iterators.ts';
import { log } from '../../base/log.ts';
import { preview } from '../../base/text.ts';
import { type LineOptions, LineRecordReader } from '../lines/line-reader.ts';
import { displayPath } from '../path.ts';
import { type SplitBytes, withRange } from '../split-bytes.ts';
import { guessSeparator } from './dialect.ts';
import { type CsvFile, CsvRows, QUOTE_HINT } from './rows.ts';

const SAMPLE_SIZE = 12;

export interface Row {
  readonly offset: number;
  readonly fields: string[];
}

/** Where the rows of a file begin, and what separates their fields unless the user says so. */
export function findStart(
  bytes: SplitBytes,
  options: LineOptions,
  skipLines: number,
): { firstOffset: number; separator(): string } {
  const lines = new LineRecordReader(withRange(bytes, 0, Infinity), { ...options, bufferSize: 4096 });
  try {
    const filled = lines.drop(skipLines).filter(([, line]) => line.trim() !== '');
    const sample = filled.take(SAMPLE_SIZE).toArray();
    // Excel's way to name the separator.
    const declared = sample[0]?.[1].match(/^sep=(.)$/i)?.[1];
    const firstOffset = sample[declared ? 1 : 0]?.[0] ?? Infinity;
    return { firstOffset, separator: () => declared ?? guessSeparator(sample.map(([, line]) => line)) };
  } finally {
    lines.close();
  }
}

/** The first few rows of a file. */
export function firstRows(file: CsvFile, hasHeader: boolean): Row[] {
  const rows = new CsvRows({ ...file, lineOptions: { ...file.lineOptions, bufferSize: 4096 } }, 0, Infinity);
  try {
    const sample: Row[] = [];
    while (sample.length < SAMPLE_SIZE) {
      const fields = rows.pull();
      if (fields === END) break;
      if (fields) sample.push({ offset: rows.offset, fields });
      else if (hasHeader && sample.length === 0) {
        throw file.bad.error(rows.offset, 'is the header, and has a quote out of place', QUOTE_HINT);
      }
    }
    return sample;
  } finally {
    rows.close();
  }
}

/** Throws if the first row is narrower than the table below it, or is a few words padded with separators. */
export function refuseTitle(file: CsvFile, [first, ...rest]: Row[]): void {
  const filled = (row: Row): number => row.fields.filter(field => field !== '').length;
  const width = rest.at(-1)?.fields.length ?? 0;
  const table = rest.filter(row => row.fields.length === width);
  const isNarrow = first.fields.length < width && table.length > 1 && table.length >= rest.length / 2;
  const isPadded = first.fields[0] !== '' && filled(first) <= first.fields.length / 2;
  const header = table.find(row => filled(row) > (isNarrow ? width / 2 : Math.max(width / 2, filled(first))));
  if (!header || !(isNarrow || isPadded)) return;

  const above = (file.bad.lineAt(header.offset)?.line ?? 2) - 1;
  const otherwise =
    first.fields.length === 1 ? 'the file has one column, give its delimiter' : 'not, pass { skipLines: 0 }';
  const hint = `If the table starts on line ${above + 1}, pass { skipLines: ${above} }. If ${otherwise}.`;
  throw file.bad.error(first.offset, `looks like a title above a table of ${width} columns`, hint);
}

/** With "name, age" for a header, `row.age` would be undefined and nobody would know why. */
export function warnOfSpaces(header: readonly string[], path: string): void {
  const name = header.find(name => name !== name.trim());
  if (name === undefined) return;
  log.warn(
    'CsvInputFormat',
    `${displayPath(path)} has a column named ${preview(name)}, spaces included. Pass { trim: true } to take them off ` +
      'names and values, or { trim: false } to keep them.',
  );
}

/** A key for each column, under Spark's rules: an unnamed one is `_c2`, and a repeated name gets its index too. */
export function columnNames(header: readonly string[], path: string): string[] {
  const counts = new Map<string, number>();
  for (const name of header) counts.set(name, (counts.get(name) ?? 0) + 1);
  const taken = new Set(header);
  return header.map((name, index) => {
    if (name !== '' && counts.get(name) === 1) return name;
    let key = `${name || '_c'}${index}`;
    while (taken.has(key)) key += '_';
    taken.add(key);
    if (name !== '') {
      log.warn(
        'CsvInputFormat',
        `${displayPath(path)} repeats the name ${preview(name)}: column ${index + 1} is ${preview(key)}.`,
      );
    }
    return key;
  });
}
