import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFile } from '../../base/installation.ts';

/** Large, and of use only where programs are read and checked. */
const DRIVER_ONLY = /^(typescript|esbuild|tsx|sucrase|@babel\/.*)$/;
const NOT_NEEDED_TO_RUN = /\.(md|map|d\.[cm]?ts)$/;
/** A linked package is someone's working folder, with its history and perhaps its secrets. npm publishes few of these. */
const NOT_OF_THE_PACKAGE = /^(node_modules|\.(git|hg|svn|npmrc|env(\..*)?))$/;

/** Files by the names that they get on an executor. */
type FileTree = Map<string, string>;

/** Our own code and the libraries that a task may load, so that executors need nothing installed but Node. */
export function workerKit(): FileTree {
  const kit: FileTree = new Map([['package.json', packageFile('package.json')]]);
  for (const name of readdirSync(packageFile('dist'))) {
    if (/\.(c?js|wasm)$/.test(name)) kit.set(join('dist', name), packageFile('dist', name));
  }
  // Node looks for a package in each folder above, so one that is needed twice in the same version is put in once.
  const add = (folder: string, place: string, visible: ReadonlyMap<string, string>): void => {
    const needed = [...dependenciesOf(folder)].filter(
      ([name, found]) => !DRIVER_ONLY.test(name) && visible.get(name) !== found,
    );
    for (const [name, found] of needed) {
      const inner = join(place, 'node_modules', name);
      for (const file of filesOfPackage(found)) kit.set(join(inner, file), join(found, file));
      add(found, inner, new Map([...visible, ...needed]));
    }
  };
  add(packageFile(), '', new Map());
  return kit;
}

/** The folders of the installed packages that a package depends on, by name. */
export function dependenciesOf(folder: string): Map<string, string> {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const names = Object.keys({
    ...manifest.dependencies,
    ...manifest.optionalDependencies,
    ...manifest.peerDependencies,
  });
  const found = names.map(name => [name, findPackage(name, folder)] as const);
  return new Map(found.filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** Relative paths. The packages nested in it are left out. */
export function filesOfPackage(folder: string, below = ''): string[] {
  return readdirSync(join(folder, below), { withFileTypes: true }).flatMap(entry => {
    const path = join(below, entry.name);
    if (NOT_OF_THE_PACKAGE.test(entry.name) || NOT_NEEDED_TO_RUN.test(entry.name)) return [];
    if (entry.isDirectory()) return filesOfPackage(folder, path);
    return statSync(join(folder, path), { throwIfNoEntry: false })?.isFile() ? [path] : [];
  });
}

/** The real folder of the package that a file in `from` would get. */
export function findPackage(name: string, from: string): string | undefined {
  const folder = join(from, 'node_modules', name);
  if (existsSync(join(folder, 'package.json'))) return realpathSync(folder);
  return dirname(from) === from ? undefined : findPackage(name, dirname(from));
}
