// A client that writes in batches collects rows in an array, a Map, a Set or a string, and later sends them and empties it.
// Those rows belong to the process that added them. A copy in each executor would be sent again, and would replace its rows.
import { textOf } from './import-graph.ts';
import { filesOfProgram, isProgramOrTest } from './program-files.ts';
import { asPattern } from './reassigned-exports.ts';
import { textOfFunction, textsOf } from './state-places.ts';

/** What code can do with a collection, by the text that follows its name. Anything else reads its items. */
const USES: [letter: string, pattern: RegExp][] = [
  ['A', /^\.(push|set|add)\(|^\s*\+=/],
  ['E', /^\s*=\s*(\[\]|(''|""|``)(?!\s*\+)|(\/\*.*?\*\/\s*)?new (Map|Set)\b)|^\.length\s*=\s*0|^\.clear\(\)/],
  ['RE', /^\.splice\(0\b/],
  ['F', /^\.(get|has)\(/],
  ['L', /^\.(length|size)\b/],
];
const IN_CATCH = /\bcatch\b[^}]*$/;
const RAISED = /([#\w$]+)\s*(?:\+\+|\+=|=\s*true\b)|\+\+\s*(?:this\.)?([#\w$]+)/g;
const RESET = /([#\w$]+)\s*=\s*(?:0|false)(?![\w.])/g;
const RETURNS = /\breturn[ \t]+[^\s;}]|[^}]$/;

/**
 * Whether functions with these texts only add to the collection of this name, and read it only to empty it. Other code may
 * read a public one, so for that they must be seen to empty it, and the entry file must not mention it.
 */
export function isBuffer(name: string, isPublic: boolean, isArray: boolean, texts: readonly string[]): boolean {
  const uses = texts.map(text => usesOf(name, text));
  const isEmptied = uses.some(each => /R.*E/.test(each));
  // Code that adds after it has read and emptied the array may be putting the items back. A length alone may count the
  // rows that wait, but only if something writes them out.
  const keepsItems = (each: string): boolean => /F|R[^E]*$|R.*E.*A/.test(each) || (!isEmptied && /^L+$/.test(each));
  if (!uses.some(each => each.includes('A')) || uses.some(keepsItems)) return false;
  if (!isArray && !isEmptied && !isListedAndCleared(name)) return false;
  if (!isPublic) return true;
  const field = new RegExp(`\\.${asPattern(name)}(?![\\w$])`);
  return isEmptied && ![...filesOfProgram()].some(file => isProgramOrTest(file) && field.test(textOf(file)));
}

/** A letter for each use that a function makes of a collection: Add, Empty, Find, Read or Length. */
function usesOf(name: string, source: string): string {
  if (!source.includes(name)) return '';
  const word = `(?<![\\w$])${asPattern(name)}(?![\\w$])`;
  const held = `[\\w$.]*${word}`;
  const growsByCopy = new RegExp(`${word}\\s*=\\s*(\\[\\.\\.\\.${held}\\s*,|${held}\\.concat\\()`, 'g');
  const text = source.replace(growsByCopy, () => `${name}.push(`);
  const untilEmpty = new RegExp(`while\\s*\\(${held}\\.length( > 0)?\\)`);
  let isEmptied = false;
  return Array.from(text.matchAll(new RegExp(word, 'g')), ({ index }) => {
    const rest = text.slice(index + name.length);
    // A batch that could not be written is put back, and still waits.
    if (isEmptied && IN_CATCH.test(text.slice(0, index))) return '';
    // This updates an entry, as in `counts.set(key, counts.get(key) + 1)`. A cache would return what it finds.
    if (/^\.(get|has)\(/.test(rest) && text.includes(`${name}.set(`) && !RETURNS.test(text)) return '';
    const isDrained = rest.startsWith('.shift()') && untilEmpty.test(text);
    const letters = isDrained ? 'RE' : (USES.find(([, pattern]) => pattern.test(rest))?.[0] ?? 'R');
    isEmptied ||= letters.includes('E');
    return letters;
  }).join('');
}

/**
 * The counters and flags that tell how much waits in a buffer. They change when a row is added, and are reset when the rows
 * are written, so they belong to the same process as the rows.
 */
export function gaugesOf(buffer: string, texts: readonly string[]): string[] {
  const namesIn = (use: RegExp, pattern: RegExp): string[] =>
    texts
      .filter(text => use.test(usesOf(buffer, text)))
      .flatMap(text => Array.from(text.matchAll(pattern), ([, before, after]) => before ?? after));
  const raised = namesIn(/A/, RAISED);
  return namesIn(/R.*E/, RESET).filter(name => raised.includes(name));
}

/** The variables and fields that these texts append to with `+=`. Only such a string can be a buffer. */
export function namesAppendedTo(texts: readonly string[]): Set<string> {
  return new Set(texts.flatMap(text => text.match(/(?<![#\w$])[#\w$]+(?=\s*\+=)/g) ?? []));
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
