// Takes samples of a task's stack with V8's profiler, and adds them up by step and by line.
import type { Profiler, Runtime, Session } from 'node:inspector';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadLibrary, packageFile } from '../base/installation.ts';
import { FRAME_SCRIPT } from '../base/stack.ts';
import { realm } from '../closure/open.ts';
import { taskLines } from '../closure/task-lines.ts';
import { TASK_CODE } from '../closure/unpack.ts';
import { stepOfFrame } from './step-frames.ts';

/** The id of a step, or else: reading the input, collecting garbage, or the action or shuffle that ends the stage. */
export type Place = number | 'reading' | 'gc' | 'sink';

interface LineSamples {
  readonly place: Place;
  /** The line's text, or the name and file of a function in a module. */
  readonly code: string;
  samples: number;
}

export interface Samples {
  readonly byPlace: Map<Place, number>;
  readonly lines: LineSamples[];
}

/** A compiled loop reads its input without pulling from `HadoopRDD`. This method of the line reader shows it. */
const READING_METHOD = 'readChunk';
/** Fewer samples than this may be chance. */
const LEAST_SAMPLES = 3;

let session: Session | undefined;

function post<Reply>(method: string): Reply {
  if (!session) {
    session = new (loadLibrary<typeof import('node:inspector')>('node:inspector').Session)();
    session.connect();
  }
  let reply: unknown;
  session.post(method, (_, value) => {
    reply = value;
  });
  return reply as Reply;
}

/** It comes before a task opens its functions, since sampling may begin at any time after that. */
export function numberLines(isNewStage: boolean): void {
  // V8 often loses the lines of a function that it optimized during an earlier profile.
  if (isNewStage) taskLines.renumber();
  // The copies of functions that earlier tasks have left have no numbers on their lines.
  if (taskLines.hasUnnumbered) realm.copies.clear();
  Object.assign(taskLines, { areNumbered: true, hasUnnumbered: false });
}

export function stopNumberingLines(): void {
  taskLines.areNumbered = false;
}

export function startSampling(): void {
  post('Profiler.enable');
  post('Profiler.start');
}

export function stopSampling(): Samples {
  const { nodes } = post<Profiler.StopReturnType>('Profiler.stop').profile;
  const byId = new Map(nodes.map(node => [node.id, node]));
  const byPlace = new Map<Place, number>();
  const lines = new Map<string, LineSamples>();
  const addToLine = (place: Place, code: string | undefined, samples: number): void => {
    const key = `${place} ${code}`;
    if (code) lines.set(key, { place, code, samples: samples + (lines.get(key)?.samples ?? 0) });
  };
  const own = ['dist', 'src'].flatMap(name => [packageFile(name), pathToFileURL(packageFile(name)).href]);

  // `caller` is the innermost of the user's functions on the stack, within the same step.
  const pending: [node: Profiler.ProfileNode, place: Place, caller?: Runtime.CallFrame][] = [[nodes[0], 'sink']];
  for (const [{ callFrame: frame, hitCount = 0, positionTicks = [], children = [] }, outer, outerCaller] of pending) {
    const isOwn = own.some(prefix => frame.url.startsWith(prefix));
    const isUsers = !isOwn && (frame.url === TASK_CODE || /^(file:|\/)(?!.*\/node_modules\/)/.test(frame.url));
    const place = placeOf(frame, isOwn) ?? outer;
    const caller = isUsers ? frame : place === outer && !isOwn ? outerCaller : undefined;
    byPlace.set(place, (byPlace.get(place) ?? 0) + hitCount);
    // V8 does not say from which line a library was called, so that time goes to the caller's first line.
    for (const { line, ticks } of positionTicks) addToLine(place, textOf(line) ?? (caller && nameOf(caller)), ticks);
    if (positionTicks.length === 0) addToLine(place, caller && nameOf(caller), hitCount);
    for (const id of children) pending.push([byId.get(id) as Profiler.ProfileNode, place, caller]);
  }

  return { byPlace, lines: [...lines.values()].filter(({ samples }) => samples >= LEAST_SAMPLES) };
}

function placeOf({ url, functionName }: Runtime.CallFrame, isOwn: boolean): Place | undefined {
  if (url === FRAME_SCRIPT) return stepOfFrame(functionName);
  if (functionName === '(garbage collector)') return 'gc';
  return isOwn && functionName === READING_METHOD ? 'reading' : undefined;
}

function textOf(line: number): string | undefined {
  return taskLines.at(line)?.text.trim();
}

/** A module may have been compiled to one line, so its functions are named in place of its lines. */
function nameOf({ url, lineNumber, functionName }: Runtime.CallFrame): string {
  const file = url === TASK_CODE ? '' : ` in ${basename(url.replace(/\?.*/, ''))}`;
  return textOf(lineNumber + 1) ?? `${functionName || '(anonymous)'}${file}`;
}
