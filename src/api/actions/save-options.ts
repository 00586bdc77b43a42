import { isRecord } from '../../base/rows.ts';
import { currentCallSite } from '../../core/rdd/call-site.ts';
import { badArgument } from '../../core/support/arguments.ts';
import { UserError } from '../../core/support/errors.ts';
import { preview } from '../../core/support/text.ts';
import { codecFor, codecSuffix } from '../../io/codecs/codecs.ts';
import { pathName } from '../../io/path.ts';
import type { ParquetType } from '../../schema/parse-type.ts';

export interface SaveOptions {
  /**
   * `"overwrite"` replaces a file or an earlier output, once the new one is complete.
   * `"append"` adds parts to a folder, all or none. By default an existing output is an error.
   */
  mode?: 'error' | 'overwrite' | 'append';
  /** Writes one file at the path, with the partitions in order, in place of a directory of parts. */
  singleFile?: boolean;
  /** A codec's name, such as `"gzip"` or `"zstd"`, or `"none"`. The suffix of a single file can choose it too. */
  compression?: string;
}

export interface TableSaveOptions extends SaveOptions {
  /** Columns whose values become folders such as `shop=Oslo`, one level for each. */
  partitionBy?: readonly string[];
}

export interface CsvSaveOptions extends TableSaveOptions {
  /** Whether each file begins with the names of the columns. By default it does if they have names. */
  header?: boolean;
  /** The columns, in order. A field that is not among them is an error. For arrays, the names of their items. */
  columns?: readonly string[];
  /** A comma by default, and a tab for a single file that ends in `.tsv`. An append uses the table's. */
  delimiter?: string;
  /** Whether text that a spreadsheet would run, such as `=1+1`, gets a `'` in front. It does by default. */
  escapeFormulas?: boolean;
}

export interface ParquetSaveOptions extends TableSaveOptions {
  /** The types of some or all of the columns. The others get theirs from the input or from their values. */
  schema?: { readonly [column: string]: ParquetType };
}

type OptionName = keyof CsvSaveOptions | keyof ParquetSaveOptions;
type Rule = [expected: string, isMet: (value: unknown) => boolean];

const BOOLEAN: Rule = ['true or false', value => typeof value === 'boolean'];
const RULES: Record<OptionName, Rule> = {
  mode: ['"error", "overwrite" or "append"', value => value === 'error' || value === 'overwrite' || value === 'append'],
  partitionBy: [
    'an array of different names',
    value =>
      Array.isArray(value) && new Set(value.filter(x => typeof x === 'string' && x !== '')).size === value.length,
  ],
  singleFile: BOOLEAN,
  compression: ['the name of a codec', value => typeof value === 'string'],
  header: BOOLEAN,
  columns: [
    'an array of different names',
    value =>
      Array.isArray(value) &&
      value.length > 0 &&
      new Set(value.filter(x => typeof x === 'string')).size === value.length,
  ],
  delimiter: ['text without quotes or line breaks', value => typeof value === 'string' && /^[^"\r\n]+$/.test(value)],
  escapeFormulas: BOOLEAN,
  schema: ['an object with a type for each column', isRecord],
};

/** Refuses a wrong or misspelt option before any job runs. `own` names those that not every format has. */
export function checkSave<Options extends SaveOptions>(
  path: string,
  given: Options | undefined,
  own: readonly OptionName[] = [],
): Partial<Options> {
  const { method } = currentCallSite();
  if (typeof path !== 'string') throw badArgument(`The path given to ${method}()`, 'a string', path);
  if (given !== undefined && !isRecord(given)) {
    throw badArgument(`The second argument of ${method}()`, 'an object of options', given);
  }
  const known: readonly string[] = ['mode', 'singleFile', 'compression', ...own];
  for (const [name, value] of Object.entries(given ?? {})) {
    if (!known.includes(name)) {
      throw new UserError('BAD_ARGUMENT', `${method}() has no option ${preview(name)}.`, {
        hint: `It takes ${known.join(', ')}.`,
      });
    }
    const [expected, isMet] = RULES[name as OptionName];
    if (value !== undefined && !isMet(value)) throw badArgument(`The option ${name}`, expected, value);
  }
  const { singleFile, mode, partitionBy = [] }: TableSaveOptions = given ?? {};
  if (singleFile && (mode === 'append' || partitionBy.length > 0)) {
    const other = mode === 'append' ? 'mode: "append"' : 'partitionBy';
    throw new UserError('BAD_ARGUMENT', `${other} needs a folder of parts, so it does not go with singleFile.`);
  }
  return given ?? {};
}

function codecOfName(path: string): string | undefined {
  try {
    return codecFor(path)?.name;
  } catch (cause) {
    throw new UserError(
      'UNSUPPORTED_CODEC',
      `${preview(pathName(path))} is named as a kind of file that is not written.`,
      {
        hint: 'End the name in .gz or .zst, or in no such suffix.',
        cause,
      },
    );
  }
}

/** The codec of a format that is compressed as a whole. Readers go by the suffix, so a single file's must fit. */
export function chooseCodec(path: string, { compression, singleFile }: SaveOptions): string | undefined {
  const bySuffix = singleFile ? codecOfName(path) : undefined;
  const asked = compression ?? bySuffix;
  const codec = asked === undefined || /^(none|uncompressed)$/i.test(asked) ? undefined : asked;
  const suffix = codec === undefined ? '' : codecSuffix(codec);
  if (!singleFile || codecOfName(suffix) === bySuffix) return codec;
  const message = `The name ${preview(pathName(path))} does not go with the compression ${preview(compression)}.`;
  throw new UserError('BAD_ARGUMENT', message, {
    hint: `Readers know a codec by the suffix. ${suffix ? `End the name in ${suffix}` : 'Leave the suffix off'}.`,
  });
}
