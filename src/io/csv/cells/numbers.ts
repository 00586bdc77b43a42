import { losesDigits } from '../../../base/long-integers.ts';

export type DecimalMark = '.' | ',';

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** Digits in groups of three, or as in India (`12,34,567`), then a fraction. */
function groupedPattern(decimal: DecimalMark, other: DecimalMark): RegExp {
  const groups = String.raw`[1-9]\d{0,2}(?:[${other} '’\u00a0\u202f]\d{3})+|[1-9]\d?(?:[${other}]\d\d)+[${other}]\d{3}`;
  return new RegExp(String.raw`^([+\-−]?)(${groups}|\d+|(?=[${decimal}]\d))(?:[${decimal}](\d*))?(e[+-]?\d+)?$`, 'i');
}

const GROUPED = { '.': groupedPattern('.', ','), ',': groupedPattern(',', '.') };

/** `1.234,5` as `1234.5`. Without a mark, only what is plain already or means the same under both. */
export function plainSpelling(text: string, decimal: DecimalMark | undefined): string | undefined {
  if (decimal === undefined) {
    if (PLAIN.test(text)) return text;
    const spelling = plainSpelling(text, '.');
    return spelling === plainSpelling(text, ',') ? spelling : undefined;
  }
  const match = GROUPED[decimal].exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction, exponent = ''] = match;
  return `${sign.replace('−', '-')}${whole.replace(/\D/g, '')}${fraction ? `.${fraction}` : ''}${exponent}`;
}

/** Undefined for what is no number, and for a whole one whose digits a double cannot hold. */
export function parseNumber(text: string, decimal: DecimalMark | undefined): number | undefined {
  const short = shortNumber(text, decimal === ',' ? 44 : 46);
  if (short !== undefined) return short;
  const plain = plainSpelling(text, decimal);
  if (plain !== undefined) return losesDigits(plain) ? undefined : Number(plain);
  // C's printf and DuckDB write the result of 0 / 0 as `-nan`.
  if (/^[+-]?nan$/i.test(text)) return Number.NaN;
  return /^[+-]?inf(inity)?$/i.test(text) ? (text[0] === '-' ? -Infinity : Infinity) : undefined;
}

export function parseBigInt(text: string, decimal: DecimalMark | undefined): bigint | undefined {
  const digits = /^([+-]?\d+)(\.0*)?$/.exec(plainSpelling(text, decimal) ?? '')?.[1];
  return digits === undefined ? undefined : BigInt(digits);
}

/** The common case, without a regular expression. Up to 15 digits and a power of ten are exact, so one division rounds rightly. */
function shortNumber(text: string, mark: number): number | undefined {
  const { length } = text;
  if (length === 0 || length > 15) return undefined;
  const first = text.charCodeAt(0) === 45 ? 1 : 0;
  let digits = 0;
  let markAt = -1;
  for (let at = first; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) digits = 10 * digits + (code - 48);
    else if (code === mark && markAt < 0 && at > first) markAt = at;
    else return undefined;
  }
  if (length === first) return undefined;
  const size = markAt < 0 ? digits : digits / POWERS_OF_TEN[length - markAt - 1];
  return first === 1 ? -size : size;
}
