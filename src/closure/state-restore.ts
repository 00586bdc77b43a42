// Brings the user's modules in an executor to the state that the driver has described in `state-snapshot.ts`.
// First it matches the driver's objects with its own, by following the same paths from each export. Then it writes
// only what the driver has changed since the last snapshot, so the executor keeps its own pools, caches and counters.
import { isDeepStrictEqual } from 'node:util';
import { isNative } from '../base/obstacles.ts';
import { isMap, isProxy } from '../base/values.ts';
import { UserError } from '../core/support/errors.ts';
import { decode } from '../serializer/decoder.ts';
import { Encoder } from '../serializer/encoder.ts';
import { KINDS, type KindName, kindOf } from '../serializer/kinds.ts';
import type { Ref } from '../serializer/object-description.ts';
import { writeSetting } from './assigned-settings.ts';
import { isDrained } from './buffer-uses.ts';
import { restoreProperty } from './class-members.ts';
import { readFunction, SUPERCLASS } from './function-text.ts';
import { setPrivateField } from './inspector.ts';
import { warnIfSettingsDiffer } from './library-settings.ts';
import { loadExport, type ModuleExport, staleExports, wasLoaded } from './modules.ts';
import { asWord } from './reassigned-exports.ts';
import { shipment } from './shipped-modules.ts';
import { HOLDERS, holderOf, setHeldItems } from './state-holders.ts';
import {
  fingerprintOf,
  follow,
  isObject,
  type Step,
  textOfFunction,
  textsOf,
  type Variable,
  variablesOf,
  weakMapOf,
} from './state-places.ts';
import { type Snapshot, type StateNode, typeNameOf } from './state-snapshot.ts';
import { compareTable, fillFromTable, type Table } from './state-tables.ts';
import { canRefill, presentValue, refill, setItems, Unavailable, writeField, writeVariable } from './state-writes.ts';
import { rebuild } from './unpack.ts';
import {
  arraysIn,
  dropDriversRows,
  findAddedRows,
  hasAddedRows,
  mixedRowsError,
  unflushedRowsError,
  watchRows,
  watchRowsAfterSetup,
} from './waiting-rows.ts';

/** When the driver had a state. The executor reaches the state after a setup by itself, and only takes note of it. */
export type Moment = 'before setup' | 'after setup' | 'job';

/** One of the executor's values, and the driver's value that it stands for. */
interface Match {
  readonly own: object;
  readonly node: StateNode;
  /** The nearest variable or field that leads to it. */
  readonly name: string;
}

/** How one function reaches a variable: the key in its record, and a way to read the present value. */
interface User {
  readonly key: string;
  read(): unknown;
}

/** The key under which the items and the field names of an object are recorded. */
const CONTENTS = '';

const idsOfOwn = new WeakMap<object, number>();
const ownById = new Map<number, unknown>();
/** For each object and function, what the driver last had in each of its parts. */
const records = new WeakMap<object, Map<string, string>>();
/** For each function that reads `process.env`, the hash of those variables at the last snapshot. */
const environments = new WeakMap<object, string>();
/** The functions through which a variable of each name has been restored. */
const usersOfVariables = new Map<string, Map<object, User>>();
/** For each function, how to undo the writes to its fields and methods, by the key in its record. */
const undoings = new WeakMap<object, Map<string, () => void>>();

export function restoreSnapshot(bytes: Uint8Array, moment: Moment): void {
  const { roots, nodes } = decode<Snapshot>(bytes);
  const nodesById = new Map(nodes);
  if (moment === 'after setup') watchRowsAfterSetup();
  else findAddedRows(moment === 'job');
  const restorers = roots.map(([where, id]) => new Restorer(nodesById, where, id, moment));
  for (const restorer of restorers) restorer.restore();
  for (const restorer of restorers) restorer.watchDrained();
  if (moment === 'job') for (const id of ownById.keys()) if (!nodesById.has(id)) ownById.delete(id);
}

/** Restores what one export can reach. If that fails, only the tasks that use this export fail. */
class Restorer {
  private readonly matches = new Map<object, Match>();
  private readonly variables = new Map<object, Map<string, Variable>>();
  private readonly comparisons = new Map<object, ReturnType<typeof compareTable>>();
  /** The collections that keep the rows that tasks have added, in place of the driver's. */
  private readonly kept: Match[] = [];
  private readonly name: string;
  /** Whether the driver has changed some of this state since the last snapshot. */
  private readonly isChanged: boolean;
  private readonly root: unknown;
  private isRootReplaced = false;
  /** The name of a collection whose rows wait on the driver, and which this export would write again. */
  private readonly unflushed: string | undefined;

  constructor(
    private readonly nodes: ReadonlyMap<number, StateNode>,
    where: ModuleExport,
    id: number,
    private readonly moment: Moment,
  ) {
    this.name = [where.name ?? where.source.specifier, ...(where.path ?? [])].join('.');
    const root = ownExport(where);
    this.root = root;
    // A root that is missing gets its error from `requireExport`.
    if (isObject(root)) {
      this.isRootReplaced = where.path !== undefined && (idsOfOwn.get(root) ?? id) !== id;
      if (!this.isRootReplaced) this.add(id, root, this.name);
    }
    this.matchParts();
    this.isChanged = [...this.matches.values()].some(
      ({ own, node }) =>
        (environments.get(own) ?? node.environment) !== node.environment ||
        (records.has(own) && entriesOf(node).some(([key, token]) => (records.get(own)?.get(key) ?? token) !== token)),
    );
    this.unflushed = moment === 'job' ? this.findUnflushed() : undefined;
  }

  private findUnflushed(): string | undefined {
    const matches = [...this.matches.values()];
    // A class may have a method that empties a list, and still be used only to read it.
    const texts = (): string[] => matches.flatMap(({ node }) => node.text ?? []).filter(text => !/^class\b/.test(text));
    const wouldGetRows = ({ own, node }: Match): boolean =>
      node.hasRows === true &&
      !node.isBuffer &&
      (this.isChanged || !records.has(own)) &&
      arraysIn(own).flat().length === 0;
    return matches
      .filter(wouldGetRows)
      .find(({ own, name }) => isDrained(name.slice(name.lastIndexOf('.') + 1), Array.isArray(own), texts()))?.name;
  }

  restore(): void {
    if (!isObject(this.root)) return;
    staleExports.delete(this.root);
    try {
      if (this.isRootReplaced) throw this.refusal(this.name);
      if (this.unflushed) throw unflushedRowsError(this.unflushed);
      // The loop also visits the matches that it adds.
      for (const match of this.matches.values()) this.restoreParts(match);
      for (const { own, node, name } of this.moment === 'job' ? this.kept : []) {
        if (node.hasRows) throw mixedRowsError(name);
        dropDriversRows(own);
      }
    } catch (error) {
      staleExports.set(this.root, error);
    }
  }

  watchDrained(): void {
    for (const { own, node } of this.matches.values()) {
      for (const [path, ref] of node.parts) {
        if (!Array.isArray(ref) || this.nodes.get(ref[0])?.hasRows === undefined) continue;
        const [[kind, key]] = path;
        const variable = kind === 'variable' && node.shape === 'function' && this.variablesOf(own, node).get(key);
        watchRows(own, key, readerOf(own, variable || path));
      }
    }
  }

  private add(id: number, own: unknown, name: string): void {
    ownById.set(id, own);
    if (!isObject(own)) return;
    idsOfOwn.set(own, id);
    if (!this.matches.has(own)) this.matches.set(own, { own, node: this.nodes.get(id) as StateNode, name });
  }

  private matchParts(): void {
    let hasSameCompiler = false;
    const postponed = new Map<object, number>();
    for (const { own, node, name } of this.matches.values()) {
      // The values of a WeakMap can be matched only after its keys, so it moves to the end while others are found.
      if (node.holder === 'weakMap' && postponed.get(own) !== this.matches.size) {
        postponed.set(own, this.matches.size);
        this.matches.delete(own);
        this.matches.set(own, { own, node, name });
        continue;
      }
      hasSameCompiler ||= node.text !== undefined && shipment.entry === undefined && node.text === textOfFunction(own);
      const match = (ref: Ref, part: () => unknown, partName: string): void => {
        if (!Array.isArray(ref)) return;
        const [value, known] = [part(), ownById.get(ref[0])];
        const wanted = this.nodes.get(ref[0]) as StateNode;
        if (wanted.isBuffer) {
          if (isOwnBuffer(value, wanted)) ownById.set(ref[0], value);
          return;
        }
        if (isObject(value) && keepsAddedRows(value, wanted)) {
          ownById.set(ref[0], value);
          this.kept.push({ own: value, node: wanted, name: partName });
          return;
        }
        // A module may have been loaded twice here, so there may be two of a function. Data keeps its identity.
        const isTaken = known !== undefined && wanted.shape !== 'function' && wanted.shape !== 'opaque';
        const id = isObject(value) ? idsOfOwn.get(value) : undefined;
        if (id === ref[0] || (id === undefined && !isTaken && this.canStandFor(value, wanted, hasSameCompiler)))
          this.add(ref[0], value, partName);
        else if (known !== undefined) this.add(ref[0], known, partName);
      };
      for (const [path, ref] of node.parts) match(ref, () => this.read(own, node, path), nameOfPart(node, path, name));
      const items = node.items?.some(Array.isArray) ? this.itemsOf(own, node) : [];
      node.items?.forEach((ref, at, refs) => {
        const isByKey = node.shape === 'object' && isMap(own) && at % 2 === 1 && !Array.isArray(refs[at - 1]);
        match(ref, () => (isByKey ? own.get(refs[at - 1]) : items[at]), name);
      });
    }
  }

  /** What the executor has in place of the node's items. */
  private itemsOf(own: object, node: StateNode): unknown[] {
    if (node.holder) return this.heldItemsOf(own, node);
    if (node.shape !== 'table') return KINDS[kindOf(own)].contents?.(own) ?? [];
    const areKnown = node.items?.every(ref => ownById.has((ref as [number])[0]));
    return areKnown && records.has(own) ? [] : this.compare(own, node).links;
  }

  /** A value is looked up by its key, except for a listener, since one event may have several. */
  private heldItemsOf(own: object, { holder, shape, items = [] }: StateNode): unknown[] {
    if (!holder || (shape === 'opaque' && holderOf(own) !== holder)) return [];
    if (holder === 'emitter') return HOLDERS.emitter.list(own, []);
    const keys = items.map(ref => (Array.isArray(ref) ? ownById.get(ref[0]) : ref));
    const present = HOLDERS[holder].list(
      own,
      keys.filter((_, at) => at % 2 === 0),
    );
    const values = new Map(present.flatMap((key, at) => (at % 2 === 0 ? [[key, present[at + 1]] as const] : [])));
    return keys.map((_, at) => (at % 2 === 1 ? values.get(keys[at - 1]) : undefined));
  }

  private compare(own: object, { bytes }: StateNode): ReturnType<typeof compareTable> {
    const comparison = this.comparisons.get(own) ?? compareTable(decode(bytes as Uint8Array), own);
    this.comparisons.set(own, comparison);
    return comparison;
  }

  private canStandFor(value: unknown, node: StateNode, hasSameCompiler: boolean): boolean {
    if (!isObject(value)) return typeof value === 'symbol' && node.type === 'symbol';
    if (node.isDriversOnly) return false;
    if (node.shape === 'opaque') {
      const isAlike = !hasSameCompiler || !node.where || isProxy(value) || typeNameOf(value) === node.type;
      return (
        isAlike && (this.moment === 'after setup' || node.hash === undefined || node.hash === fingerprintOf(value))
      );
    }
    if (isProxy(value) || !isSameName(typeNameOf(value), node.type)) return false;
    if (node.shape === 'function')
      return (
        typeof value === 'function' && !isNative(value) && (!hasSameCompiler || textOfFunction(value) === node.text)
      );
    if (typeof value === 'function') return false;
    if (node.shape === 'value') return hasBytes(value, node) || canRefill(value, decode(node.bytes as Uint8Array));
    if (node.shape === 'table')
      return kindOf(value) === node.kind && (!Object.isFrozen(value) || this.compare(value, node).isSame);
    const isAsItMustBe = ([[step], ref]: [Step[], Ref]): boolean =>
      Array.isArray(ref) || Object.is(ref, follow(value, step));
    return kindOf(value) === node.kind && (!Object.isFrozen(value) || node.parts.every(isAsItMustBe));
  }

  private read(own: object, node: StateNode, path: Step[]): unknown {
    const [[kind, key]] = path;
    if (node.shape === 'function' && kind === 'variable') return this.variablesOf(own, node).get(key)?.value;
    return path.reduce<unknown>(follow, own);
  }

  /** The variables of the executor's function, under the keys that the driver has for them. */
  private variablesOf(f: object, node: StateNode): Map<string, Variable> {
    let found = this.variables.get(f);
    if (found) return found;
    found = new Map();
    this.variables.set(f, found);
    const own = variablesOf(f);
    const renamed: string[] = [];
    for (const [[[kind, key]]] of node.parts) {
      if (kind !== 'variable') continue;
      const ownKey = own.has(key) ? key : [...own].find(([, { name }]) => name === nameOfVariable(key))?.[0];
      if (ownKey === undefined) renamed.push(key);
      else found.set(key, own.get(ownKey) as Variable);
      own.delete(ownKey as string);
    }
    // Compilers and bundlers rename some variables, but they keep the order in which a function uses them.
    if (own.size === renamed.length)
      for (const variable of own.values()) found.set(renamed.shift() as string, variable);
    return found;
  }

  private restoreParts(match: Match): void {
    const { own, node, name } = match;
    if (node.where) warnIfSettingsDiffer(node.where.state, own);
    const [parts, entries] = [writablePartsOf(node), entriesOf(node)];
    if (keepsAddedRows(own, node)) return;
    if (node.isBuffer || (node.shape === 'opaque' && entries.length === 0)) return;
    const record = records.get(own);
    entries.forEach(([key, token], at) => {
      const [path, ref] = parts[at] ?? [];
      if (path && node.perProcess?.includes(path[0][1])) return;
      const place = path ? nameOfPart(node, path, name) : name;
      const isKnown = record?.has(key) ? record.get(key) === token : this.isSharedVariable(match, path, token);
      if (this.moment === 'after setup' || (isKnown && !(this.isChanged && this.mayBeCache(node, path, ref)))) return;
      try {
        if (path) this.write(match, path[0], ref, place);
        else this.writeContents(match);
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        if (error.node?.isDriversOnly || !error.node || !this.isMadeOnDemand(place))
          throw this.refusal(place, error.node);
      }
    });
    records.set(own, new Map(entries));
    if (node.environment) environments.set(own, node.environment);
    // A method that the driver has put back is no longer among the parts.
    for (const [key, undo] of undoings.get(own) ?? []) if (!records.get(own)?.has(key)) undo();
    if (node.shape === 'function') this.shareRecords(own, node, record);
  }

  /** Other functions may use the same variables. Their records must say what the driver now has there. */
  private shareRecords(f: object, node: StateNode, earlier: ReadonlyMap<string, string> | undefined): void {
    for (const [key, variable] of this.variablesOf(f, node)) {
      const users = usersOfVariables.get(variable.name) ?? new Map<object, User>();
      const user = { key: `variable ${key}`, read: () => presentValue(f, variable) };
      usersOfVariables.set(variable.name, users.set(f, user));
      const token = records.get(f)?.get(user.key) as string;
      if (earlier?.get(user.key) === token) continue;
      const value = user.read();
      for (const [other, { key, read }] of users) {
        const record = records.get(other);
        if (record?.get(key) !== token && Object.is(read(), value)) record?.set(key, token);
      }
    }
  }

  /** Whether another function has had this variable restored already, so that its present value is the executor's own. */
  private isSharedVariable({ own, node }: Match, path: Step[] | undefined, token: string): boolean {
    const variable = path?.[0][0] === 'variable' && this.variablesOf(own, node).get(path[0][1]);
    if (!variable || tokenOf(variable.value as Ref) === token) return false;
    return [...(usersOfVariables.get(variable.name) ?? [])].some(
      ([f, { key, read }]) => records.get(f)?.get(key) === token && Object.is(read(), variable.value),
    );
  }

  /** After a change, what is empty on the driver is emptied here too. It may hold results from the old state. */
  private mayBeCache(node: StateNode, path: Step[] | undefined, ref: Ref): boolean {
    if (!path) return node.shape === 'object' && node.parts.length === 0 && !node.items?.length;
    return Array.isArray(ref) ? this.nodes.get(ref[0])?.shape !== 'opaque' : ref === undefined || ref === null;
  }

  private write({ own, node }: Match, [kind, key]: Step, ref: Ref, name: string): void {
    const variable = kind === 'variable' ? this.variablesOf(own, node).get(key) : undefined;
    // The executor's compiler has done without this variable, as it may for an enum.
    if ((kind === 'variable' && !variable) || (kind === 'weak' && !weakMapOf(own, key))) return;
    const read = (): unknown => (variable ? presentValue(own, variable) : follow(own, [kind, key]));
    const present = read();
    if (Array.isArray(ref) && isObject(present) && idsOfOwn.get(present) === ref[0]) return;
    if (Array.isArray(ref) && isOwnBuffer(present, this.nodes.get(ref[0]))) return;
    if (Array.isArray(ref) && keepsAddedRows(present, this.nodes.get(ref[0]))) return;
    const value = this.valueOf(ref, name);
    const isWritten = (): boolean => Object.is(read(), value);
    if (isWritten() && (kind !== 'field' || Object.hasOwn(own, key))) return;
    if (node.shape === 'function' && (kind === 'method' || kind === 'field')) noteOriginal(own, [kind, key]);
    if (variable) writeVariable(own, variable, value, isWritten);
    else if (kind === 'setting') writeSetting(own, key, value);
    else if (kind === 'private') setPrivateField(own, key, value);
    else if (kind === 'weak') weakMapOf(own, key)?.set(own, value);
    else if (kind === 'class') Reflect.setPrototypeOf(own, Reflect.get(value as object, 'prototype'));
    else if (kind === 'getter') Reflect.defineProperty(own, key, { get: value as () => unknown, configurable: true });
    else if (kind !== 'parent') writeField(kind === 'method' ? Reflect.get(own, 'prototype') : own, key, value);
    if (!isWritten()) throw new Unavailable();
  }

  private writeContents({ own, node, name }: Match): void {
    if (node.holder) {
      if (node.shape === 'opaque' && holderOf(own) !== node.holder) throw new Unavailable();
      const items = (node.items ?? []).map(ref =>
        node.holder === 'emitter' ? this.listenerOf(ref, name) : this.valueOf(ref, name),
      );
      if (!setHeldItems(node.holder, own, items, [...ownById.values()])) throw new Unavailable();
      return;
    }
    if (node.shape === 'table') {
      const links = (node.items ?? []).map(ref => this.valueOf(ref, name));
      const found = this.compare(own, node);
      if (found.isSame && links.every((link, at) => link === found.links[at])) return;
      if (Object.isFrozen(own)) throw new Unavailable();
      if (node.kind === 'object') refill(own, {});
      else setItems(own, []);
      fillFromTable(decode<Table>(node.bytes as Uint8Array), own, links);
      this.comparisons.delete(own);
      return;
    }
    if (node.bytes) {
      if (hasBytes(own, node)) return;
      const value = decode<object>(node.bytes);
      if (!isDeepStrictEqual(own, value)) refill(own, value);
      return;
    }
    const items = node.items?.map(ref => this.valueOf(ref, name));
    if (items) setItems(own, items);
    if (node.kind !== 'object' || node.parts.some(([[[kind]]]) => kind === 'class')) return;
    const keys = new Set(node.parts.map(([[[, key]]]) => key));
    for (const key of Object.keys(own)) if (!keys.has(key)) Reflect.deleteProperty(own, key);
  }

  /** A listener that cannot be sent, such as one that closes the driver's server, matters only if a task emits its event. */
  private listenerOf(ref: Ref, name: string): unknown {
    try {
      return this.valueOf(ref, name);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      return () => {
        throw new UserError(
          'CANNOT_TRAVEL',
          `"${name}" has a listener on the driver that cannot be sent to the executors.`,
          {
            hint: 'Add the listener inside sc.setup(), or bring the events back to the driver with an accumulator.',
          },
        );
      };
    }
  }

  /** The executor's counterpart of one of the driver's values. It is made if there is none. */
  private valueOf(ref: Ref, name: string): unknown {
    if (!Array.isArray(ref)) return ref;
    const [id] = ref;
    const node = this.nodes.get(id) as StateNode;
    if (ownById.has(id)) this.add(id, ownById.get(id), name);
    else if (node.shape === 'function') this.makeFunction(id, node, name);
    else if (node.shape === 'object' || node.shape === 'table') this.makeObject(id, node, name);
    else if (node.bytes) this.add(id, decode(node.bytes), name);
    else if (node.where && (node.where.source.kind === 'require' || wasLoaded(node.where.source)))
      this.add(id, loadExport(node.where), name);
    else throw new Unavailable(node);
    return ownById.get(id);
  }

  private makeObject(id: number, node: StateNode, name: string): void {
    if (node.parts.some(([[[kind]]]) => kind === 'private')) throw new Unavailable(node);
    const own = KINDS[node.kind as KindName].make(0, []);
    this.whileMaking(id, own, name, () => {
      for (const [[step], ref] of node.parts) this.write({ own, node, name }, step, ref, name);
      this.writeContents({ own, node, name });
    });
  }

  private makeFunction(id: number, node: StateNode, name: string): void {
    const { code, isMethod, obstacle, hasImport, uses } = readFunction(node.text as string);
    if (obstacle || hasImport) throw new Unavailable(node);
    const parts = node.parts.flatMap(([[[kind, key]], ref]) => {
      if (kind === 'parent') return [[SUPERCLASS, ref] as const];
      return kind === 'variable' ? [[key, ref] as const] : [];
    });
    const names = [...new Set(parts.map(([key]) => key.split('.')[0]))];
    const valueOfName = (variable: string): unknown => {
      const used = parts.filter(([key]) => key.split('.')[0] === variable);
      const direct = used.find(([key]) => key === variable);
      if (direct) return this.valueOf(direct[1], name);
      const members = used.map(([key, ref]) => [nameOfVariable(key), this.valueOf(ref, name)]);
      return { __esModule: true, ...Object.fromEntries(members) };
    };
    const isEager = (variable: string): boolean => uses.some(use => use.name === variable && use.isEager);
    const eager = names.map(variable => (isEager(variable) ? valueOfName(variable) : undefined));
    const { f, setVariables } = rebuild({ code, isMethod, name: node.type, names }, eager);
    this.whileMaking(id, f, name, () => setVariables(names.map(valueOfName)));
  }

  /** A new value is known before it is filled, so that cycles can be rebuilt. It is forgotten if it cannot be filled. */
  private whileMaking(id: number, own: object, name: string, fill: () => void): void {
    this.add(id, own, name);
    try {
      fill();
    } catch (error) {
      ownById.delete(id);
      this.matches.delete(own);
      throw error;
    }
  }

  /** Whether the code fills this place when it finds it empty, as `pool ??= new Pool()` does. A setup always may. */
  private isMadeOnDemand(place: string): boolean {
    const name = asWord(place);
    const slot = `${name}(\\[[^\\]]*\\])?\\s*`;
    const isTested = new RegExp(`(!|if\\s*\\(\\s*)[\\w.]*${name}|${slot}([!=]=|\\?\\?|\\|\\|)|${name}\\.(get|has)\\(`);
    const isFilled = new RegExp(`${slot}(\\?\\?|\\|\\|)?=(?![=>])|${name}\\.set\\(`);
    return [...this.matches.keys()].some(
      f =>
        typeof f === 'function' &&
        textsOf(f).some(text => (this.moment === 'before setup' || isTested.test(text)) && isFilled.test(text)),
    );
  }

  private refusal(place: string, node?: StateNode): UserError {
    const subject = place === this.name ? `"${place}"` : `"${this.name}" reads "${place}", which`;
    if (node?.type === 'mock') {
      return new UserError('CANNOT_TRAVEL', `${subject} is a mock. Executors would call the real function.`, {
        hint: 'Pass the pipeline a plain function as an argument, and count its calls with an accumulator.',
      });
    }
    const reason = node ? 'that value cannot be sent to them' : 'it cannot be changed there';
    const message = `${subject} has another value on the driver than in the executors, and ${reason}.`;
    return new UserError('CANNOT_TRAVEL', message, {
      hint: 'Each executor imports the module for itself. Pass the value as an argument, or set it inside sc.setup().',
    });
  }
}

function isOwnBuffer(value: unknown, node: StateNode | undefined): boolean {
  return node?.isBuffer === true && isObject(value) && kindOf(value) === node.kind;
}

function keepsAddedRows(value: unknown, node: StateNode | undefined): boolean {
  return node?.hasRows !== undefined && hasAddedRows(value);
}

function readerOf(holder: object, place: Variable | Step[]): () => unknown {
  return () => (Array.isArray(place) ? place.reduce<unknown>(follow, holder) : presentValue(holder, place));
}

function noteOriginal(f: object, [kind, key]: Step): void {
  const holder = kind === 'method' ? Reflect.get(f, 'prototype') : f;
  const original = Object.getOwnPropertyDescriptor(holder, key);
  const known = undoings.get(f) ?? new Map<string, () => void>();
  undoings.set(f, known);
  const part = `${kind} ${key}`;
  if (known.has(part)) return;
  known.set(part, () => {
    known.delete(part);
    restoreProperty(holder, key, original);
  });
}

/** A large table is usually the same here as on the driver. Encoding it shows that sooner than decoding the driver's. */
function hasBytes(own: object, { bytes }: StateNode): boolean {
  const ownBytes = Encoder.encodeIfTree(own);
  return ownBytes !== undefined && Buffer.compare(ownBytes, bytes as Uint8Array) === 0;
}

function ownExport(where: ModuleExport): unknown {
  try {
    return wasLoaded(where.source) ? loadExport(where) : undefined;
  } catch {
    // The module has failed to load. The tasks that use it report that.
    return undefined;
  }
}

/** For each part and then for the contents: a key, and a text that changes whenever the driver's value does. */
function entriesOf(node: StateNode): [key: string, token: string][] {
  const { shape, holder, items = [], hash = '' } = node;
  const entries = writablePartsOf(node).map(([path, ref]): [string, string] => [path.flat().join(' '), tokenOf(ref)]);
  if (shape === 'function' || (shape === 'opaque' && !holder)) return entries;
  return [...entries, [CONTENTS, hash + JSON.stringify([entries.map(([key]) => key), items.map(tokenOf)])]];
}

/** The other parts of an opaque value only lead to the user's functions and objects. */
function writablePartsOf({ shape, parts }: StateNode): StateNode['parts'] {
  return shape === 'opaque' ? parts.filter(([[step]]) => step?.[0] === 'setting') : parts;
}

function tokenOf(ref: Ref): string {
  if (Array.isArray(ref)) return `#${ref[0]}`;
  return isObject(ref) ? 'object' : `${typeof ref} ${Object.is(ref, -0) ? '-0' : String(ref)}`;
}

function nameOfVariable(key: string): string {
  return key.slice(key.indexOf('.') + 1);
}

/** A member of a plain object goes by the name of that object. */
function nameOfPart(node: StateNode, [[kind, key]]: Step[], nameOfHolder: string): string {
  const isMember = node.shape === 'opaque' || node.type === 'Object' || node.type === '';
  if (kind === 'variable' && node.shape === 'function') return nameOfVariable(key);
  return key === '' || isMember ? nameOfHolder : key;
}

/** Compilers add underscores and digits to names, and each has its own name for a default export. */
function isSameName(one: string, other: string): boolean {
  const [a, b] = [one, other].map(name => name.replace(/^_+|\d+$/g, ''));
  return a === b || /default/.test(a + b);
}
