import { EventEmitter } from 'node:events';
import { isBuiltInClass } from './built-ins.ts';

const USES_PRIVATE_STATE = /\bthis\.#\w|^\s*#\w+\s*[=;]/m;

const verdicts = new WeakMap<object, string | undefined>();

/** Why an object's own fields are not all of it, in words that can follow "is". Undefined if they are. */
export function whyNotCopyable(instance: object): string | undefined {
  const prototype = Object.getPrototypeOf(instance);
  if (!verdicts.has(prototype)) verdicts.set(prototype, findObstacle(instance));
  return verdicts.get(prototype);
}

function findObstacle(instance: object): string | undefined {
  const name = instance.constructor?.name || 'object';
  if (instance instanceof Promise) return 'a promise';
  if ('next' in instance && Symbol.iterator in instance) return 'an iterator, which can be read only where it was made';
  const isOpen = instance instanceof EventEmitter && ('fd' in instance || '_handle' in instance || 'pipe' in instance);
  if (isOpen) return `an open ${name}, which belongs to one process`;
  if (
    isBuiltInClass(instance.constructor) ||
    /^\[object (Intl|WebAssembly)\./.test(Object.prototype.toString.call(instance))
  ) {
    return `a ${name}, whose state cannot be copied`;
  }
  for (let type = instance.constructor; typeof type === 'function'; type = Object.getPrototypeOf(type)) {
    if (USES_PRIVATE_STATE.test(Function.prototype.toString.call(type))) return `a ${name}, which has #private fields`;
  }
  return undefined;
}
