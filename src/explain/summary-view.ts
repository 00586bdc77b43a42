// What `explain()` prints unless it is asked for everything: the answers, in as much detail as fits on a screen.
import { formatBytes } from '../core/support/text.ts';
import { EXPLAIN } from '../i18n/messages/explain.ts';
import { JOBS } from '../i18n/messages/jobs.ts';
import { INPUT } from '../i18n/messages/splits.ts';
import { heading, paragraph, sections, stack } from '../terminal/layout.ts';
import type { ExplanationData } from './explanation.ts';
import type { InputReport } from './input-report.ts';
import { describePacking, describeSkipped, describeSplitSizes, fileName, namesOf } from './input-view.ts';
import type { RDDReport, StageReport } from './stage-report.ts';
import { label, stageHeading, storageNotes } from './stage-view.ts';

/** A small terminal has 24 rows, and the prompt needs one. */
const SCREEN_ROWS = 23;
const INDENT = '  ';
const NAMED_RDDS = 8;
const NAMED_FILES = 3;

interface Detail {
  /** How many inputs, stages and pieces of advice are shown. */
  readonly items: number;
  readonly showsOptimizer: boolean;
  readonly showsStages: boolean;
  readonly showsInputs: boolean;
}

/** From the most detail to the least. The first that fits is used. */
const DETAILS: readonly Detail[] = [
  { items: 6, showsOptimizer: true, showsStages: true, showsInputs: true },
  { items: 6, showsOptimizer: false, showsStages: true, showsInputs: true },
  { items: 6, showsOptimizer: false, showsStages: false, showsInputs: true },
  { items: 4, showsOptimizer: false, showsStages: false, showsInputs: false },
  { items: 2, showsOptimizer: false, showsStages: false, showsInputs: false },
  { items: 1, showsOptimizer: false, showsStages: false, showsInputs: false },
];

export function summaryView(data: ExplanationData, title: string): string {
  let text = '';
  for (const detail of DETAILS) {
    text = summaryIn(detail, data, title);
    if (text.split('\n').length <= SCREEN_ROWS) break;
  }
  return text;
}

function summaryIn(detail: Detail, { inputs, rdds, stages, advice }: ExplanationData, title: string): string {
  const byId = new Map(rdds.map(rdd => [rdd.id, rdd]));
  const some = <Item>(items: readonly Item[], show: (item: Item) => string, more: (count: number) => string): string =>
    stack(...items.slice(0, detail.items).map(show), items.length > detail.items && more(items.length - detail.items));
  // If only some stages fit, those that will run are the ones to show.
  const listed = stages.length > detail.items ? stages.filter(({ skipped }) => !skipped) : stages;
  return sections(
    stack(
      title,
      some(inputs, input => inputSummary(input, detail), EXPLAIN.moreInputs),
    ),
    stack(
      listed.length < stages.length && EXPLAIN.skippedStages(stages.length - listed.length),
      some(listed, stage => stageSummary(stage, id => byId.get(id) as RDDReport, detail), EXPLAIN.moreStages),
    ),
    advice.length > 0 &&
      stack(
        heading(EXPLAIN.advice),
        some(advice, tip => paragraph(tip, '- '), EXPLAIN.moreTips),
      ),
    paragraph(EXPLAIN.seeFull),
  );
}

function inputSummary(input: InputReport, { showsInputs }: Detail): string {
  const { name, files, skipped, splits, verdict, sparkPacking } = input;
  const hosts = [...new Set(splits.flatMap(split => split.hosts))];
  const details = [
    files.length > 1 &&
      files.length <= NAMED_FILES &&
      INPUT.files(namesOf(files.map(({ path, size }) => `${fileName(path)} (${formatBytes(size)})`))),
    describeSplitSizes(splits),
    hosts.length > 0 && INPUT.hosts(namesOf(hosts)),
    ...describeSkipped(skipped),
  ];
  return stack(
    heading(INPUT.answer(name, verdict)),
    sparkPacking && paragraph(describePacking(sparkPacking), INDENT),
    showsInputs && sentences(details),
  );
}

function stageSummary(stage: StageReport, rddOf: (id: number) => RDDReport, detail: Detail): string {
  const rdds = stage.rddIds.map(rddOf);
  const reader = stage.shuffle && rddOf(stage.shuffle.readerId);
  const title = reader && !stage.skipped ? EXPLAIN.endsFor(stageHeading(stage), reader.callSite) : stageHeading(stage);
  if (!detail.showsStages || stage.skipped) return heading(title);
  const computed = rdds.filter(({ id }) => !stage.sparedRddIds.includes(id)).map(shortLabel);
  return stack(
    heading(title),
    paragraph(namesOf(computed, NAMED_RDDS), INDENT),
    sentences(rdds.flatMap(storageNotes)),
    detail.showsOptimizer && sentences(stage.optimizer),
  );
}

/** Most RDDs are of one class, so those go by the method that made them. */
function shortLabel(rdd: RDDReport): string {
  return rdd.className === 'MapPartitionsRDD' ? `${rdd.callSite.split(' ')[0]}[${rdd.id}]` : label(rdd);
}

function sentences(parts: readonly (string | false | undefined)[]): string {
  const present = parts.filter(part => typeof part === 'string');
  return present.length > 0 ? paragraph(JOBS.sentences(present), INDENT) : '';
}
