import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { privateDirectory, removeTree } from '../base/scratch.ts';
import { readScratchFile, writeScratchFile } from '../serializer/scratch-file.ts';
import { type BlockId, blockName } from './block-store.ts';

/** Cached blocks as scratch files. All executors of a driver share them, and they outlive the one that wrote them. */
export class DiskStore {
  constructor(private readonly scratch: string) {}

  /** The block appears whole or not at all. Returns its size. */
  put(block: BlockId, chunks: Iterable<Uint8Array>): number {
    const unfinished = join(privateDirectory(this.folder(block.rddId)), `${blockName(block)}.${process.pid}`);
    try {
      const size = writeScratchFile(unfinished, chunks);
      renameSync(unfinished, this.file(block));
      return size;
    } finally {
      rmSync(unfinished, { force: true });
    }
  }

  get(block: BlockId): Iterable<Uint8Array> | undefined {
    const file = this.file(block);
    return existsSync(file) ? readScratchFile(file) : undefined;
  }

  removeRdd(rddId: number): void {
    removeTree(this.folder(rddId));
  }

  private folder(rddId: number): string {
    return join(this.scratch, `rdd_${rddId}`);
  }

  private file(block: BlockId): string {
    return join(this.folder(block.rddId), blockName(block));
  }
}
