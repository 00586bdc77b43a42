import { HashPartitioner, type Partitioner } from '../../core/rdd/partitioner.ts';
import { hashCodeAt } from '../../packed-shuffle/encoded-keys.ts';
import { PairBatch } from '../../packed-shuffle/pair-batch.ts';
import * as Tag from '../../serializer/tags.ts';
import { SHORT_STRING } from '../../serializer/value-writer.ts';
import { MAX_FIELDS } from './arena.ts';
import type { Collector } from './pipeline-iterator.ts';
import type { TextBuffer } from './text-buffer.ts';

/** A batch of pairs that the compiled code fills straight from its text buffers, without creating strings. */
export class SpanBatch extends PairBatch implements Collector {
  /** For each pair, the position of its record in the source. */
  readonly marks = new Int32Array(this.hashes.length);
  committed = 0;
  /** The number of partitions, or 0 unless keys are placed by their hash. */
  private readonly hashedPartitions: number;

  /** The partitioner only matters for pairs that go straight to a shuffle's blocks. */
  constructor(readonly partitioner: Partitioner = new HashPartitioner(1)) {
    super(2 * MAX_FIELDS);
    this.hashedPartitions = partitioner instanceof HashPartitioner ? partitioner.numPartitions : 0;
  }

  /** Notes that the pairs since the last call are all those of the record at this position. */
  endRecord(mark: number): void {
    while (this.committed < this.size) this.marks[this.committed++] = mark;
  }

  override truncate(size: number): void {
    super.truncate(size);
    this.committed = size;
  }

  beginArray(length: number): void {
    this.writeArrayHeader(length);
  }

  beginObject(size: number): void {
    this.writeHeader(Tag.OBJECT, size);
  }

  /** Does the same as `write(new Date(time))`. */
  writeDate(time: number): void {
    this.writeHeader(Tag.BUILT_IN, Tag.DATE);
    this.writeNumber(time);
  }

  /** Does the same as `write(input.slice(start, end))`. */
  writeSpan(input: TextBuffer, start: number, end: number): void {
    const count = end - start;
    this.reserve(2 * SHORT_STRING + 16);
    const { buffer, length } = this;
    if (!input.isLatin1Between(start, end)) this.writeWideSpan(input, start, end);
    else if (count < SHORT_STRING) {
      buffer[length] = Tag.SHORT_LATIN1 + count;
      this.copyInWords(input.view, start, count, length + 1);
    } else {
      this.writeHeader(Tag.LATIN1, count);
      this.copy(input.view, start, end);
    }
  }

  /** The partition of the pair that is being written. A hash partitioner needs no more than its key's bytes. */
  partitionOfKey(): number {
    const start = this.bounds[this.size];
    if (this.hashedPartitions === 0) return this.partitioner.getPartition(this.keys.readAt(start));
    // A whole number is its own hash.
    return this.partitionOfNumber(hashCodeAt(this.keys, start));
  }

  partitionOfNumber(key: number): number {
    const count = this.hashedPartitions;
    if (count === 0 || (key | 0) !== key) return this.partitioner.getPartition(key);
    const remainder = ((key | 0) % count) | 0;
    return remainder + (count & (remainder >> 31));
  }

  private writeWideSpan(input: TextBuffer, start: number, end: number): void {
    const { buffer, length } = this;
    const count = end - start;
    if (count >= SHORT_STRING) this.writeString(input.peek(start, end));
    else if (input.hasLongCharacters) input.encodeTo(this, start, end);
    else {
      buffer[length] = Tag.UTF16;
      buffer[length + 1] = count;
      this.copyInWords(input.view, input.unitsAt + 2 * start, 2 * count, length + 2);
    }
  }

  /** Copies twelve bytes at a time, so most words need one round. The next write overwrites any extra bytes. */
  private copyInWords(source: DataView, from: number, count: number, to: number): void {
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
