import { readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { toLine } from '../../base/rows.ts';
import { privateDirectory } from '../../base/scratch.ts';
import type { Closure } from '../../closure/closure.ts';
import type { HadoopPartition } from '../../core/rdd/hadoop-rdd.ts';
import { OneParentRDD, type Partition, type RDD } from '../../core/rdd/rdd.ts';
import { assert } from '../../core/support/errors.ts';
import { END, type PullIterator } from '../../core/support/iterators.ts';
import { travelsByName } from '../../core/support/registry.ts';
import { InterruptibleIterator } from '../../core/task/interruptible-iterator.ts';
import type { TaskContext } from '../../core/task/task-context.ts';
import { CommandLines } from '../../io/command.ts';

export type Print = (line: string) => void;

interface PipeSettings<T> {
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly printPipeContext?: Closure<(print: Print) => void>;
  readonly printRDDElement?: Closure<(element: T, print: Print) => void>;
  readonly separateWorkingDir: boolean;
  readonly bufferSize: number;
  readonly encoding: string | undefined;
}

/** Runs a command once per partition: the parent's elements are its input lines, and its output lines are ours. */
export class PipedRDD<T> extends OneParentRDD<T, string> {
  constructor(
    parent: RDD<T>,
    readonly settings: PipeSettings<T>,
  ) {
    super(parent);
  }

  protected override compute(split: Partition, task: TaskContext): Iterable<string> {
    const { command, env, encoding, separateWorkingDir } = this.settings;
    const lines = new CommandLines({
      command,
      encoding,
      env: { ...process.env, ...env, ...inputFileVariables(split) },
      cwd: separateWorkingDir ? workingDirectory(task) : process.cwd(),
      nextInput: this.inputFrom(this.parent.iterator(split, task), task),
      checkCancelled: () => task.killTaskIfInterrupted(),
    });
    // A task that stops early, as under `take`, leaves no command behind.
    task.addTaskCompletionListener(() => lines.close());
    return new InterruptibleIterator(task, lines);
  }

  /** Gives the command's input a buffer at a time. Spark has a thread for this; here it takes turns with reading. */
  private inputFrom(elements: PullIterator<T>, task: TaskContext): () => string | undefined {
    const { printPipeContext, printRDDElement, bufferSize } = this.settings;
    let text = '';
    const print = (line: unknown): void => {
      text += `${toLine(line)}\n`;
    };
    const printElement = printRDDElement?.open() ?? print;
    printPipeContext?.open()(print);

    const size = task.mayReadAhead ? bufferSize : 1;
    return () => {
      while (text.length < size) {
        const element = elements.pull();
        if (element === END) break;
        printElement(element, print);
      }
      const buffer = text;
      text = '';
      return buffer || undefined;
    };
  }
}

travelsByName('PipedRDD', PipedRDD);

/** Scripts that were written for Hadoop Streaming look here for the name of their file. */
function inputFileVariables(split: Partition): Record<string, string> {
  const path = (split as Partial<HadoopPartition>).inputSplit?.path;
  return path === undefined ? {} : { map_input_file: path, mapreduce_map_input_file: path };
}

/** A folder of the task's own, with a link to everything in the present one. */
function workingDirectory(task: TaskContext): string {
  const { scratch } = task.env;
  assert('folder' in scratch, 'Where commands can run, the scratch space is a folder.');
  const folder = privateDirectory(String(scratch.folder), task.env.temporaryFile());
  for (const name of readdirSync('.')) symlinkSync(resolve(name), join(folder, name));
  return folder;
}
