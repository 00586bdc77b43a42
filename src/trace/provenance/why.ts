// The goal of `why`: the first input lines behind some results, with their line numbers.

import { formatCallSite } from '../../core/rdd/call-site.ts';
import { ancestorsFirst } from '../../core/rdd/lineage.ts';
import type { RDD } from '../../core/rdd/rdd.ts';
import type { FileInput } from '../../core/rdd/traits.ts';
import { redact } from '../../core/support/secrets.ts';
import { WHY } from '../../i18n/messages/why.ts';
import { CsvInputFormat } from '../../io/formats/csv-input-format.ts';
import { TextInputFormat } from '../../io/formats/text-input-format.ts';
import { FirstLines, type FoundLine, splitName } from './input-lines.ts';
import { MAX_KEYS } from './pair-set.ts';
import type { Caveat, Collect, Findings } from './provenance.ts';
import type { Goal, Replay } from './search.ts';

type AnyRDD = RDD<unknown>;

/** A line of an input file. */
export interface InputLine {
  path: string;
  /** Counted from 1. */
  line: number;
  /** Of a CSV row that has several lines, this is all of them, and `line` is the first. */
  text: string;
}

export class WhyGoal implements Goal {
  readonly warnings = new Set<string>();
  /** The RDDs that have a file or a checkpoint in their lineage. Replaying any other would find no line. */
  private readonly fromFiles = new Set<AnyRDD>();
  private readonly inputs = new Map<number, FileInput>();
  private readonly found: FirstLines;
  private readonly splitSizes = new Map<string, number>();

  constructor(
    last: AnyRDD,
    private readonly limit: number,
  ) {
    this.found = new FirstLines(limit);
    for (const rdd of ancestorsFirst(last)) {
      const input = rdd.fileInput();
      if (input) this.inputs.set(rdd.id, input);
      const isInput = input || rdd.isCheckpointedAndMaterialized;
      if (isInput || rdd.dependencies.some(each => this.fromFiles.has(each.rdd))) this.fromFiles.add(rdd);
    }
    if (!this.fromFiles.has(last)) this.warnings.add(WHY.noFiles);
  }

  collectFor({ rdd }: Replay): Collect | undefined {
    return this.fromFiles.has(rdd) ? { kind: 'lines', limit: this.limit } : undefined;
  }

  accept(_replay: Replay, _partition: number, { lines, splitSizes }: Findings): boolean {
    for (const line of lines) this.found.add(line);
    for (const [split, size] of splitSizes) this.splitSizes.set(split, size);
    return true;
  }

  warn(rdd: AnyRDD, reason: Caveat['reason']): void {
    if (this.fromFiles.has(rdd)) this.warnings.add(WHY[reason](formatCallSite(rdd.callSite), MAX_KEYS));
  }

  /** The answer. Numbering the lines may read the files again. */
  toLines(): InputLine[] {
    const found = this.found.inOrder();
    if (found.length > this.limit) this.warnings.add(WHY.overLimit(this.limit));
    const groups = new Map<string, [FoundLine, InputLine][]>();
    const lines = found.slice(0, this.limit).map(each => {
      const line = { path: redact(each.path), line: 1, text: each.text ?? '' };
      const name = `${each.rddId} ${each.path}`;
      if (!groups.has(name)) groups.set(name, []);
      groups.get(name)?.push([each, line]);
      return line;
    });
    for (const group of groups.values()) this.number(group);
    return lines;
  }

  /** Numbers the lines that one RDD has read from one file. */
  private number(group: readonly [FoundLine, InputLine][]): void {
    const [[{ rddId, path }]] = group;
    const input = this.inputs.get(rddId);
    if (!input) throw new Error(`A line was found in RDD ${rddId}, which reads no file.`);
    const before = group.map(([found]) => this.linesBefore(found, input));
    if (before.every(count => count !== undefined)) {
      for (const [index, [found, line]] of group.entries()) line.line = before[index] + found.ordinal;
      return;
    }
    const offsets = group.map(([{ offset }]) => offset);
    const located = input.inputFormat.locate(path, offsets, input.getJobConf());
    for (const [index, [, line]] of group.entries()) Object.assign(line, located[index]);
    if (!(input.inputFormat instanceof CsvInputFormat)) return;
    // Only a row with a quote in its first line can go on over further lines.
    const quoted = offsets.filter((_, index) => located[index]?.text.includes('"'));
    if (quoted.length === 0) return;
    const texts = input.inputFormat.rowTexts(path, quoted, input.getJobConf());
    for (const [{ offset }, line] of group) line.text = texts.get(offset) ?? line.text;
  }

  /** The number of lines in the earlier splits of a file. In plain text the tasks have already counted them. */
  private linesBefore({ rddId, partition }: FoundLine, { plan, inputFormat }: FileInput): number | undefined {
    if (plan.kind !== 'split' || !(inputFormat instanceof TextInputFormat)) return undefined;
    let count = 0;
    for (let at = partition; plan.splits[at].start > 0; at--) {
      const size = this.splitSizes.get(splitName(rddId, at - 1));
      if (size === undefined) return undefined;
      count += size;
    }
    return count;
  }
}
