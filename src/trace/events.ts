// What a trace is made of. It is all plain data: tasks send it, the views read it, and `save` writes it.

/** The methods of `RDD` that build a partition's iterator. */
export const CALLS = ['iterator', 'getOrCompute', 'computeOrReadCheckpoint', 'compute'] as const;
export type Call = (typeof CALLS)[number];

export const EVENT_KINDS = [
  'taskStart',
  ...CALLS,
  'cacheHit',
  'cacheMiss',
  'cacheStore',
  'open',
  'element',
  'drop',
  'limit',
  'close',
  'shuffleWrite',
  'mapOutput',
  'shuffleRead',
  'error',
  'taskEnd',
] as const;
export type TraceEventKind = (typeof EVENT_KINDS)[number];

/** Where a task is in its input. In a compressed file, `offset` counts decompressed bytes. */
export interface FilePosition {
  readonly path: string;
  readonly fileSize: number;
  /** The split. */
  readonly start: number;
  readonly length: number;
  /** Where the record in flight begins. */
  readonly offset?: number;
}

/** One thing that happened in a task. */
export interface TraceEvent {
  /** Its place in the trace, from 0. */
  readonly seq: number;
  readonly kind: TraceEventKind;
  readonly stage: number;
  /** The task's partition. */
  readonly partition: number;
  readonly rddId: number;
  readonly rddClass: string;
  /** How many RDDs stand between this one and the end of its stage. */
  readonly depth: number;
  /** A copy of the element as it was at that moment. What is too large for the copy is cut off with "…". */
  readonly value?: unknown;
  /** The element on one line. */
  readonly text?: string;
  /** What happened and why, in words. */
  readonly detail?: string;
  /** The RDD that called this one, or pulls from it. The last RDD of a stage has none. */
  readonly callerId?: number;
  readonly position?: FilePosition;
}

export function isCall(kind: TraceEventKind): kind is Call {
  return (CALLS as readonly string[]).includes(kind);
}

/** The kinds of a family have one colour in every view. */
export function familyOf(kind: TraceEventKind): 'call' | 'element' | 'loss' | 'storage' | 'shuffle' | 'task' {
  if (isCall(kind)) return 'call';
  if (kind === 'element') return 'element';
  if (kind === 'drop' || kind === 'error') return 'loss';
  if (kind === 'open' || kind === 'close' || kind.startsWith('cache')) return 'storage';
  return kind === 'mapOutput' || kind.startsWith('shuffle') ? 'shuffle' : 'task';
}

export interface TracedRDD {
  readonly id: number;
  readonly className: string;
  /** The user's call that made it, and where that is. */
  readonly method: string;
  readonly location: string;
  readonly name?: string;
  /** The engine's operator, if it is a `MapPartitionsRDD`. */
  readonly operator?: string;
  readonly isCached: boolean;
  readonly isCheckpointed: boolean;
  readonly numPartitions: number;
  readonly parents: readonly { readonly id: number; readonly shuffleId?: number }[];
  /** Of an RDD that reads files: its first splits. */
  readonly splits?: readonly FilePosition[];
}

/** What the user called, unless that made several RDDs: `textFile` is a reader and then a `map`. */
export function shortName({ className, method, operator }: TracedRDD): string {
  if (className.endsWith('CheckpointRDD')) return 'checkpoint';
  // That operator hands everything on as it is. Under its own name it would look like the action.
  if (operator === 'collect') return method;
  return operator ?? (className === 'HadoopRDD' ? 'reader' : method);
}

export interface TracedStage {
  readonly id: number;
  /** Parents first. */
  readonly rddIds: readonly number[];
  /** The shuffle that it writes. A job's final stage has none. */
  readonly shuffleId?: number;
  /** The action that started its job. */
  readonly action: string;
  /** 0 if it was skipped, because its output was there already. */
  readonly numTasks: number;
}

/** A whole trace, as `save('x.json')` writes it. */
export interface TraceData {
  readonly version: 1;
  /** Parents first. */
  readonly rdds: readonly TracedRDD[];
  readonly stages: readonly TracedStage[];
  readonly events: readonly TraceEvent[];
  /** How many events there was no room for. */
  readonly omitted: number;
}

/** A call that has not returned yet. */
export interface StackFrame {
  readonly rddId: number;
  readonly method: Call | 'pull';
}

/** What a task sends for each event. The last two fields come only while stepping. */
export interface Report {
  readonly event: Omit<TraceEvent, 'seq' | 'stage' | 'partition'>;
  /** The innermost frames, innermost last. */
  readonly stack?: readonly StackFrame[];
  /** The breakpoints whose predicate holds for the element. */
  readonly matched?: readonly number[];
}
