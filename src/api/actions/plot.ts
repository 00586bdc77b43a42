import { STDOUT, writeFully } from '../../base/output.ts';
import { isRecord } from '../../base/rows.ts';
import { isDate } from '../../base/values.ts';
import { ancestorsFirst } from '../../core/rdd/lineage.ts';
import { MapPartitionsRDD } from '../../core/rdd/map-partitions-rdd.ts';
import type { RDD } from '../../core/rdd/rdd.ts';
import { StorageLevel } from '../../core/storage/storage-level.ts';
import { badArgument, requireInteger } from '../../core/support/arguments.ts';
import { UserError } from '../../core/support/errors.ts';
import { formatCount, plural, preview, previewData } from '../../core/support/text.ts';
import { asyncStepsBehind, KeptResults } from '../../rdd/async/kept-results.ts';
import { histogram } from '../../rdd/operators/numbers.ts';
import { type Axis, extent, plotted, positions } from '../../rdd/operators/plotting.ts';
import { type Bar, barChart } from '../../terminal/bar-chart.ts';
import { bucketBars } from '../../terminal/histogram-bars.ts';
import { numberBuckets, timeBuckets } from '../../terminal/round-buckets.ts';
import { type Action, perform } from './action.ts';
import { take } from './actions.ts';
import { jobResults } from './run-job.ts';
import { outputWidth } from './show.ts';

const DAY = 86_400_000;
const DEFAULTS = { bars: 40, buckets: 20, width: 100 };
const LARGEST_OPTION = 10_000;

export interface PlotOptions {
  /** How many pairs are drawn: 40 by default. */
  bars?: number;
  /** How many buckets a histogram may have: 20 by default. Their edges are round, so there are often fewer. */
  buckets?: number;
  /** The width of the chart, in characters. */
  width?: number;
}

type Plottable = number | bigint | Date | null | undefined | readonly [unknown, number | bigint | null | undefined];

interface Chart {
  readonly bars: readonly Bar[];
  readonly notes: readonly (string | false)[];
}

/** Elements drawn for a person to see. */
export class Plot {
  /**
   * Draws a bar chart in the terminal. For `[label, number]` pairs, it draws the first ones in order. For numbers or
   * Dates it draws a histogram, which computes the RDD twice.
   *
   * @example
   * sc.parallelize([['tea', 3], ['coffee', 8]]).plot();
   * sc.range(1000).map(Math.sqrt).plot({ buckets: 8 });
   */
  plot<T extends Plottable>(this: RDD<T>, options: PlotOptions = {}): void {
    const { bars, buckets, width } = checkOptions(options);
    perform(this, function* () {
      const chart = yield* (asyncStepsBehind(this).length > 0 ? chartOfCalls : chartOf)(this, bars, buckets);
      const lines = [...barChart(chart.bars, width), ...chart.notes.filter(Boolean)];
      writeFully(STDOUT, `${lines.join('\n')}\n`);
    });
  }
}

function checkOptions(options: PlotOptions): Required<PlotOptions> {
  if (!isRecord(options)) throw badArgument('The argument of plot()', 'options such as { buckets: 10 }', options);
  const checked = { ...DEFAULTS, width: Math.min(outputWidth(), DEFAULTS.width) };
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(DEFAULTS, name)) {
      const hint = `It takes ${Object.keys(DEFAULTS).join(', ')}.`;
      throw new UserError('BAD_ARGUMENT', `plot() has no option ${preview(name)}.`, { hint });
    }
    if (value === undefined) continue;
    const number = requireInteger(`The option ${name}`, value, 1);
    if (number > LARGEST_OPTION) throw badArgument(`The option ${name}`, `at most ${LARGEST_OPTION}`, number);
    checked[name as keyof PlotOptions] = number;
  }
  return checked;
}

function* chartOf(rdd: RDD<unknown>, bars: number, buckets: number): Action<Chart> {
  const taken = yield* take(rdd, bars + 1);
  return taken.some(Array.isArray) ? pairChart(taken, bars) : yield* histogramOf(rdd, taken, buckets);
}

/** Stores what is drawn, so that each async call is made once. A bar chart still computes only its first pairs. */
function* chartOfCalls(rdd: RDD<unknown>, bars: number, buckets: number): Action<Chart> {
  const kept = KeptResults.repeatedIn(ancestorsFirst(rdd), false);
  const drawn = new MapPartitionsRDD(rdd, plotted(bars + 1)).persist(StorageLevel.MEMORY_AND_DISK_SER);
  try {
    return yield* chartOf(drawn, bars, buckets);
  } finally {
    if (!rdd.context.isStopped) drawn.unpersist();
    kept.release();
  }
}

function pairChart(taken: readonly unknown[], most: number): Chart {
  const bars = taken.slice(0, most).map((pair): Bar => {
    if (!Array.isArray(pair) || pair.length !== 2) throw unplottable(pair);
    const [label, value] = pair;
    if (!isNumber(value ?? 0)) throw unplottable(pair);
    return { label: labelText(label), value: Number(value ?? Number.NaN), text: valueText(value) };
  });
  const rest = `only showing the first ${plural(most, 'pair')}: sort them first, or pass { bars: n }`;
  return { bars, notes: [taken.length > most && rest] };
}

function* histogramOf(rdd: RDD<unknown>, taken: readonly unknown[], most: number): Action<Chart> {
  const isThere = (element: unknown): boolean => element !== null && element !== undefined;
  const first = taken.find(isThere) ?? (yield* take(rdd.filter(isThere), 1))[0] ?? 0;
  if (!isNumber(first) && !isDate(first)) throw unplottable(first);
  const axis: Axis = isNumber(first) ? 'number' : 'date';
  const numbers = new MapPartitionsRDD(rdd, positions(axis));
  const parts = yield* jobResults(numbers, extent(axis === 'date' ? DAY : 1));
  const missing = parts.reduce((sum, part) => sum + part.missing, 0);
  const notes = [missing > 0 && `not showing ${plural(missing, 'element')}: null, NaN or infinite`];
  if (parts.every(({ count }) => count === 0)) return { bars: [], notes: ['nothing to plot', ...notes] };

  const min = parts.reduce((least, part) => Math.min(least, part.min), Infinity);
  const max = parts.reduce((greatest, part) => Math.max(greatest, part.max), -Infinity);
  const areWhole = parts.every(part => part.areWhole);
  const { edges, labels } =
    axis === 'date' ? timeBuckets(min, max, most, areWhole ? DAY : 1) : numberBuckets(min, max, most, areWhole);
  const partials = yield* jobResults(numbers, histogram(edges));
  const counts = partials.reduce((totals, partial) => totals.map((total, bucket) => total + partial[bucket]));
  const bars = bucketBars(edges, counts).map((bar, at) => ({ ...bar, label: labels?.[at] ?? bar.label }));
  return { bars, notes: [axis === 'date' && !areWhole && 'times are in UTC', ...notes] };
}

function isNumber(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint';
}

function labelText(label: unknown): string {
  if (isDate(label)) return label.toJSON()?.replace('T00:00:00.000Z', '') ?? String(label);
  return typeof label === 'string' ? label : previewData(label);
}

/** Six digits, or all before the point. */
function valueText(value: number | bigint | null | undefined): string {
  const isFraction = typeof value === 'number' && Math.abs(value) < 1e5;
  const shown = typeof value === 'number' ? (isFraction ? Number(value.toPrecision(6)) : Math.round(value)) : value;
  return String(shown).replace(/\d+/, digits => formatCount(BigInt(digits)));
}

function unplottable(element: unknown): UserError {
  const hint =
    typeof element === 'string'
      ? 'Convert text with map(Number), or count it: map(x => [x, 1]).reduceByKey((a, b) => a + b).plot()'
      : 'Pick what to draw, as in map(row => [row.name, Number(row.price)]).';
  return badArgument('What plot() draws', 'a [label, number] pair, a number or a Date', element, hint);
}
