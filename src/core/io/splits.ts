// Hadoop's split arithmetic. A split is a range of bytes, cut with no regard for lines; the reader sorts that out.
//
// A file of 300 MB in blocks of 128 MB, with minPartitions = 2:
//   goal size  = 300 / 2                       = 150
//   split size = max(min size, min(150, 128))  = 128
//   splits     = 128, 128 and 44: three partitions, although two were asked for.
import { MAX_PARTITIONS } from '../support/arguments.ts';
import { UserError } from '../support/errors.ts';
import { redact } from '../support/secrets.ts';
import { formatCount } from '../support/text.ts';
import type { BlockLocation, FileStatus, Listing, SkippedFile } from './files.ts';

export const MIN_SPLIT_SIZE_KEY = 'mapreduce.input.fileinputformat.split.minsize';

/** The last split of a file may be 10% over size, which saves a task for the few bytes that would be left. */
export const SPLIT_SLOP = 1.1;

/** What a task needs to tell whether a file has changed. The time is left out where a task may read a copy of the file. */
export type ListedStatus = Pick<FileStatus, 'length' | 'version' | 'identity' | 'blockHashes' | 'fingerprint'> & {
  readonly modificationTime?: number;
};

export interface FileSplit {
  readonly path: string;
  readonly start: number;
  readonly length: number;
  /** The hosts that hold most of these bytes. Empty for a local file. */
  readonly hosts: readonly string[];
  /** The file as it was listed, so that a task can tell if it has changed since. */
  readonly listed: ListedStatus;
}

/** How one file was cut. */
export interface FilePlan {
  readonly file: FileStatus;
  /** Why the file stays in one piece whatever its size, if it does. */
  readonly unsplittable: string | undefined;
  readonly splitSize: number;
  /** Which of the three sizes became the split size. */
  readonly decidedBy: 'goalSize' | 'blockSize' | 'minSize';
  /** Whether the last split is longer than the split size, thanks to the slop. */
  readonly usedSlop: boolean;
  /** Set if the cuts were then moved to fall between row groups, of which the file has so many. */
  readonly rowGroups?: number;
  readonly splits: readonly FileSplit[];
}

/** How an input was cut, with every number that was used. Each split is one partition. */
export interface SplitPlan {
  readonly kind: 'split';
  readonly minPartitions: number;
  readonly totalSize: number;
  readonly goalSize: number;
  readonly minSize: number;
  readonly files: readonly FilePlan[];
  readonly skipped: readonly SkippedFile[];
  readonly splits: readonly FileSplit[];
}

export interface SplitRules {
  readonly minPartitions: number;
  readonly minSize: number;
  /** If false, an empty file gets an empty partition. */
  readonly ignoreEmptySplits: boolean;
  whyUnsplittable(file: FileStatus): string | undefined;
  blockLocations(file: FileStatus): readonly BlockLocation[];
}

/** `FileInputFormat.getSplits` of Hadoop's `mapred` API. It touches no file, so the files need not exist. */
export function planSplits(listing: Listing, rules: SplitRules): SplitPlan {
  const { minPartitions, minSize } = rules;
  const totalSize = listing.files.reduce((sum, file) => sum + file.length, 0);
  const goalSize = Math.floor(totalSize / Math.max(minPartitions, 1));
  const files: FilePlan[] = [];
  const skipped = [...listing.skipped];
  const splits: FileSplit[] = [];

  for (const file of listing.files) {
    if (file.length === 0 && rules.ignoreEmptySplits) {
      skipped.push({ path: file.path, reason: 'empty' });
      continue;
    }
    const splitSize = Math.max(minSize, Math.min(goalSize, file.blockSize));
    const decidedBy = splitSize === goalSize ? 'goalSize' : splitSize === file.blockSize ? 'blockSize' : 'minSize';
    const unsplittable = rules.whyUnsplittable(file) ?? file.unsplittable;
    const blocks = rules.blockLocations(file);
    const first = splits.length;

    let start = 0;
    while (!unsplittable && (file.length - start) / splitSize > SPLIT_SLOP) {
      if (splits.length >= MAX_PARTITIONS) throw tooManySplits();
      splits.push(makeSplit(file, start, splitSize, blocks));
      start += splitSize;
    }
    splits.push(makeSplit(file, start, file.length - start, blocks));

    const usedSlop = !unsplittable && file.length - start > splitSize;
    files.push({ file, unsplittable, splitSize, decidedBy, usedSlop, splits: splits.slice(first) });
  }
  return { kind: 'split', minPartitions, totalSize, goalSize, minSize, files, skipped, splits };
}

export function makeSplit(
  file: FileStatus,
  start: number,
  length: number,
  blocks: readonly BlockLocation[],
): FileSplit {
  const listed = {
    length: file.length,
    modificationTime: file.modificationTime,
    ...(file.version && { version: file.version }),
    ...(file.identity && { identity: file.identity }),
    ...(file.blockHashes && { blockHashes: file.blockHashes }),
    ...(file.fingerprint !== undefined && { fingerprint: file.fingerprint }),
  };
  return { path: file.path, start, length, hosts: hostsOf(blocks, start, start + length), listed };
}

/** `file:/data/a.txt:0+128`, as in Spark's log. */
export function describeSplit({ path, start, length }: FileSplit): string {
  return `${redact(path)}:${start}+${length}`;
}

/** The hosts with the largest shares of a range, as many as a block has copies. */
function hostsOf(blocks: readonly BlockLocation[], start: number, end: number): string[] {
  const shares = new Map<string, number>();
  let copies = 0;
  for (const { offset, length, hosts } of blocks) {
    const overlap = Math.min(end, offset + length) - Math.max(start, offset);
    if (overlap <= 0) continue;
    copies = Math.max(copies, hosts.length);
    for (const host of hosts) shares.set(host, (shares.get(host) ?? 0) + overlap);
  }
  return [...shares]
    .sort((a, b) => b[1] - a[1])
    .slice(0, copies)
    .map(([host]) => host);
}

function tooManySplits(): UserError {
  return new UserError('TOO_MANY_PARTITIONS', `The input would have more than ${formatCount(MAX_PARTITIONS)} splits.`, {
    hint: `Ask for fewer partitions, or for larger splits with --conf spark.hadoop.${MIN_SPLIT_SIZE_KEY}=1g`,
  });
}

/** Whole files that one task reads, one after the other. */
export interface CombineFileSplit {
  readonly files: readonly FileSplit[];
  readonly length: number;
}

/** How whole files were grouped. Each split is one partition. */
export interface CombinePlan {
  readonly kind: 'combine';
  readonly minPartitions: number;
  readonly totalSize: number;
  /** A split takes files until it has reached this size. */
  readonly maxSplitSize: number;
  readonly skipped: readonly SkippedFile[];
  readonly splits: readonly CombineFileSplit[];
}
