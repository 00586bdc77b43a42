import { isNative } from '../base/obstacles.ts';
import { isProxy } from '../base/values.ts';
import { UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { nameOf, refusesToTravel } from '../core/support/registry.ts';
import { errors } from '../i18n/messages/errors.ts';
import { toShip } from '../serializer/instances.ts';
import {
  classOf,
  describeObject,
  hasBuiltInPrototype,
  obstacleTo,
  type Property,
  propertiesOf,
  type Ref,
  type RefTo,
} from '../serializer/object-description.ts';
import { Regions } from '../serializer/regions.ts';
import { nameOfPatch, type Patch, pathOfBuiltIn } from './built-ins.ts';
import { isBeyondText, isConstructorFunction } from './class-members.ts';
import { positionOf } from './debug-scripts.ts';
import { DRIVER_ONLY, isDriverOnly } from './driver-only.ts';
import { importFor, placeOfRequire } from './dynamic-imports.ts';
import { changeableExports, findExport, findPrivateClass, isContainer } from './exports.ts';
import { IMPORT, readFunction, type Use } from './function-text.ts';
import type { Callable, FunctionNode, Graph, GraphNode } from './graph.ts';
import { ImplicitUses } from './implicit-uses.ts';
import { boundPartsOf } from './inspector.ts';
import { digestOfSettings } from './library-settings.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { noteImported, noteLoadedByTask } from './module-sync.ts';
import { type ModuleExport, type ModuleSource, placeOfLoader } from './modules.ts';
import { mayChange, outerVariables, targetOf } from './outer-variables.ts';
import { withVersions } from './versions.ts';

/** Records the classes and modules that an executor must load before it can unpack a graph. */
export interface Definer {
  /** Returns the id by which the driver and the executors all know a user's class. */
  defineClass(type: object): string;
  defineModule(source: ModuleSource): void;
  /** The user's classes that have been sent to the executors so far. */
  knownClasses(): Iterable<Callable>;
}

/** The variables and properties that led to a value. An error message names the value by them. */
type Trail =
  | {
      readonly above: Trail;
      readonly step: string;
      /** A path starts again at an outer variable. This leads on to the function that uses it. */
      readonly user?: Trail;
      isInstance?: boolean;
    }
  | undefined;

/**
 * Turns a value into data that can be sent to an executor. A function becomes its text and the outer variables that it
 * uses. What a module exports becomes a reference to that module.
 */
export class ClosureCleaner {
  /** The objects met so far, in order, with the values that each holds. */
  private readonly partsOf = new Map<object, unknown[]>();
  private readonly indexes = new Map<unknown, number>();
  private readonly values: unknown[] = [];
  private readonly trails: Trail[] = [];
  private readonly nodes: GraphNode[] = [];
  private readonly patches: Graph['patches'] = [];
  private readonly regions = new Regions();
  /** The objects that a setup changes. If a module exports one, the change is meant for the module's, and not for a copy. */
  private readonly changedBySetup = new Set<unknown>();
  private readonly uses: ImplicitUses;
  /** The trail of the value that is being packed. */
  private trail: Trail;
  private parts: unknown[] | undefined;
  private isFunction = false;
  private knowsModules = false;
  private readonly refToPart: RefTo = (part, key) =>
    this.refTo(part, this.trail, key === undefined ? '[…]' : `.${String(key)}`);

  private constructor(
    private readonly op: string,
    private readonly definer: Definer,
    /** Where to import a value from, if it is one that cannot be copied. */
    private readonly importInstead?: (value: object) => ModuleExport | undefined,
  ) {
    this.uses = new ImplicitUses(op);
  }

  /** `op` is the method that was given the value. */
  static clean(value: unknown, op: string, definer: Definer): Graph {
    try {
      return new ClosureCleaner(op, definer).pack(value);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // What was refused may be inside an exported object. Finding that takes a search, so it is not done sooner.
      const exported = changeableExports();
      if (exported.size === 0) throw error;
      const importInstead = (part: object): ModuleExport | undefined => {
        const where = isContainer(part) ? undefined : exported.get(part)?.();
        return where && !ClosureCleaner.canCopy(part, op, definer) ? where : undefined;
      };
      return new ClosureCleaner(op, definer, importInstead).pack(value);
    }
  }

  private static canCopy(value: object, op: string, definer: Definer): boolean {
    try {
      new ClosureCleaner(op, definer).pack(value);
      return true;
    } catch (error) {
      if (isRefusal(error)) return false;
      throw error;
    }
  }

  private pack(value: unknown): Graph {
    this.isFunction = typeof value === 'function';
    const root = this.refTo(value, undefined, '');
    this.packAll();
    if (this.isFunction) this.packImplicitUses();
    for (const source of this.uses.modules()) this.definer.defineModule(source);
    for (const source of this.uses.loadedByTasks().flatMap(each => noteLoadedByTask(each) ?? []))
      this.definer.defineModule(source);
    const { nodes, patches } = this;
    const classes = nodes.flatMap(([kind, f], index) => (kind === 'function' && f.classId ? [index] : []));
    const graph = {
      root,
      nodes,
      regions: this.regions.finish(),
      classes,
      patches,
      environment: this.uses.environment(),
      dependsOnItsTask: this.uses.dependOnTheirTask(),
    };
    return this.isFunction ? withVersions(graph, this.partsOf) : graph;
  }

  private refTo(value: unknown, above = this.trail, step = '[…]'): Ref {
    this.parts?.push(value);
    if (Object(value) !== value && typeof value !== 'symbol') return value as Ref;
    if (!this.indexes.has(value)) {
      this.indexes.set(value, this.values.push(value) - 1);
      this.trails.push({ above, step });
    }
    return [this.indexes.get(value) as number];
  }

  /** Packing a value may add more values, and the loop packs those too. */
  private packAll(): void {
    for (let index = this.nodes.length; index < this.values.length; index++) {
      const value = this.values[index] as object;
      this.trail = this.trails[index];
      this.parts = this.isFunction ? [] : undefined;
      if (this.parts) this.partsOf.set(value, this.parts);
      this.nodes.push(
        typeof value === 'symbol' ? (this.packExport(findExport(value)) ?? packSymbol(value)) : this.packObject(value),
      );
    }
    this.parts = undefined;
  }

  /**
   * Packs the globals, patches and classes that the functions name. One that may not be needed is left out if it
   * cannot be sent.
   */
  private packImplicitUses(): void {
    for (const { need, isCertain } of this.uses.needs(this.definer.knownClasses())) {
      const [size, patchCount] = [this.values.length, this.patches.length];
      try {
        if (typeof need === 'function') this.refTo(need, { above: undefined, step: '' }, need.name);
        else this.packPatch(need);
        this.packAll();
      } catch (error) {
        if (isCertain || !(error instanceof UserError)) throw error;
        for (const value of this.values.splice(size))
          this.indexes.delete(value) && this.partsOf.delete(value as object);
        [this.nodes.length, this.trails.length, this.patches.length, this.parts] = [size, size, patchCount, undefined];
        if (typeof need === 'function' || need.holder === globalThis) continue;
        log.warn(
          'ClosureCleaner',
          `Tasks run without your ${nameOfPatch(need)}: make it in sc.setup(). ${error.message}`,
        );
      }
    }
  }

  private packPatch({ holder, path, key }: Patch): void {
    this.trail = { above: undefined, step: path.join('.') || 'globalThis' };
    // A constant of the prompt is a getter, which only the driver can call.
    const source = holder === globalThis ? { [key]: Reflect.get(holder, key) } : holder;
    this.patches.push([path, propertiesOf(source, [key], this.refToPart)[0]]);
  }

  private packObject(value: object): GraphNode {
    const name = nameOf(value);
    if (name !== undefined) return ['engine', name];
    if (typeof value === 'function' && Object.hasOwn(value, '_isMockFunction'))
      throw this.refusal(
        'is a mock, which records its calls in the test',
        'Use a plain function, and count its calls with an accumulator.',
      );
    const loader = placeOfLoader(value) ?? placeOfRequire(value);
    if (loader) {
      this.uses.addLoader(loader);
      return [loader.kind, loader.directory];
    }
    const changed = this.changedBySetup.has(value) && this.packExport(changeableExports().get(value)?.());
    if (changed) return changed;
    const isOrdinary = Array.isArray(value) || nameOf(value.constructor) !== undefined;
    const shared = isOrdinary ? undefined : this.packShared(value);
    if (shared) return shared;
    if (typeof value === 'function') return this.packFunction(value as Callable);
    if (refusesToTravel in value) {
      throw (value[refusesToTravel] as (path: string, op: string) => Error)(pathOf(this.trail), this.op);
    }

    const owner = Object.hasOwn(value, 'constructor') ? value.constructor : undefined;
    if (owner?.prototype === value) return ['prototype', this.refTo(owner, this.trail, '.constructor')];
    return this.packInstance(toShip(value), isOrdinary);
  }

  private packInstance(value: object, isOrdinary: boolean): GraphNode {
    const obstacle = nameOf(value.constructor) === undefined && obstacleTo(value);
    if (obstacle) throw this.refusal(errors.is(obstacle), errors.makeItThere);
    const description = describeObject(value, this.refToPart, this.regions);
    if (hasBuiltInPrototype(value)) return ['object', undefined, undefined, description];
    if (this.trail && !isOrdinary) this.trail.isInstance = true;
    const type = classOf(value);
    if (type) return ['object', this.refTo(type, this.trail, '.constructor'), undefined, description];
    return ['object', undefined, this.refTo(Object.getPrototypeOf(value)), description];
  }

  /** Looks at the module caches once for each value that is cleaned. */
  private learnModules(): void {
    if (!this.knowsModules) noteLoadedModules();
    this.knowsModules = true;
  }

  private packExport(where: ModuleExport | undefined): GraphNode | undefined {
    if (!where) return undefined;
    this.uses.addExport(where);
    noteImported(where);
    return ['export', this.op === 'setup' ? where : { ...where, state: digestOfSettings(where.source) }];
  }

  /** Packs a reference to what the executor has already, or can import. */
  private packShared(value: object): GraphNode | undefined {
    if (!this.isSimple(value)) this.learnModules();
    const exported = this.packExport(findExport(value) ?? this.importInstead?.(value));
    if (exported) return exported;
    // The table takes a moment to build, and neither bytes nor an ordinary object are ever in it.
    const isPlain =
      ArrayBuffer.isView(value) ||
      (Object.getPrototypeOf(value) === Object.prototype && !(Symbol.toStringTag in value));
    const path = isPlain || (this.trail?.above === undefined && !isNative(value)) ? undefined : pathOfBuiltIn(value);
    if (value === globalThis) this.uses.addEveryGlobal();
    return path && ['global', path];
  }

  /** Whether a copy is as good as the original even if a module exports it. A simple job then skips the module caches. */
  private isSimple(value: object): boolean {
    if (typeof value !== 'function') return hasBuiltInPrototype(value) && !isProxy(value);
    if (value !== this.values[0] || isNative(value)) return false;
    const { code, uses } = readFunction(Function.prototype.toString.call(value));
    return uses.length === 0 && !code.startsWith('(class') && !isConstructorFunction(value as Callable, code);
  }

  private packFunction(f: Callable): GraphNode {
    const text = isNative(f) ? undefined : readFunction(Function.prototype.toString.call(f));
    if (text?.uses.length !== 0) {
      // Many of Node's own functions are written in JavaScript.
      const path = pathOfBuiltIn(f);
      if (path) return ['global', path];
    }
    if (!text) {
      const parts = boundPartsOf(f);
      if (parts) return ['bound', parts.map(part => this.refTo(part, this.trail, ''))];
      if (isProxy(f)) throw this.refusal('is a proxy, such as a mock function', 'Pass a plain function in its place.');
      throw this.refusal('is native code', 'Call it through its module or its object, inside an arrow function.');
    }
    const isConstructor = isConstructorFunction(f, text.code);
    const isClass = isConstructor || text.code.startsWith('(class');
    const ofPackage = isClass && this.packExport(findPrivateClass(f));
    if (ofPackage) return ofPackage;
    if (text.obstacle) throw this.refusal(text.obstacle, 'Copy what it needs into a local variable, and use that.');

    const variables = this.variablesOf(f, text.uses);
    if (text.hasImport) variables.set(IMPORT, importFor(f));
    if (isDriverOnly(f.prototype)) {
      for (const [name, value] of variables) if (isDriverOnly(value)) variables.set(name, DRIVER_ONLY);
    }
    this.uses.addFunction(text, variables);
    for (const use of this.op === 'setup' ? text.uses : []) {
      if (mayChange(use, variables.get(use.name))) this.changedBySetup.add(targetOf(use, variables.get(use.name)));
    }
    const isEager = (name: string): boolean => text.uses.some(use => use.name === name && use.isEager);
    const names = [...variables.keys()].sort((a, b) => Number(isEager(b)) - Number(isEager(a)));
    const inheritsByText = (!isConstructor && Object.getPrototypeOf(f)?.prototype) || Object.prototype;
    const inherits = isClass ? Object.getPrototypeOf(f.prototype) : inheritsByText;
    const beyondText = (holder: object): Property[] =>
      propertiesOf(
        holder,
        Reflect.ownKeys(holder).filter(key => isBeyondText(f, holder, key, text.code)),
        this.refToPart,
      );
    const node: FunctionNode = {
      code: text.code,
      isMethod: text.isMethod,
      name: String(f.name),
      position: positionOf(f),
      classId: isClass ? this.definer.defineClass(f) : undefined,
      names,
      values: names.map(name =>
        this.refTo(variables.get(name), { above: undefined, step: '', user: this.trail }, name),
      ),
      eager: names.filter(isEager).length,
      properties: beyondText(f),
      methods: isClass ? beyondText(f.prototype) : [],
      inherits: inherits === inheritsByText ? undefined : this.refTo(inherits, this.trail, '.prototype'),
    };
    return ['function', node];
  }

  private variablesOf(f: Callable, uses: readonly Use[]): Map<string, unknown> {
    try {
      return outerVariables(f, uses, this.op);
    } catch (error) {
      const helper = this.outermostVariable();
      if (!(error instanceof UserError) || error.code !== 'ASSIGNS_CAPTURED' || !helper) throw error;
      const variable = uses.find(({ assigns }) => assigns === 'variable')?.name;
      const hint = `${errors.makeItThere} ${error.hint}`;
      throw this.refusal(`assigns to the outer variable "${variable}"`, hint, error.code, helper);
    }
  }

  /** The variable of the given function that has led to the present value. Undefined for that function itself. */
  private outermostVariable(): Trail {
    let trail = this.trail;
    for (let each = trail; each; each = each.above ?? each.user) if (each.user && pathOf(each.user)) trail = each.user;
    return pathOf(trail) ? trail : undefined;
  }

  /** The outermost class instance that led to the present value, such as a library's parser. */
  private outermostInstance(): Trail {
    let found: Trail;
    for (let trail = this.trail; trail; trail = trail.above ?? trail.user) if (trail.isInstance) found = trail;
    return found;
  }

  private refusal(reason: string, hint: string, code = 'CANNOT_TRAVEL', subject = this.trail): UserError {
    const instance = this.outermostInstance();
    const [path, part] = [pathOf(instance ?? subject), pathOf(this.trail)];
    return new UserError(code, errors.cannotTravel(this.op, path, part === path ? undefined : part, reason), {
      hint: instance ? errors.makeItThere : hint,
    });
  }
}

function isRefusal(error: unknown): boolean {
  return error instanceof UserError && (error.code === 'CANNOT_TRAVEL' || error.code === 'ASSIGNS_CAPTURED');
}

function pathOf(end: Trail): string {
  let path = '';
  for (let trail = end; trail; trail = trail.above) path = trail.step + path;
  // Compiled code reaches an imported or exported name through a variable that the user has not written.
  return path.replace(/^(__vi(te_ssr)?_import_\d+__|import_\w+|exports)?\./, '');
}

function packSymbol(symbol: symbol): GraphNode {
  const name = symbol.description?.replace('Symbol.', '') ?? '';
  if (Reflect.get(Symbol, name) === symbol) return ['global', ['Symbol', name]];
  return ['symbol', symbol.description, Symbol.keyFor(symbol) !== undefined];
}
