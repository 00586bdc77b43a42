// A package's private state is its own affair, so it is not sent to the executors. But some of it is plainly a setting,
// such as `Decimal.precision`. The driver sends digests of those, and an executor warns if its own differ.
import { isProxy } from '../base/values.ts';
import { spreadKey } from '../core/support/keys.ts';
import { log } from '../core/support/log.ts';
import { findExport, membersOf } from './exports.ts';
import { readFunction } from './function-text.ts';
import { useListeners } from './implicit-uses.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { loadExport, type ModuleExport, type ModuleSource } from './modules.ts';
import { variableOf } from './scope-values.ts';

type Digests = NonNullable<ModuleExport['state']>;

const checked = new Set<string>();

/** Where a package or one of Node's modules exports a value. */
export function libraryExportOf(value: object): ModuleExport | undefined {
  return findExport(value, exporter => !exporter.isOwn);
}

/**
 * A setting is a primitive field of an exported class or function, or a variable that a static setter assigns to, such
 * as `Settings.defaultZone`. It is hashed, because it may be a secret.
 */
export function digestOfSettings(source: ModuleSource): Digests {
  // The shell has a listener that finds the statement which made the change, and so gives a better warning.
  if (source.loadedAt === undefined || source.version || useListeners.size > 0) return [];
  const exports = loadExport({ source });
  const settings = new Map<string, unknown>();
  for (const holder of new Set([exports, ...membersOf(exports).map(([, value]) => value)])) {
    if (typeof holder !== 'function' || isProxy(holder)) continue;
    for (const key of Object.getOwnPropertyNames(holder)) {
      const { value, set, enumerable } = Object.getOwnPropertyDescriptor(holder, key) as PropertyDescriptor;
      const assigned = set && readFunction(String(set)).uses.find(({ assigns }) => assigns === 'variable');
      if (assigned) settings.set(`${holder.name}.${key}`, variableOf(set, assigned.name));
      else if (enumerable && !set) settings.set(`${holder.name}.${key}`, value);
    }
  }
  return [...settings].flatMap(([name, value]) =>
    Object(value) === value ? [] : [[name, spreadKey(`${typeof value} ${String(value)}`)]],
  );
}

/** In an executor, once for each state. `exported` is something that the package exports. */
export function warnIfSettingsDiffer(state: Digests | undefined, exported: unknown, known?: ModuleSource): void {
  if (!state?.length || checked.has(JSON.stringify(state))) return;
  checked.add(JSON.stringify(state));
  if (!known) noteLoadedModules();
  const source = known ?? libraryExportOf(exported as object)?.source;
  const onDriver = new Map(state);
  for (const [name, digest] of source ? digestOfSettings(source) : []) {
    if (!onDriver.has(name) || onDriver.get(name) === digest) continue;
    log.warn(
      'ClosureCleaner',
      `"${name}" has another value on the driver than in the executors. They import its package for themselves. ` +
        'Make that change inside sc.setup().',
    );
  }
}
