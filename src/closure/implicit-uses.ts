// Finds what a function needs apart from its outer variables: `globalThis.rate`, a patched `Array.prototype.sum`, the
// class of an element whose method it calls, or a module that it loads. These are found by the names in its text.
import { environment, isBuiltin } from '../base/machine.ts';
import { globalsBySymbol, globalsNamed, nameOfPatch, type Patch, patchesNamed } from './built-ins.ts';
import type { FunctionText } from './function-text.ts';
import type { Callable } from './graph.ts';
import { latestVersion, type ModuleExport, type ModuleSource, moduleKey } from './modules.ts';
import { mayChange, warnOfChange } from './outer-variables.ts';
import { ownFile } from './own-files.ts';

/** JavaScript calls these methods implicitly, so a function may need them without naming them. */
const CALLED_UNNAMED = ['toString', 'toJSON', 'valueOf'];
const ASKS_FOR_PARTITION = ['partitionId', 'getPartitionId', 'numPartitions'];
const WORD = /[\w$\u0080-\uffff]+/g;
const GLOBAL_PROPERTY = /\bglobal(?:This)?(?: as [^)]+\))?\??\.([\w$]+)/g;
const ENVIRONMENT_VARIABLE = /\bprocess\.env(?:\.|\[['"])(\w+)/g;
const LOADED = { require: /\brequire\(\s*['"]([^'"]+)['"]\s*\)/g, import: /\b__import\(\s*['"]([^'"]+)['"]\s*\)/g };

/**
 * Called for each captured value, with the method that was given it, the code of its functions, and the exports that
 * they use.
 */
export const useListeners = new Set<(op: string, code: readonly string[], used: readonly ModuleExport[]) => void>();

export interface Need {
  readonly need: Patch | Callable;
  /** False if the name may mean something else. */
  readonly isCertain: boolean;
}

export class ImplicitUses {
  private readonly code: string[] = [];
  private readonly words = new Set<string>();
  /** The names of globals that may be read, each with whether it certainly is. */
  private readonly globals = new Map<string, boolean>();
  private readonly sources = new Map<string, ModuleSource>();
  private readonly exports: ModuleExport[] = [];
  private readonly loaders: Omit<ModuleSource, 'specifier'>[] = [];
  private keepsState = false;
  private usesEveryGlobal = false;

  constructor(private readonly op: string) {
    for (const word of CALLED_UNNAMED) this.words.add(word);
  }

  addFunction({ code, uses }: FunctionText, variables: ReadonlyMap<string, unknown>): void {
    this.code.push(code);
    this.addWords(code);
    this.keepsState ||= uses.some(use => mayChange(use, variables.get(use.name)));
    for (const { name, path, method, assigned } of uses) {
      if ((name !== 'globalThis' && name !== 'global') || variables.has(name)) continue;
      const property = path[0] ?? method ?? assigned;
      if (property === undefined) this.addEveryGlobal();
      else this.globals.set(property, true);
      if (assigned && globalsNamed([property as string]).length > 0) warnOfChange(`${name}.${property}`, this.op);
    }
  }

  /** For a function that uses `globalThis` as a whole. Node's modules, which the shell offers as globals, are left unloaded. */
  addEveryGlobal(): void {
    this.usesEveryGlobal = true;
    for (const name of Object.keys(globalThis)) if (!isBuiltin(name)) this.mayReadGlobal(name);
  }

  addExport({ source, name }: ModuleExport): void {
    this.exports.push({ source, name });
    if (this.sources.size === this.sources.set(moduleKey(source), source).size) return;
    for (const version of source.version?.files ?? []) {
      const text = version.file.endsWith('.json') ? '' : (ownFile(version)?.text ?? '');
      this.addWords(text);
      for (const [, name] of text.matchAll(GLOBAL_PROPERTY)) this.globals.set(name, true);
    }
  }

  addLoader(place: Omit<ModuleSource, 'specifier'>): void {
    this.loaders.push(place);
  }

  /**
   * Yields the globals, patches and classes that the functions need. Packing one may add functions, and their needs
   * are yielded too.
   */
  *needs(knownClasses: Iterable<Callable>): Iterable<Need> {
    const classes = [...knownClasses];
    const given = new Set<unknown>();
    for (let size = -1; size < given.size; ) {
      size = given.size;
      for (const request of this.loadedByTasks()) this.addExport({ source: latestVersion(request) });
      const isCalled = ({ prototype }: Callable): boolean =>
        Object.getOwnPropertyNames(prototype).some(name => name !== 'constructor' && this.words.has(name));
      for (const need of [
        ...globalsNamed(this.globals.keys()),
        ...(this.usesEveryGlobal ? globalsBySymbol() : []),
        ...patchesNamed(this.words),
        ...classes.filter(isCalled),
      ]) {
        const isClass = typeof need === 'function';
        if (given.size === given.add(isClass ? need : nameOfPatch(need)).size) continue;
        yield {
          need,
          isCertain: !isClass && need.holder === globalThis && this.globals.get(String(need.key)) === true,
        };
      }
    }
  }

  /** The modules that the functions use. Call this after everything has been packed. */
  modules(): ModuleSource[] {
    for (const listener of useListeners) listener(this.op, this.code, this.exports);
    return [...this.sources.values()];
  }

  dependOnTheirTask(): boolean {
    return this.keepsState || ASKS_FOR_PARTITION.some(word => this.words.has(word));
  }

  environment(): string[] {
    return [...new Set(this.matches(ENVIRONMENT_VARIABLE))].filter(name => name in environment());
  }

  /** What the functions name in `import()` and `require()`. */
  loadedByTasks(): ModuleSource[] {
    return this.loaders.flatMap(place => this.matches(LOADED[place.kind]).map(specifier => ({ ...place, specifier })));
  }

  private addWords(text: string): void {
    for (const word of text.match(WORD) ?? []) this.words.add(word);
  }

  private mayReadGlobal(name: string): void {
    if (!this.globals.has(name)) this.globals.set(name, false);
  }

  private matches(pattern: RegExp): string[] {
    return this.code.flatMap(code => Array.from(code.matchAll(pattern), match => match[1]));
  }
}
