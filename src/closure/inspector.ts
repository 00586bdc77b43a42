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
const objectGroup = 'tsshell';

const scripts = new Map<string, string>();
let session: Session | undefined;

/** The variables around a function as they are now, the innermost scope first and `globalThis` last. */
export function scopesOf(f: object): Scope[] {
  const [scopes = []] = hiddenProperties(f, ['[[Scopes]]']) as [ArrayLike<{ object: Scope }>?];
  return Array.from(scopes, ({ object }) => object);
}

/** The text of the script that has a function, divided where the function starts. */
export function sourceAround(f: object): [above: string, below: string] {
  const { scriptId, lineNumber = 0, columnNumber = 0 } = locationOf(f) ?? {};
  post('Debugger.enable', {});
  const { scriptSource } = post<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId });
  post('Debugger.disable', {});
  const start = scriptSource.split('\n', lineNumber).join('\n').length + columnNumber;
  return [scriptSource.slice(0, start), scriptSource.slice(start)];
}

/** The named function expression around `f` that has this name. `scopesOf` does not list such a name. */
export function enclosingFunctionOf(f: object, name: string): unknown {
  const declarations = sourceAround(f)[0].matchAll(/\bfunction\b[\s*]*([\w$]+)/g);
  if (![...declarations].some(match => match[1] === name)) return undefined;
  return whilePausedIn(f, ({ callFrameId }) => {
    const expression = `typeof ${name} === 'function' ? ${name} : undefined`;
    return localOf(post<{ result: Remote }>('Debugger.evaluateOnCallFrame', { callFrameId, expression }).result);
  });
}

/** What `bind` was called on and with, if that is how the function was made. */
export function boundPartsOf(f: object): unknown[] | undefined {
  const [target, self, args] = hiddenProperties(f, ['[[TargetFunction]]', '[[BoundThis]]', '[[BoundArgs]]']);
  return target ? [target, self, ...(args as unknown[])] : undefined;
}

/** The target and the handler of a Proxy. No trap runs. */
export function proxiedPartsOf(proxy: object): unknown[] {
  return hiddenProperties(proxy, ['[[Target]]', '[[Handler]]']);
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

/** Assigns to an outer variable of a function, even to a constant. An import stays as it is. */
export function setVariable(f: object, variableName: string, value: unknown): void {
  whilePausedIn(f, ({ callFrameId, scopeChain }) => {
    const { objectId, value: primitive, unserializableValue } = remoteOf(value);
    const newValue = { objectId, value: primitive, unserializableValue };
    for (const [scopeNumber, { type }] of scopeChain.entries()) {
      if (type === 'local' || type === 'global') continue;
      if (!send('Debugger.setVariableValue', { callFrameId, scopeNumber, variableName, newValue }).error) return;
    }
  });
}

/**
 * The debugger can do some things only in a paused call. So the function is called with a breakpoint at its start, and
 * the call is ended there, before any of its body has run.
 */
function whilePausedIn<Result>(f: object, action: (frame: Debugger.CallFrame) => Result): Result | undefined {
  const isClass = Function.prototype.toString.call(f).startsWith('class');
  const method = isClass ? methodOf(f) : f;
  let result: Result | undefined;
  const act = ({ params }: { params: Debugger.PausedEventDataType }): void => {
    try {
      result = action(params.callFrames[0]);
    } finally {
      post('Debugger.resume', { terminateOnResume: true });
    }
  };
  post('Debugger.enable', {});
  session?.once('Debugger.paused', act);
  try {
    post('Debugger.setBreakpointOnFunctionCall', { objectId: remoteOf(method ?? f).objectId });
    // With a time-out, V8 lets the caller go on after the call has been ended. A generator starts only in `next`.
    send('Runtime.evaluate', { expression: method ? `(0, ${IN_SLOT})()?.next?.()` : `new ${IN_SLOT}()`, timeout: 1e9 });
    return result;
  } finally {
    session?.off('Debugger.paused', act);
    post('Debugger.disable', {});
    release();
  }
}

/** A constructor initializes the fields before it reaches a breakpoint, so it is better to pause in a method. */
function methodOf(type: object): object | undefined {
  const text = Function.prototype.toString.call(type);
  return [type, Reflect.get(type, 'prototype')]
    .flatMap(holder => Object.values(Object.getOwnPropertyDescriptors(holder)))
    .map(({ value, get }) => get ?? value)
    .find(each => typeof each === 'function' && each !== type && text.includes(String(each)));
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

/** V8 allows this outside the class in any paused call. Its `replMode` does too, but a late reply there can crash Node. */
export function setPrivateField(object: object, name: string, value: unknown): void {
  const assign = ({ callFrameId }: Debugger.CallFrame): void => {
    slot[SLOT] = [object, value];
    post('Debugger.evaluateOnCallFrame', { callFrameId, expression: `void (${IN_SLOT}[0].${name} = ${IN_SLOT}[1])` });
  };
  whilePausedIn(() => undefined, assign);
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
