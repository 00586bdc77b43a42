// Where the user's classes keep the state of their instances.
import { isNative } from '../base/obstacles.ts';
import { kindOf } from '../serializer/kinds.ts';
import { classOf } from '../serializer/object-description.ts';
import { isPerProcess } from './per-process.ts';
import { isUsersFunction } from './state-places.ts';

interface ClassFacts {
  /** The text of the class and of the user's classes that it extends. */
  readonly text: string;
  /** The fields that a package's base class keeps are that package's own affair. */
  readonly extendsLibrary: boolean;
  /** The names of the WeakMaps in which it keeps the state of its instances. */
  readonly weakMaps: readonly string[];
}

const NO_CLASS: ClassFacts = { text: '', extendsLibrary: false, weakMaps: [] };
const KEEPS_IN_WEAK_MAP = /(?<![\w$.])([\w$]+)\.set\(\s*this\s*,/g;
const classFacts = new WeakMap<object, ClassFacts>();

/** The object's class and the classes that it extends, as far as they are the user's. */
export function usersClassesOf(value: object): object[] {
  const classes: object[] = [];
  for (let type = classOf(value); type && isUsersFunction(type); type = Object.getPrototypeOf(type)) classes.push(type);
  return classes;
}

/** A table may have a great many instances of one class, so its text is read once. */
export function factsOf(classes: readonly object[]): ClassFacts {
  if (classes.length === 0) return NO_CLASS;
  const facts = classFacts.get(classes[0]) ?? {
    text: classes.join(),
    extendsLibrary: !isNative(Object.getPrototypeOf(classes.at(-1))),
    weakMaps: Array.from(String(classes[0]).matchAll(KEEPS_IN_WEAK_MAP), ([, name]) => name),
  };
  classFacts.set(classes[0], facts);
  return facts;
}

/** Whether these fields are all the state of an instance, and are the same in every process. */
export function isOpenInstance(instance: object, keys: readonly string[]): boolean {
  const classes = usersClassesOf(instance);
  if (classes.length === 0 || kindOf(instance) !== 'object') return false;
  const { text, extendsLibrary, weakMaps } = factsOf(classes);
  if (extendsLibrary || weakMaps.length > 0 || text.includes('#')) return false;
  return !keys.some(key => isPerProcess(key, text, text));
}

export function keepsStateInWeakMap(instance: object): boolean {
  return Boolean(classFacts.get(classOf(instance) ?? Object)?.weakMaps.length);
}
