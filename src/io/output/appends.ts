// The commit of `mode: "append"`, on any file system. append-marker.ts explains why it is all or nothing.
import { errorCode, UserError } from '../../core/support/errors.ts';
import { readAll } from '../chunks.ts';
import type { FileSystem } from '../file-system.ts';
import { displayPath, joinPath, pathName } from '../path.ts';
import { appendIdOf, appendMarker, appendOfMarker } from './append-marker.ts';
import { isAbandoned, isLongAgo, tryToRemove } from './staging.ts';
import { entriesOfTable, SUCCESS } from './target.ts';

/** The appends to one output folder. */
export class Appends {
  constructor(
    private readonly target: string,
    private readonly fs: FileSystem,
    private readonly deleteFiles: (paths: readonly string[]) => void,
  ) {}

  /** `addParts` puts the parts in place. If it throws, they are taken out again. The marker names `staging` as its owner. */
  commit(id: string, staging: string, addParts: () => void): void {
    const { fs, target } = this;
    const marker = appendMarker(target, id);
    const file = fs.create(marker);
    file.write(Buffer.from(pathName(staging)));
    file.close();
    try {
      addParts();
      if (!fs.status(marker)) throw overwritten(target);
      this.markSuccess();
    } catch (error) {
      // Parts that cannot be removed keep their marker, so no reader sees them, and a later append tries again.
      tryToRemove(() => this.rollBack(id));
      throw error;
    }
    this.deleteFiles([marker]);
  }

  /** Undoes an append that has begun its commit and not ended it. */
  abort(id: string): void {
    if (this.fs.status(appendMarker(this.target, id))) this.rollBack(id);
  }

  /** Undoes the appends whose programs died while they committed. */
  sweep(): void {
    const { fs, target } = this;
    for (const { path, modificationTime } of fs.status(target)?.isDirectory ? fs.list(target, '_') : []) {
      const id = appendOfMarker(path);
      if (id === undefined) continue;
      tryToRemove(() => {
        if (isLongAgo(modificationTime) || isAbandoned(readAll(fs.open(path, 0)).toString())) this.abort(id);
      });
    }
  }

  /** The marker goes last, so that the parts are never read. */
  private rollBack(id: string): void {
    const paths = entriesOfTable(this.target, this.fs).map(({ path }) => path);
    this.deleteFiles(paths.filter(path => appendIdOf(path) === id));
    this.deleteFiles([appendMarker(this.target, id)]);
  }

  private markSuccess(): void {
    const success = joinPath(this.target, SUCCESS);
    try {
      if (!this.fs.status(success)) this.fs.create(success).close();
    } catch (error) {
      // Another append has just made it.
      if (errorCode(error) !== 'PATH_EXISTS') throw error;
    }
  }
}

export function overwritten(target: string): UserError {
  return new UserError('PATH_EXISTS', `Nothing was appended to ${displayPath(target)}: another save is replacing it.`, {
    hint: 'Append again when that save has ended. If it was stopped, save there again with { mode: "overwrite" }.',
  });
}
