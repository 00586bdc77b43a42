import { UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { errors } from '../i18n/messages/errors.ts';
import { isBuiltInGlobal, pathOfBuiltIn } from './built-ins.ts';
import { withoutInteropHelper } from './dynamic-imports.ts';
import { capturedTooEarly, noteUndefined } from './early-captures.ts';
import { findExport, isNamespace } from './exports.ts';
import { IMPORT, SUPERCLASS, type Use } from './function-text.ts';
import { enclosingFunctionOf, scopesOf } from './inspector.ts';
import { readVariable } from './scope-values.ts';

const CHANGES_A_COLLECTION = /^(push|pop|shift|unshift|splice|add|set|delete|clear)$/;

/** The variables that were last captured for each function. An unchanged part is reused, so that it keeps its version. */
const lastVariables = new WeakMap<object, Map<string, unknown>>();
const madeParts = new WeakSet<object>();

/** The outer variables that a function uses, by name. Those that every process has are left out. */
export function outerVariables(f: object, uses: readonly Use[], op: string): Map<string, unknown> {
  const variables = new Map<string, unknown>();
  const assigned = uses.find(({ assigns }) => assigns === 'variable');
  if (assigned) {
    const message = errors.assignsCaptured(op, assigned.name);
    throw new UserError('ASSIGNS_CAPTURED', message, {
      hint:
        op === 'setup'
          ? 'Tasks would not see it. Keep it in a module that they import, or in a property of globalThis.'
          : errors.useAccumulator,
    });
  }
  const scopes = uses.length > 0 ? scopesOf(f) : [];
  for (const name of new Set(uses.map(use => use.name))) {
    if (name === SUPERCLASS) variables.set(name, Object.getPrototypeOf(f));
    const scope = scopes.find(each => Object.hasOwn(each, name));
    const enclosing = scope || name === SUPERCLASS || name === IMPORT ? undefined : enclosingFunctionOf(f, name);
    if (enclosing) variables.set(name, enclosing);
    if (!scope || (scope === globalThis && isBuiltInGlobal(name))) continue;
    const value = readVariable(scope, name, () => {
      throw capturedTooEarly(op, name);
    });
    if (value === undefined) noteUndefined({ f, name, op });
    const usesOfName = uses.filter(use => use.name === name);
    variables.set(
      name,
      usedPart(withoutInteropHelper(name, value), usesOfName, 0, op, lastVariables.get(f)?.get(name)),
    );
  }
  lastVariables.set(f, variables);
  return variables;
}

/** Each use with the present value of its variable. Uses of globals are left out. */
export function withValues(f: object, uses: readonly Use[]): [use: Use, value: unknown][] {
  const scopes = uses.length > 0 ? scopesOf(f).slice(0, -1) : [];
  return uses.flatMap((use): [Use, unknown][] => {
    const scope = scopes.find(each => Object.hasOwn(each, use.name));
    return scope ? [[use, readVariable(scope, use.name)]] : [];
  });
}

/** Keeps only those properties of a plain object that are read. The others may be large, or impossible to send. */
function usedPart(value: unknown, uses: readonly Use[], depth: number, op: string, last: unknown): unknown {
  const isModule = isNamespace(value);
  // A module's functions do not need their module as `this`.
  const nextName = ({ path, method }: Use): string | undefined =>
    path[depth] ?? (isModule && path.length === depth ? method : undefined);
  const names = uses.map(nextName);
  const isData = (name: string | undefined): name is string =>
    name !== undefined && (isModule || 'value' in (Object.getOwnPropertyDescriptor(value, name) ?? {}));
  if (!(isModule || isPlainObject(value)) || findExport(value as object) || !names.every(isData)) {
    for (const use of uses) if (use.path.length === depth) warnIfChanged(value, use, op);
    return value;
  }
  const lastPart = madeParts.has(last as object) ? (last as Record<string, unknown>) : undefined;
  const parts = [...new Set(names)].map(name => {
    const deeper = uses.filter(use => nextName(use) === name);
    return [name, usedPart(Reflect.get(value as object, name), deeper, depth + 1, op, lastPart?.[name])] as const;
  });
  if (lastPart && parts.every(([name, part]) => Object.is(part, lastPart[name]))) return lastPart;
  const part = Object.fromEntries(parts);
  madeParts.add(part);
  return part;
}

function isPlainObject(value: unknown): boolean {
  const isPlain = typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && !pathOfBuiltIn(value);
}

/** Whether a use changes what the outer `variable` holds, as far as its text shows. */
export function mayChange(use: Use, variable: unknown): boolean {
  return (
    use.assigns !== undefined || (isCollection(targetOf(use, variable)) && CHANGES_A_COLLECTION.test(use.method ?? ''))
  );
}

/** The value at the end of a use's path. No getter is called. */
export function targetOf({ path }: Use, variable: unknown): unknown {
  return path.reduce((holder, key) => Object.getOwnPropertyDescriptor(holder ?? {}, key)?.value, variable);
}

function isCollection(value: unknown): boolean {
  return Array.isArray(value) || value instanceof Map || value instanceof Set;
}

function warnIfChanged(value: unknown, { name, path, method = '', assigns }: Use, op: string): void {
  const changes = assigns
    ? isCollection(value) || isPlainObject(value)
    : isCollection(value) && CHANGES_A_COLLECTION.test(method);
  if (changes) warnOfChange([name, ...path].join('.'), op);
}

export function warnOfChange(path: string, op: string): void {
  // A setup runs on the driver too.
  if (op === 'setup') return;
  log.warn(
    'ClosureCleaner',
    `The function given to ${op}() changes "${path}", but each task has its own copy: the ` +
      `driver's stays as it is. To bring something back, use an accumulator: sc.longAccumulator() or sc.collectionAccumulator().`,
  );
}
