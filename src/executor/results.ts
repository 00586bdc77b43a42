import { END, type PullIterator } from '../base/iterators.ts';
import { Encoder } from '../serializer/encoder.ts';

const BLOCK_SIZE = 64 * 1024;

/**
 * Encodes a task's results and sends them on in blocks, so that an executor never holds a whole result. Returns
 * the last, unfilled block. An `eager` task starts with tiny blocks, so that `| head` has its lines at once.
 */
export function sendResults(
  results: PullIterator<unknown>,
  eager: boolean,
  send: (block: Uint8Array) => void,
): Uint8Array | undefined {
  const encoder = new Encoder();
  let blockSize = eager ? 1 : BLOCK_SIZE;
  for (let result = results.pull(); result !== END; result = results.pull()) {
    encoder.write(result);
    if (encoder.length < blockSize) continue;
    send(encoder.take());
    blockSize = Math.min(2 * blockSize, BLOCK_SIZE);
  }
  return encoder.length > 0 ? encoder.take() : undefined;
}
