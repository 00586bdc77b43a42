// How a column's value is spelled in the name of a folder, such as `shop=Oslo`. The spelling is Hive's.
import { percentDecode } from '../../base/bytes.ts';
import { isDate as isDateObject } from '../../base/values.ts';
import { dateWithNanos, nanosInFraction } from '../../schema/timestamp.ts';
import { cannotHold } from '../output/output-format.ts';
import { parentPath, pathName } from '../path.ts';

export type FolderValue = string | number | bigint | boolean | Date | null;

const NULL = '__HIVE_DEFAULT_PARTITION__';
const ESCAPED = /[^ -~\u0080-\uffff]|["#%'*/:=?\\{[\]^]/g;
/** The longest name that disks and HDFS allow, in bytes. */
const LONGEST_NAME = 255;
const WHOLE = /^(0|-?[1-9]\d*)$/;
/** Java and Python write the double 1 as `1.0`, and Java writes large and small ones as `1.5E10`. */
const FOREIGN_DOUBLE = /^-?((0|[1-9]\d{0,14})\.0|[1-9]\.\d{1,16}E-?[1-9]\d?)$/;
const DATE = /^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,9})?Z?)?$/;

/** The key and the text of the value. Undefined for any other kind of name. */
export function parseFolderName(folder: string): [name: string, text: string | null] | undefined {
  const [, name, text] = /^([^=.][^=]*)=(.*)$/s.exec(folder) ?? [];
  return name === undefined ? undefined : [percentDecode(name), text === NULL ? null : percentDecode(text)];
}

export function isKeyFolder(path: string): boolean {
  return parseFolderName(pathName(path)) !== undefined;
}

/** A folder and, if it is named `key=value`, those above it up to the root of its table. */
export function foldersUpToRoot(folder: string): string[] {
  return isKeyFolder(folder) ? [folder, ...foldersUpToRoot(parentPath(folder))] : [folder];
}

/** Whether the text of a folder's value is a date with a time of day. */
export function hasTime(text: string): boolean {
  return text.includes(' ') && isDate(text);
}

/** As in Hive and Spark, an empty string is written as null. A Date at midnight has no time, unless `isTimestamp`. */
export function folderName(column: string, value: unknown, isTimestamp: boolean): string {
  const text = spell(column, value, isTimestamp);
  // Text that looks like the word for null is escaped, so that it reads back as text.
  const escaped = text === NULL ? `%5F${text.slice(1)}` : escapeName(text);
  const name = `${escapeName(column).replace(/^\./, '%2E')}=${escaped || NULL}`;
  if (Buffer.byteLength(name) <= LONGEST_NAME) return name;
  throw cannotHold(column, value, "is too long for a folder's name", 'Partition by a column with shorter values.');
}

function escapeName(text: string): string {
  return text.replace(ESCAPED, match => `%${match.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

function spell(column: string, value: unknown, isTimestamp: boolean): string {
  if (value === null || value === undefined) return '';
  if (typeof value === 'string' && !/\p{Surrogate}/u.test(value)) return value;
  if (typeof value === 'bigint' || typeof value === 'boolean' || Number.isFinite(value)) return String(value);
  const time = isDateObject(value) ? /^(\d{4}-\d\d-\d\d)T(.*?)(\.0+)?Z$/.exec(value.toJSON()) : undefined;
  if (time) return time[2] === '00:00:00' && !isTimestamp ? time[1] : `${time[1]} ${time[2]}`;
  const hint = 'A partition column holds strings, finite numbers, BigInts, booleans, Dates or null.';
  throw cannotHold(column, value, "a folder's name cannot hold", hint);
}

/**
 * Reads the values of a column, given all of them. They become numbers, booleans or Dates only if every one is spelled
 * as a program writes that type. Anything else may be a code, such as `01234`, `1.10` or `7E999`, and stays text.
 */
export function parserFor(texts: readonly string[], bigInt: boolean): (text: string) => FolderValue {
  if (texts.every(text => text === 'true' || text === 'false')) return text => text === 'true';
  if (texts.every(text => WHOLE.test(text))) {
    return texts.every(text => Number.isSafeInteger(Number(text))) ? Number : bigInt ? BigInt : String;
  }
  if (texts.every(isNumber)) return Number;
  return texts.every(isDate) ? toDate : String;
}

function isNumber(text: string): boolean {
  return Number.isFinite(Number(text)) && (String(Number(text)) === text || FOREIGN_DOUBLE.test(text));
}

function isDate(text: string): boolean {
  return DATE.test(text) && toDate(text).toJSON()?.startsWith(text.slice(0, 10));
}

function toDate(text: string): Date {
  const time = Date.parse(text.length > 10 ? text.replace(' ', 'T').replace(/Z?$/, 'Z') : text);
  return dateWithNanos(time, nanosInFraction(/\.(\d+)/.exec(text)?.[1] ?? ''));
}
