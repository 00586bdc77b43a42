// `JSON.parse` rounds long ids, and refuses the NaN and Infinity that Python and our own writers write. In a text that
// has either, each such number is replaced by a marked string before parsing, and turned into its value afterwards.
import { log } from '../../core/support/log.ts';
import { displayPath } from '../path.ts';
import { endOfString } from './nesting.ts';

const MARK = `\0${Math.random().toString(36).slice(2)}`;
const OPENING_OF_MARKED = JSON.stringify(MARK).slice(0, -1);
/** A whole number with fewer digits is below 2^53. */
const LONG = 16;
/** A number is a value only if one of these follows it. A key has a colon after it. */
const SPECIAL_NUMBER = /(?:NaN|-?Infinity|-?[1-9]\d{15,}(?:\.0+)?)(?=\s*(?:[,\]}]|$))/y;
const SPACE = 32;
const QUOTE = 34;
const COMMA = 44;
const COLON = 58;
const OPENING_BRACKET = 91;

/** Parses the JSON texts of one file. */
export class JsonParser {
  private hasWarned = false;

  /** For `bigInt`, see `JsonOptions`. */
  constructor(
    private readonly path: string,
    private readonly bigInt: boolean | undefined,
  ) {}

  parse(text: string): unknown {
    if (this.bigInt !== false && mayHaveLongInteger(text)) return this.parseMarked(text);
    try {
      return JSON.parse(text);
    } catch {
      return this.parseMarked(text);
    }
  }

  private parseMarked(text: string): unknown {
    const numbers: (number | bigint)[] = [];
    const marked = this.mark(text, numbers);
    if (numbers.length === 0) return JSON.parse(text);
    let value: unknown;
    try {
      value = JSON.parse(marked);
    } catch {
      // This throws an error that quotes the text as the user knows it.
      return JSON.parse(text);
    }
    if (this.bigInt === undefined && !this.hasWarned && numbers.some(number => typeof number === 'bigint')) this.warn();
    return unmark(value, numbers);
  }

  /** Moves the special numbers of `text` to `numbers`, and leaves marked strings with their indexes in their place. */
  private mark(text: string, numbers: (number | bigint)[]): string {
    let marked = '';
    let copied = 0;
    for (let at = 0, mayStartValue = true; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) at = endOfString(text, at);
      else if (mayStartValue && code > SPACE) {
        SPECIAL_NUMBER.lastIndex = at;
        const end = SPECIAL_NUMBER.test(text) ? SPECIAL_NUMBER.lastIndex : at;
        const number = end > at ? this.specialValue(text.slice(at, end)) : undefined;
        if (number !== undefined) {
          marked += `${text.slice(copied, at)}${OPENING_OF_MARKED}${numbers.push(number) - 1}"`;
          copied = end;
          at = end - 1;
        }
      }
      if (code > SPACE) mayStartValue = code === COMMA || code === COLON || code === OPENING_BRACKET;
    }
    return marked + text.slice(copied);
  }

  /** Undefined if `JSON.parse` gives the right value. */
  private specialValue(token: string): number | bigint | undefined {
    const number = Number(token);
    if (token.length < LONG) return number;
    if (this.bigInt === false || Number.isSafeInteger(number)) return undefined;
    const [digits] = token.split('.');
    const exact = BigInt(digits);
    if (this.bigInt || String(number) !== digits) return exact;
    // The double that prints as 1152921504606847000 is 24 less, so such an id would sort and join wrongly.
    // Past 64 bits, digits that a double prints are taken to come from one.
    return BigInt(number) === exact || Math.abs(number) > 2 ** 64 ? undefined : exact;
  }

  private warn(): void {
    this.hasWarned = true;
    const message =
      `${displayPath(this.path)} has whole numbers past 2^53. Those that would lose digits were read as BigInts. ` +
      'Pass { bigInt: true } to read them all as BigInts, or { bigInt: false } to round them.';
    // One warning serves for all the files of a folder.
    log.write({ level: 'WARN', source: 'JsonInputFormat', message, topic: 'BigInts in JSON' });
  }
}

/** Puts the numbers in place of their marks. This is several times as fast as a reviver. */
function unmark(value: unknown, numbers: readonly unknown[]): unknown {
  const root = { value };
  const pending: object[] = [root];
  for (let missing = numbers.length; missing > 0 && pending.length > 0; ) {
    const holder = pending.pop() as Record<string | number, unknown>;
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const item = holder[key];
      if (typeof item === 'object' && item !== null) pending.push(item);
      else if (typeof item === 'string' && item.startsWith(MARK)) {
        holder[key] = numbers[Number(item.slice(MARK.length))];
        missing--;
      }
    }
  }
  return root.value;
}

/** A run of 16 digits covers one of every 16th character, so the others need not be looked at. */
function mayHaveLongInteger(text: string): boolean {
  for (let at = LONG - 1; at < text.length; at += LONG) {
    if (!isDigit(text.charCodeAt(at))) continue;
    let start = at;
    while (start > 0 && isDigit(text.charCodeAt(start - 1))) start--;
    while (at + 1 < text.length && isDigit(text.charCodeAt(at + 1))) at++;
    if (at + 1 - start >= LONG && text[start - 1] !== '.' && text[start - 1] !== '"') return true;
  }
  return false;
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}
