import { Parser, type Program } from 'acorn';
import { ENTRY_SYNTAX } from '../base/ast.ts';
import { loadLibrary } from '../base/installation.ts';
import { UserError } from '../core/support/errors.ts';
import { printable } from '../core/support/text.ts';
import { errors } from '../i18n/messages/errors.ts';
import { parseWithTypes } from '../source-browser/parse-with-types.ts';
import { viewWidth } from '../terminal/layout.ts';
import { textWidth, truncateText } from '../terminal/table.ts';

export const SYNTAX_ERROR = 'SYNTAX_ERROR';

/** `f<T>(x)` is also JavaScript, where it compares three values. */
const MAY_HAVE_TYPE_ARGUMENTS = /\w<.*>\s*[(`]/s;
const HAS_NAMESPACE = /^\s*(export\s+)?(namespace|module)\s+[\w.]+\s*\{/m;
/** What a Chinese input method types in place of ASCII punctuation. */
const FULL_WIDTH = /[！-／：-＠［-｀｛-～。“”‘’【】《》]/;
const PLAIN_MARKS: Record<string, string> = Object.fromEntries(
  [...'。“”‘’【】《》'].map((mark, at) => [mark, `.""''[]<>`[at]]),
);

let redefining: typeof Parser | undefined;

/** For the prompt, where even one input may define a name twice. V8 still refuses that inside a block. */
export function redefiningParser(): typeof Parser {
  redefining ??= class extends Parser {
    declare raise: (position: number, message: string) => never;

    raiseRecoverable(position: number, message: string): void {
      if (!message.endsWith('has already been declared')) this.raise(position, message);
    }
  };
  return redefining;
}

/** The JavaScript in some TypeScript, on the same lines, and its tree. Most input has no types and needs no compiler. */
export function parseTypeScript(code: string, filename: string, parser = Parser): { js: string; tree: Program } {
  try {
    if (!MAY_HAVE_TYPE_ARGUMENTS.test(code)) return parseJavaScript(code, parser);
  } catch {
    // It has types, or a mistake. The compiler can tell which.
  }
  try {
    return parseJavaScript(withoutTypes(code), parser);
  } catch (error) {
    throw syntaxError(error as Error, code, filename);
  }
}

function parseJavaScript(js: string, parser: typeof Parser): { js: string; tree: Program } {
  const tree = parser.parse(js, ENTRY_SYNTAX);
  return { js, tree };
}

function withoutTypes(code: string): string {
  // Sucrase keeps line numbers, which esbuild does not, but it drops a namespace without a word.
  if (HAS_NAMESPACE.test(code)) {
    const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
    return loadLibrary<typeof import('esbuild')>('esbuild').transformSync(code, { loader: 'ts', tsconfigRaw }).code;
  }
  const { transform } = loadLibrary<typeof import('sucrase')>('sucrase');
  return transform(code, { transforms: ['typescript'], disableESTransforms: true, keepUnusedImports: true }).code;
}

/** The reason for a parser's error, and its line and column, which count from 1. */
function mistakeOf(error: Error): { reason: string; line: number; column: number } {
  const [, reason = error.message, line = '1', column = '1'] = /^(.*) \((\d+):(\d+)\)$/s.exec(error.message) ?? [];
  return { reason, line: Number(line), column: Number(column) + (isFromAcorn(error) ? 1 : 0) };
}

function isFromAcorn(error: Error): boolean {
  return 'raisedAt' in error;
}

/** Acorn saw the code without its types, so its column may be too small. A parser that knows types finds the right one. */
function mistakeIn(code: string, cause: Error): ReturnType<typeof mistakeOf> {
  const mistake = mistakeOf(cause);
  try {
    if (isFromAcorn(cause)) parseWithTypes(code);
  } catch (error) {
    const asWritten = mistakeOf(error as Error);
    if (asWritten.reason === mistake.reason && asWritten.line === mistake.line) return asWritten;
  }
  return mistake;
}

function syntaxError(cause: Error, code: string, filename: string): UserError {
  const { reason, line, column } = mistakeIn(code, cause);
  const text = code.split('\n')[line - 1] ?? '';
  const room = viewWidth() - 4;
  let from = Math.max(0, column - room);
  while (textWidth(text.slice(from, column)) > room - 16) from++;
  const caret = `${' '.repeat(textWidth(printable(text.slice(from, Math.max(0, column - 1)))))}^`;
  const excerpt = `  ${truncateText(printable(text.slice(from, from + room)), room)}\n  ${caret}`;
  const message = `${errors.syntax(`${filename}:${line}`, reason)}\n${excerpt}`;
  return new UserError(SYNTAX_ERROR, message, { cause, hint: inputMethodHint(text) });
}

function inputMethodHint(line: string): string | undefined {
  const [mark] = FULL_WIDTH.exec(withoutStrings(line)) ?? [];
  return mark && errors.fullWidth(mark, PLAIN_MARKS[mark] ?? mark.normalize('NFKC'));
}

/** Strings and comments are emptied, so that their words are not taken for code. */
export function withoutStrings(code: string): string {
  return code.replace(/\/\/.*|(["'`])(?:\\.|(?!\1)[^\\])*\1/g, (_, quote) => (quote ? '""' : ''));
}
