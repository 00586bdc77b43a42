// The fields of a package's object mix settings with the state of one process, such as `pool.ended`, so they cannot all
// be sent. A field that the program itself assigns to, as in `logger.level = 'debug'`, is a setting.
import { Memo } from '../base/memo.ts';

const ASSIGNED_PATH = /(?<![\w$.#])([\w$]+(?:!?\.#?[\w$]+)+)\s*(?:\?\?|\|\||&&)?=(?![=>])/g;
const pathsByText = new Memo<string, Map<string, Set<string>>>(2000);

/** The paths, such as `defaults.baseURL`, that these texts assign to on an object that goes by one of these names. */
export function assignedPaths(names: Iterable<string>, texts: readonly string[]): string[] {
  const indexes = texts.map(text => pathsByText.get(text, () => findPaths(text)));
  return [...new Set([...names].flatMap(name => indexes.flatMap(paths => [...(paths.get(name) ?? [])])))];
}

/** Getters are called, because the assignment may have gone to a setter. */
export function readSetting(holder: unknown, path: string): unknown {
  try {
    return path.split('.').reduce((value, key) => (value as Record<string, unknown>)?.[key], holder);
  } catch {
    return undefined;
  }
}

export function writeSetting(holder: object, path: string, value: unknown): void {
  const last = path.lastIndexOf('.');
  const target = last < 0 ? holder : readSetting(holder, path.slice(0, last));
  if (Object(target) === target) Reflect.set(target as object, path.slice(last + 1), value);
}

function findPaths(text: string): Map<string, Set<string>> {
  const paths = new Map<string, Set<string>>();
  for (const [, chain] of text.matchAll(ASSIGNED_PATH)) {
    const names = chain.split(/!?\./);
    for (const [at, name] of names.slice(0, -1).entries())
      paths.set(name, (paths.get(name) ?? new Set()).add(names.slice(at + 1).join('.')));
  }
  return paths;
}
