import type { Listing } from '../io/files.ts';
import { ignoreOrThrow } from '../io/ignored-files.ts';
import type { InputFormat, SplitRequest } from '../io/input-format.ts';
import type { RecordReader, SkippedRecords } from '../io/record-reader.ts';
import type { CombinePlan } from '../io/splits.ts';
import { describeSplit, type FileSplit, type SplitPlan } from '../io/splits.ts';
import { Configuration } from '../support/configuration.ts';
import { END, type End, type Origins } from '../support/iterators.ts';
import { log } from '../support/log.ts';
import { travelsByName } from '../support/registry.ts';
import { PrintsRedacted, redact } from '../support/secrets.ts';
import { ReaderOrigin } from '../task/input-origin.ts';
import { InterruptibleIterator } from '../task/interruptible-iterator.ts';
import { NextIterator } from '../task/next-iterator.ts';
import type { TaskContext, TaskInput } from '../task/task-context.ts';
import { type Partition, RDD, type RDDOwner } from './rdd.ts';
import type { FileInput, OpenPipe } from './traits.ts';

export interface HadoopPartition<Split = FileSplit> extends Partition {
  readonly inputSplit: Split;
}

/** The files that an RDD will read. Nothing has looked at them yet. */
export interface HadoopInput {
  /** Hadoop's settings, as they were when the RDD was made. */
  readonly broadcastedConf: { readonly value: Record<string, string> };
  readonly minPartitions: number;
  listFiles(conf: Configuration): Listing;
  /** Returns the copy of the input so far, if it is one pipe that is still open. `listFiles` would wait for its end. */
  openPipe(conf: Configuration): OpenPipe | undefined;
}

/** Collects the records that tasks leave out, and reports them on the driver. */
export interface SkippedRecordsLog {
  add(skipped: SkippedRecords): void;
  report(format: InputFormat<unknown, unknown>, conf: Configuration): void;
}

/** Where most lineages begin: a partition is a split of a file, and its elements are that split's records. */
export class HadoopRDD<K, V> extends RDD<[K, V]> implements FileInput {
  private readonly broadcastedConf: HadoopInput['broadcastedConf'];
  /** Set if the format leaves bad records out. */
  skippedRecords: SkippedRecordsLog | undefined;
  // These stay on the driver. A task is given only its own split.
  readonly #input: HadoopInput;
  #plan: SplitPlan | CombinePlan | undefined;

  constructor(
    owner: RDDOwner,
    input: HadoopInput,
    readonly inputFormat: InputFormat<K, V>,
  ) {
    super(owner, []);
    this.broadcastedConf = input.broadcastedConf;
    this.#input = input;
  }

  getJobConf(): Configuration {
    return new Configuration(this.broadcastedConf.value);
  }

  /** The files and how they are cut. They are listed only once, on first use. */
  get plan(): SplitPlan | CombinePlan {
    this.#plan ??= this.getSplits(this.#input.listFiles(this.getJobConf()), {
      minPartitions: this.#input.minPartitions,
      ignoreEmptySplits: this.owner.conf.getBoolean('spark.hadoopRDD.ignoreEmptySplits', true),
    });
    return this.#plan;
  }

  override fileInput(): FileInput {
    return this;
  }

  get openPipe(): OpenPipe | undefined {
    return this.#input.openPipe(this.getJobConf());
  }

  batch(pipe: OpenPipe, start: number, end: number): HadoopRDD<K, V> {
    const batch = Object.assign(Object.create(HadoopRDD.prototype), this, { knownPartitions: undefined });
    return Object.defineProperties(batch, {
      plan: { value: pipe.splitsOf(start, end) },
      openPipe: { value: undefined },
    });
  }

  reportSkippedRecords(): void {
    this.skippedRecords?.report(this.inputFormat, this.getJobConf());
  }

  protected getSplits(listing: Listing, request: SplitRequest): SplitPlan | CombinePlan {
    return this.inputFormat.getSplits(listing, request, this.getJobConf());
  }

  protected override getPartitions(): readonly HadoopPartition<unknown>[] {
    return this.plan.splits.map((inputSplit, index) => {
      const hasSecret = ('files' in inputSplit ? inputSplit.files : [inputSplit]).some(
        ({ path }) => redact(path) !== path,
      );
      return Object.assign(hasSecret ? new PrintsRedacted() : {}, { index, inputSplit });
    });
  }

  protected override getPreferredLocations({ inputSplit }: HadoopPartition<unknown>): readonly string[] {
    // Object stores have no hosts, and answer `localhost`.
    return (inputSplit as Partial<FileSplit>).hosts?.filter(host => host !== 'localhost') ?? [];
  }

  protected override compute({ index, inputSplit }: HadoopPartition<unknown>, task: TaskContext): Iterable<[K, V]> {
    const split = inputSplit as FileSplit;
    log.info('HadoopRDD', `Input split: ${describeSplit(split)}`);
    const conf = this.getJobConf();

    let reader: RecordReader<K, V>;
    try {
      reader = task.env.openInput(this.inputFormat, split, conf);
    } catch (error) {
      ignoreOrThrow(error, task);
      return [];
    }

    const input = { path: split.path, format: this.inputFormat, conf, reader };
    const records = new RecordIterator(this, index, input, task);
    // The last record closes the reader. A task that stops early, fails or is cancelled never gets that far.
    task.addTaskCompletionListener(() => records.closeIfNeeded());
    return new InterruptibleIterator(task, records);
  }
}

/** The records of one split. While it is open, its task can say which file it reads and, should it fail, which line. */
class RecordIterator<K, V> extends NextIterator<[K, V]> {
  private readonly reader: RecordReader<K, V>;

  constructor(
    private readonly rdd: HadoopRDD<K, V>,
    private readonly partition: number,
    private readonly input: TaskInput & { reader: RecordReader<K, V> },
    private readonly task: TaskContext,
  ) {
    super();
    this.reader = input.reader;
    task.input = input;
  }

  protected getNext(): [K, V] | End {
    try {
      const record = this.reader.pull();
      if (record !== END) this.task.metrics.recordsRead++;
      return record;
    } catch (error) {
      ignoreOrThrow(error, this.task);
      return END;
    }
  }

  protected close(): void {
    const { reader, task } = this;
    if (task.input === this.input) task.input = undefined;
    task.metrics.bytesRead += reader.bytesRead;
    if (reader.skipped) this.rdd.skippedRecords?.add(reader.skipped);
    reader.close();
  }

  override origins(): Origins {
    const position = this.isClosed ? undefined : this.reader.position();
    return position && [new ReaderOrigin(this.rdd.id, this.partition, position)];
  }
}

travelsByName('HadoopRDD', HadoopRDD);
