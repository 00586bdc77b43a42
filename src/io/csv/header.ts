import { UserError } from '../../core/support/errors.ts';
import { log } from '../../core/support/log.ts';
import { preview } from '../../core/support/text.ts';
import { displayPath } from '../path.ts';
import type { CsvOptions } from './options.ts';

/** A key for each column, under Spark's rules: an unnamed one is `_c2`, and a repeated name gets its index too. */
export function columnNames(header: readonly string[], options: CsvOptions): string[] {
  if (options.header === false) return Object.keys(header);
  const repeated = repeatedNames(header);
  const taken = new Set(header);
  const names = header.map((name, index) => (name && !repeated.has(name) ? name : freeName(name, index, taken)));
  return spelledAs([...Object.keys(options.schema ?? {}), ...(options.columns ?? [])], names);
}

function repeatedNames(header: readonly string[]): Set<string> {
  const seen = new Set<string>();
  return new Set(header.filter(name => seen.has(name) || !seen.add(name)));
}

/** A program that asks for `price` means the column `Price`, if no other comes as near. */
function spelledAs(asked: readonly string[], names: string[]): string[] {
  const folded = (name: string): string => name.trim().toLowerCase();
  for (const name of asked) {
    if (names.includes(name)) continue;
    const alike = names.filter(each => folded(each) === folded(name) && !asked.includes(each));
    if (alike.length === 1) names[names.indexOf(alike[0])] = name;
  }
  return names;
}

/** The key of a column that has no name of its own. It is added to those that are `taken`. */
export function freeName(name: string, index: number, taken: Set<string>): string {
  let key = `${name || '_c'}${index}`;
  while (taken.has(key)) key += '_';
  taken.add(key);
  return key;
}

export function warnOfRepeats(header: readonly string[], names: readonly string[], path: string): void {
  const renamed = new Map([...repeatedNames(header)].filter(name => name !== '').map(name => [name, [] as string[]]));
  for (const [index, name] of header.entries())
    renamed.get(name)?.push(`column ${index + 1} is ${preview(names[index])}`);
  const renamings = [...renamed].map(([name, columns]) => `the name ${preview(name)}: ${columns.join(', ')}`);
  if (renamings.length > 0) log.warn('CsvInputFormat', `${displayPath(path)} repeats ${renamings.join('; and ')}.`);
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

/** Where the column is that an option names. */
export function indexOfColumn(
  name: string,
  indexes: ReadonlyMap<string, number>,
  option: string,
  path: string,
): number {
  const index = indexes.get(name);
  if (index !== undefined) return index;
  const message = `${displayPath(path)} has no column ${preview(name)}, which the option ${option} names.`;
  throw new UserError('UNKNOWN_COLUMN', message, { hint: `Its columns are ${preview([...indexes.keys()], 500)}.` });
}

/** `Price` in one file and `price` in another make two columns, each of which is missing from some rows. */
export function warnOfOtherSpellings(headers: readonly (readonly string[])[], input: string): void {
  const spellings = new Map<string, string>();
  for (const header of headers) {
    const names = new Set(header);
    for (const name of header) {
      const key = name.trim().toLowerCase();
      const first = spellings.get(key) ?? name;
      spellings.set(key, first);
      if (names.has(first)) continue;
      log.warn(
        'CsvInputFormat',
        `One file of ${input} has the column ${preview(first)} and another has ${preview(name)}, so their rows have ` +
          'different fields. To read them as one column, name it in columns or in a schema.',
      );
      return;
    }
  }
}
