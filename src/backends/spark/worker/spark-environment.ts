import { hostname } from 'node:os';
import { NEEDS_SHARED_DISK } from '../../../core/io/ignored-files.ts';
import type { InputFormat } from '../../../core/io/input-format.ts';
import type { RecordReader } from '../../../core/io/record-reader.ts';
import type { FileSplit } from '../../../core/io/splits.ts';
import type { Captured } from '../../../core/platform.ts';
import { UnifiedMemory } from '../../../core/storage/unified-memory.ts';
import { Configuration } from '../../../core/support/configuration.ts';
import { UserError } from '../../../core/support/errors.ts';
import { broadcastIsGone, type ShuffleBlock, TaskEnvironment } from '../../../core/task/task-environment.ts';
import { DiskScratch } from '../../../executor/disk-scratch.ts';
import { fileSystemFor } from '../../../io/file-systems.ts';
import { displayPath, parsePath } from '../../../io/path.ts';
import { decode } from '../../../serializer/decoder.ts';
import type { JobContext } from '../protocol.ts';
import type { ExecutorChannel } from './executor-channel.ts';
import { SparkInputs, withMapId } from './spark-inputs.ts';

/** The world of one task on Spark. Whatever outlives the task is kept by Spark, and fetched from the executor's JVM. */
export class SparkEnvironment extends TaskEnvironment {
  readonly conf: Configuration;
  readonly memory: UnifiedMemory;
  readonly blocks: SparkInputs;
  readonly scratch: DiskScratch;

  constructor(
    private readonly channel: ExecutorChannel,
    private readonly job: JobContext,
    private readonly partition: number,
    scratchFolder: string,
    /** The worker's opened broadcasts, by Spark's key. */
    broadcasts: Map<number, unknown>,
  ) {
    super('task', broadcasts);
    this.conf = new Configuration(job.conf);
    this.memory = new UnifiedMemory(this.conf);
    this.scratch = new DiskScratch(scratchFolder);
    this.blocks = new SparkInputs(channel);
  }

  override openInput<K, V>(format: InputFormat<K, V>, split: FileSplit, hadoopConf: Configuration): RecordReader<K, V> {
    const { path } = split;
    const isAnotherDisk = !this.job.variables && parsePath(path).scheme === 'file';
    if (!isAnotherDisk) return format.getRecordReader(split, hadoopConf);
    const status = fileSystemFor(path, hadoopConf).status(path);
    if (!status) {
      throw new UserError('PATH_NOT_FOUND', `Cannot read ${displayPath(path)}: it does not exist on ${hostname()}.`, {
        hint: NEEDS_SHARED_DISK,
      });
    }
    const { identity, length, blockHashes, fingerprint } = split.listed;
    if (status.identity === identity) return format.getRecordReader(split, hadoopConf);
    // Each machine may have its own copy of a local file, and only the content of that is the same.
    return format.getRecordReader({ ...split, listed: { length, blockHashes, fingerprint } }, hadoopConf);
  }

  writeShuffleBlock(reducePartition: number, bytes: Uint8Array): void {
    this.channel.send('emit', reducePartition, withMapId(this.partition, bytes));
  }

  /** Map tasks come in the order in which Spark fetches them, and each one's blocks in the order written. */
  readShuffleBlocks(shuffleId: number, partition: number): Iterable<ShuffleBlock> {
    return this.blocks.shuffleBlocks(shuffleId, partition);
  }

  fetchBroadcast(broadcastId: number): Captured<unknown> {
    return decode(this.channel.call('broadcast', this.broadcastKey(broadcastId)));
  }

  /** A cancelled task is not asked to stop: the executor ends its worker. */
  isInterrupted(): boolean {
    return false;
  }

  tell(message: unknown): void {
    this.channel.tellDriver({ type: 'tell', message });
  }

  ask(message: unknown): unknown {
    return this.channel.askDriver({ type: 'ask', message });
  }

  /** Spark's own id for it. */
  protected override broadcastKey(broadcastId: number): number {
    const key = this.job.broadcasts.get(broadcastId);
    if (key === undefined) throw broadcastIsGone(broadcastId);
    return key;
  }
}
