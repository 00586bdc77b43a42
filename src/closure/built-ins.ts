// What JavaScript and Node provide is there in every process, so it travels as a path from `globalThis`.

/** Node's globals that are enumerable. Any other that is was put there by the user or the shell. */
const ENUMERABLE = new Set(
  `global clearImmediate setImmediate clearInterval clearTimeout setInterval setTimeout queueMicrotask structuredClone
  atob btoa performance fetch navigator`.split(/\s+/),
);
const ownValue = (object: object, name: PropertyKey): unknown => Object.getOwnPropertyDescriptor(object, name)?.value;
const ORIGINALS = new Map([...ENUMERABLE].map(name => [name, ownValue(globalThis, name)]));

let paths: Map<unknown, string[]> | undefined;

/** Whether an executor has this global too. */
export function isBuiltInGlobal(name: string): boolean {
  const { enumerable, get, value } = Object.getOwnPropertyDescriptor(globalThis, name) ?? {};
  return !enumerable || (ENUMERABLE.has(name) && (get !== undefined || value === ORIGINALS.get(name)));
}

/** `['Math', 'abs']` for `Math.abs`. */
export function pathOfBuiltIn(value: object): string[] | undefined {
  paths ??= findBuiltIns();
  return paths.get(value);
}

export function builtInAt(path: readonly string[]): unknown {
  return path.reduce<unknown>((object, name) => Reflect.get(object as object, name), globalThis);
}

/** Getters are left alone: Node uses them to load parts of itself on first use. */
function findBuiltIns(): Map<unknown, string[]> {
  const found = new Map<unknown, string[]>([
    [globalThis, []],
    [process, ['process']],
    [process.env, ['process', 'env']],
    [Buffer, ['Buffer']],
  ]);
  const add = (value: unknown, path: string[]): void => {
    if (Object(value) === value && !found.has(value)) found.set(value, path);
  };
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (isBuiltInGlobal(name)) add(ownValue(globalThis, name), [name]);
  }
  // The loop also meets what it adds.
  for (const [object, path] of found) {
    if (path.length !== 1 && path.at(-1) !== 'prototype') continue;
    if (object === process) continue;
    for (const name of Object.getOwnPropertyNames(object)) add(ownValue(object as object, name), [...path, name]);
  }
  return found;
}
