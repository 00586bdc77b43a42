import type { StackFrame, TraceEvent } from '../events.ts';

/** An event, with all that the view shows of it. */
export interface Moment {
  readonly event: TraceEvent;
  readonly stack: readonly StackFrame[];
  readonly matched: readonly number[];
}

/** Whether a move that began at `from` ends at `to`. */
export type Move = (from: Moment, to: Moment) => boolean;

/** Outside all RDDs, as at a shuffle write, the task itself is running. */
function level({ event, stack }: Moment): number {
  return stack.length === 0 ? -1 : event.depth;
}

const startsTask = ({ event }: Moment): boolean => event.kind === 'taskStart';

/** The ways forward, by key. */
export const MOVES: Readonly<Record<string, Move>> = {
  s: () => true,
  n: (from, to) => level(to) <= level(from),
  o: (from, to) => level(to) < level(from) || startsTask(to),
  e: ({ event: from }, { event: to }) =>
    to.kind === 'element' && (from.kind !== 'element' || to.rddId === from.rddId || to.stage !== from.stage),
  t: (_, to) => startsTask(to),
  g: (from, to) => to.event.stage !== from.event.stage,
  c: () => false,
};

/** Keys that mean the same as a letter. */
export const ALIASES: Readonly<Record<string, string>> = {
  ' ': 's',
  '\r': 's',
  '\n': 's',
  '\x1b[C': 's',
  '\x1bOC': 's',
  '\x1b[D': 'b',
  '\x1bOD': 'b',
  '\x03': 'q',
  '\x04': 'q',
  h: '?',
};

export const KEY_SUMMARY = 's step  n over  o out  e element  t task  c continue  b back  q quit  ? help';

export const KEY_HELP: readonly (readonly [key: string, meaning: string])[] = [
  ['s', 'step to the next event (also Space, Enter and →)'],
  ['n', "step over what this RDD's parents do"],
  ['o', 'step out, to the RDD that called this one'],
  ['e', 'run to the next element; from an element, to the next of the same RDD'],
  ['t', 'run to the next task'],
  ['g', 'run to the next stage'],
  ['c', 'continue to a breakpoint, or to the end'],
  ['b', 'go back one event (also ←); the task itself stays where it is'],
  ['p', 'add a breakpoint: an RDD, a partition, a kind of event or a function'],
  ['d', 'delete all breakpoints'],
  ['q', 'quit, and cancel the job (also Ctrl-C)'],
];
