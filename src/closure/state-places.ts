// The places in which a module keeps state: outer variables, fields and #private fields. The driver and the executors
// find them in the same way.
import { inspect } from 'node:util';
import { isNative } from '../base/obstacles.ts';
import { isMap, isProxy } from '../base/values.ts';
import { spreadKey } from '../core/support/keys.ts';
import { classOf } from '../serializer/object-description.ts';
import { readSetting } from './assigned-settings.ts';
import { isNamespace } from './exports.ts';
import { readFunction } from './function-text.ts';
import { boundPartsOf, privateFieldsOf, proxiedPartsOf, scopesOf, scriptOf } from './inspector.ts';
import { libraryExportOf } from './library-settings.ts';
import { withValues } from './outer-variables.ts';
import { isEngineFile } from './program-files.ts';
import { readVariable, variableOf } from './scope-values.ts';

/** How to get from a value to one of its parts. */
export type Step = [
  kind:
    | 'variable'
    | 'field'
    | 'getter'
    | 'method'
    | 'private'
    | 'weak'
    | 'bound'
    | 'entry'
    | 'class'
    | 'parent'
    | 'proxied'
    | 'setting',
  key: string,
];

export interface Variable {
  /** Its name as the user wrote it. */
  readonly name: string;
  readonly value: unknown;
  /** Vitest and CommonJS reach an import through its module, which is then given here. */
  readonly module?: object;
}

/** The search for the user's functions inside a package's object stops after this many values. */
const MAX_SEARCHED = 20_000;
/** A scope with more variables than this is the body of a package, and not that of a wrapper. */
const MAX_WRAPPER_VARIABLES = 30;
/** Vitest, Babel, esbuild and TypeScript give such names to the modules that a file imports. */
const NAME_OF_IMPORT = /^_.|^import_|_\d+$/;
const COMPILERS_HELPER = /^__(?!vi)[a-zA-Z]+\d*$/;
/** The fields that a promise has only if it was made while async hooks were enabled, as `inspect` prints them. */
const ADDED_BY_HOOKS = /,\s+\[?Symbol\((async_id_symbol|owner)\).*/s;

const usersFunctions = new WeakMap<object, boolean>();
const fingerprints = new WeakMap<object, string>();
const callbacks = new WeakMap<object, [Step[], object][]>();
/** The texts of packages' functions that hold nothing of interest. A schema has hundreds of those. */
const barrenTexts = new Set<string>();

export function isObject(value: unknown): value is object {
  return Object(value) === value;
}

/** The outer variables of a function in the order of their use. An import has a key such as `import_shop.rate`. */
export function variablesOf(f: object): Map<string, Variable> {
  const variables = new Map<string, Variable>();
  for (const [use, value] of withValues(f, readFunction(Function.prototype.toString.call(f)).uses)) {
    const member = use.path[0] ?? use.method ?? use.assigned;
    if (member !== undefined && (isNamespace(value) || standsForModule(use.name, value, member))) {
      const module = value as Record<string, unknown>;
      variables.set(`${use.name}.${member}`, { name: member, value: readVariable(module, member), module });
    } else if (!COMPILERS_HELPER.test(use.name)) variables.set(use.name, { name: use.name, value });
  }
  return variables;
}

/** A mock's factory, a JSON file or plain CommonJS gives an import an object that is no namespace. */
function standsForModule(variable: string, value: unknown, member: string): boolean {
  if (!NAME_OF_IMPORT.test(variable) || !isObject(value) || Object.getPrototypeOf(value) !== Object.prototype)
    return false;
  const { value: method, get } = Object.getOwnPropertyDescriptor(value, member) ?? {};
  return member === 'default' || !/\bthis\b/.test(String(get ?? (typeof method === 'function' ? method : '')));
}

export function follow(holder: unknown, [kind, key]: Step): unknown {
  if (!isObject(holder)) return undefined;
  switch (kind) {
    case 'variable':
      return variableOf(holder, key);
    case 'field':
      return isNamespace(holder) || Object.hasOwn(holder, key) ? readVariable(holder as never, key) : undefined;
    case 'getter':
      return Object.getOwnPropertyDescriptor(holder, key)?.get;
    case 'method':
      return follow(Reflect.get(holder, 'prototype'), ['field', key]);
    case 'private':
      return privateFieldsOf(holder).get(key);
    case 'weak':
      return weakMapOf(holder, key)?.get(holder);
    case 'bound':
      return boundPartsOf(holder)?.[Number(key)];
    case 'proxied':
      return isProxy(holder) ? proxiedPartsOf(holder)[Number(key)] : undefined;
    case 'setting':
      return readSetting(holder, key);
    case 'entry':
      return isMap(holder) ? holder.get(key) : undefined;
    case 'class':
      return classOf(holder);
    case 'parent':
      return Object.getPrototypeOf(holder);
  }
}

/** Before #private fields, a class kept the private state of its instances in a WeakMap of this name. */
export function weakMapOf(instance: object, name: string): WeakMap<object, unknown> | undefined {
  const type = classOf(instance);
  const map = type && variableOf(type, name);
  return map instanceof WeakMap ? map : undefined;
}

/** Whether a function is written in the user's files or at the prompt, and not in a package, in Node or by `eval`. */
export function isUsersFunction(f: object): boolean {
  if (!usersFunctions.has(f)) {
    const script = isProxy(f) || isNative(f) ? '' : scriptOf(f);
    usersFunctions.set(f, !/^$|^node:|\/node_modules\//.test(script) && !isEngineFile(script));
  }
  return usersFunctions.get(f) as boolean;
}

/** The user's functions inside a package's object, such as the callback of a schema, with the way to each. */
export function callbacksIn(root: object): [Step[], object][] {
  const known = callbacks.get(root);
  if (known) return known;
  const found: [Step[], object][] = [];
  const paths = new Map<object, Step[]>([[root, []]]);
  // The loop also visits what it adds.
  for (const [value, path] of paths) {
    if (paths.size > MAX_SEARCHED) break;
    if (isProxy(value) || value === globalThis || value === process || libraryExportOf(value)) continue;
    const text = typeof value === 'function' ? Function.prototype.toString.call(value) : undefined;
    const hasVariables = text !== undefined && !barrenTexts.has(text) && readFunction(text).uses.length > 0;
    if (hasVariables && isUsersFunction(value)) {
      found.push([path, value]);
      continue;
    }
    const wrapped = hasVariables ? wrappedBy(value, text) : [];
    if (hasVariables && !wrapped.some(([, part]) => typeof part === 'function' || (isObject(part) && !paths.has(part))))
      barrenTexts.add(text);
    for (const [step, part] of [...fieldsOf(value), ...wrapped])
      if (isObject(part) && !paths.has(part)) paths.set(part, [...path, step]);
  }
  callbacks.set(root, found);
  return found;
}

/** A hash of what can be seen of an object that cannot be copied, as it was when first asked for. */
export function fingerprintOf(value: object): string {
  if (fingerprints.has(value)) return fingerprints.get(value) as string;
  const shown = (value as Partial<Intl.Collator>).resolvedOptions?.() ?? value;
  const text = inspect(shown, {
    depth: 6,
    customInspect: false,
    showHidden: true,
    breakLength: Infinity,
    compact: true,
  });
  const fingerprint = String(spreadKey(value instanceof Promise ? text.replace(ADDED_BY_HOOKS, ' }') : text));
  fingerprints.set(value, fingerprint);
  return fingerprint;
}

/** The variables that a package's function has from the call that made it. */
function wrappedBy(f: object, text: string): [Step, unknown][] {
  const scopes = scopesOf(f)
    .slice(0, -2)
    .filter(scope => Object.keys(scope).length <= MAX_WRAPPER_VARIABLES);
  return readFunction(text).uses.flatMap(({ name }): [Step, unknown][] => {
    const scope = scopes.find(each => Object.hasOwn(each, name));
    return scope ? [[['variable', name], readVariable(scope, name)]] : [];
  });
}

function fieldsOf(value: object): [Step, unknown][] {
  if (ArrayBuffer.isView(value)) return [];
  if (isMap(value))
    return [...value].flatMap(([key, part]) => (typeof key === 'string' ? [[['entry', key], part]] : []));
  const names = typeof value === 'function' ? Object.keys(value) : Object.getOwnPropertyNames(value);
  return names.map(name => {
    const { value: part, get } = Object.getOwnPropertyDescriptor(value, name) ?? {};
    return get ? [['getter', name], get] : [['field', name], part];
  });
}

export function textOfFunction(f: object): string | undefined {
  return typeof f === 'function' ? Function.prototype.toString.call(f) : undefined;
}

/** The text of a function, or that of each method of a class. */
export function textsOf(f: object): string[] {
  if (!textOfFunction(f)?.startsWith('class')) return [textOfFunction(f) as string];
  return [f, Reflect.get(f, 'prototype')]
    .flatMap(holder => Object.values(Object.getOwnPropertyDescriptors(holder)))
    .flatMap(({ value, get }) => (value === f ? [] : (textOfFunction(get ?? value) ?? [])));
}
