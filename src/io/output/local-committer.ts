import {
  accessSync,
  closeSync,
  constants,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  type Stats,
  statSync,
} from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { errorCode, UserError } from '../../core/support/errors.ts';
import { attempt } from '../file-errors.ts';
import type { ByteSink } from '../file-system.ts';
import { displayPath, nativePath, parentPath, parsePath } from '../path.ts';
import { LOCAL_ACCESS } from './local-access.ts';
import { inherit, isPublic, type OutputPermissions, permissionsOfFile, permissionsOfOutput } from './permissions.ts';
import type { StagedPart } from './rename-committer.ts';
import { RenameCommitter } from './rename-committer.ts';
import { checkTarget } from './target.ts';

/** Commits on this machine's disks, where the old output has permissions and links that an overwrite must respect. */
export class LocalCommitter extends RenameCommitter {
  /** From the last time that the old output was seen. Another save may have moved it aside for a moment. */
  private inherited: OutputPermissions | undefined;
  private hasSetPermissions = false;

  protected override createStaging(): void {
    const { target, staging } = this.job;
    this.fs.makeDirectories(parentPath(staging));
    attempt('write', target, () => {
      this.inspectOldOutput();
      // Private data must not be readable while the tasks write it, either.
      mkdirSync(nativePath(staging), this.inherited && !isPublic(this.inherited) ? 0o700 : 0o777);
    });
  }

  /** An error names the target, since the user has never heard of the staging directory. */
  protected override createFile(path: string): ByteSink {
    const file = this.namingTarget(() => super.createFile(path));
    return {
      write: bytes => this.namingTarget(() => file.write(bytes)),
      close: () => this.namingTarget(() => file.close()),
      abort: () => file.abort(),
    };
  }

  protected override moveIntoPlace(output: string): void {
    const { target, overwrite } = this.job;
    attempt('write', target, () => {
      const old = this.inspectOldOutput();
      const isFile = statSync(nativePath(output)).isFile();
      this.setPermissions(output);
      // One file replaces another in a single step, so a reader always finds one of them.
      if (overwrite && isFile && !old?.isDirectory() && replaceIfFile(nativePath(output), nativePath(target))) return;
      super.moveIntoPlace(output);
    });
  }

  /** Appended parts are as private as those that are there. */
  protected override gather(parts: readonly StagedPart[]): string {
    const { inherited, job } = this;
    const output = super.gather(parts);
    if (job.appendId && inherited)
      attempt('write', job.target, () => inherit(output, job, inherited, this.fs, LOCAL_ACCESS));
    return output;
  }

  /** Only once: a rival save that got in while the old output was moved aside has not inherited anything. */
  private setPermissions(output: string): void {
    if (!this.inherited || this.hasSetPermissions) return;
    this.hasSetPermissions = true;
    inherit(output, this.job, this.inherited, this.fs, LOCAL_ACCESS);
  }

  private namingTarget<T>(call: () => T): T {
    return attempt('write', this.job.target, () => {
      try {
        return call();
      } catch (error) {
        throw (error as Error).cause ?? error;
      }
    });
  }

  /** Notes the permissions of the output that is to be replaced or added to, and throws if it may not be. */
  private inspectOldOutput(): Stats | undefined {
    const { target, overwrite, appendId } = this.job;
    const path = nativePath(target);
    const old = overwrite || appendId ? statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!old) return undefined;
    // The right to write the folder above is enough for a rename, but it should not be enough to take another user's file.
    if (old.isDirectory()) accessSync(path, constants.W_OK);
    else if (old.uid !== process.geteuid?.()) closeSync(openSync(path, constants.O_WRONLY));
    if (old.isFile() && old.nlink > 1) throw hardLinked(target);
    if (old.isFile()) this.inherited = permissionsOfFile(LOCAL_ACCESS.permissionsOf(target));
    else {
      for (const inside of overwrite ? checkTarget(this.job, this.fs) : [])
        if (inside.isDirectory) accessSync(nativePath(inside.path), constants.W_OK);
      this.inherited = permissionsOfOutput(this.job, this.fs, LOCAL_ACCESS);
    }
    return old;
  }
}

/** Where a save to `target` writes. A symbolic link stays as it is, and what it points to is written. */
export function followLinks(target: string): string {
  if (parsePath(target).scheme !== 'file') return target;
  return attempt('write', target, () => {
    let path = nativePath(target);
    // This also throws for a circle of links, and for a link that the system forbids us to follow.
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && !found.isFile() && !found.isDirectory()) return target;
    if (!isLink(path)) return target;
    if (found) return `file:${realpathSync.native(path)}`;
    // The link points to something that does not exist yet.
    while (isLink(path)) {
      const destination = readlinkSync(path);
      path = isAbsolute(destination) ? join(destination) : join(realpathSync.native(dirname(path)), destination);
      path = path.replace(/\/$/, '');
    }
    return `file:${path}`;
  });
}

/** Returns false if another save has put a folder at `to` in the meantime. */
function replaceIfFile(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EISDIR') return false;
    throw error;
  }
}

function hardLinked(target: string): UserError {
  const reason = 'it has other hard links, which would keep the old data';
  return new UserError('PATH_EXISTS', `${displayPath(target)} is not overwritten: ${reason}.`, {
    hint: 'To replace it under this name only, delete it first. Or save to a new file, and copy that over it with cp.',
  });
}

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}
