import { type BatchRows, batchRowsOf } from '../../columns/batch-rows.ts';
import { blameConsumer } from '../../core/support/blame.ts';
import { END, type PullIterator } from '../../core/support/iterators.ts';
import type { ByteBuffer } from './byte-buffer.ts';

/** An iterator may offer this, if it has elements as the text that `JSON.stringify` would make of them. */
export interface JsonTexts {
  /** Moves past as many such elements as come next, and adds a line for each until `out` has the length `limit`. */
  copyJsonLines(out: ByteBuffer, limit: number): number;
}

/** What a format does with the elements of one part. */
interface RowConsumer {
  add(element: unknown): void;
  /**
   * Adds some of the rows that are left in a batch, straight from their columns, and moves `rows.next` past them. It may
   * add none. If it throws, `rows.next` is just past the row at fault.
   */
  addRows?(rows: BatchRows): void;
  /** The same for elements that are stored as the lines that it would write. Returns how many it has added. */
  addTexts?(texts: JsonTexts): number;
  isFull(): boolean;
  flush(): void;
}

/** Gives all elements to `consumer`, and counts them. What it throws is reported with the element and its place in the input. */
export function consume(elements: PullIterator<unknown>, consumer: RowConsumer): number {
  const rows = consumer.addRows && batchRowsOf(elements);
  const texts = 'copyJsonLines' in elements ? (elements as JsonTexts) : undefined;
  let count = 0;
  for (let element = elements.pull(); element !== END; element = elements.pull()) {
    try {
      consumer.add(element);
    } catch (error) {
      throw blameConsumer(error, elements, element);
    }
    count += 1 + ((texts && consumer.addTexts?.(texts)) ?? 0);
    if (rows && !rows.isUsedUp && !consumer.isFull()) {
      const first = rows.next;
      try {
        consumer.addRows?.(rows);
      } catch (error) {
        throw blameConsumer(error, elements, rows.rowAt(rows.next - 1));
      }
      count += rows.next - first;
    }
    if (consumer.isFull()) consumer.flush();
  }
  consumer.flush();
  return count;
}
