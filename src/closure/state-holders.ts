// Some objects cannot be copied, but their own methods can list and replace what they hold. Each executor keeps its own
// such object, and gives it the contents that the driver's has.
import { EventEmitter } from 'node:events';
import { isWeakMap, isWeakSet } from 'node:util/types';

export interface Holder<T = never> {
  holds(value: object): boolean;
  /** Keys and values in turn. A weak collection can only be asked about `candidates`. */
  list(value: T, candidates: Iterable<unknown>): unknown[];
  remove(value: T, key: unknown): void;
  add(value: T, key: unknown, item: unknown): void;
  /** Set for a collection that is commonly a cache: the method that fills it. */
  readonly filledBy?: string;
}

const holder = <T>(description: Holder<T>): Holder<object> => description as never;
const ONCE = 'once ';
const ALWAYS = 'on ';

export const HOLDERS = {
  headers: holder<Headers>({
    // Reading the global `Headers` would make Node load all of `fetch`.
    holds: value => Object.prototype.toString.call(value) === '[object Headers]',
    list: headers => [...headers].flat(),
    remove: (headers, name) => headers.delete(name as string),
    add: (headers, name, text) => headers.append(name as string, text as string),
  }),
  // A package's subclass, such as a pool or a stream, has listeners that belong to the connections of one process.
  emitter: holder<EventEmitter>({
    holds: value => Object.getPrototypeOf(value) === EventEmitter.prototype,
    list: emitter =>
      emitter.eventNames().flatMap(event => {
        if (typeof event !== 'string') return [];
        const listeners = emitter.listeners(event);
        return emitter
          .rawListeners(event)
          .flatMap((f, at) => [(f === listeners[at] ? ALWAYS : ONCE) + event, listeners[at]]);
      }),
    remove: (emitter, key) => emitter.removeAllListeners(eventOf(key)),
    add: (emitter, key, f) => emitter[String(key).startsWith(ONCE) ? 'once' : 'on'](eventOf(key), f as () => void),
  }),
  weakMap: holder<WeakMap<object, unknown>>({
    holds: isWeakMap,
    list: (map, keys) => [...keys].flatMap(key => (map.has(key as object) ? [key, map.get(key as object)] : [])),
    remove: (map, key) => map.delete(key as object),
    add: (map, key, item) => map.set(key as object, item),
    filledBy: 'set',
  }),
  weakSet: holder<WeakSet<object>>({
    holds: isWeakSet,
    list: (set, keys) => [...keys].flatMap(key => (set.has(key as object) ? [key, true] : [])),
    remove: (set, key) => set.delete(key as object),
    add: (set, key) => set.add(key as object),
    filledBy: 'add',
  }),
  /** A package's class with the methods of a Map, such as `LRUCache`. */
  mapLike: holder<Map<unknown, unknown>>({
    holds: value => ['get', 'set', 'has', 'delete', 'entries', 'size', Symbol.iterator].every(name => name in value),
    list: map => [...map].flat(),
    remove: (map, key) => map.delete(key),
    add: (map, key, item) => map.set(key, item),
    filledBy: 'set',
  }),
};

export type HolderName = keyof typeof HOLDERS;

export function holderOf(value: object): HolderName | undefined {
  return (Object.keys(HOLDERS) as HolderName[]).find(name => HOLDERS[name].holds(value));
}

/** Returns whether the object has these items afterwards. */
export function setHeldItems(name: HolderName, own: object, items: readonly unknown[], known: unknown[]): boolean {
  const { list, remove, add } = HOLDERS[name];
  const pairs = pairsOf(items);
  const candidates = new Set([...pairs.map(([key]) => key), ...known]);
  const hasItems = (): boolean => {
    const present = list(own, candidates);
    return present.length === items.length && present.every((item, at) => Object.is(item, items[at]));
  };
  // An LRU cache lists first what was added last.
  for (const order of [pairs, pairs.toReversed()]) {
    if (hasItems()) return true;
    for (const [key] of pairsOf(list(own, candidates))) remove(own, key);
    for (const [key, item] of order) add(own, key, item);
  }
  return hasItems();
}

function pairsOf(items: readonly unknown[]): unknown[][] {
  return Array.from({ length: items.length / 2 }, (_, at) => items.slice(2 * at, 2 * at + 2));
}

function eventOf(key: unknown): string {
  return String(key).slice(String(key).indexOf(' ') + 1);
}
