import { blameConsumer } from '../base/blame.ts';
import { END, type Origins, type PullIterator } from '../base/iterators.ts';
import type { Pair } from '../base/types.ts';
import { Decoder } from '../serializer/decoder.ts';
import { Encoder } from '../serializer/encoder.ts';
import { hashNext } from './encoded-keys.ts';
import { asPair } from './pair-blocks.ts';
import type { Workspace } from './workspace.ts';

export const BATCH_SIZE = 64;
const MAX_KEY_BYTES = 16 * 1024;
const MAX_WAITING_STRING = 1024;

/**
 * Some pairs on their way into a table. A large table spends most of its time waiting for memory, and it can wait
 * for many keys at once. This is the one place where the engine reads ahead, so it notes where each pair came from.
 */
export class PairBatch<K, V> {
  size = 0;
  isLast = false;
  /** Key `i` lies in `keys` from `bounds[i]` to `bounds[i + 1]`. */
  readonly bounds = new Int32Array(BATCH_SIZE + 1);
  readonly hashes = new Int32Array(BATCH_SIZE);
  readonly values = new Array<V>(BATCH_SIZE).fill(undefined as V);
  private readonly encoder = new Encoder();
  keys = new Decoder<K>(this.encoder.buffer);
  private readonly origins = new Array<Origins>(BATCH_SIZE).fill(undefined);

  constructor(
    private readonly pairs: PullIterator<Pair<K, V>>,
    private readonly task: Workspace,
  ) {}

  /** Replaces the pairs with up to `limit` more. */
  refill(limit: number): void {
    this.encoder.length = 0;
    this.size = this.pullUpTo(limit);
    if (this.keys.buffer !== this.encoder.buffer) this.keys = new Decoder(this.encoder.buffer);
    const { keys, hashes, size } = this;
    keys.position = 0;
    for (let index = 0; index < size; index++) hashes[index] = hashNext(keys);
  }

  /** Notes that `error` was thrown over one of the pairs, and returns it. */
  blame(error: unknown, index: number): unknown {
    const isLatest = index === this.size - 1 && !this.isLast;
    const source = isLatest ? this.pairs : { origins: () => this.origins[index] };
    return blameConsumer(error, source, [this.keys.readAt(this.bounds[index]), this.values[index]]);
  }

  private pullUpTo(limit: number): number {
    const { pairs, encoder, bounds, values, origins, task } = this;
    let [recordsRead, input] = [-1, task.input];
    for (let count = 0; ; count++) {
      const pair = pairs.pull();
      if (pair === END) {
        this.isLast = true;
        return count;
      }
      try {
        encoder.write(asPair(pair)[0]);
      } catch (error) {
        throw blameConsumer(error, pairs, pair);
      }
      bounds[count + 1] = encoder.length;
      values[count] = pair[1];
      if (count + 1 === limit || !canWait(pair[1]) || encoder.length > MAX_KEY_BYTES) return count + 1;
      // The pairs that were made from one record have the same origins.
      const isSameRecord = recordsRead === task.metrics.recordsRead && input === task.input;
      origins[count] = isSameRecord ? origins[count - 1] : pairs.origins();
      recordsRead = task.metrics.recordsRead;
      input = task.input;
    }
  }
}

/** An object might be changed by whatever makes the next pair. */
function canWait(value: unknown): boolean {
  if (typeof value === 'string') return value.length <= MAX_WAITING_STRING;
  return typeof value !== 'object' || value === null;
}
