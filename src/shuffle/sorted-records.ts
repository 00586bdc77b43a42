import type { Comparator } from '../base/types.ts';
import { Decoder } from '../serializer/decoder.ts';
import { Encoder } from '../serializer/encoder.ts';

/** Smaller than a shuffle's blocks, since a merge holds one of every spill. */
const SPILL_BLOCK_SIZE = 32 * 1024;

/** A cursor over records in the order of their keys. */
export abstract class SortedRecords {
  key: unknown;
  value: unknown;
  /** Which input the record came from, such as the left or the right of a join. */
  side = 0;

  /** Moves to the next record. False if there is none. */
  abstract advance(): boolean;
}

export function* encodeSpill(records: SortedRecords): Iterable<Uint8Array> {
  const encoder = new Encoder();
  while (records.advance()) {
    encoder.write(records.side);
    encoder.write(records.key);
    encoder.write(records.value);
    if (encoder.length >= SPILL_BLOCK_SIZE) yield encoder.take();
  }
  if (encoder.length > 0) yield encoder.take();
}

export class SpilledRecords extends SortedRecords {
  private decoder = new Decoder(new Uint8Array());

  constructor(private readonly blocks: Iterator<Uint8Array>) {
    super();
  }

  advance(): boolean {
    if (this.decoder.isAtEnd) {
      const block = this.blocks.next();
      if (block.done) return false;
      this.decoder = new Decoder(block.value);
    }
    this.side = this.decoder.read() as number;
    this.key = this.decoder.read();
    this.value = this.decoder.read();
    return true;
  }
}

/** Merges runs, by halves. Of equal keys, those of an earlier run come first. */
export function merge(runs: readonly SortedRecords[], compare: Comparator<unknown>): SortedRecords {
  if (runs.length === 1) return runs[0];
  const middle = runs.length >> 1;
  return new MergedRecords(merge(runs.slice(0, middle), compare), merge(runs.slice(middle), compare), compare);
}

class MergedRecords extends SortedRecords {
  private hasLeft: boolean;
  private hasRight: boolean;

  constructor(
    private readonly left: SortedRecords,
    private readonly right: SortedRecords,
    private readonly compare: Comparator<unknown>,
  ) {
    super();
    this.hasLeft = left.advance();
    this.hasRight = right.advance();
  }

  advance(): boolean {
    const { left, right, hasLeft, hasRight, compare } = this;
    if (!hasLeft && !hasRight) return false;
    const next = !hasRight || (hasLeft && compare(left.key, right.key) <= 0) ? left : right;
    this.key = next.key;
    this.value = next.value;
    this.side = next.side;
    if (next === left) this.hasLeft = left.advance();
    else this.hasRight = right.advance();
    return true;
  }
}
