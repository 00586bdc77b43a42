import { closeSync, existsSync, openSync, readSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFully } from '../base/output.ts';
import { privateDirectory, removeTree } from '../base/scratch.ts';
import { readRecordFile, writeRecordFile } from '../serializer/record-file.ts';
import { type BlockId, blockName } from './block-store.ts';

/** Cached blocks as scratch files. All executors of a driver share them, and they outlive the one that wrote them. */
export class DiskStore {
  constructor(private readonly scratch: string) {}

  /** The block appears whole or not at all. Returns its size. */
  put(block: BlockId, chunks: Iterable<Uint8Array>): number {
    const unfinished = join(privateDirectory(this.folder(block.rddId)), `${blockName(block)}.${process.pid}`);
    const fd = openSync(unfinished, 'w', 0o600);
    let size = 0;
    try {
      writeRecordFile(chunks, bytes => {
        writeFully(fd, bytes);
        size += bytes.length;
      });
      renameSync(unfinished, this.file(block));
      return size;
    } finally {
      closeSync(fd);
      rmSync(unfinished, { force: true });
    }
  }

  get(block: BlockId): Iterable<Uint8Array> | undefined {
    const file = this.file(block);
    if (!existsSync(file)) return undefined;
    let position = 0;
    // No descriptor stays open between reads, so a task may abandon the block at any element.
    return readRecordFile(file, target => {
      const fd = openSync(file, 'r');
      try {
        const count = readSync(fd, target, 0, target.length, position);
        position += count;
        return count;
      } finally {
        closeSync(fd);
      }
    });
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
