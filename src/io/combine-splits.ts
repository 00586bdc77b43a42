import type { Listing } from '../core/io/files.ts';
import type { CombineFileSplit, CombinePlan, FileSplit } from '../core/io/splits.ts';
import { makeSplit } from '../core/io/splits.ts';

interface CombineRules {
  readonly minPartitions: number;
  readonly ignoreEmptySplits: boolean;
  /** The size at which a split is full. 0 puts everything in one split. */
  maxSplitSize(totalSize: number, fileCount: number): number;
}

/** What Hadoop's `CombineFileInputFormat` makes of files that are all on one host. */
export function planCombinedSplits(listing: Listing, rules: CombineRules): CombinePlan {
  const totalSize = listing.files.reduce((sum, file) => sum + file.length, 0);
  const maxSplitSize = rules.maxSplitSize(totalSize, listing.files.length);
  const skipped = [...listing.skipped];
  const splits: CombineFileSplit[] = [];

  let open = { files: [] as FileSplit[], length: 0 };
  for (const file of listing.files) {
    open.files.push(makeSplit(file, 0, file.length, []));
    open.length += file.length;
    if (maxSplitSize > 0 && open.length >= maxSplitSize) {
      splits.push(open);
      open = { files: [], length: 0 };
    }
  }
  if (open.length === 0 && rules.ignoreEmptySplits) {
    for (const { path } of open.files) skipped.push({ path, reason: 'empty' });
  } else if (open.files.length > 0) splits.push(open);
  return { kind: 'combine', minPartitions: rules.minPartitions, totalSize, maxSplitSize, skipped, splits };
}
