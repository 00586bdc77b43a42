import { HashPartitioner, type Partitioner } from '../../rdd/partitioner.ts';
import * as Tag from '../../serializer/tags.ts';
import { PairBatch } from '../../shuffle/packed/pair-batch.ts';
import { MAX_FIELDS } from './arena.ts';
import type { Collector } from './pipeline-iterator.ts';
import type { Sheet } from './sheet.ts';

const SHORT_STRING = Tag.SMALL_INT - Tag.SHORT_LATIN1;

/** A batch of pairs that compiled code fills straight from its sheets, without making the strings. */
export class SpanBatch extends PairBatch implements Collector {
  private readonly isHashed: boolean;

  /** Pairs that are not on their way to a shuffle's blocks all stay in one partition. */
  constructor(readonly partitioner: Partitioner = new HashPartitioner(1)) {
    super(2 * MAX_FIELDS);
    this.isHashed = partitioner instanceof HashPartitioner;
  }

  beginArray(length: number): void {
    this.writeArrayHeader(length);
  }

  beginObject(size: number): void {
    this.writeHeader(Tag.OBJECT, size);
  }

  /** As `write(sheet.text.slice(start, end))`. */
  writeSpan(sheet: Sheet, start: number, end: number): void {
    const count = end - start;
    this.reserve(2 * SHORT_STRING + 16);
    const { buffer, length } = this;
    if (count >= SHORT_STRING) this.writeLongSpan(sheet, start, end);
    else if (sheet.isWide && sheet.isBeyondLatin1(start, end)) {
      buffer[length] = Tag.UTF16;
      buffer[length + 1] = count;
      this.copyRoughly(sheet.view, sheet.unitsAt + 2 * start, 2 * count, length + 2);
    } else {
      buffer[length] = Tag.SHORT_LATIN1 + count;
      this.copyRoughly(sheet.view, start, count, length + 1);
    }
  }

  partitionOfSpan(sheet: Sheet, start: number, end: number): number {
    const { partitioner } = this;
    if (!this.isHashed || sheet.isWide) return partitioner.getPartition(sheet.text.slice(start, end));
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + sheet.bytes[at]) | 0;
    // A whole number is its own hash.
    return partitioner.getPartition(hash);
  }

  private writeLongSpan(sheet: Sheet, start: number, end: number): void {
    if (sheet.isWide) this.writeString(sheet.text.slice(start, end));
    else {
      this.writeHeader(Tag.LATIN1, end - start);
      this.copy(sheet.view, start, end);
    }
  }

  /** Copies twelve bytes at a time. What is too much is written over next, and most words take no second turn. */
  private copyRoughly(source: DataView, from: number, count: number, to: number): void {
    const { view } = this;
    let done = 0;
    do {
      view.setInt32(to + done, source.getInt32(from + done, true), true);
      view.setInt32(to + done + 4, source.getInt32(from + done + 4, true), true);
      view.setInt32(to + done + 8, source.getInt32(from + done + 8, true), true);
      done += 12;
    } while (done < count);
    this.length = to + count;
  }
}
