const QUOTE = 34;

/** A spreadsheet has at most 16,384 columns, and Spark reads 20,480 by default. */
export const MAX_COLUMNS = 100_000;

/** How a line leaves off: outside quotes, inside a quoted field, or at a quote that neither ends a field nor is escaped. */
type LineEnd = 'closed' | 'open' | 'misplaced';

interface DialectOptions {
  /** If false, a quotation mark is a character like any other. */
  readonly quote?: boolean;
  readonly escape?: string;
  readonly trim?: boolean;
  readonly escapeFormulas?: boolean;
}

/** How the fields of one CSV file are written. A quote opens a field only as its first character. */
export class Dialect {
  readonly hasQuotes: boolean;
  readonly escape: string;
  readonly trims: boolean;
  readonly removesGuards: boolean;

  constructor(
    readonly separator: string,
    options: DialectOptions,
  ) {
    this.hasQuotes = options.quote ?? true;
    this.escape = options.escape ?? '"';
    this.trims = options.trim ?? false;
    this.removesGuards = options.escapeFormulas ?? true;
  }

  /**
   * The fields of a record, or undefined if a quote is open or misplaced. Those that are `unwanted` are left empty.
   * It stops at the first field past `MAX_COLUMNS`. The indexes of the quoted fields are added to `quoted`.
   */
  split(record: string, unwanted?: readonly boolean[], quoted?: number[]): string[] | undefined {
    const { separator, hasQuotes } = this;
    const { length } = record;
    const fields: string[] = [];
    for (let start = 0, end = -1; end < length && fields.length <= MAX_COLUMNS; start = end + separator.length) {
      const isWanted = unwanted === undefined || !unwanted[fields.length];
      if (hasQuotes && start < length && record.charCodeAt(start) === QUOTE) {
        const close = this.closingQuote(record, start + 1);
        end = close < 0 ? -1 : this.endAfterQuote(record, close);
        if (end < 0) return undefined;
        quoted?.push(fields.length);
        fields.push(isWanted ? this.unescape(record.slice(start + 1, close)) : '');
      } else {
        end = record.indexOf(separator, start);
        if (end < 0) end = length;
        fields.push(isWanted ? record.slice(start, end) : '');
      }
    }
    return fields;
  }

  endOf(line: string, startsInQuotes: boolean): LineEnd {
    for (let start = 0, isInside = startsInQuotes; ; isInside = false) {
      let end: number;
      if (isInside || (this.hasQuotes && line[start] === '"')) {
        const close = this.closingQuote(line, isInside ? start : start + 1);
        if (close < 0) return 'open';
        end = this.endAfterQuote(line, close);
        if (end < 0) return 'misplaced';
      } else end = line.indexOf(this.separator, start);
      if (end < 0 || end === line.length) return 'closed';
      start = end + this.separator.length;
    }
  }

  /** Whether a line holds nothing but separators and spaces. */
  isBlank(line: string): boolean {
    for (let at = 0; at < line.length; ) {
      const code = line.charCodeAt(at);
      if (code === this.separator.charCodeAt(0) && line.startsWith(this.separator, at)) at += this.separator.length;
      else if ((code > 32 && code < 127) || line[at++].trim() !== '') return false;
    }
    return true;
  }

  private closingQuote(text: string, from: number): number {
    for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 1)) {
      let escapes = 0;
      if (this.escape !== '"') while (at - escapes > from && text[at - escapes - 1] === this.escape) escapes++;
      if (escapes % 2 === 1) continue;
      if (at + 1 === text.length || text.charCodeAt(at + 1) !== QUOTE) return at;
      at++;
    }
    return -1;
  }

  /** Where the field ends whose closing quote this is, or -1 if more than spaces follow that. */
  private endAfterQuote(text: string, quote: number): number {
    let at = quote + 1;
    while (at < text.length && !text.startsWith(this.separator, at)) {
      if (text[at] !== ' ' && text[at] !== '\t') return -1;
      at++;
    }
    return at;
  }

  private unescape(content: string): string {
    if (this.escape === '"') return content.includes('"') ? content.replaceAll('""', '"') : content;
    let text = '';
    let from = 0;
    for (let at = 0; at < content.length - 1; at++) {
      const [character, next] = [content[at], content[at + 1]];
      if (character !== '"' && !(character === this.escape && (next === '"' || next === this.escape))) continue;
      text += content.slice(from, at);
      from = ++at;
    }
    return text + content.slice(from);
  }
}
