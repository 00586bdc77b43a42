import type { Program } from 'acorn';
import { ENTRY_SYNTAX } from '../../base/ast.ts';
import { parseWithTypes } from '../../source-browser/parse-with-types.ts';
import { redefiningParser } from '../parse.ts';

// Syntax checks on an entry as it was typed, before its type annotations are removed.

interface ParseError {
  message: string;
  pos: number;
}

/** The top-level statements. There are none in code that does not parse. */
export function statementsOf(code: string): Program['body'] {
  try {
    return parseWithTypes(code).body.filter(({ type }) => type !== 'EmptyStatement');
  } catch {
    return [];
  }
}

/** `{ a: 1 }` is an object at the prompt and a block anywhere else. In brackets it is an object everywhere. */
export function unambiguous(code: string): string {
  return /^\s*\{.*\}\s*$/s.test(code) && statementsOf(`(${code})`).length === 1 ? `(${code})` : code;
}

export function isBlank(code: string): boolean {
  return code.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, '').trim() === '';
}

/** Whether the code continues the previous entry, as `.map(f)` does and `.5` does not. */
export function startsWithDot(code: string): boolean {
  return /^\s*\??\.(?![\d.])/.test(code);
}

/** Whether the only thing wrong with `code` is that it stops too soon. */
export function isUnfinished(code: string): boolean {
  if (startsWithDot(code)) return endsTooSoon(`_${code}\n`);
  // An opening brace may begin a block or an object.
  return endsTooSoon(`${code}\n`) || (/^\s*\{/.test(code) && endsTooSoon(`_ = ${code}\n`));
}

function endsTooSoon(text: string): boolean {
  const stopsShort = ({ message, pos }: ParseError): boolean =>
    /^Unterminated (template|comment)/.test(message) || pos >= text.length;
  try {
    redefiningParser().parse(text, ENTRY_SYNTAX);
    return false;
  } catch (error) {
    // Most entries have no types, and need not wait for the parser that knows them.
    if (stopsShort(error as ParseError)) return true;
  }
  try {
    parseWithTypes(text);
    return false;
  } catch (error) {
    return stopsShort(error as ParseError);
  }
}

export function importedNames(code: string): string[] {
  if (!/\bimport\b/.test(code)) return [];
  return statementsOf(code).flatMap(statement =>
    statement.type === 'ImportDeclaration' ? statement.specifiers.map(({ local }) => local.name) : [],
  );
}
