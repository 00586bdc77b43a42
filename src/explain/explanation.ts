import { type Advice, adviceFor } from '../advice/advice.ts';
import { cacheAdvice, inputAdvice } from '../advice/plan-rules.ts';
import { ancestorsFirst, narrowLineage } from '../core/rdd/lineage.ts';
import type { RDD } from '../core/rdd/rdd.ts';
import { interruptibly } from '../driver/interrupts.ts';
import type { JobHistory, StageRecord } from '../driver/job-history.ts';
import { EXPLAIN } from '../i18n/messages/explain.ts';
import { INPUT } from '../i18n/messages/splits.ts';
import { ParquetInputFormat } from '../io/parquet/parquet-input-format.ts';
import { CoalescedRDD } from '../rdd/kinds/coalesced-rdd.ts';
import { abridge, heading, paragraph, sections, stack } from '../terminal/layout.ts';
import { type InputReport, reportInput } from './input-report.ts';
import { inputView } from './input-view.ts';
import { packLikeSpark } from './spark-packing.ts';
import { addLines } from './split-lines.ts';
import { type RDDReport, reportRdd, reportStages, type StageReport, type Stored } from './stage-report.ts';
import { label, stageView } from './stage-view.ts';
import { summaryView } from './summary-view.ts';

/** All that an explanation knows, with nothing left out. */
export interface ExplanationData {
  version: 1;
  inputs: InputReport[];
  /** Parents first, in both. */
  rdds: RDDReport[];
  stages: StageReport[];
  advice: string[];
}

/** How a job would run, as things stood when it was asked. It prints as a summary or, in full, as tables. */
export class Explanation {
  readonly #data: ExplanationData;
  readonly #isFull: boolean;

  /** @internal */
  constructor(data: Omit<ExplanationData, 'version'>, isFull: boolean) {
    this.#isFull = isFull;
    this.#data = { version: 1, ...data };
  }

  /** The byte ranges of every input, each with its hosts if it has any. */
  get splits(): { path: string; start: number; length: number; hosts?: string[] }[] {
    const splits = this.#data.inputs.flatMap(input => input.splits);
    return splits.map(({ path, start, length, hosts }) => ({
      path,
      start,
      length,
      ...(hosts.length > 0 && { hosts }),
    }));
  }

  toJSON(): ExplanationData {
    return this.#data;
  }

  /** Long tables show only their first and last rows. */
  toString(): string {
    const { inputs, rdds, stages, advice } = this.#data;
    const byId = new Map(rdds.map(rdd => [rdd.id, rdd]));
    const last = rdds.at(-1);
    const title = last && paragraph(EXPLAIN.title(label(last), last.callSite, last.numPartitions, stages.length));
    if (title && !this.#isFull) return summaryView(this.#data, title);
    const tips = abridge(advice, tip => paragraph(tip, '- '), EXPLAIN.moreTips);
    return sections(
      title,
      ...abridge(inputs, inputView, EXPLAIN.moreInputs),
      ...abridge(stages, stage => stageView(stage, id => byId.get(id) as RDDReport), EXPLAIN.moreStages),
      tips.length > 0 && stack(heading(EXPLAIN.advice), ...tips),
    );
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

/** @internal */
interface ExplainRequest {
  readonly lines: boolean;
  readonly full: boolean;
  /** How many tasks the context runs at once. */
  cores(): number;
}

/** @internal Lists the inputs and walks the lineage. Only `lines` makes it read any data. */
export function explainRdd(
  last: RDD<unknown>,
  stored: Stored,
  history: JobHistory,
  { lines, full, cores }: ExplainRequest,
): Explanation {
  const lineage = ancestorsFirst(last);
  const rdds = lineage.map(rdd => reportRdd(rdd, stored, history.cache.get(rdd.id)));
  const stages = reportStages(last, stored);
  const inputs = lineage.flatMap(rdd => {
    const files = rdd.fileInput();
    if (!files || rdd.isCheckpointedAndMaterialized) return [];
    const input: InputReport = {
      rddId: rdd.id,
      ...reportInput(rdd.name ?? INPUT.unnamed(rdd.callSite.method), files.plan),
    };
    if (files.inputFormat instanceof ParquetInputFormat) {
      input.sparkPacking = packLikeSpark(
        input.files.map(({ size }) => size),
        last.owner.conf,
        cores(),
      );
    }
    if (lines) interruptibly(() => addLines(input, files));
    return input;
  });
  const coalesced = new Set(
    lineage.flatMap(rdd => (rdd instanceof CoalescedRDD ? narrowLineage(rdd).slice(0, -1) : [])).map(({ id }) => id),
  );
  const onInputs = inputs.flatMap(input => inputAdvice(input, coalesced.has(input.rddId ?? -1)));
  // The plan's own rule on caching knows whether the RDD has been cached since.
  const said = ['computed-twice', ...(onInputs.length > 0 ? ['unsplittable', 'small-files'] : [])];
  const fromJobs = adviceOnLineage(lineage, coalesced, history).flatMap(({ kind, text }) =>
    said.includes(kind) ? [] : [text],
  );
  const advice = [...onInputs, ...cacheAdvice(rdds, stages, history), ...fromJobs];
  return new Explanation({ inputs, rdds, stages, advice }, full || lines);
}

/**
 * The advice on past stages that ended in one of these RDDs, or computed the last of them. The `coalesced` RDDs now
 * run in other tasks than they did then.
 */
function adviceOnLineage(lineage: readonly RDD<unknown>[], coalesced: Set<number>, history: JobHistory): Advice[] {
  const ids = new Set(lineage.map(({ id }) => id).filter(id => !coalesced.has(id)));
  const lastId = lineage[lineage.length - 1].id;
  const isOnLineage = ({ rddId, rddIds }: StageRecord): boolean => ids.has(rddId) || rddIds.includes(lastId);
  const jobs = history.jobs.filter(job => job.stages.some(isOnLineage));
  const stageIds = new Set(jobs.flatMap(job => job.stages.filter(isOnLineage)).map(({ id }) => id));
  return adviceFor(jobs, history).filter(({ stageId }) => stageIds.has(stageId));
}
