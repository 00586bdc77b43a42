// Saved output appears whole or not at all. Each attempt of a task writes where no reader looks, and the driver then
// makes the files of the attempts that succeeded into the output. How it does so depends on the file system: see
// rename-committer.ts, local-committer.ts and multipart-committer.ts.
import type { ByteSink, FileSystem } from '../file-system.ts';
import { joinPath } from '../path.ts';
import { Appends } from './appends.ts';
import { abandonedStaging, tryToRemove } from './staging.ts';
import { checkTarget } from './target.ts';

/** `part-00003`, followed by the id of the append if it is part of one. */
export function partName(partition: number, appendId?: string): string {
  return `part-${String(partition).padStart(5, '0')}${appendId ? `-${appendId}` : ''}`;
}

/** One save, as data: from it the driver, a task or whoever clears up can each make the committer. */
export interface OutputJob {
  /** A qualified path. */
  readonly target: string;
  /** A hidden directory beside or in the target, which is this save's alone. */
  readonly staging: string;
  readonly overwrite: boolean;
  /** Set if the parts are added to what is at the target. It is a UUID, which each part has in its name. */
  readonly appendId?: string;
  /** Hadoop's settings. */
  readonly conf: Record<string, string>;
}

/** A file that is being written. Once `sink` is closed, `receipt` is what the driver needs in order to commit it. */
export interface PendingFile<Receipt> {
  readonly sink: ByteSink;
  readonly receipt: Receipt;
}

export abstract class OutputCommitter<Receipt = unknown> {
  constructor(
    readonly job: OutputJob,
    protected readonly fs: FileSystem,
  ) {}

  /** The committer for a save that makes a directory of parts. It may stage them elsewhere. */
  forDirectory(): OutputCommitter<Receipt> {
    return this;
  }

  /** Clears away what dead runs left beside the target, and refuses a target that may not be written. */
  setupJob(): void {
    for (const staging of abandonedStaging(this.job.target, this.fs)) tryToRemove(() => this.discard(staging));
    checkTarget(this.job, this.fs);
    if (this.job.appendId) this.appends.sweep();
    this.createStaging();
  }

  /** Begins the file `name` of the output directory, which may lie in `key=value` folders. No two calls have the same `attempt`. */
  abstract createPart(name: string, attempt: string): PendingFile<Receipt>;

  /** Makes these parts the output, with `_SUCCESS`. */
  abstract commitJob(parts: readonly Receipt[]): void;

  /** Adds these parts to the output, all or none. `check` may refuse them once they are in place, unseen by readers. */
  abstract commitAppend(parts: readonly Receipt[], id: string, check: () => void): void;

  /** Begins a piece of a single file. The driver reads it back from the path that is its receipt. */
  createPiece(attempt: string): PendingFile<string> {
    const path = joinPath(this.job.staging, attempt);
    return { sink: this.createFile(path), receipt: path };
  }

  /** Makes what `write` writes, and closes, the output. */
  abstract commitFile(write: (file: ByteSink) => void): void;

  /** To be called however the job has ended. */
  cleanUp(): void {
    if (this.job.appendId) this.appends.abort(this.job.appendId);
    this.discard(this.job.staging);
  }

  protected get appends(): Appends {
    return new Appends(this.job.target, this.fs, paths => this.deleteFiles(paths));
  }

  protected deleteFiles(paths: readonly string[]): void {
    for (const path of paths) this.fs.delete(path);
  }

  protected createStaging(): void {
    this.fs.makeDirectories(this.job.staging);
  }

  protected abstract createFile(path: string): ByteSink;

  /** Removes a staging directory, and all that its job began and did not commit. */
  protected abstract discard(staging: string): void;
}

/** Calls `write`, and leaves nothing of `file` if it fails. */
export function writeOrAbort(file: ByteSink, write: (file: ByteSink) => void): void {
  try {
    write(file);
  } finally {
    file.abort();
  }
}
