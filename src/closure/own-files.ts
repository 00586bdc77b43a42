// An executor loads the user's modules from the disk, where they may have been edited since the driver loaded them. So
// the driver records a hash of each file, and an executor refuses a file that no longer matches.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from '../base/bytes.ts';
import { UserError } from '../core/support/errors.ts';
import { newId } from './role.ts';

/** A file as it was when the driver loaded it. */
export interface FileVersion {
  readonly file: string;
  readonly id: number;
  readonly hash: string;
}

/** What the driver keeps about a file in addition to its version. */
export interface OwnFile extends FileVersion {
  readonly text: string;
  /** What it imports or requires. */
  readonly specifiers: readonly string[];
  /** Its entry in `require.cache`. A program that loads the file again gets another. */
  module: unknown;
}

const SPECIFIER =
  /(?:(?<=^|;)\s*(?:(?:import|export)\b(?!\s+type\s)[^'";()]*?\bfrom|import)|\b(?:import|require)\s*\()\s*['"]([^'"\n]+)['"]/gm;

const EXTENSIONS = ['.js', '.ts', '.tsx', '.json'];

const require = createRequire(import.meta.url);
const { cache } = require;
/** By path and query: Node loads `./m.mjs?v=2` apart from `./m.mjs`. */
const current = new Map<string, OwnFile>();
const byId = new Map<number, OwnFile>();
/** In an executor: the id of the version that it has of each file. */
const loadedHere = new Map<string, number>();

export function isOwnFile(specifier: string): boolean {
  return /^(\.|\/|file:)/.test(specifier) && !specifier.includes('/node_modules/');
}

/** On the driver, after loading a module: its file, and those of the user's that this imports, however indirectly. */
export function noteOwnFiles(specifier: string, directory: string): FileVersion[] {
  const found = new Set([ownFileAt(specifier, directory)]);
  // The loop also visits what it adds.
  for (const own of found)
    for (const each of own?.specifiers.filter(isOwnFile) ?? []) found.add(ownFileAt(each, dirname(own?.file ?? '')));
  return [...found].flatMap(own => (own ? [{ file: own.file, id: own.id, hash: own.hash }] : []));
}

/** Each `import` or `require` in a text, with its specifier as the first group. */
export function importsIn(text: string): RegExpMatchArray[] {
  return [...text.matchAll(SPECIFIER)];
}

export function loadedOwnFiles(): OwnFile[] {
  return [...current.values()];
}

export function ownFile({ id }: FileVersion): OwnFile | undefined {
  return byId.get(id);
}

/** On the driver: lets each file be loaded again. Returns the paths of those that have been edited. */
export function forgetOwnFiles(): string[] {
  const files = [...current.values()];
  current.clear();
  for (const { file } of files) delete cache[file];
  return [...new Set(files.filter(wasEdited).map(({ file }) => file))];
}

/** In an executor, before it loads a module: makes sure that it will get these versions. */
export function prepareOwnFiles(files: readonly FileVersion[]): void {
  const missing = files.filter(({ file, id }) => loadedHere.get(file) !== id);
  requireUnedited(missing);
  for (const { file, id } of missing) {
    delete cache[file];
    loadedHere.set(file, id);
  }
}

export function requireUnedited(files: readonly FileVersion[]): void {
  const edited = files.find(wasEdited);
  if (!edited) return;
  const message = `${edited.file} has changed since the driver loaded it, so tasks would run other code than the driver.`;
  throw new UserError('MODULE_CHANGED', message, {
    hint: 'At the prompt, type .reload and make the RDDs that use it again. Otherwise run the program again.',
  });
}

function ownFileAt(specifier: string, directory: string): OwnFile | undefined {
  try {
    const [, path, query] = /^([^?#]*)(.*)$/s.exec(specifier) as string[];
    const file = resolveOwnFile(path.startsWith('file:') ? fileURLToPath(path) : resolve(directory, path));
    const known = current.get(file + query);
    if (known) known.module ??= cache[file];
    if (known && known.module === cache[file]) return known;
    const text = readFileSync(file, 'utf8');
    const specifiers = file.endsWith('.json') ? [] : importsIn(text).map(match => match[1]);
    const own = { file, id: newId(), hash: hashOf(text), text, specifiers, module: cache[file] };
    current.set(file + query, own);
    byId.set(own.id, own);
    return own;
  } catch {
    // The text only looked like an import, perhaps inside a comment, and there is no such file.
    return undefined;
  }
}

/** Finds a file as TypeScript does: the extension may be left out, and "a.js" may stand for "a.ts". */
export function resolveOwnFile(path: string): string {
  const withExtensions = (stem: string): string[] => EXTENSIONS.map(extension => stem + extension);
  const candidates = [
    path,
    path.replace(/js(x?)$/, 'ts$1'),
    ...withExtensions(path),
    ...withExtensions(`${path}/index`),
  ];
  const file = candidates.find(each => statSync(each, { throwIfNoEntry: false })?.isFile());
  return file ? realpathSync(file) : require.resolve(path);
}

function wasEdited({ file, hash }: FileVersion): boolean {
  try {
    return hashOf(readFileSync(file, 'utf8')) !== hash;
  } catch {
    return true;
  }
}

function hashOf(text: string): string {
  return digest('sha1', text).toString('base64');
}
