// Elements are copied between a task's thread and its async thread, as they are in a shuffle.
import { UserError } from '../../core/support/errors.ts';
import { travelsByName } from '../../core/support/registry.ts';
import type { Encoder } from '../../serializer/encoder.ts';

/** A placeholder for a value on the other thread. It prints as that value would. */
export class Shown {
  constructor(private readonly text: string) {}

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.text;
  }
}

travelsByName('Shown', Shown);

const HINTS = {
  in: 'Elements are copied on their way into an async function. Make this value inside the function.',
  out:
    'Elements are copied on their way out of an async function. Await what you need first, as in ' +
    '`await response.text()`, or make the next step async too: neighbouring async steps pass their elements as they are. ' +
    'The results of a step that is persisted, or that one action reads twice, are always copied.',
};

/** Writes all of `value`, or else nothing. */
export function writeCrossing(encoder: Encoder, value: unknown, way: keyof typeof HINTS): void {
  const { length } = encoder;
  try {
    encoder.write(value);
  } catch (error) {
    encoder.length = length;
    throw error instanceof UserError ? new UserError(error.code, error.message, { hint: HINTS[way] }) : error;
  }
}
