// An object store renames by copying, so nothing is renamed. A task uploads its part to its final name and leaves the
// upload open, which no reader can see. The driver then commits:
//
//   1. It puts a marker in the output directory, and checks that no other save has one there (commit-marker.ts).
//   2. It writes its plan in the staging directory (staged-notes.ts).
//   3. It deletes `_SUCCESS`, completes the uploads, deletes the old parts that are left, and writes `_SUCCESS`.
//   4. It deletes the marker and the staging directory.
//
// Step 3 can be repeated, so if it is cut off, the next save to the same place finishes it, from any machine.

import { sleep } from '../../base/output.ts';
import type { FileStatus } from '../../core/io/files.ts';
import { Configuration } from '../../core/support/configuration.ts';
import { errorCode, UserError } from '../../core/support/errors.ts';
import { md5 } from '../checksum.ts';
import type { ByteSink, FileSystem, MultipartUploader } from '../file-system.ts';
import { displayPath, joinPath, parentPath, pathName } from '../path.ts';
import { overwritten } from './appends.ts';
import { isMarker, markerOf, markersIn } from './commit-marker.ts';
import { blockSizeOf, fillUpload, isStored, type OpenUpload } from './open-upload.ts';
import { OutputCommitter, type OutputJob, type PendingFile, writeOrAbort } from './output-committer.ts';
import { type CommitPlan, NOTE_SUFFIX, PLAN, readNote, readPlan, writeNote } from './staged-notes.ts';
import { isAbandoned, isLongAgo, isStaging, stagingIn, tryToRemove } from './staging.ts';
import { checkTarget, SUCCESS } from './target.ts';

/** How long a save waits for another that has put its marker at the same moment to withdraw. */
const WITHDRAWAL = { polls: 20, milliseconds: 100 };

export class MultipartCommitter extends OutputCommitter<OpenUpload> {
  private readonly blockSize = blockSizeOf(new Configuration(this.job.conf));
  /** The notes of the uploads that need no aborting. */
  private readonly completed = new Set<string>();
  /** What earlier commits to this target had left when this save began. Its own commit makes them void. */
  private readonly stale = { markers: [] as string[], plans: [] as string[] };
  /** A commit that has reported a failure is not finished behind the user's back. Its plan stays for the next save. */
  private state: 'staging' | 'failed' | 'committed' = 'staging';
  private hasMarker = false;

  constructor(
    job: OutputJob,
    fs: FileSystem,
    private readonly uploader: MultipartUploader,
  ) {
    super(job, fs);
  }

  /** A directory is staged inside itself, since the user may be allowed to write nowhere else. */
  override forDirectory(): OutputCommitter<OpenUpload> {
    const { job, fs } = this;
    // Some stores cannot have a directory with the name of an object.
    if (fs.status(job.target)?.isDirectory === false) return this;
    return new MultipartCommitter({ ...job, staging: joinPath(job.target, pathName(job.staging)) }, fs, this.uploader);
  }

  override setupJob(): void {
    const { fs, job } = this;
    const inside = fs.status(job.target)?.isDirectory ? stagingIn(job.target, fs) : [];
    for (const staging of [...inside, ...stagingIn(parentPath(job.target), fs)]) {
      tryToRemove(() => this.recover(staging));
    }
    this.stale.markers = this.checkTarget().markers;
    if (job.appendId) this.appends.sweep();
  }

  createPart(name: string, attempt: string): PendingFile<OpenUpload> {
    return this.startUpload(joinPath(this.job.target, name), attempt);
  }

  commitJob(parts: readonly OpenUpload[]): void {
    const { fs, job } = this;
    const { target, overwrite } = job;
    const success = joinPath(target, SUCCESS);
    // There is no directory to put a marker in while a single file has its name.
    const old = fs.status(target)?.isDirectory === false ? this.checkTarget().files : this.claimTarget();
    const first = old.map(({ path }) => path).filter(path => path === success || path === target);
    const replaced = new Set([...first, ...parts.map(({ path }) => path)]);
    const plan = {
      target,
      overwrite,
      parts,
      obsolete: old.map(({ path }) => path).filter(path => !replaced.has(path)),
    };
    this.uploader.deleteFiles(this.stale.plans);
    try {
      writeNote(joinPath(job.staging, PLAN), plan, fs);
      this.uploader.deleteFiles(first);
      if (first.includes(target)) fs.create(markerOf(target, job.staging)).close();
      this.carryOut(plan, job.staging);
    } catch (error) {
      this.state = 'failed';
      if (!(error instanceof UserError) || this.rollBack(plan, old, error)) throw error;
      throw new UserError(error.code, `${error.message} The commit of ${displayPath(target)} is unfinished.`, {
        hint: 'The next save there first finishes this commit. Until then, a mix of old and new parts is not read.',
      });
    }
    this.state = 'committed';
  }

  commitAppend(parts: readonly OpenUpload[], id: string, check: () => void): void {
    this.appends.commit(id, this.job.staging, () => {
      this.refuseRivals();
      this.complete(parts, false);
      check();
      this.refuseRivals();
    });
  }

  commitFile(write: (file: ByteSink) => void): void {
    const { job } = this;
    const { sink, receipt } = this.startUpload(job.target, 'output');
    writeOrAbort(sink, write);
    if (this.fs.status(job.target)?.isDirectory) this.removeDirectory();
    else if (job.overwrite) this.checkTarget();
    else this.claimFile();
    this.complete([receipt], job.overwrite);
  }

  override cleanUp(): void {
    const { job } = this;
    if (this.state === 'failed') return;
    if (this.state === 'staging') super.cleanUp();
    else this.removeStaging(job.staging, [...this.stale.markers, markerOf(job.target, job.staging)]);
  }

  protected createFile(path: string): ByteSink {
    const { sink, receipt } = this.startUpload(path, pathName(path));
    const close = (): void => {
      sink.close();
      this.complete([receipt], true);
    };
    return { ...sink, close };
  }

  protected override deleteFiles(paths: readonly string[]): void {
    this.uploader.deleteFiles(paths);
  }

  protected discard(staging: string): void {
    const { fs, job } = this;
    const plan = fs.status(joinPath(staging, PLAN)) && readPlan(staging, fs, this.blockSize);
    // If a commit cannot be finished, its marker stays, so that the mix is never read.
    const isWhole = !plan || !this.isCutOff(plan) || this.finishCommit(plan, staging);
    const target = plan ? plan.target : (this.hasMarker || parentPath(staging) === job.target) && job.target;
    this.removeStaging(staging, target && isWhole ? [markerOf(target, staging)] : []);
  }

  /** Cleans up after another save if it is dead. Finishing its commit is safe even if it is not. */
  private recover(staging: string): void {
    const { fs, job } = this;
    const files = isAbandoned(staging) ? undefined : fs.list(staging);
    const isOld = ({ modificationTime }: FileStatus): boolean => isLongAgo(modificationTime);
    if (!files || (files.length > 0 && files.every(isOld))) this.discard(staging);
    else if (files.some(({ path }) => pathName(path) === PLAN)) {
      const plan = readPlan(staging, fs, this.blockSize);
      if (plan.target !== job.target) return;
      if (this.isCutOff(plan)) this.discard(staging);
      else this.stale.plans.push(joinPath(staging, PLAN));
    }
  }

  /** Where there is `_SUCCESS` or a single file, the old output is untouched or the new one is whole. */
  private isCutOff({ target }: CommitPlan): boolean {
    return !this.fs.status(joinPath(target, SUCCESS)) && this.fs.status(target)?.isDirectory !== false;
  }

  /** False if an upload has expired, or somebody has since removed or replaced a part. */
  private finishCommit(plan: CommitPlan, staging: string): boolean {
    const marker = markerOf(plan.target, staging);
    if (!this.fs.status(marker)) this.fs.create(marker).close();
    try {
      this.carryOut(plan, staging);
      return true;
    } catch (error) {
      if (errorCode(error) === 'PATH_NOT_FOUND' || errorCode(error) === 'PATH_EXISTS') return false;
      throw error;
    }
  }

  private carryOut({ target, overwrite, parts, obsolete }: CommitPlan, staging: string): void {
    // The first part goes alone. If the store refuses it, nothing has changed yet.
    this.complete(parts.slice(0, 1), overwrite);
    this.complete(parts.slice(1), overwrite);
    // Another save may have finished this commit for us and made its own. The old parts' names are then its parts'.
    if (obsolete.length > 0 && !markersIn(target, this.fs).includes(markerOf(target, staging))) return;
    this.uploader.deleteFiles(obsolete);
    this.fs.create(joinPath(target, SUCCESS)).close();
  }

  /** Makes way for a single file. The marker goes last, so that the remains of the old output are never read. */
  private removeDirectory(): void {
    const old = this.claimTarget().map(({ path }) => path);
    this.state = 'failed';
    this.uploader.deleteFiles([...this.stale.plans, ...old.filter(path => pathName(path) === SUCCESS)]);
    this.uploader.deleteFiles(old);
    this.fs.delete(this.job.target);
    this.state = 'staging';
    this.hasMarker = false;
  }

  /** Undoes a commit that failed before it had replaced any part. False if it cannot. */
  private rollBack({ target, parts: [first] }: CommitPlan, old: readonly FileStatus[], cause: UserError): boolean {
    const { fs, job } = this;
    const before = (path: string): FileStatus | undefined => old.find(file => file.path === path);
    if (!first || this.completed.has(first.note)) return false;
    try {
      if (before(target) && fs.status(target)?.isDirectory !== false) return false;
      // Once the upload is aborted, a request that is still on its way cannot complete it.
      this.uploader.abort([first]);
      const version = before(first.path)?.version;
      const isUnchanged = cause.code === 'PATH_EXISTS' || (version && version === fs.status(first.path)?.version);
      if (!isUnchanged && isStored(first, fs)) return false;
      const success = joinPath(target, SUCCESS);
      if (before(success) && !fs.status(success)) fs.create(success).close();
      this.uploader.deleteFiles([joinPath(job.staging, PLAN)]);
      this.state = 'staging';
      return true;
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
  }

  /** Puts this save's marker in the target, and returns the files there. */
  private claimTarget(): FileStatus[] {
    const { fs, job } = this;
    const marker = markerOf(job.target, job.staging);
    this.hasMarker = true;
    fs.create(marker).close();
    let files: FileStatus[] = [];
    this.outlastRivals(marker, () => {
      const found = this.checkTarget();
      files = found.files;
      return found.markers.filter(other => other !== marker && !this.isStale(other, files));
    });
    return files;
  }

  /**
   * Not every store refuses to replace a file, and Hadoop's connector never asks it to. So a save of a new single file
   * puts a claim in its staging directory, and looks for the same claim in the others beside it.
   */
  private claimFile(): void {
    const { fs, job } = this;
    const name = `claim-${md5(Buffer.from(pathName(job.target))).toString('hex')}`;
    const claim = joinPath(job.staging, name);
    fs.create(claim).close();
    this.outlastRivals(claim, () => {
      const claims = stagingIn(parentPath(job.target), fs).map(staging => joinPath(staging, name));
      const rivals = claims.filter(other => other !== claim && fs.status(other));
      // A rival removes its claim after it has completed its file, so the file must be looked for last.
      this.checkTarget();
      return rivals;
    });
  }

  /** Returns once `findRivals` finds none. Of two saves that meet, the one whose marker is first by name goes on. */
  private outlastRivals(marker: string, findRivals: () => string[]): void {
    for (let poll = 0; ; poll++) {
      const rivals = findRivals();
      if (rivals.length === 0) return;
      if (poll === WITHDRAWAL.polls || rivals.some(rival => rival < marker)) {
        throw new UserError(
          'PATH_EXISTS',
          `Another save is committing its output to ${displayPath(this.job.target)}.`,
          {
            hint: `Wait for it to end. If none is running, delete ${displayPath(rivals[0])}.`,
          },
        );
      }
      sleep(WITHDRAWAL.milliseconds);
    }
  }

  /** An overwrite deletes the parts that it finds, so an append gives way to it. */
  private refuseRivals(): void {
    const { fs, job } = this;
    const names = fs.list(job.target, '_').map(({ path }) => path);
    const isWhole = names.includes(joinPath(job.target, SUCCESS));
    if (names.some(path => isMarker(path) && !(isWhole && this.stale.markers.includes(path))))
      throw overwritten(job.target);
  }

  /** A marker that was there when this save began is stale, unless its commit is now under way. */
  private isStale(marker: string, files: readonly FileStatus[]): boolean {
    const { fs, job } = this;
    if (!this.stale.markers.includes(marker)) return false;
    if (files.some(({ path }) => pathName(path) === SUCCESS)) return true;
    const staging = stagingIn(job.target, fs).find(each => markerOf(job.target, each) === marker);
    return !staging || !fs.status(joinPath(staging, PLAN));
  }

  /** Throws unless the target may be written. Markers and staging directories do not count as its content. */
  private checkTarget(): { files: FileStatus[]; markers: string[] } {
    const { fs, job } = this;
    let status = fs.status(job.target);
    if (status?.isDirectory === false && job.overwrite && fs.status(joinPath(job.target, ''))?.isDirectory) {
      throw new UserError(
        'PATH_EXISTS',
        `${displayPath(job.target)} is not overwritten: it is both a file and a folder.`,
        {
          hint: 'Choose another name, or delete one of the two.',
        },
      );
    }
    const entries = status?.isDirectory ? fs.list(job.target) : [];
    const content = entries.filter(({ path }) => !isMarker(path) && !isStaging(path));
    if (status?.isDirectory && content.length === 0 && job.target !== parentPath(job.target)) status = undefined;
    const list = (folder: string): FileStatus[] => (folder === job.target ? content : fs.list(folder));
    const files = checkTarget(job, { status: () => status, list }).filter(({ isDirectory }) => !isDirectory);
    return { files, markers: entries.map(({ path }) => path).filter(isMarker) };
  }

  private complete(uploads: readonly OpenUpload[], overwrite: boolean): void {
    this.uploader.complete(uploads, overwrite, upload => isStored(upload, this.fs));
    for (const { note } of uploads) this.completed.add(note);
  }

  /** Aborts the uploads that were not completed. */
  private removeStaging(staging: string, markers: readonly string[]): void {
    const { fs } = this;
    const files = fs.status(staging) ? fs.list(staging) : [];
    const notes = files.filter(({ path }) => path.endsWith(NOTE_SUFFIX) && !this.completed.has(path));
    this.uploader.deleteFiles(markers);
    this.uploader.abort(notes.map(({ path }) => readNote(path, fs)));
    fs.delete(staging);
  }

  private startUpload(path: string, attempt: string): PendingFile<OpenUpload> {
    const upload = this.uploader.start(path);
    const note = joinPath(this.job.staging, attempt + NOTE_SUFFIX);
    writeNote(note, upload, this.fs);
    return fillUpload(upload, note, this.blockSize, this.uploader);
  }
}
