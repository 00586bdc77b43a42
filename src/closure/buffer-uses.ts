// Reads from the text of functions how they use a collection. `buffers.ts` decides from that whether it is a buffer.
import { asWord } from './reassigned-exports.ts';

/** What code can do with a collection, by the text that follows its name. Anything else reads its items. */
const USES: [letter: string, pattern: RegExp][] = [
  ['A', /^\.(push|set|add)\(|^\s*\+=/],
  ['E', /^\s*=\s*(\[\]|\{\}|(''|""|``)(?!\s*\+)|(\/\*.*?\*\/\s*)?new (Map|Set)\b)|^\.length\s*=\s*0|^\.clear\(\)/],
  ['RE', /^\.splice\(0\b/],
  ['F', /^\.(get|has)\(/],
  ['L', /^\.(length|size)\b/],
];
/** Adds a row to one of the arrays in a plain object, as in `(byFile[name] ??= []).push(row)`. */
const PUSHES_BY_KEY = '\\[[^\\]]*\\]\\s*(?:(?:\\?\\?|\\|\\|)=\\s*\\[\\]\\s*\\))?\\.push\\(';
const IN_CATCH = /\bcatch\b[^}]*$/;
const RAISED = /([#\w$]+)\s*(?:\+\+|\+=|=\s*true\b)|\+\+\s*(?:this\.)?([#\w$]+)/g;
const RESET = /([#\w$]+)\s*=\s*(?:0|false)(?![\w.])/g;
const RETURNS = /\breturn[ \t]+[^\s;}]|[^}]$/;

/** Whether, by these answers of `usesOf`, a function reads the items and then empties the collection. */
export function isWrittenOut(uses: readonly string[]): boolean {
  return uses.some(each => /R.*E/.test(each));
}

/** Whether, by these answers of `usesOf`, items are added and are read only to be removed. */
export function onlyWaits(uses: readonly string[]): boolean {
  const isEmptied = isWrittenOut(uses);
  // Code that adds after it has read and emptied the array may be putting the items back. A length alone may count the
  // rows that wait, but only if something writes them out.
  const keepsItems = (each: string): boolean => /F|R[^E]*$|R.*E.*A/.test(each) || (!isEmptied && /^L+$/.test(each));
  return uses.some(each => each.includes('A')) && !uses.some(keepsItems);
}

/** Whether one of these functions reads an array, or an object of arrays, and leaves it empty. */
export function isDrained(name: string, isArray: boolean, texts: readonly string[]): boolean {
  const word = asWord(name);
  const member = new RegExp(`${word}(\\[[^\\]]*\\]|\\.[\\w$]+)|${word}(?=\\s*=[^=>])`, 'g');
  // A statement that removes the oldest items keeps a window of recent ones, and writes nothing.
  const trims = new RegExp(`[;{})\\n]\\s*[\\w$.]*${word}\\.splice\\(0,`);
  return texts.some(text => {
    if (!text.includes(name) || trims.test(text)) return false;
    const asArray = isArray ? text : text.replace(member, (_, key) => (key ? name : `${name} = [], _`));
    return /R.*E$/.test(usesOf(name, asArray));
  });
}

/** Whether one of these functions adds to a buffer, and another writes it out. */
export function managesBuffer(texts: readonly string[]): boolean {
  const pushedTo = texts.flatMap(text => text.match(/(?<![\w$])[\w$]+(?=\.push\()/g) ?? []);
  return [...pushedTo, ...namesAppendedTo(texts)].some(name => {
    const uses = texts.map(text => usesOf(name, text));
    return isWrittenOut(uses) && onlyWaits(uses);
  });
}

/** A letter for each use that a function makes of a collection: Add, Empty, Find, Read or Length. */
export function usesOf(name: string, source: string): string {
  if (!source.includes(name)) return '';
  const word = asWord(name);
  const held = `[\\w$.]*${word}`;
  const growsByCopy = new RegExp(`${word}\\s*=\\s*(\\[\\.\\.\\.${held}\\s*,|${held}\\.concat\\()`, 'g');
  const text = source.replace(growsByCopy, () => `${name}.push(`);
  const untilEmpty = new RegExp(`while\\s*\\(${held}\\.length( > 0)?\\)`);
  const addsByKey = new RegExp(word + PUSHES_BY_KEY).test(text) && !RETURNS.test(text);
  let isEmptied = false;
  return Array.from(text.matchAll(new RegExp(word, 'g')), ({ index }) => {
    const rest = text.slice(index + name.length);
    // A batch that could not be written is put back, and still waits.
    if (isEmptied && IN_CATCH.test(text.slice(0, index))) return '';
    // This updates an entry, as in `counts.set(key, counts.get(key) + 1)`. A cache would return what it finds.
    if (/^\.(get|has)\(/.test(rest) && text.includes(`${name}.set(`) && !RETURNS.test(text)) return '';
    if (addsByKey && rest.startsWith('[')) return 'A';
    const isDeleted = rest.startsWith('[') && /\bdelete\s+[\w$.]*$/.test(text.slice(0, index));
    const isDrained = rest.startsWith('.shift()') && untilEmpty.test(text);
    const letters = isDrained ? 'RE' : isDeleted ? 'E' : (USES.find(([, pattern]) => pattern.test(rest))?.[0] ?? 'R');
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

/** The variables and fields in whose arrays these texts add rows by key. Only such a plain object can be a buffer. */
export function namesFilledByKey(texts: readonly string[]): Set<string> {
  const pattern = new RegExp(`(?<![#\\w$])[#\\w$]+(?=${PUSHES_BY_KEY})`, 'g');
  return new Set(texts.flatMap(text => text.match(pattern) ?? []));
}

/** The variables and fields that these texts append to with `+=`. Only such a string can be a buffer. */
export function namesAppendedTo(texts: readonly string[]): Set<string> {
  return new Set(texts.flatMap(text => text.match(/(?<![#\w$])[#\w$]+(?=\s*\+=)/g) ?? []));
}
