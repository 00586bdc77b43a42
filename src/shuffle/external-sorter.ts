// Sorts more pairs than fit in memory. They stay encoded while they wait, so their size is exact and the garbage
// collector never sees them; only their positions are sorted. When memory runs out, what is held goes to a file in
// order, and at the end all such runs are merged.
import { log } from '../base/log.ts';
import { formatBytes } from '../base/text.ts';
import { asBuffer, Decoder } from '../serializer/decoder.ts';
import { readScratchFile, writeScratchFile } from '../serializer/scratch-file.ts';
import type { KeyBatch, KeyOrder } from './key-orders.ts';
import { NumberList } from './number-list.ts';
import { encodeSpill, merge, SortedRecords, SpilledRecords } from './sorted-records.ts';
import { spillThreshold, type Workspace } from './workspace.ts';

/** Its position, with room to grow, and four numbers while it is being sorted. */
const BYTES_PER_RECORD = 32;
const BYTES_PER_BLOCK = 200;
/** A merge holds a block of each run, so beyond this many, runs are first merged into longer ones. */
const MAX_RUNS_PER_MERGE = 128;

export class ExternalSorter {
  private batch: Batch;
  private reserved = 0;
  private runs: string[] = [];
  private readonly threshold: number;

  constructor(
    private readonly order: KeyOrder,
    private readonly task: Workspace,
  ) {
    this.batch = new Batch(order.newBatch());
    this.threshold = spillThreshold(task);
  }

  /** Takes blocks of pairs, and keeps them. Returns how many pairs there were. */
  insertAll(blocks: Iterable<Uint8Array>, side = 0): number {
    const { memory } = this.task.env;
    let count = 0;
    for (const block of blocks) {
      for (const pairs = new Decoder(block); !pairs.isAtEnd; ) {
        count += this.batch.add(pairs, side, this.threshold);
        const { bytes, size } = this.batch;
        if (memory.acquire(bytes - this.reserved)) this.reserved = bytes;
        // When something else has filled the memory, a spill for each block would not help.
        else if (bytes > memory.limit / 8) this.spill();
        if (size >= this.threshold) this.spill();
      }
    }
    return count;
  }

  /** All that was inserted. Equal keys stay in the order in which they came. */
  sorted(): SortedRecords {
    // Whatever reads the records may need memory too, and this cannot spill once it is being read.
    if (this.runs.length > 0 || this.reserved > 0.75 * this.task.env.memory.limit) this.spill();
    if (this.runs.length === 0) return this.batch.sorted(() => this.release());
    while (this.runs.length > MAX_RUNS_PER_MERGE) {
      const { runs } = this;
      this.runs = [];
      while (runs.length > 0) this.writeRun(this.mergeRuns(runs.splice(0, MAX_RUNS_PER_MERGE)));
    }
    return this.mergeRuns(this.runs);
  }

  /** Moves what is held to disk. */
  spill(): void {
    if (this.batch.size === 0) return;
    const bytes = this.writeRun(this.batch.sorted(() => this.release()));
    log.info('ExternalSorter', `Spilled ${formatBytes(bytes)} to disk (${this.runs.length} so far)`);
  }

  private writeRun(records: SortedRecords): number {
    const file = this.task.env.temporaryFile();
    const bytes = writeScratchFile(file, encodeSpill(records));
    this.runs.push(file);
    this.task.metrics.spilledBytes += bytes;
    return bytes;
  }

  private mergeRuns(files: readonly string[]): SortedRecords {
    return merge(
      files.map(file => new SpilledRecords(readScratchFile(file))),
      this.order.compare,
    );
  }

  private release(): void {
    this.task.env.memory.release(this.reserved);
    this.reserved = 0;
    this.batch = new Batch(this.order.newBatch());
  }
}

/** The pairs that are in memory. */
class Batch {
  readonly blocks: Buffer[] = [];
  readonly sides: number[] = [];
  /** Two numbers for each pair: its block, and where in that it starts. */
  readonly positions = new NumberList();
  private blockBytes = 0;

  constructor(private readonly keys: KeyBatch) {}

  get size(): number {
    return this.positions.length / 2;
  }

  get bytes(): number {
    return this.blockBytes + this.size * BYTES_PER_RECORD + 2 * this.keys.bytes;
  }

  /** Takes the rest of a block's pairs, or as many as bring it to `maxSize`. Returns how many that was. */
  add(pairs: Decoder<unknown>, side: number, maxSize: number): number {
    const { positions, keys, size } = this;
    const block = this.blocks.push(asBuffer(pairs.buffer)) - 1;
    this.sides.push(side);
    this.blockBytes += pairs.buffer.length + BYTES_PER_BLOCK;
    while (!pairs.isAtEnd && positions.length < 2 * maxSize) {
      positions.push(block);
      positions.push(pairs.position);
      keys.add(pairs.read());
      pairs.skip();
    }
    return this.size - size;
  }

  sorted(onEnd: () => void): SortedRecords {
    return new BatchRecords(this.blocks, this.sides, this.positions.items, this.keys.sort(), onEnd);
  }
}

class BatchRecords extends SortedRecords {
  private readonly decoder = new Decoder(new Uint8Array());
  private next = 0;

  constructor(
    private readonly blocks: Buffer[],
    private readonly sides: readonly number[],
    private readonly positions: Uint32Array,
    private readonly order: Uint32Array,
    private readonly onEnd: () => void,
  ) {
    super();
  }

  advance(): boolean {
    const { decoder, positions } = this;
    if (this.next === this.order.length) {
      if (this.blocks.splice(0).length > 0) this.onEnd();
      return false;
    }
    const at = 2 * this.order[this.next++];
    this.side = this.sides[positions[at]];
    decoder.buffer = this.blocks[positions[at]];
    decoder.position = positions[at + 1];
    this.key = decoder.read();
    this.value = decoder.read();
    return true;
  }
}
