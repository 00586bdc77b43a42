// A module may hold a table of many thousands of objects. Describing them for every job would be slow, and seeing that
// they have not changed is quick.
import { KINDS, type KindName } from '../serializer/kinds.ts';

/** Remembers the prototype, the fields and the items of some objects. They must have no getters or private fields. */
export class DataWatch {
  private readonly objects: object[] = [];
  private readonly kinds: KindName[] = [];
  private readonly seen: unknown[] = [];

  add(object: object, kind: KindName): void {
    this.objects.push(object);
    this.kinds.push(kind);
    visitParts(object, kind, part => this.seen.push(part));
  }

  isUnchanged(): boolean {
    let [at, isSame] = [0, true];
    const compare = (part: unknown): void => {
      if (!Object.is(part, this.seen[at++])) isSame = false;
    };
    for (let index = 0; isSame && index < this.objects.length; index++)
      visitParts(this.objects[index], this.kinds[index], compare);
    return isSame;
  }
}

function visitParts(object: object, kind: KindName, visit: (part: unknown) => void): void {
  const keys = (KINDS[kind].keys ?? Object.getOwnPropertyNames)(object);
  const items = kind === 'array' ? (object as unknown[]) : (KINDS[kind].contents?.(object) ?? []);
  visit(Object.getPrototypeOf(object));
  visit(keys.length);
  visit(items.length);
  for (const key of keys) {
    visit(key);
    visit(Object.getOwnPropertyDescriptor(object, key)?.value);
  }
  for (const item of items) visit(item);
}
