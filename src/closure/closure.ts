import { travelsByName } from '../serializer/registry.ts';
import { packValue, unpackValue } from './definitions.ts';

/**
 * A snapshot of a value that can be sent to another process. A function in it goes as its text, with copies of just
 * the outer variables that it uses. This is what Spark's `ClosureCleaner` and Java serialization do together.
 */
export class Closure<T> {
  private constructor(private readonly bytes: Uint8Array) {}

  /** Refuses, by name, whatever cannot travel. `op` is the method that was given the value. */
  static capture<T>(value: T, op: string): Closure<T> {
    return new Closure(packValue(value, op));
  }

  /** A fresh copy, which its user may change. */
  open(): T {
    return unpackValue(this.bytes) as T;
  }
}

travelsByName('Closure', Closure);
