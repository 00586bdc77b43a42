// What an append finds at its target. The new parts must be of the same format, and lie in the same kinds of folders.
import type { FileStatus } from '../../core/io/files.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { errorCode, UserError } from '../../core/support/errors.ts';
import { preview } from '../../core/support/text.ts';
import { fileSystemFor } from '../file-systems.ts';
import { isHidden } from '../glob.ts';
import { appendIdOf } from '../output/append-marker.ts';
import { entriesOfTable, isPart } from '../output/target.ts';
import { displayPath, pathName } from '../path.ts';
import { TableLogs } from '../table-logs.ts';
import { hasTime, parserFor } from './folder-values.ts';
import { foldersAbove } from './partition-folders.ts';

/** Each save has one schema, so one file of each will do. Only the latest saves are looked at. */
const SAVES_SAMPLED = 16;
const FORMAT = /\.(parquet|csv|tsv|jsonl?|ndjson)(\.\w+)?$/i;

export class ExistingTable {
  /** The data files, newest first. They include those of appends that are being committed. */
  private readonly files: FileStatus[];

  constructor(
    readonly target: string,
    readonly conf: Configuration,
    isIgnored: (file: FileStatus) => boolean = () => false,
  ) {
    const fs = fileSystemFor(target, conf);
    const entries = fs.status(target)?.isDirectory ? entriesOfTable(target, fs) : [];
    new TableLogs(conf).refuseAmong(entries);
    this.files = entries
      .filter(
        file => !file.isDirectory && !file.special && !isHidden(file) && (isPart(file.path) || FORMAT.test(file.path)),
      )
      .filter(file => !isIgnored(file))
      .sort((a, b) => b.modificationTime - a.modificationTime);
  }

  get isEmpty(): boolean {
    return this.files.length === 0;
  }

  /** The files that have come since this was made, other than those of the append `ownId`. */
  additions(ownId: string): ExistingTable {
    const known = new Set(this.files.map(({ path }) => path));
    return new ExistingTable(this.target, this.conf, ({ path }) => known.has(path) || appendIdOf(path) === ownId);
  }

  /** Throws unless parts with this suffix, in folders for these columns, belong in the table. */
  requireLayout(suffix: string, partitionBy: readonly string[]): void {
    if (this.isEmpty) return;
    const other = this.files.find(({ path }) => formatOf(path) !== formatOf(suffix));
    if (other)
      throw this.refusal(
        `it holds ${pathName(displayPath(other.path))}, which is in another format`,
        'Save to another folder.',
      );
    const roots = new Set([this.target]);
    const layouts = this.files.map(({ path }) => foldersAbove(path, roots).map(([name]) => name));
    if (layouts.some(layout => JSON.stringify(layout) === JSON.stringify(partitionBy))) return;
    if (layouts[0].length === 0) throw this.refusal('it is not partitioned', 'Leave out partitionBy.');
    throw this.refusal(`it is partitioned by ${preview(layouts[0])}`, `Pass { partitionBy: ${preview(layouts[0])} }.`);
  }

  /**
   * Throws if one of these new files has a value of another type in a partition column of numbers, booleans or Dates.
   * That would turn the whole column into text. Digits may follow digits, since `month=01` may well follow `month=12`.
   */
  requireFolderType(column: string, paths: readonly string[]): void {
    const [old, added] = [this.folderTexts(column), this.folderTexts(column, paths)];
    if (old.length === 0 || parserFor(old, true) === String) return;
    const areDigits = (text: string): boolean => /^\d+$/.test(old[0] + text);
    const word = added.find(text => !areDigits(text) && parserFor([old[0], text], true) === String);
    if (word === undefined) return;
    throw this.refusal(
      `its partition column ${preview(column)} has values such as ${old[0]}, and ${preview(word)} is of another type`,
      'If the column is meant to be text, give it the type "string" in the option schema.',
    );
  }

  /** Whether the folders of a partition column all have a time of day. Undefined if the column has no value yet. */
  hasTimestamps(column: string): boolean | undefined {
    const texts = this.folderTexts(column);
    return texts.length > 0 ? texts.every(hasTime) : undefined;
  }

  /** The distinct values that the folders above these files give a column, without null. */
  private folderTexts(column: string, paths: readonly string[] = this.files.map(({ path }) => path)): string[] {
    const roots = new Set([this.target]);
    return [...new Set(paths.flatMap(path => new Map(foldersAbove(path, roots)).get(column) ?? []))];
  }

  /** What `read` gives for one file of each of the latest saves, newest first. */
  sample<T>(read: (path: string) => T): T[] {
    const bySave = new Map<string | undefined, string>();
    for (const { path, length } of this.files) {
      if (length > 0 && bySave.size < SAVES_SAMPLED && !bySave.has(appendIdOf(path)))
        bySave.set(appendIdOf(path), path);
    }
    return [...bySave.values()].flatMap(path => {
      try {
        return [read(path)];
      } catch (error) {
        // An append that has failed takes its parts out again.
        if (errorCode(error) === 'PATH_NOT_FOUND') return [];
        throw error;
      }
    });
  }

  refusal(reason: string, hint: string): UserError {
    return new UserError('UNWRITABLE_VALUE', `Cannot append to ${displayPath(this.target)}: ${reason}.`, { hint });
  }
}

/** Text and object files have no suffix for their format. */
function formatOf(path: string): string {
  const suffix = FORMAT.exec(path)?.[1].toLowerCase() ?? '';
  return suffix.includes('json') ? 'json' : suffix.replace('tsv', 'csv');
}
