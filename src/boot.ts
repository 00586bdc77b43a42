// Loads the bundle, in a fraction of the time that `require` would take. Every process of ours starts here.
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, readSync, renameSync, writeFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/** The build puts a hash of the bundle here. */
declare const BUNDLE_HASH: string;

/** These take milliseconds to load, and most runs need few of them. */
const LOADED_ON_USE =
  /^node:(child_process|crypto|diagnostics_channel|os|process|readline|string_decoder|timers\/promises|tty|worker_threads)$/;

const require = createRequire(import.meta.url);
const file = require.resolve('./tsshell.cjs');
/** V8 takes only code that was compiled by its own version, under the same flags. An executor has its own. */
const flags = process.execArgv.length > 0 ? 'flagged' : 'plain';
/** A command that runs its tasks inline needs an executor's code too, which would slow the start of the others. */
const kind = Reflect.get(globalThis, Symbol.for('tsshell.startsInline')) ? `${flags}-inline` : flags;
const cacheFile = join(dirname(file), 'cache', `${BUNDLE_HASH}-${process.version}-${kind}`);
/**
 * Compiled code names its file in every stack frame, so a cache ends with that name and serves no other copy.
 * The code comes first, because V8 would copy it if it did not start at an aligned address.
 */
const cacheTrailer = Buffer.from(`\0${file}`);

const required = new Map<string, unknown>();
let unsaved: { script: Script; timer: NodeJS.Timeout } | undefined;

function load(): typeof import('./bundle.ts') {
  const bytes = readFileSync(file);
  const source = bytes.toString('latin1');
  const cachedData = unlessItFails(() => readCode(bytes));
  // Run as a script, the file evaluates to the function that is its module. The build has wrapped it in that.
  const script = new Script(source, { filename: file, cachedData });
  const module = new Module(file);
  script.runInThisContext()(module, requireOnUse, file);
  if (!cachedData || script.cachedDataRejected) saveLater(script);
  return module.exports;
}

/** It overwrites `spare` if the cache fits, because touching fresh memory takes longer than reading the file. */
function readCode(spare: Buffer): Buffer | undefined {
  const fd = openSync(cacheFile, 'r');
  const cache = fstatSync(fd).size <= spare.length ? spare.subarray(0, readSync(fd, spare)) : readFileSync(fd);
  closeSync(fd);
  return cacheTrailer.equals(cache.subarray(-cacheTrailer.length))
    ? cache.subarray(0, -cacheTrailer.length)
    : undefined;
}

/** Each source file in the bundle asks again for the modules that it imports, so the answers are remembered. */
function requireOnUse(name: string): unknown {
  if (!required.has(name)) required.set(name, LOADED_ON_USE.test(name) ? standInFor(name) : require(name));
  return required.get(name);
}

/** An object that loads a module when one of its members is first read. */
function standInFor(name: string): object {
  let loaded: Record<PropertyKey, unknown> | undefined;
  const get = (_: object, member: PropertyKey): unknown => {
    loaded ??= require(name);
    return loaded?.[member];
  };
  return new Proxy({}, { get });
}

/** When the functions that a job needs have been compiled too. */
function saveLater(script: Script): void {
  unsaved = { script, timer: setTimeout(saveNow, 10).unref() };
  process.on('exit', saveNow);
}

/** An executor may wait long for its first task, and never exits: it is killed. So it says itself when to save. */
export function saveOnCall(): () => void {
  clearTimeout(unsaved?.timer);
  return saveNow;
}

function saveNow(): void {
  if (!unsaved) return;
  const { script } = unsaved;
  unsaved = undefined;
  process.off('exit', saveNow);
  unlessItFails(() => saveCode(script));
}

/** Beside the bundle, as Python does. Where that may not be written to, every start compiles. */
function saveCode(script: Script): void {
  const unfinished = `${cacheFile}.${process.pid}`;
  mkdirSync(dirname(cacheFile), { recursive: true });
  writeFileSync(unfinished, Buffer.concat([script.createCachedData(), cacheTrailer]));
  renameSync(unfinished, cacheFile);
}

function unlessItFails<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Node looks for a source map only in what it loads itself. */
const wantsSourceMap = `${process.execArgv} ${process.env.NODE_OPTIONS}`.includes('--enable-source-maps');

/** Jest runs each test in a `vm` context with its own `Object`, `Map` and so on. The engine must use the same ones. */
const isInSandbox = !(Script instanceof Function);

export const bundle: typeof import('./bundle.ts') = wantsSourceMap || isInSandbox ? require(file) : load();
