// Hive and Spark keep some columns in the names of folders: `sales/year=2024/country=DE/part-00000.parquet`.
// This file finds those columns in a listing. folder-values.ts says how their values are spelled.
import type { Listing } from '../../core/io/files.ts';
import type { FileSplit, SplitPlan } from '../../core/io/splits.ts';
import { isUrl, parentPath, pathName } from '../path.ts';
import { type FolderValue, parseFolderName, parserFor } from './folder-values.ts';

export type FolderColumns = readonly (readonly [name: string, value: FolderValue])[];

/** A split of a file that may lie in `key=value` folders. */
export interface TableSplit extends FileSplit {
  readonly folderColumns?: FolderColumns;
}

/** Chooses how to read the values of one column, given all of them. */
type ChooseParser = (texts: readonly string[], name: string) => (text: string) => FolderValue;

/**
 * The columns that each file has from the folders between it and the root of its table. Every file gets all columns,
 * with null for a level that its path lacks. The map is empty if there are no such folders.
 */
export function folderColumns(listing: Listing, choose: ChooseParser | boolean): Map<string, FolderColumns> {
  const roots = new Set(listing.roots);
  // A column has the same type whichever files `modifiedAfter` picks.
  const paths = [...listing.files, ...listing.skipped.filter(({ reason }) => reason === 'modified')].map(f => f.path);
  const levels = paths.map(path => new Map(foldersAbove(path, roots)));
  const names = [...new Set(levels.flatMap(level => [...level.keys()]))];
  if (names.length === 0) return new Map();
  const parsers = names.map(name => {
    const texts = [...new Set(levels.flatMap(level => level.get(name) ?? []))];
    return typeof choose === 'boolean' ? parserFor(texts, choose) : choose(texts, name);
  });
  const columnsOf = (level: Map<string, string | null>): FolderColumns =>
    names.map((name, index) => {
      const text = level.get(name) ?? null;
      return [name, text === null ? null : parsers[index](text)];
    });
  return new Map(listing.files.map(({ path }, index) => [path, columnsOf(levels[index])]));
}

/** The keys and values of the folders between one of `roots` and a file, from the top down. */
export function foldersAbove(file: string, roots: ReadonlySet<string>): [name: string, text: string | null][] {
  const pairs: [string, string | null][] = [];
  if (roots.has(file) || isUrl(file)) return pairs;
  for (let path = parentPath(file); !roots.has(path) && path !== parentPath(path); path = parentPath(path)) {
    const pair = parseFolderName(pathName(path));
    if (pair) pairs.unshift(pair);
  }
  return pairs;
}

/** Gives each split the columns of its file. */
export function withFolderColumns(plan: SplitPlan, columns: ReadonlyMap<string, FolderColumns>): SplitPlan {
  if (columns.size === 0) return plan;
  const splits = plan.splits.map((split): TableSplit => ({ ...split, folderColumns: columns.get(split.path) }));
  return { ...plan, splits };
}

/** The names of the columns that the splits of a plan have from their folders. */
export function folderColumnNames(splits: readonly object[]): string[] {
  const first: Partial<TableSplit> | undefined = splits[0];
  return first?.folderColumns?.map(([name]) => name) ?? [];
}
