// Every `map` runs the same code of the engine, so a sampled stack cannot tell two of them apart. While a task is
// profiled, each step is therefore entered through a function of its own, whose name holds the step's id.
import { runInThisContext } from 'node:vm';
import { Memo } from '../base/memo.ts';
import { FRAME_SCRIPT } from '../base/stack.ts';
import { type BatchRows, batchRowsOf } from '../columns/batch-rows.ts';
import { END, type PullIterator } from '../core/support/iterators.ts';

export interface PullCount {
  elements: number;
  hasEnded: boolean;
  /** Called after each of the first elements, and then once in every `PROGRESS_INTERVAL`. */
  readonly onProgress: () => void;
}

interface Frame {
  call<Result>(body: () => Result): Result;
  counting(elements: PullIterator<unknown>, pull: () => unknown, count: PullCount): () => unknown;
}

/** Code that never runs, and makes a function too large for V8 to inline. An inlined function has no frame. */
const PADDING = `if (END === undefined) { ${'END(END, END);'.repeat(100)} }`;
const PROGRESS_INTERVAL = 256;
const frames = new Memo<number, Frame>(1000);

function frameOf(id: number): Frame {
  const source = `END => ({
    call: function step${id}(body) { ${PADDING} return body(); },
    counting: (elements, pull, count) => function step${id}() {
      ${PADDING}
      const element = pull.call(elements);
      if (element === END) count.hasEnded = true;
      else if (++count.elements < ${PROGRESS_INTERVAL} || count.elements % ${PROGRESS_INTERVAL} === 0) count.onProgress();
      return element;
    },
  })`;
  return frames.get(id, () => runInThisContext(source, { filename: FRAME_SCRIPT })(END));
}

export function stepOfFrame(functionName: string): number | undefined {
  return functionName.startsWith('step') ? Number(functionName.slice('step'.length)) : undefined;
}

export function inFrameOf<Result>(id: number, body: () => Result): Result {
  return frameOf(id).call(body);
}

/** The iterator stays the same object, so that the consumers with a fast path for its class still take it. */
export function pullInFrameOf(id: number, elements: PullIterator<unknown>, count: PullCount): void {
  const rows = batchRowsOf(elements);
  const pull = rows ? countingBatches(elements.pull.bind(elements), rows, count) : elements.pull;
  elements.pull = frameOf(id).counting(elements, pull, count);
}

/** A writer pulls only the first row of each batch, and moves past the others. */
function countingBatches(pull: () => unknown, rows: BatchRows, count: PullCount): () => unknown {
  let expectedNext = rows.next;
  return () => {
    count.elements += rows.next - expectedNext;
    const element = pull();
    expectedNext = rows.next;
    return element;
  };
}
