import { randomUUID } from '../../base/bytes.ts';
import { outliveClosedOutput } from '../../base/output.ts';
import { removeTree } from '../../base/scratch.ts';
import type { RDD } from '../../core/rdd/rdd.ts';
import { UserError } from '../../core/support/errors.ts';
import { pullFrom } from '../../core/support/iterators.ts';
import { log } from '../../core/support/log.ts';
import { plural } from '../../core/support/text.ts';
import { fileSystemFor } from '../../io/file-systems.ts';
import { readOnly } from '../../io/http/http-file-system.ts';
import { committerFor } from '../../io/output/committers.ts';
import { cleanUpInAnyCase } from '../../io/output/janitor.ts';
import { followLinks } from '../../io/output/local-committer.ts';
import type { OutputFormat, Piece } from '../../io/output/output-format.ts';
import { newStaging } from '../../io/output/staging.ts';
import { isUrl, joinPath, pathName, qualify } from '../../io/path.ts';
import { openContent } from '../../io/split-bytes.ts';
import { ExistingTable } from '../../io/tables/existing-table.ts';
import { ParallelCollectionRDD } from '../../rdd/kinds/parallel-collection-rdd.ts';
import {
  rewriteParts,
  type SavePlan,
  type WrittenPart,
  writePart,
  writePartition,
} from '../../rdd/operators/saving.ts';
import { type Action, perform } from './action.ts';
import type { Appending } from './appending.ts';
import { checkPartitionColumns, type FolderColumn, writeFolders } from './folder-groups.ts';
import { jobResults } from './run-job.ts';
import type { TableSaveOptions } from './save-options.ts';

interface SaveJobOptions extends TableSaveOptions {
  /** The columns of `partitionBy` that are known to be timestamps. */
  readonly timestamps?: readonly string[];
}

/**
 * Tasks write the parts, and the driver commits them: as a directory, or joined into one file. For `mode: "append"`,
 * `appendTo` fits the format to the table that is there.
 */
export function save(
  rdd: RDD<unknown>,
  path: string,
  format: OutputFormat,
  options: SaveJobOptions,
  appendTo: (table: ExistingTable) => Appending = () => ({ format }),
): void {
  perform(rdd, () => writeAndCommit(rdd, path, format, options, appendTo));
}

function* writeAndCommit(
  rdd: RDD<unknown>,
  path: string,
  newFormat: OutputFormat,
  options: SaveJobOptions,
  appendTo: (table: ExistingTable) => Appending,
): Action<void> {
  const { partitionBy = [], timestamps = [] } = options;
  const conf = rdd.context.hadoopConfiguration;
  const target = followLinks(qualify(path, conf));
  if (isUrl(target)) readOnly(target);
  const overwrite = options.mode === 'overwrite';
  const appendId = options.mode === 'append' ? randomUUID() : undefined;
  const general = committerFor({ target, staging: newStaging(target), overwrite, appendId, conf: conf.getAll() });
  const committer = options.singleFile ? general : general.forDirectory();
  committer.setupJob();
  const cleanUp = cleanUpInAnyCase(committer);
  const endProtection = outliveClosedOutput();
  // On Spark, the executors do not share the driver's disk.
  const scratch = rdd.context.awaitSpark()
    ? undefined
    : joinPath(rdd.context.scratch.path, pathName(committer.job.staging));
  try {
    const table = appendId ? new ExistingTable(target, conf) : undefined;
    table?.requireLayout(newFormat.suffix, partitionBy);
    const { format, fit, checkFolders, check }: Appending = table ? appendTo(table) : { format: newFormat };
    const request = { schema: undefined, isPiece: options.singleFile ?? false };
    const plan = { job: committer.job, format, request, scratch: scratch && `file:${scratch}` };
    // An append spells its dates as the table does, so that one value does not get two folders.
    const folders = partitionBy.map(name => ({
      name,
      isTimestamp: table?.hasTimestamps(name) ?? timestamps.includes(name),
    }));
    const { parts, schema } = yield* writeParts(rdd, plan, folders, fit);
    const asPiece = ({ receipt, summary }: WrittenPart): Piece<typeof summary> => ({
      summary,
      openRaw: () => fileSystemFor(target, conf).open(receipt as string, 0),
      open: () => openContent(receipt as string, conf),
    });
    const hasRows = ({ summary }: WrittenPart): boolean => summary.count > 0;
    // An append needs parts without rows only in a new table, whose columns they show.
    const keepsEmpty = (table?.isEmpty ?? true) && (parts.some(hasRows) || format.showsColumns(schema, !!table));
    const receipts = parts.filter(part => keepsEmpty || hasRows(part)).map(({ receipt }) => receipt);
    if (options.singleFile) committer.commitFile(file => format.join(parts.map(asPiece), schema, file));
    else if (table && appendId) {
      checkFolders?.(parts.map(({ name }) => name));
      committer.commitAppend(receipts, appendId, () => {
        const others = table.additions(appendId);
        others.requireLayout(format.suffix, partitionBy);
        check?.(schema, others);
      });
    } else committer.commitJob(receipts);
    const summaries = parts.map(({ summary }) => summary);
    format.report(target, summaries, schema, options.singleFile ? 1 : parts.length);
  } finally {
    cleanUp();
    if (scratch) removeTree(scratch);
    endProtection();
  }
}

/**
 * All parts must have the same columns, and no task knows what the others will find. So each writes with those of its
 * own rows, which nearly always agree. A part that does not is read back and written again with the columns of all.
 * The RDD is computed only once, since its functions may be slow or cost money.
 */
function* writeParts(
  rdd: RDD<unknown>,
  plan: SavePlan,
  partitionBy: readonly FolderColumn[],
  fit: Appending['fit'],
): Action<{ parts: WrittenPart[]; schema: unknown }> {
  const { format } = plan;
  const parts = yield* partitionBy.length > 0
    ? writeInFolders(rdd, plan, partitionBy)
    : jobResults(rdd, writePartition(plan));
  const found = format.mergeSchemas(parts.flatMap(({ summary }) => (summary.count > 0 ? [summary.schema] : [])));
  const schema = fit && parts.some(({ summary }) => summary.count > 0) ? fit(found) : found;
  // CSV would write a blank line for each row, which no reader counts.
  if (partitionBy.length > 0 && parts.length > 0 && Array.isArray(schema) && schema.length === 0) {
    throw new UserError('UNWRITABLE_VALUE', 'partitionBy names every column, so no column is left for the files.');
  }
  const final = { ...plan, request: { ...plan.request, schema } };

  const again: number[] = [];
  for (const [index, { name, summary }] of parts.entries()) {
    if (!summary.isOutgrown && format.isSameSchema(summary.schema, schema)) continue;
    if (summary.count > 0) again.push(index);
    else
      parts[index] = writePart(final, name, `${index}_driver`, sink => format.write(pullFrom([]), sink, final.request));
  }
  if (again.length === 0) return { parts, schema };
  log.info('OutputCommitter', `Rewriting ${plural(again.length, 'part')} with the columns of the whole output.`);
  const slices = Math.min(again.length, 4 * rdd.context.defaultParallelism);
  const drafts = new ParallelCollectionRDD(
    rdd.owner,
    again.map(index => parts[index]),
    slices,
  );
  for (const [i, part] of (yield* jobResults(drafts, rewriteParts(final))).entries()) parts[again[i]] = part;
  return { parts, schema };
}

function* writeInFolders(
  rdd: RDD<unknown>,
  plan: SavePlan,
  partitionBy: readonly FolderColumn[],
): Action<WrittenPart[]> {
  const tasks = yield* jobResults(rdd, writeFolders(plan, partitionBy));
  checkPartitionColumns(partitionBy, tasks);
  return tasks.flatMap(({ parts }) => parts);
}
