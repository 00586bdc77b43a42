// A client that writes in batches collects rows in an array, a Map, a Set or a string, and later sends them and empties it.
// Those rows belong to the process that added them. A copy in each executor would be sent again, and would replace its rows.
import { isWrittenOut, onlyWaits, usesOf } from './buffer-uses.ts';
import { textOf } from './import-graph.ts';
import { filesOfProgram, isProgramOrTest } from './program-files.ts';
import { asPattern } from './reassigned-exports.ts';
import { textOfFunction, textsOf } from './state-places.ts';

/**
 * Whether functions with these texts only add to the collection of this name, and read it only to empty it. Other code may
 * read a public one, so for that they must be seen to empty it, and the entry file must not mention it.
 */
export function isBuffer(name: string, isPublic: boolean, isArray: boolean, texts: readonly string[]): boolean {
  const uses = texts.map(text => usesOf(name, text));
  if (!onlyWaits(uses)) return false;
  const isEmptied = isWrittenOut(uses);
  if (!isArray && !isEmptied && !isListedAndCleared(name)) return false;
  if (!isPublic) return true;
  const field = new RegExp(`\\.${asPattern(name)}(?![\\w$])`);
  return isEmptied && ![...filesOfProgram()].some(file => isProgramOrTest(file) && field.test(textOf(file)));
}

/** Whether the program goes through a Map or a Set and then clears it. A function that only a timer calls may do that. */
function isListedAndCleared(name: string): boolean {
  const word = asPattern(name);
  const listed = `(\\bof\\s+|\\.\\.\\.|\\()${word}\\s*[)\\],]|\\b${word}\\.(entries|keys|values|forEach)\\(`;
  const pattern = new RegExp(`(${listed})[^]{0,400}?\\b${word}(\\.clear\\(\\)|\\s*=\\s*new\\b)`);
  return [...filesOfProgram()].some(file => pattern.test(textOf(file)));
}

/** The text of a function. For a class, the text of each method, and what is left: its constructor and fields. */
export function piecesOf(f: object): string[] {
  const methods = textsOf(f);
  return [...methods, methods.reduce((rest, method) => rest.replace(method, ''), textOfFunction(f) as string)];
}
