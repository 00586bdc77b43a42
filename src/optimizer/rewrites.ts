// Chooses, for one stage, the runs of steps to compile: each from a reader or a `split`, as far as it can be proved
// that the functions have no effects.
import type { Closure } from '../closure/closure.ts';
import { CsvInputFormat } from '../io/formats/csv-input-format.ts';
import { TextInputFormat } from '../io/formats/text-input-format.ts';
import { ShuffleDependency } from '../rdd/shuffle-dependency.ts';
import type { Output } from './compiler/outputs.ts';
import { type Compiled, compile, type Input, type Refusal } from './compiler/pipeline.ts';
import { ALL, demandAfter } from './demand.ts';
import {
  type AnyRDD,
  closuresIn,
  formatRead,
  isBuiltIn,
  isStep,
  type Sink,
  StageGraph,
  type StepRDD,
} from './stage-graph.ts';
import { rootOf, stepOf } from './steps.ts';

const MAX_STEPS = 32;
const CACHE: Output = { kind: 'cache' };

export interface Rewrite {
  readonly input: Input;
  readonly steps: readonly StepRDD[];
  readonly output: Output;
  /** Undefined if there would be nothing to gain. */
  readonly compiled: Compiled | undefined;
  /** The step that follows, and what kept it from being compiled too. */
  readonly obstacle: { readonly step: StepRDD; readonly refusal: Refusal } | undefined;
}

/** `rdds` are those of a stage, parents first. */
export function findRewrites(rdds: readonly AnyRDD[], sink: Sink): Rewrite[] {
  const stage = new StageGraph(rdds, sink);
  const rewrites: Rewrite[] = [];
  const taken = new Set<AnyRDD>();
  for (const rdd of rdds) {
    const input = isStep(rdd) && !taken.has(rdd) && inputOf(rdd);
    if (!input) continue;
    const rewrite = rewriteFrom(rdd, input, stage);
    if (!rewrite.compiled && input.kind === 'strings') continue;
    rewrites.push(rewrite);
    for (const step of rewrite.steps) taken.add(step);
  }
  return rewrites;
}

function inputOf(first: StepRDD): Input | undefined {
  const format = formatRead(first.dependencies[0].rdd);
  if (format instanceof CsvInputFormat) {
    const { options, typedColumns: typed } = format;
    const isWhole = typed.length === 0 && !options.columns;
    return { kind: 'csv', shape: options.header !== false ? 'objects' : isWhole ? 'fields' : 'arrays', typed };
  }
  if (format) return format.constructor === TextInputFormat ? { kind: 'lines' } : undefined;
  return mentions(closuresIn(first.operation.args), /\.(split|match)\(/) ? { kind: 'strings' } : undefined;
}

function rewriteFrom(first: StepRDD, input: Input, stage: StageGraph): Rewrite {
  const { chain, sink } = stage.chainFrom(first);
  let count = Math.min(chain.length, MAX_STEPS);
  let obstacle: Rewrite['obstacle'];
  let asBytes = chain[chain.length - 1].storageLevel.isValid
    ? CACHE
    : sink instanceof ShuffleDependency && outputFor(sink);
  while (count > 0) {
    const steps = chain.slice(0, count);
    const demand = demandAfter(chain.slice(count), sink);
    const output: Output = (count === chain.length && asBytes) || { kind: 'elements', demand };
    const others = stage.closuresBeside(steps);
    // `RegExp.$1` would tell which expressions were left out.
    if (mentions(others, /\bRegExp\s*[.[]/)) break;
    const result = compile(
      input,
      steps.map(step => stepOf(step.operation)),
      output,
      stage.changesNothingCaptured(others),
    );
    if ('program' in result) {
      const gains = input.kind !== 'strings' || result.splits;
      return { input, steps, output, compiled: gains ? result : undefined, obstacle };
    }
    if (result.step === count && output.kind !== 'elements') asBytes = false;
    else {
      count = Math.min(result.step, count - 1);
      obstacle = { step: chain[count], refusal: result };
    }
  }
  return { input, steps: [], output: { kind: 'elements', demand: ALL }, compiled: undefined, obstacle };
}

/** Compiled code may place keys only by a partitioner that runs none of the user's code. */
function outputFor({ mapSideCombine, partitioner }: ShuffleDependency): Output | false {
  if (mapSideCombine) return { kind: 'table', partitioner };
  return isBuiltIn(partitioner) && partitioner.numPartitions > 0 && { kind: 'blocks', partitioner };
}

function mentions(closures: readonly Closure<unknown>[], pattern: RegExp): boolean {
  return closures.some(closure =>
    rootOf(closure)?.graph.nodes.some(([kind, f]) => kind === 'function' && pattern.test(f.code)),
  );
}
