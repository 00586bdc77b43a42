// JavaScript gives no way to see the variables that a function has closed over, but V8's debugger does. The session
// is inside this process, so it opens no port and answers at once.
import type { Debugger, Session } from 'node:inspector';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mainGlobal } from '../base/contexts.ts';
import { loadLibrary } from '../base/installation.ts';

type Scope = Record<string, unknown>;
type Remote = { objectId?: string; value?: unknown; unserializableValue?: string };
type Property = { name: string; value?: Remote };

const SLOT = Symbol.for('tsshell.inspected');
const slot = mainGlobal as { [SLOT]?: unknown };
const IN_SLOT = `globalThis[Symbol.for('${SLOT.description}')]`;
const DECLARATION = /\b(const|class|let|var)\s+([\w$]+)(\s*=(?!\s*(?:undefined|void 0)))?/g;
const objectGroup = 'tsshell';

const scripts = new Map<string, string>();
let session: Session | undefined;

/** The variables around a function as they are now, the innermost scope first and `globalThis` last. */
export function scopesOf(f: object): Scope[] {
  const [scopes = []] = hiddenProperties(f, ['[[Scopes]]']) as [ArrayLike<{ object: Scope }>?];
  return Array.from(scopes, ({ object }) => object);
}

/**
 * Whether a local variable around a function can only have been undefined before its declaration had run. That holds for
 * a constant, and for a `let` that gets a value where it is declared, below the function. V8 does not say how a variable
 * was declared, so every declaration of the name in the file must be of these kinds.
 */
export function isDeclaredWithValue(f: object, name: string): boolean {
  const { scriptId, lineNumber = 0, columnNumber = 0 } = locationOf(f) ?? {};
  post('Debugger.enable', {});
  const { scriptSource } = post<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId });
  post('Debugger.disable', {});
  const start = scriptSource.split('\n', lineNumber).join('\n').length + columnNumber;
  const declarations = [...scriptSource.matchAll(DECLARATION)].filter(match => match[2] === name);
  const hasValue = ({ 1: kind, 3: initializer, index }: RegExpExecArray): boolean =>
    kind === 'const' || kind === 'class' || (kind === 'let' && initializer !== undefined && index > start);
  return declarations.length > 0 && declarations.every(hasValue);
}

/** What `bind` was called on and with, if that is how the function was made. */
export function boundPartsOf(f: object): unknown[] | undefined {
  const [target, self, args] = hiddenProperties(f, ['[[TargetFunction]]', '[[BoundThis]]', '[[BoundArgs]]']);
  return target ? [target, self, ...(args as unknown[])] : undefined;
}

/** Where a function is written. A bound or native function has no location. */
export function locationOf(f: object): Debugger.Location | undefined {
  return hiddenProperties(f, ['[[FunctionLocation]]'])[0] as Debugger.Location | undefined;
}

/** Calls `body` so that no breakpoint stops in it. */
export function withoutBreakpoints<Result>(body: () => Result): Result {
  const outcome: { result?: Result; error?: unknown } = {};
  slot[SLOT] = () => {
    try {
      outcome.result = body();
    } catch (error) {
      outcome.error = error;
    }
  };
  post('Runtime.evaluate', { expression: `${IN_SLOT}()`, disableBreaks: true });
  delete slot[SLOT];
  if ('error' in outcome) throw outcome.error;
  return outcome.result as Result;
}

/** The file in which a function is written. */
export function fileOf(f: object): string | undefined {
  const script = scriptOf(f);
  return isAbsolute(script) ? script : undefined;
}

/** The path or name of a function's script. For a new script, V8 lists them all, which takes a few milliseconds. */
export function scriptOf(f: object): string {
  const id = locationOf(f)?.scriptId;
  if (id === undefined) return '';
  const listener = ({ params: { scriptId, url } }: { params: { scriptId: string; url: string } }): void => {
    scripts.set(scriptId, url);
  };
  if (!scripts.has(id)) {
    session?.on('Debugger.scriptParsed', listener);
    post('Debugger.enable', {});
    post('Debugger.disable', {});
    session?.off('Debugger.scriptParsed', listener);
  }
  const url = scripts.get(id) ?? '';
  return url.startsWith('file:') ? fileURLToPath(url) : url;
}

/**
 * Assigns to an outer variable of a function, even to a constant. The debugger can do that only in a paused call. So
 * the function is called with a breakpoint at its start, and the call is ended there, before its body has run.
 */
export function setVariable(f: object, variableName: string, value: unknown): void {
  const isClass = Function.prototype.toString.call(f).startsWith('class');
  // A constructor initializes the fields before it reaches a breakpoint, so a method is called if there is one.
  const members = isClass ? [f, Reflect.get(f, 'prototype')].map(Object.getOwnPropertyDescriptors) : [];
  const method = members
    .flatMap(Object.values)
    .map(({ value, get }) => get ?? value)
    .find(each => typeof each === 'function' && each !== f && String(f).includes(String(each)));
  const { objectId, value: primitive, unserializableValue } = remoteOf(value);
  const newValue = { objectId, value: primitive, unserializableValue };
  const assign = ({ params: { callFrames } }: { params: Debugger.PausedEventDataType }): void => {
    const { callFrameId, scopeChain } = callFrames[0];
    const assignsIn = ({ type }: Debugger.Scope, scopeNumber: number): boolean =>
      type !== 'local' &&
      type !== 'global' &&
      !send('Debugger.setVariableValue', { callFrameId, scopeNumber, variableName, newValue }).error;
    scopeChain.some(assignsIn);
    post('Debugger.resume', { terminateOnResume: true });
  };
  post('Debugger.enable', {});
  session?.once('Debugger.paused', assign);
  try {
    if (send('Debugger.setBreakpointOnFunctionCall', { objectId: remoteOf(method ?? f).objectId }).error) return;
    // With a time-out, V8 lets the caller go on after the call has been ended. A generator starts only in `next`.
    const expression = isClass && !method ? `new ${IN_SLOT}()` : `(0, ${IN_SLOT})()?.next?.()`;
    send('Runtime.evaluate', { expression, timeout: 600_000 });
  } finally {
    session?.off('Debugger.paused', assign);
    post('Debugger.disable', {});
    release();
  }
}

/** The #private fields of an object or a class, by name. */
export function privateFieldsOf(object: object): Map<string, unknown> {
  try {
    const { privateProperties = [] } = propertiesOf(object);
    return new Map(privateProperties.flatMap(({ name, value }) => (value ? [[name, localOf(value)]] : [])));
  } finally {
    release();
  }
}

/** In the mode of a debugger's console, V8 allows this outside the class. */
export function setPrivateField(object: object, name: string, value: unknown): void {
  slot[SLOT] = [object, value];
  post('Runtime.evaluate', { expression: `void (${IN_SLOT}[0].${name} = ${IN_SLOT}[1])`, replMode: true, objectGroup });
  release();
}

function hiddenProperties(f: object, names: readonly string[]): unknown[] {
  try {
    const { internalProperties = [] } = propertiesOf(f);
    return names.map(wanted => localOf(internalProperties.find(({ name }) => name === wanted)?.value ?? {}));
  } finally {
    release();
  }
}

function propertiesOf(object: object): { internalProperties?: Property[]; privateProperties?: Property[] } {
  return post('Runtime.getProperties', { objectId: remoteOf(object).objectId, ownProperties: true });
}

/** The debugger's handle for a value. The value stays in the slot until `release`. */
function remoteOf(value: unknown): Remote {
  slot[SLOT] = value;
  return post<{ result: Remote }>('Runtime.evaluate', { expression: IN_SLOT, objectGroup }).result;
}

function localOf({ objectId, value, unserializableValue }: Remote): unknown {
  if (unserializableValue?.endsWith('n')) return BigInt(unserializableValue.slice(0, -1));
  if (objectId === undefined) return unserializableValue === undefined ? value : Number(unserializableValue);
  post('Runtime.callFunctionOn', { objectId, functionDeclaration: `function () { 'use strict'; ${IN_SLOT} = this; }` });
  return slot[SLOT];
}

function release(): void {
  delete slot[SLOT];
  post('Runtime.releaseObjectGroup', { objectGroup });
}

function post<Reply>(method: string, parameters: object): Reply {
  const { error, reply } = send(method, parameters);
  if (error) throw error;
  return reply as Reply;
}

function send(method: string, parameters: object): { error?: Error | null; reply?: object } {
  if (!session) {
    session = new (loadLibrary<typeof import('node:inspector')>('node:inspector').Session)();
    session.connect();
  }
  let answer: { error: Error | null; reply?: object } | undefined;
  session.post(method, parameters, (error, reply) => {
    answer = { error, reply };
  });
  return answer ?? {};
}
