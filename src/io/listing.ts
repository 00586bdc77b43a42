import type { FileStatus, Listing, SkippedFile } from '../core/io/files.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import { redact } from '../core/support/secrets.ts';
import { errors } from '../i18n/messages/errors.ts';
import { SKIP_REASONS } from '../i18n/messages/splits.ts';
import { fileSystemFor } from './file-systems.ts';
import {
  fixedDirectory,
  globStatus,
  hasDoubleStar,
  hasWildcard,
  isHidden,
  LITERAL_NAME_HINT,
  splitAtCommas,
} from './glob.ts';
import { appendIdOf, appendsAmong } from './output/append-marker.ts';
import { refuseUnfinishedSaves } from './output/commit-marker.ts';
import { isStaging } from './output/staging.ts';
import { displayPath, isUrl, joinPath, parentPath, qualify } from './path.ts';
import { TableLogs } from './table-logs.ts';
import { isKeyFolder } from './tables/folder-values.ts';

const RECURSIVE = 'mapreduce.input.fileinputformat.input.dir.recursive';
const IGNORE_SUBDIRECTORIES = 'mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs';
const STANDARD_INPUT = 'file:/dev/stdin';

/** What the user asked to read. */
export interface InputPaths {
  /** A string is Hadoop's comma list of globs; an array holds literal names. */
  readonly paths: string | readonly string[];
  /** Where the user was when they named the paths. */
  readonly workingDirectory: string;
  /** Whether directories inside directories are read, and `**` crosses them. */
  readonly recursive?: boolean;
  /** Set for the files of a table, whose directories named `key=value` are always read. */
  readonly entersKeyFolders?: boolean;
  /** Whether a Delta Lake, Hudi or Iceberg table is refused. */
  readonly refusesTableLogs?: boolean;
  /** The root of the table, if it lies above the paths. */
  readonly basePath?: string;
  /** Only files that were last modified between these times are read. Both are in milliseconds, and exclusive. */
  readonly modifiedAfter?: number;
  readonly modifiedBefore?: number;
}

/** Gives the file that tasks can read in place of one that the user named: a copy if it is a pipe, else itself. */
type MakeRereadable = (file: FileStatus) => FileStatus;

/** Finds the files of an input, as Hadoop's `FileInputFormat.listStatus` does. `conf` is Hadoop's. */
export function listInput(input: InputPaths, conf: Configuration, makeRereadable: MakeRereadable): Listing {
  let lister = new Lister(conf, input, makeRereadable).addAll();
  const appends = appendsAmong(lister.files, conf);
  if (appends.size > 0) {
    // An append may have been committed halfway through that listing. A new one has all parts of those that are by now.
    lister = new Lister(conf, input, makeRereadable).addAll();
    const isCommitted = (id: string | undefined): boolean => id === undefined || appends.get(id) === true;
    lister.keepOnly(({ path }) => isCommitted(appendIdOf(path)), 'uncommitted');
  }
  refuseUnfinishedSaves(lister, lister.named, conf);
  const { modifiedAfter = -Infinity, modifiedBefore = Infinity } = input;
  // A file for which its server gives no time is kept.
  lister.keepOnly(({ modificationTime: time }) => !(time <= modifiedAfter || time >= modifiedBefore), 'modified');
  for (const warning of lister.warnings) log.warn('FileInputFormat', warning);
  log.info('FileInputFormat', `Total input files to process : ${lister.files.length}`);
  return { files: lister.files, skipped: lister.skipped, roots: rootsOf(lister, input, conf) };
}

function rootsOf({ roots, files }: Lister, { basePath, workingDirectory }: InputPaths, conf: Configuration): string[] {
  if (basePath === undefined) return roots;
  const base = qualify(basePath, conf, workingDirectory);
  const outside = files.find(({ path }) => !path.startsWith(joinPath(base, '')));
  if (!outside) return [base];
  throw new UserError('BAD_PATH', `${displayPath(outside.path)} is not inside the basePath ${displayPath(base)}.`, {
    hint: 'basePath is the folder that holds the first level of key=value folders.',
  });
}

/** A URL may have commas of its own, so it ends only where the next one begins. */
function splitList(list: string): string[] {
  return list.split(/,(?=https?:\/\/)/i).flatMap(part => (isUrl(part) ? part : splitAtCommas(part)));
}

/** What the input names, if that is one thing on this machine. No directory is listed, and no server asked. */
export function soleLocalFile({ paths, workingDirectory }: InputPaths, conf: Configuration): FileStatus | undefined {
  const [name, ...others] = typeof paths === 'string' ? splitList(paths) : paths;
  if (name === undefined || others.length > 0 || (typeof paths === 'string' && hasWildcard(name))) return undefined;
  const path = paths === '-' ? STANDARD_INPUT : qualify(name, conf, workingDirectory);
  const status = path.startsWith('file:') ? fileSystemFor(path, conf).status(path) : undefined;
  return status?.isDirectory ? undefined : status;
}

/** `**` can match both a directory and what lies in it, which must still be read only once. */
function outermost(matches: readonly FileStatus[]): FileStatus[] {
  const directories = new Set(matches.filter(match => match.isDirectory && !isHidden(match)).map(({ path }) => path));
  const isInside = (path: string): boolean => {
    const parent = parentPath(path);
    return parent.length < path.length && (directories.has(parent) || isInside(parent));
  };
  return matches.filter(({ path }) => !isInside(path));
}

class Lister {
  files: FileStatus[] = [];
  readonly skipped: SkippedFile[] = [];
  /** The paths that were named, or that a glob matched. */
  readonly named: string[] = [];
  /** The paths that were named, and the directories in which globs begin. */
  readonly roots: string[] = [];
  readonly warnings: string[] = [];
  private readonly tableLogs: TableLogs | undefined;

  constructor(
    private readonly conf: Configuration,
    private readonly input: InputPaths,
    private readonly makeRereadable: MakeRereadable,
  ) {
    this.tableLogs = input.refusesTableLogs ? new TableLogs(conf) : undefined;
  }

  addAll(): this {
    const { paths } = this.input;
    if (typeof paths !== 'string') for (const name of paths) this.addLiteral(name);
    else for (const pattern of splitList(paths)) this.addPattern(pattern, paths);
    return this;
  }

  keepOnly(isKept: (file: FileStatus) => boolean, reason: SkippedFile['reason']): void {
    for (const file of this.files) if (!isKept(file)) this.skip(file, reason);
    this.files = this.files.filter(isKept);
  }

  private addLiteral(name: string): void {
    const status = this.statusOf(name);
    if (!status) throw this.notFound(name);
    this.addNamed(status);
  }

  private addPattern(pattern: string, wholeList: string): void {
    if (isUrl(pattern)) this.addLiteral(pattern);
    else this.addGlob(pattern, wholeList);
  }

  private addGlob(pattern: string, wholeList: string): void {
    if (pattern === '' && wholeList !== '') {
      throw new UserError('BAD_PATH', `The list of paths "${redact(wholeList)}" has a comma too many.`);
    }
    if (this.input.recursive === undefined && hasDoubleStar(pattern)) {
      const advice = 'To cross any number of directories, pass { recursive: true }.';
      this.warnings.push(`As in Spark, the ** of ${redact(pattern)} means no more than *. ${advice}`);
    }
    const found = globStatus(
      pattern === '-' ? STANDARD_INPUT : pattern,
      this.conf,
      this.input.workingDirectory,
      this.input.recursive,
    );
    const matches = this.input.recursive ? outermost(found) : found;
    if (matches.length === 0) throw this.notFound(pattern, wholeList);
    if (matches.every(isHidden)) {
      const message = `${displayPath(matches[0].path)} is not read: ${SKIP_REASONS.hidden}.`;
      throw new UserError('PATH_NOT_FOUND', message, { hint: LITERAL_NAME_HINT });
    }
    if (/[[{]/.test(pattern) && this.statusOf(pattern)) {
      this.warnings.push(`${redact(pattern)} exists, but was taken for a glob. ${LITERAL_NAME_HINT}`);
    }
    if (!hasWildcard(pattern)) this.addNamed(matches[0]);
    else {
      this.roots.push(qualify(fixedDirectory(pattern), this.conf, this.input.workingDirectory));
      // On an object store, a save that is running keeps notes in a directory inside its output.
      for (const match of matches) if (!isStaging(parentPath(match.path))) this.addFound(match, []);
    }
  }

  private addNamed(status: FileStatus): void {
    const root = status.isDirectory ? status : this.makeRereadable(status);
    this.named.push(root.path);
    this.roots.push(root.path);
    if (root.isDirectory) this.tableLogs?.refuseAbove(root.path);
    if (root.isDirectory) this.addDirectory(root, []);
    else this.files.push(root);
  }

  /** Adds what a glob matched, or what lies in the last of the directories `above`. */
  private addFound(status: FileStatus, above: FileStatus[]): void {
    if (above.length === 0) this.named.push(status.path);
    if (above.length === 0) this.tableLogs?.refuseAbove(status.path);
    if (this.input.entersKeyFolders && status.isDirectory && isKeyFolder(status.path)) this.addDirectory(status, above);
    else if (isHidden(status)) this.skip(status, 'hidden');
    else if (status.special) this.skipAndWarn(status, status.special);
    else if (!status.isDirectory) this.files.push(status);
    else if (above.length === 0 || (this.input.recursive ?? this.conf.getBoolean(RECURSIVE, false)))
      this.addDirectory(status, above);
    else if (this.conf.getBoolean(IGNORE_SUBDIRECTORIES, false)) this.skip(status, 'directory');
    else {
      throw new UserError('NOT_A_FILE', `Not a file: ${displayPath(status.path)} is a directory inside the input.`, {
        hint: `Pick files with a glob, or read every level with { recursive: true } or --conf spark.hadoop.${RECURSIVE}=true`,
      });
    }
  }

  private addDirectory(directory: FileStatus, above: FileStatus[]): void {
    const { path, identity } = directory;
    const chain = [...above, directory];
    if (identity && above.some(other => other.identity === identity)) this.skipAndWarn(directory, 'loop');
    else {
      const entries = fileSystemFor(path, this.conf).list(path);
      this.tableLogs?.refuseAmong(entries);
      for (const entry of entries) this.addFound(entry, chain);
    }
  }

  private skip({ path }: FileStatus, reason: SkippedFile['reason']): void {
    this.skipped.push({ path, reason });
  }

  private skipAndWarn(status: FileStatus, reason: SkippedFile['reason']): void {
    this.skip(status, reason);
    this.warnings.push(`${displayPath(status.path)} is not read: ${SKIP_REASONS[reason]}.`);
  }

  private statusOf(name: string): FileStatus | undefined {
    const path = qualify(name, this.conf, this.input.workingDirectory);
    return fileSystemFor(path, this.conf).status(path);
  }

  /** `wholeList` is absent for a literal name. */
  private notFound(name: string, wholeList?: string): UserError {
    const path = redact(qualify(name, this.conf, this.input.workingDirectory));
    const isGlob = wholeList !== undefined && hasWildcard(name);
    const message = isGlob ? errors.noMatch(path) : errors.noSuchPath(path);
    return new UserError('PATH_NOT_FOUND', message, { hint: this.likelyMistake(name, wholeList) });
  }

  private likelyMistake(name: string, wholeList?: string): string | undefined {
    if (wholeList && (this.statusOf(name) || this.statusOf(wholeList))) return LITERAL_NAME_HINT;
    if (wholeList && !this.input.recursive && hasDoubleStar(name))
      return 'For ** to cross directories, pass { recursive: true }.';
    if (name !== name.trim()) return 'Spaces around a name count as part of it, also after a comma.';
    if (name.startsWith('~')) return 'Only a Unix shell knows "~". Start the path with os.homedir().';
    return undefined;
  }
}
