import type { ByteSink } from '../file-system.ts';
import type { CompressedInput } from './compressed-input.ts';

/** A piece of a file that can be decompressed without the others. */
export interface Block {
  /** Where in the compressed file it begins. */
  readonly position: number;
  decompress(): Uint8Array;
}

/** A kind of compression. Damaged data makes it throw a `UserError` with the code `CORRUPT_FILE`. */
export interface Codec {
  readonly name: string;
  /** The first is the one that Hadoop writes. */
  readonly suffixes: readonly string[];
  /** The content of a whole file, a chunk at a time. */
  decompress(input: CompressedInput): Iterable<Uint8Array>;
  /** The blocks that begin at or after the input's position. A codec that can find them is splittable. */
  blocks?(input: CompressedInput): Iterable<Block>;
  compress?(sink: ByteSink): ByteSink;
}
