// Which line of our source ran at an event. The task recorded JavaScript's own call stack, and the source map of the
// bundle leads from there to src/. Reading that map takes time, so it is done only when a view shows the line.

import { findSources, type Source, sourceAt } from '../../source-browser/source.ts';
import type { Report } from '../protocol.ts';
import type { CodeLine, TraceData, TracedSource } from '../trace-data.ts';
import type { TaskLog } from './job-log.ts';
import { originalOf } from './source-maps.ts';

/** The text of a call stack, or the name of a method that is being entered, such as `RDD.iterator`. */
export type CodePlace = string;

interface RunningSource {
  readonly source: Source;
  /** The line of `source.text` that is running, from 0. */
  readonly marked: number;
}

const STACK_FRAME = /^\s+at (?:.*? \()?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/gm;

const found = new Map<CodePlace, RunningSource | undefined>();

export function placeOfEvent({ event: { kind, rddClass }, stack }: Report, { stacks, stage }: TaskLog): CodePlace {
  if (stack !== undefined) return stacks[stack];
  if (kind === 'taskStart') return `${stage.shuffleId === undefined ? 'ResultTask' : 'ShuffleMapTask'}.runTask`;
  return `${kind === 'compute' ? rddClass : 'RDD'}.${kind}`;
}

/** Undefined for a class that a user wrote, and for a stack that has no frame of ours. */
export function runningSource(place: CodePlace): RunningSource | undefined {
  if (!found.has(place)) found.set(place, place.includes('\n') ? innermostLine(place) : firstLine(place));
  return found.get(place);
}

/** The definitions in which these places are, each once. `places` gives the key of each in the trace's `code`. */
export function sourcesOf(places: ReadonlyMap<CodePlace, string>): Pick<TraceData, 'code' | 'sources'> {
  const code: Record<string, CodeLine> = {};
  const sources: TracedSource[] = [];
  for (const [place, key] of places) {
    const running = runningSource(place);
    if (!running) continue;
    const { fullName: name, file, line: firstLine, text } = running.source;
    const known = sources.findIndex(source => source.file === file && source.firstLine === firstLine);
    code[key] = { source: known < 0 ? sources.push({ name, file, firstLine, text }) - 1 : known, line: running.marked };
  }
  return { code, sources };
}

function firstLine(method: string): RunningSource | undefined {
  const [source] = findSources(method);
  return source && { source, marked: 0 };
}

/** The innermost frame that belongs to the engine, and not to the user or to the recorder. */
function innermostLine(stack: string): RunningSource | undefined {
  for (const [, url, line, column] of stack.matchAll(STACK_FRAME)) {
    const at = originalOf(url, Number(line), Number(column));
    const source = at && !at.file.startsWith('src/trace/') && sourceAt(at.file, at.line);
    // A `for…of` loop pulls through `next`, and the loop is the line to show.
    if (source && source.fullName !== 'PullIterator.next') return { source, marked: at.line - source.line };
  }
  return undefined;
}
