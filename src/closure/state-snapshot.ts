// An executor imports the user's modules afresh, so it would not see what the program has done to them, as with
// `setRate(7)`. Before each job, the driver therefore describes all the state that the imported values can reach.
// `state-restore.ts` brings the executor's modules to that state.
import { EventEmitter } from 'node:events';
import { isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digest } from '../base/bytes.ts';
import { isNative } from '../base/obstacles.ts';
import { isProxy } from '../base/values.ts';
import { nameOf } from '../core/support/registry.ts';
import { Encoder, encode, encodePlain } from '../serializer/encoder.ts';
import { KINDS, type KindName, kindOf } from '../serializer/kinds.ts';
import { classOf, hasBuiltInPrototype, type Ref } from '../serializer/object-description.ts';
import { assignedPaths, readSetting } from './assigned-settings.ts';
import { gaugesOf, isDrained, namesAppendedTo, namesFilledByKey } from './buffer-uses.ts';
import { isBuffer, piecesOf } from './buffers.ts';
import { pathOfBuiltIn } from './built-ins.ts';
import { factsOf, isOpenInstance, keepsStateInWeakMap, usersClassesOf } from './class-facts.ts';
import { isBeyondText } from './class-members.ts';
import { DataWatch } from './data-watch.ts';
import { isNamespace, membersOf } from './exports.ts';
import { readFunction } from './function-text.ts';
import { textOf } from './import-graph.ts';
import { boundPartsOf, privateFieldsOf, proxiedPartsOf, scriptOf } from './inspector.ts';
import { digestOfSettings, libraryExportOf } from './library-settings.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { loadExport, type ModuleExport } from './modules.ts';
import { isPerProcess } from './per-process.ts';
import { filesOfProgram, isProgramOrTest } from './program-files.ts';
import { asPattern, asWord, isReassignedProperty } from './reassigned-exports.ts';
import { HOLDERS, type HolderName, holderOf } from './state-holders.ts';
import {
  callbacksIn,
  fingerprintOf,
  isObject,
  isUsersFunction,
  type Step,
  variablesOf,
  weakMapOf,
} from './state-places.ts';
import { canBeApart, isStillListed, type Listed, listTable } from './state-tables.ts';
import { arraysIn } from './waiting-rows.ts';

/** One object or function. A reference to it holds its id, which stays the same from one snapshot to the next. */
export interface StateNode {
  /**
   * A `function` is the user's own, and an `object` is plain or has the user's class. Both are described part by part.
   * A `value` is sent whole, and so is a `table`, which is a large collection. An `opaque` one, such as a database pool,
   * cannot be sent, and each executor keeps its own.
   */
  readonly shape: 'function' | 'object' | 'value' | 'table' | 'opaque';
  /** The name of the function, or of the object's class. */
  readonly type: string;
  /** Its variables, fields and prototype. For an opaque value: the user's functions inside it, and its settings. */
  readonly parts: [path: Step[], value: Ref][];
  /** The keys of the parts of which each process keeps its own value. */
  perProcess?: string[];
  kind?: KindName;
  /** The items of an array, a Map or a Set. For a table: its links. */
  items?: Ref[];
  /** Set if the items are listed and replaced through the object's own methods. */
  holder?: HolderName;
  text?: string;
  /** For a function that reads `process.env`: a hash of the variables that it may read. */
  environment?: string;
  bytes?: Uint8Array;
  /** A hash of `bytes`, or of what can be seen of an opaque value that the program may have replaced. */
  hash?: string;
  /** Set if no executor can have it already, as with a mock or a function of the entry file. */
  isDriversOnly?: boolean;
  /** Set for a collection of rows that wait to be written. Each process keeps its own, so its items are left out. */
  isBuffer?: boolean;
  /** Set for any other array, or object of arrays, that the code reads and then empties: whether it has rows now. */
  hasRows?: boolean;
  /** Where a package exports it. */
  where?: ModuleExport;
}

export interface Snapshot {
  readonly roots: [where: ModuleExport, id: number][];
  readonly nodes: [id: number, node: StateNode][];
}

type UseLibrary = (where: ModuleExport) => void;

/** A snapshot of more objects than this is kept, and used again while they do not change. */
const MANY_OBJECTS = 1000;
/** A collection with more items than this is sent whole if possible, which is much faster. */
const MANY_ITEMS = 64;
/** A collection with more items than this is described as a table if possible. */
const MANY_ROWS = 1000;
/** A plain object with this many functions of a package was made by that package. */
const MANY_FUNCTIONS = 4;
const CONTAINERS = new Set<KindName>(['object', 'array', 'map', 'set']);
/** An object with one of these methods holds something that belongs to one process. */
const RELEASES = ['close', 'destroy', 'dispose', 'end', 'free'];

const ids = new WeakMap<object, number>();
const symbolIds = new Map<symbol, number>();
const notEncodable = new WeakSet<object>();
const tables = new WeakMap<object, Listed & Pick<StateNode, 'bytes' | 'hash'>>();
/** Large collections that hold more than data, or share their rows with another. */
const notTables = new WeakSet<object>();
let lastId = 0;
let kept: { roots: unknown; isUnchanged(useLibrary: UseLibrary): boolean; bytes: Uint8Array } | undefined;

/** `useLibrary` is called for each package that an executor may need in order to rebuild a function. */
export function takeSnapshot(exports: readonly ModuleExport[], useLibrary: UseLibrary): Uint8Array {
  noteLoadedModules();
  const writer = new SnapshotWriter(useLibrary, exports);
  const roots = exports.flatMap(where => {
    const value = loadExport(where);
    writer.noteName(value, where.path?.at(-1) ?? where.name);
    return isObject(value) ? [[where, (writer.refTo(value) as [number])[0]]] : [];
  });
  if (kept && isDeepStrictEqual(kept.roots, roots) && kept.isUnchanged(useLibrary)) return kept.bytes;
  const bytes = encodePlain({ roots, nodes: writer.describeAll(roots.map(([, id]) => id as number)) });
  const isUnchanged = writer.watchIfLarge();
  kept = isUnchanged && { roots, isUnchanged, bytes };
  return bytes;
}

class SnapshotWriter {
  private readonly reached = new Map<number, object | symbol>();
  /** The values of variables that the program can assign to. */
  private readonly replaceable = new Set<unknown>();
  private readonly described = new Map<object | symbol, StateNode>();
  private readonly fieldNames = new Map<object, string>();
  /** The variables, fields and exports that hold each object. */
  private readonly names = new Map<unknown, Set<string>>();
  /** For an opaque value: the paths of its settings, and whether it is a lookup table that the driver fills. */
  private readonly uses = new Map<object, { settings: string[]; isLookup: boolean }>();

  constructor(
    private useLibrary: UseLibrary,
    private readonly exports: readonly ModuleExport[],
  ) {}

  noteName(value: unknown, name: string | undefined): void {
    if (isObject(value) && name) this.names.set(value, (this.names.get(value) ?? new Set()).add(name));
  }

  refTo(value: unknown): Ref {
    if (!isObject(value) && typeof value !== 'symbol') return value as Ref;
    const known = (typeof value === 'symbol' ? symbolIds : ids) as WeakMap<object, number>;
    const id = known.get(value as object) ?? ++lastId;
    known.set(value as object, id);
    this.reached.set(id, value);
    return [id];
  }

  describeAll(roots: readonly number[]): Snapshot['nodes'] {
    const nodes = new Map<number, StateNode>();
    do {
      // Describing a value may reach more values, and the iterator yields those too.
      for (const [id, value] of this.reached) if (!nodes.has(id)) nodes.set(id, this.describeAndNote(value));
    } while (this.dropTablesThatShareRows(nodes) || this.noteUses(nodes));
    for (const [id, refs] of this.findBuffers(nodes, roots)) {
      // It gets another id, because a later job may read its items, and the executors must then see it as new.
      for (const ref of refs) ref[0] = -id;
      const value = this.reached.get(id) as object;
      nodes.delete(id);
      nodes.set(-id, {
        shape: 'object',
        type: typeNameOf(value),
        kind: kindOf(value),
        parts: [],
        items: [],
        isBuffer: true,
      });
    }
    return [...nodes];
  }

  /** How the program uses an opaque value is known only when the rest has been described. It is then described again. */
  private noteUses(nodes: Map<number, StateNode>): boolean {
    const opaque = [...nodes].filter(([id, node]) => node.shape === 'opaque' && this.mayBeConfigured(id, node));
    if (opaque.length === 0) return false;
    const functions = [...nodes].flatMap(([id, { text }]) => (text ? [this.reached.get(id) as object] : []));
    const code = functions.flatMap(piecesOf).join('\n');
    const files = new Set([...filesOfProgram(), ...functions.map(scriptOf).filter(isAbsolute)]);
    const texts = [...files].map(textOf);
    const sizeBefore = nodes.size;
    for (const [id, node] of opaque) {
      const value = this.reached.get(id) as object;
      const names = [...(this.names.get(value) ?? [])];
      const calls = (method: string): boolean => names.some(name => code.includes(`${name}.${method}(`));
      const holder = holderOf(value);
      const filledBy = holder && HOLDERS[holder].filledBy;
      const isLookup = filledBy !== undefined && !calls(filledBy) && (calls('get') || calls('has'));
      const settings = assignedPaths(names, texts);
      if (!isLookup && settings.length === 0) continue;
      this.uses.set(value, { settings, isLookup });
      if (!isDeepStrictEqual(this.opaque(value), node)) nodes.delete(id);
    }
    return nodes.size < sizeBefore;
  }

  private mayBeConfigured(id: number, { where, isDriversOnly }: StateNode): boolean {
    const value = this.reached.get(id) as object;
    if (!this.names.has(value) || where || isDriversOnly) return false;
    return !isProxy(value) && !isNamespace(value) && value !== process.env && value !== globalThis;
  }

  /** A row that is also held elsewhere needs a node of its own, or it would become two objects in the executors. */
  private dropTablesThatShareRows(nodes: Map<number, StateNode>): boolean {
    const all = [...nodes].flatMap(([id, { shape }]) => {
      const value = this.reached.get(id) as object;
      return shape === 'table' ? [{ id, value, listed: tables.get(value) as Listed }] : [];
    });
    const sizeBefore = nodes.size;
    for (const { id, value, listed } of all) {
      const isShared = all.some(other => other.id !== id && !canBeApart(listed, other.listed));
      const isRow = (each: object | symbol): boolean => each !== value && listed.rows.has(each as object);
      if (!isShared && ![...this.reached.values()].some(isRow)) continue;
      if (isShared) notTables.add(value);
      tables.delete(value);
      nodes.delete(id);
    }
    return nodes.size < sizeBefore;
  }

  /**
   * The collections that are used as buffers wherever they are held, with the references to each.
   * A string that is used as one is described as empty, and the count of a buffer's rows as zero.
   * A collection that may be one is marked, so that the executors watch it.
   */
  private findBuffers(nodes: Map<number, StateNode>, roots: readonly number[]): Map<number, number[][]> {
    const functions = [...nodes].filter(([, { shape }]) => shape === 'function');
    const pieces = functions.map(([id]) => piecesOf(this.reached.get(id) as object));
    // Names such as `rows` are common, so a function counts only if it can mean this variable or field by the name.
    const textsUsing = (kind: Step[0], name: string): string[] => {
      const isVariable = ([[[step, key]]]: [Step[], Ref]): boolean => step === 'variable' && nameIn(key) === name;
      if (kind === 'variable') return pieces.filter((_, at) => functions[at][1].parts.some(isVariable)).flat();
      const asField = new RegExp(`[.'"]${asPattern(name)}|[{,]\\s*${asPattern(name)}\\s*[,}:=]`);
      return pieces.flat().filter(text => kind !== 'field' || asField.test(text));
    };
    const answers = new Map<string, boolean>();
    const gauges = new Set<string>();
    const holdsBuffer = ([kind, key]: Step, isArray: boolean): boolean => {
      const [name, isPublic] = [nameIn(key), kind !== 'variable' && kind !== 'private'];
      const question = `${kind} ${isArray} ${name}`;
      if (!answers.has(question)) {
        const texts = textsUsing(kind, name);
        answers.set(question, name !== '' && isBuffer(name, isPublic, isArray, texts));
        if (answers.get(question)) for (const gauge of gaugesOf(name, texts)) gauges.add(gauge);
      }
      return answers.get(question) as boolean;
    };
    // The function that writes the rows may be an export that no task has used yet.
    let neighbours: object[] | undefined;
    const isDrainedByNeighbour = (name: string, isArray: boolean, value: unknown): boolean => {
      neighbours ??= functionsExportedWith(this.exports);
      const usesValue = (f: object): boolean => [...variablesOf(f).values()].some(each => each.value === value);
      return neighbours.some(f => isDrained(name, isArray, piecesOf(f)) && usesValue(f));
    };
    const markIfDrained = ([kind, key]: Step, id: number): void => {
      const node = nodes.get(id) as StateNode;
      const [name, isArray] = [nameIn(key), node.type === 'Array'];
      const arrays = isArray || node.shape === 'object' ? arraysIn(this.reached.get(id)) : [];
      if (name === '' || arrays.length === 0) return;
      const question = `drained ${kind} ${isArray} ${name}`;
      if (!answers.has(question)) answers.set(question, isDrained(name, isArray, textsUsing(kind, name)));
      if (answers.get(question) || (kind === 'variable' && isDrainedByNeighbour(name, isArray, this.reached.get(id))))
        nodes.set(id, { ...node, hasRows: arrays.some(rows => rows.length > 0) });
    };
    const buffers = new Map<number, number[][]>();
    const others = new Set(roots);
    const filledByKey = namesFilledByKey(pieces.flat());
    const appendedTo = namesAppendedTo(pieces.flat());
    for (const { parts, items = [] } of nodes.values()) {
      for (const item of items) if (Array.isArray(item)) others.add(item[0]);
      for (const part of parts) {
        const [[step], ref] = part;
        const isAppendedTo = typeof ref === 'string' && appendedTo.has(nameIn(step[1]));
        if (isAppendedTo && holdsBuffer(step, true)) part[1] = '';
        if (!Array.isArray(ref)) continue;
        const { type, shape } = nodes.get(ref[0]) as StateNode;
        if (shape === 'opaque' || !/^(Array|Map|Set|Object)$/.test(type)) continue;
        const mayBeBuffer = type !== 'Object' || filledByKey.has(nameIn(step[1]));
        if (mayBeBuffer && holdsBuffer(step, type === 'Array'))
          buffers.get(ref[0])?.push(ref) ?? buffers.set(ref[0], [ref]);
        else others.add(ref[0]);
        markIfDrained(step, ref[0]);
      }
    }
    for (const id of others) buffers.delete(id);
    for (const { parts, shape, type } of gauges.size > 0 ? nodes.values() : []) {
      for (const part of shape === 'opaque' || type === 'Object' ? [] : parts) {
        const [[[, key]], ref] = part;
        if (!gauges.has(nameIn(key))) continue;
        if (typeof ref === 'number') part[1] = 0;
        else if (ref === true) part[1] = false;
      }
    }
    return buffers;
  }

  private describeAndNote(value: object | symbol): StateNode {
    const node = this.describe(value);
    this.described.set(value, node);
    return node;
  }

  /** After `describeAll`: a quick test of whether it would give the same again. A small state needs none. */
  watchIfLarge(): ((useLibrary: UseLibrary) => boolean) | undefined {
    const hasTable = [...this.described.values()].some(({ shape }) => shape === 'table');
    if (this.described.size <= MANY_OBJECTS && !hasTable) return undefined;
    const data = new DataWatch();
    const others: [object | symbol, StateNode][] = [];
    for (const [value, node] of this.described) {
      if (isObject(value) && isOpenData(value, node)) data.add(value, node.kind as KindName);
      else others.push([value, node.shape === 'table' ? node : this.describe(value)]);
    }
    this.described.clear();
    return useLibrary => {
      this.useLibrary = useLibrary;
      return data.isUnchanged() && others.every(([value, node]) => isDeepStrictEqual(this.describe(value), node));
    };
  }

  private describe(value: object | symbol): StateNode {
    if (typeof value === 'symbol') return { shape: 'opaque', type: 'symbol', parts: [] };
    if (isNamespace(value) && !libraryExportOf(value)) {
      const members = membersOf(value).filter(([, member]) => isObject(member));
      return { shape: 'opaque', type: '', parts: members.map(([name, member]) => this.part('field', name, member)) };
    }
    if (isProxy(value)) return this.describeProxy(value);
    if (Object.hasOwn(value, '_isMockFunction'))
      return { shape: 'opaque', type: 'mock', parts: [], isDriversOnly: true };
    const where = libraryExportOf(value);
    if (where) {
      const state = digestOfSettings(where.source);
      return { shape: 'opaque', type: typeNameOf(value), parts: [], where: { ...where, state } };
    }
    if (typeof value === 'function') return isUsersFunction(value) ? this.describeFunction(value) : this.opaque(value);
    if (value === process.env || isLibrarysObject(value)) return this.opaque(value);
    const [kind, classes] = [kindOf(value), usersClassesOf(value)];
    const isPlain = hasBuiltInPrototype(value) || Object.getPrototypeOf(value) === null;
    if (CONTAINERS.has(kind) && (isPlain || classes.length > 0)) {
      const size = isPlain ? sizeOf(value) : 0;
      const table = size > MANY_ROWS ? this.describeTable(value, kind) : undefined;
      if (table) return table;
      const bytes = size > MANY_ITEMS ? Encoder.encodeIfTree(value) : undefined;
      return bytes ? whole(value, bytes) : this.describeObject(value, kind, classes);
    }
    const bytes = tryToEncode(value);
    return bytes ? whole(value, bytes) : this.opaque(value);
  }

  /** A package's Proxy hides that package's own state, so only one with the user's handler is looked into. */
  private describeProxy(proxy: object): StateNode {
    const [target, handler] = proxiedPartsOf(proxy);
    const traps = membersOf(handler).flatMap(([, trap]) => (typeof trap === 'function' ? [trap] : []));
    const isUsers =
      traps.length > 0 ? traps.every(isUsersFunction) : isObject(handler) && usersClassesOf(handler).length > 0;
    const parts = isUsers ? [target, handler].map((part, at) => this.part('proxied', String(at), part)) : [];
    return { shape: 'opaque', type: '', parts };
  }

  private describeTable(value: object, kind: KindName): StateNode | undefined {
    if (notTables.has(value)) return undefined;
    let known = tables.get(value);
    if (!known || !isStillListed(known, value)) {
      const reached = new Set(this.reached.values());
      const listed = listTable(value, { isLink: row => reached.has(row), isOpen: isOpenInstance });
      if (!listed) {
        notTables.add(value);
        return undefined;
      }
      known = { ...whole(value, encodePlain(listed.table)), ...listed };
      tables.set(value, known);
    }
    const { bytes, hash, links } = known;
    const items = links.map(link => this.refTo(link));
    return { shape: 'table', type: typeNameOf(value), kind, parts: [], items, bytes, hash };
  }

  private describeFunction(f: object): StateNode {
    const [text, file] = [Function.prototype.toString.call(f), scriptOf(f)];
    const isDriversOnly = !isAbsolute(file) || isProgramOrTest(file);
    const parts: StateNode['parts'] = [];
    const perProcess: string[] = [];
    for (const [key, { name, value }] of variablesOf(f)) {
      if (!isObject(value) && !isDriversOnly && isPerProcess(name, text, textOf(file))) perProcess.push(key);
      if (!isObject(value) && !isDriversOnly && belongsToProcess(name, textOf(file))) continue;
      if (isObject(value) && isAssignedAgain(name, textOf(file))) this.replaceable.add(value);
      const library = isDriversOnly && isObject(value) && libraryExportOf(value);
      if (library) this.useLibrary(library);
      this.noteName(value, name);
      parts.push(this.part('variable', key, value));
    }
    const { code } = readFunction(text);
    const { prototype } = f as { prototype?: object };
    for (const [step, holder] of [['field', f] as const, ['method', prototype ?? {}] as const]) {
      const keys = Object.getOwnPropertyNames(holder).filter(key => isBeyondText(f as never, holder, key, code));
      parts.push(...this.fields(holder, keys, step));
    }
    if (/\bstatic\s*#/.test(text)) parts.push(...this.privateFields(f, text));
    if (/^class\b/.test(text) && Object.getPrototypeOf(f) !== Function.prototype)
      parts.push(this.part('parent', '', Object.getPrototypeOf(f)));
    return {
      shape: 'function',
      type: typeNameOf(f),
      parts,
      perProcess,
      text,
      isDriversOnly,
      environment: environmentOf(text),
    };
  }

  private describeObject(value: object, kind: KindName, classes: object[]): StateNode {
    const { text, extendsLibrary, weakMaps } = factsOf(classes);
    const keys = (KINDS[kind].keys ?? Object.getOwnPropertyNames)(value).filter(
      (key): key is string => typeof key === 'string' && (!extendsLibrary || text.includes(`this.${key}`)),
    );
    const parts = this.fields(value, keys, 'field');
    if (text.includes('#')) parts.push(...this.privateFields(value, text));
    if (classes.length > 0) parts.push(this.part('class', '', classes[0]));
    for (const name of weakMaps) {
      const map = weakMapOf(value, name);
      if (map?.has(value)) parts.push(this.part('weak', name, map.get(value)));
    }
    const items = (kind === 'array' ? Array.from(value as unknown[]) : KINDS[kind].contents?.(value))?.map(item =>
      this.refTo(item),
    );
    const node: StateNode = { shape: 'object', type: typeNameOf(value), kind, parts, items };
    if (extendsLibrary && Object.getPrototypeOf(classes.at(-1)) === EventEmitter)
      Object.assign(node, this.heldBy(value, 'emitter'));
    for (const [[[, key]], ref] of text ? parts : [])
      if (!Array.isArray(ref) && isPerProcess(key, text, text)) node.perProcess = [...(node.perProcess ?? []), key];
    return node;
  }

  private opaque(value: object): StateNode {
    const { settings = [], isLookup = false } = this.uses.get(value) ?? {};
    const holder = holderOf(value);
    const held = holder && (isLookup || !HOLDERS[holder].filledBy) ? this.heldBy(value, holder) : undefined;
    const parts = (holder === 'emitter' ? [] : callbacksIn(value)).map(([path, f]): [Step[], Ref] => [
      path,
      this.refTo(f),
    ]);
    for (const path of settings) {
      const setting = readSetting(value, path);
      if (!isObject(setting) && typeof setting !== 'symbol') parts.push(this.part('setting', path, setting));
    }
    const bound = isNative(value) ? (boundPartsOf(value) ?? []) : [];
    parts.push(...bound.flatMap((part, at) => (isObject(part) ? [this.part('bound', String(at), part)] : [])));
    const field = this.fieldNames.get(value);
    const isInField = field !== undefined && isReassignedProperty(field, '', [...filesOfProgram()].map(textOf));
    const hash =
      isInField || this.replaceable.has(value) || isNative(value) || 'resolvedOptions' in value
        ? fingerprintOf(value)
        : undefined;
    return { shape: 'opaque', type: typeNameOf(value), parts, hash, ...held };
  }

  private heldBy(value: object, holder: HolderName): Pick<StateNode, 'holder' | 'items'> {
    return { holder, items: HOLDERS[holder].list(value, this.reached.values()).map(item => this.refTo(item)) };
  }

  /** A getter is not called, but the state that it reads counts. */
  private fields(holder: object, keys: readonly string[], step: 'field' | 'method'): StateNode['parts'] {
    return keys.flatMap(key => {
      const { value, get, set } = Object.getOwnPropertyDescriptor(holder, key) as PropertyDescriptor;
      if (get) return step === 'field' ? [this.part('getter', key, get)] : [];
      if (isObject(value)) this.fieldNames.set(value, key);
      this.noteName(value, key);
      return set ? [] : [this.part(step, key, value)];
    });
  }

  private privateFields(holder: object, classText: string): StateNode['parts'] {
    const fields = [...privateFieldsOf(holder)].filter(([name]) => classText.includes(name));
    for (const [name, value] of fields) this.noteName(value, name);
    return fields.map(([name, value]) => this.part('private', name, value));
  }

  private part(step: Step[0], key: string, value: unknown): [Step[], Ref] {
    return [[[step, key]], this.refTo(value)];
  }
}

export function typeNameOf(value: object): string {
  const type = typeof value === 'function' ? value : classOf(value);
  return String(Object.getOwnPropertyDescriptor(type ?? {}, 'name')?.value ?? '');
}

/** The user's functions in the modules of these exports. */
function functionsExportedWith(exports: readonly ModuleExport[]): object[] {
  const modules = new Set(exports.map(({ source }) => loadExport({ source })));
  const members = [...modules].flatMap(module => (isObject(module) ? membersOf(module) : []));
  return members.flatMap(([, member]) => (typeof member === 'function' && isUsersFunction(member) ? [member] : []));
}

/** A compiler may turn an imported name into a member of its module, as in `config_1.rate`. */
function nameIn(key: string): string {
  return key.slice(key.indexOf('.') + 1);
}

function environmentOf(text: string): string | undefined {
  const read = Array.from(text.matchAll(/\bprocess\.env\b(?:\.(\w+))?/g), ([, name]) =>
    name ? process.env[name] : process.env,
  );
  return read.length === 0 ? undefined : digest('sha1', Buffer.from(JSON.stringify(read))).toString('base64');
}

function whole(value: object, bytes: Uint8Array): StateNode {
  return { shape: 'value', type: typeNameOf(value), parts: [], bytes, hash: digest('sha1', bytes).toString('base64') };
}

function tryToEncode(value: object): Uint8Array | undefined {
  if (notEncodable.has(value) || nameOf(value.constructor) !== undefined) return undefined;
  if (RELEASES.some(name => name in value) || pathOfBuiltIn(value)) return undefined;
  try {
    return encode(value);
  } catch {
    notEncodable.add(value);
    return undefined;
  }
}

/** Whether all of an object's state is in its ordinary fields and its items. */
function isOpenData(value: object, { shape, parts, holder }: StateNode): boolean {
  if (shape !== 'object' || holder || parts.some(([[[step]]]) => step !== 'field' && step !== 'class')) return false;
  return !keepsStateInWeakMap(value);
}

function isLibrarysObject(value: object): boolean {
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  if (Symbol.toStringTag in value) return true;
  const isLibrarys = (each: unknown): boolean =>
    typeof each === 'function' && !libraryExportOf(each) && !isUsersFunction(each) && !('_isMockFunction' in each);
  return membersOf(value).filter(([, member]) => isLibrarys(member)).length >= MANY_FUNCTIONS;
}

function sizeOf(value: object): number {
  return Array.isArray(value) ? value.length : ((value as Set<unknown>).size ?? Object.keys(value).length);
}

function isAssignedAgain(name: string, fileText: string): boolean {
  const assignment = new RegExp(`(?<![.\\w$]|\\b(const|type)\\s+)${asPattern(name)}\\s*(:[^=;,()\\n]*)?=(?![=>])`, 'g');
  return !fileText.includes(`const ${name}`) && (fileText.match(assignment)?.length ?? 0) > 1;
}

/** A file descriptor means nothing in another process, and a number or string that a package exports is not the user's. */
function belongsToProcess(name: string, fileText: string): boolean {
  const word = asWord(name);
  const isOpened = `${word}[^=;\\n]*=\\s*[\\w.]*openSync\\(`;
  const isFromNode = `${word}[^{}]*}\\s*from\\s*['"](node:)?(process|worker_threads)['"]`;
  return new RegExp(`${isOpened}|${isFromNode}`).test(fileText);
}
