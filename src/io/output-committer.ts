// Saved output appears whole or not at all. Tasks write into a hidden directory beside the target, each attempt to
// a file of its own. The driver gathers the files of the attempts that succeeded, and renames the lot in one step.
import type { Configuration } from '../base/configuration.ts';
import { UserError } from '../base/errors.ts';
import { randomSeed } from '../base/random.ts';
import type { FileSystem } from './file-system.ts';
import { fileSystemFor } from './file-systems.ts';
import { displayPath, joinPath, parentPath } from './path.ts';

/** `part-00003`. */
export function partName(partition: number): string {
  return `part-${String(partition).padStart(5, '0')}`;
}

export class OutputCommitter {
  /** Where tasks write. */
  readonly staging: string;
  private readonly fs: FileSystem;

  /** `target` is a qualified path, and `conf` is Hadoop's. */
  constructor(
    private readonly target: string,
    conf: Configuration,
  ) {
    this.fs = fileSystemFor(target, conf);
    this.staging = joinPath(parentPath(target), `._temporary-${randomSeed().toString(36)}`);
  }

  setupJob(): void {
    if (this.fs.status(this.target)) {
      throw new UserError('PATH_EXISTS', `The output directory ${displayPath(this.target)} already exists.`, {
        hint: 'Saving never overwrites. Remove it, or choose another name.',
      });
    }
    this.fs.makeDirectories(joinPath(this.staging, 'output'));
  }

  /** `files` has what the successful attempt of each partition wrote. */
  commitJob(files: readonly string[], suffix: string): void {
    const output = joinPath(this.staging, 'output');
    for (const [partition, file] of files.entries())
      this.fs.rename(file, joinPath(output, partName(partition) + suffix));
    this.fs.create(joinPath(output, '_SUCCESS')).close();
    this.fs.rename(output, this.target);
  }

  /** To be called however the job has ended. */
  cleanUp(): void {
    this.fs.delete(this.staging);
  }
}
