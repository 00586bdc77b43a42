// For `partitionBy`, a task sorts its rows by folder and then writes one file at a time. The sorter spills to disk,
// so neither memory nor the number of open files grows with the number of folders.
import { isRecord } from '../../base/rows.ts';
import type { PartitionFunction } from '../../core/rdd/operator.ts';
import { operator } from '../../core/rdd/operator.ts';
import { blameConsumer } from '../../core/support/blame.ts';
import { UserError } from '../../core/support/errors.ts';
import { END, type End, type PullIterator, pullWith } from '../../core/support/iterators.ts';
import { log } from '../../core/support/log.ts';
import { preview } from '../../core/support/text.ts';
import type { TaskContext } from '../../core/task/task-context.ts';
import { folderName } from '../../io/tables/folder-values.ts';
import { sortOrder } from '../../packed-shuffle/key-orders.ts';
import { PackedSorter } from '../../packed-shuffle/packed-sorter.ts';
import { encodePairs } from '../../packed-shuffle/pair-blocks.ts';
import { SortedPairs } from '../../packed-shuffle/sorted-blocks.ts';
import type { SavePlan, WrittenPart } from '../../rdd/operators/saving.ts';
import { writeRows } from '../../rdd/operators/saving.ts';

/** A column of `partitionBy`. The folders of a timestamp have a time of day even at midnight. */
export interface FolderColumn {
  readonly name: string;
  readonly isTimestamp: boolean;
}

/** What a task has seen of the partition columns. */
interface PartitionColumns {
  /** Those that at least one row has. */
  readonly present: Set<string>;
  /** Those in which a row has an empty string. */
  readonly emptied: Set<string>;
}

type Placed = [folder: string, row: object];

/** What the driver hears from a task. */
export interface WrittenFolders extends PartitionColumns {
  readonly parts: WrittenPart[];
}

export const writeFolders = operator(
  'saveInFolders',
  (plan: SavePlan, columns: readonly FolderColumn[]): PartitionFunction<unknown, WrittenFolders> =>
    (elements, _, task) => {
      const written: WrittenFolders = { parts: [], present: new Set(), emptied: new Set() };
      const { parts } = written;
      for (const [folder, rows] of groupByFolder(elements, columns, written, task)) {
        parts.push(writeRows(rows, plan, task, `${folder}/`, parts.length));
      }
      return [written];
    },
);

/** Each folder, such as `year=2024/shop=Oslo`, with its rows. Read a folder's rows to their end before taking the next. */
function* groupByFolder(
  elements: PullIterator<unknown>,
  columns: readonly FolderColumn[],
  seen: PartitionColumns,
  task: TaskContext,
): Generator<[folder: string, rows: PullIterator<unknown>]> {
  const placed = pullWith<Placed>(() => {
    const element = elements.pull();
    try {
      return element === END ? END : place(element, columns, seen);
    } catch (error) {
      throw blameConsumer(error, elements, element);
    }
  });
  const sorter = new PackedSorter(sortOrder(true), task);
  sorter.insertAll(encodePairs(placed));
  const sorted = new SortedPairs(sorter.sorted()) as PullIterator<Placed>;
  let next: Placed | End = sorted.pull();
  while (next !== END) {
    task.killTaskIfInterrupted();
    const folder: string = next[0];
    const pull = (): unknown => {
      if (next === END || next[0] !== folder) return END;
      const [, row] = next;
      next = sorted.pull();
      return row;
    };
    yield [folder, pullWith(pull)];
  }
}

/** A row's folder, and the fields that are left for its file. */
function place(row: unknown, columns: readonly FolderColumn[], { present, emptied }: PartitionColumns): Placed {
  if (!isRecord(row)) {
    throw new UserError('UNWRITABLE_VALUE', 'The row is no object, so it has no columns to partition by.', {
      hint: 'Name the fields first, as in map(([word, count]) => ({ word, count })).',
    });
  }
  let folder = '';
  let rest = row;
  for (const { name, isTimestamp } of columns) {
    const { [name]: field, ...others } = rest;
    const isPresent = Object.hasOwn(rest, name);
    if (isPresent) present.add(name);
    if (field === '') emptied.add(name);
    folder += `${folder && '/'}${folderName(name, isPresent ? field : null, isTimestamp)}`;
    rest = others;
  }
  return [folder, rest];
}

/** Runs on the driver. A column that no row has is taken for a misspelling. */
export function checkPartitionColumns(columns: readonly FolderColumn[], all: readonly WrittenFolders[]): void {
  const tasks = all.filter(({ parts }) => parts.length > 0);
  for (const { name } of columns) {
    if (tasks.length > 0 && !tasks.some(({ present }) => present.has(name))) {
      throw new UserError('UNKNOWN_COLUMN', `No row has the field ${preview(name)}, which partitionBy names.`);
    }
    if (!tasks.some(({ emptied }) => emptied.has(name))) continue;
    log.warn(
      'OutputCommitter',
      `As in Hive and Spark, the empty strings in the partition column ${preview(name)} are saved as null.`,
    );
  }
}
