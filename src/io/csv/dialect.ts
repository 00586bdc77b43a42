import { loadLibrary } from '../../base/installation.ts';

type Papa = typeof import('papaparse');

const USUAL_SEPARATORS = [',', ';', '\t', '|'];

/** How the fields of one CSV file are written. */
export class Dialect {
  private parser: InstanceType<Papa['Parser']> | undefined;

  constructor(
    readonly separator: string,
    /** If false, a quotation mark is a character like any other. */
    readonly hasQuotes: boolean,
    private readonly trims = false,
  ) {}

  /** The fields of a line that is not quoted. */
  parsePlain(line: string): string[] {
    return this.tidy(line.split(this.separator));
  }

  isQuoted(line: string): boolean {
    return this.hasQuotes && line.includes('"');
  }

  /** The fields of a whole record, or undefined if its quotes are out of place. */
  parseQuoted(record: string): string[] | undefined {
    this.parser ??= new (loadLibrary<Papa>('papaparse').Parser)({ delimiter: this.separator, newline: '\n' });
    const { data, errors } = this.parser.parse(record, 0, false);
    return errors.length === 0 && data.length === 1 ? this.tidy(data[0]) : undefined;
  }

  /** Whether a line's break lies inside a quoted field, so that the record goes on. */
  endsInQuotes(line: string, startsInQuotes: boolean): boolean {
    let isInside = startsInQuotes;
    for (let at = line.indexOf('"'); at >= 0; at = line.indexOf('"', at + 1)) {
      // A quote opens a field only as its first character. Inside, two quotes stand for one.
      if (!isInside) isInside = at === 0 || line.endsWith(this.separator, at);
      else if (line[at + 1] === '"') at++;
      else isInside = false;
    }
    return isInside;
  }

  private tidy(fields: string[]): string[] {
    return this.trims ? fields.map(field => field.trim()) : fields;
  }
}

/** The separator of a file that begins with these lines. */
export function guessSeparator(lines: readonly string[]): string {
  const papa = loadLibrary<Papa>('papaparse');
  const filled = lines.filter(line => /[^\s,;|]/.test(line));
  // A ragged row or a title defeats the guess, and a wrong separator would then hide the very fault to report.
  const belowTitle = [1, 2, 3, 4].map(skip => filled.slice(skip)).filter(rest => rest.length > 1);
  for (const sample of [filled, filled.slice(0, 1), ...belowTitle]) {
    const config = { delimitersToGuess: USUAL_SEPARATORS, newline: '\n', preview: 1 } as const;
    const { meta, errors } = papa.parse(sample.join('\n'), config);
    if (sample.length > 0 && !errors.some(error => error.type === 'Delimiter')) return meta.delimiter;
  }
  return ',';
}
