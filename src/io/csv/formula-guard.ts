// A spreadsheet runs a cell such as =1+1 as a formula. The writer guards such text with an apostrophe and quotes, and
// the reader takes exactly that off again. Text that already looks guarded gets one more, so all reads back unchanged:
//
//     text     =1+1       '=1+1       'tis     -5
//     cell     "'=1+1"    "''=1+1"    'tis     -5
import { plural } from '../../core/support/text.ts';
import { plainSpelling } from './cells/numbers.ts';

export const APOSTROPHE = 39;

const FORMULA_START = /^(\s*[=+\-@]|[\t\r])/;
/** A sign, then digits and their marks, with a currency symbol or a percent sign at most. */
const SIGNED = /^ *[+-](?:\p{Sc}\s?)?([\d.,](?:[\d.,'’ \u00a0\u202fe+-]*[\d.,])?)(?:\s?[\p{Sc}%])? *$/iu;

export function needsGuard(text: string): boolean {
  const bare = text.replace(/^'+/, '');
  return FORMULA_START.test(bare) && !isSignedNumber(bare);
}

/** Whether the first character of a cell is an apostrophe that the writer would have added. */
export function isGuarded(cell: string): boolean {
  return cell.length > 1 && cell.charCodeAt(0) === APOSTROPHE && needsGuard(cell);
}

export function describeRemovedGuards(count: number): string {
  return (
    `csvFile() removed the apostrophe that guards against spreadsheet formulas from ${plural(count, 'cell')}. ` +
    'To keep it, pass { escapeFormulas: false }.'
  );
}

function isSignedNumber(text: string): boolean {
  const digits = SIGNED.exec(text)?.[1];
  if (digits === undefined) return /^[+-]Infinity$/.test(text);
  return (plainSpelling(digits, '.') ?? plainSpelling(digits, ',')) !== undefined;
}
