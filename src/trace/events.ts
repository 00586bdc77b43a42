// The events of a trace. They are plain data: tasks send them, the views read them, and `save` writes them.

/** The methods of `RDD` that build a partition's iterator. */
export const CALLS = ['iterator', 'getOrCompute', 'computeOrReadCheckpoint', 'compute'] as const;
export type Call = (typeof CALLS)[number];

export const EVENT_KINDS = [
  'taskStart',
  ...CALLS,
  'cacheHit',
  'cacheMiss',
  'cacheStore',
  'open', // A reader opens its split.
  'element', // An RDD produces `value`.
  'drop', // An RDD produces nothing from `value`.
  'limit', // The task stops recording elements.
  'close', // The reader closes.
  'shuffleWrite', // A pair goes to the shuffle writer.
  'combine', // A pair enters the map side's table. `value` is the key's new entry.
  'bucketWrite', // A pair is written for the reduce partition `toPartition`.
  'mapOutput', // A map task registers its output with the driver.
  'shuffleRead', // A block of map output is fetched.
  'merge', // A pair enters the reduce side's table. `value` is the key's new entry.
  'spill', // Records are moved out of a full table.
  'error', // A step, the action or a shuffle's map side throws, even if the user's function catches the error.
  'taskEnd', // The task ends, in any way.
] as const;
export type TraceEventKind = (typeof EVENT_KINDS)[number];

/** Where a task is in its input. In a compressed file `offset` counts decompressed bytes, and the rest stored ones. */
export interface FilePosition {
  readonly path: string;
  readonly fileSize: number;
  /** The split. */
  readonly start: number;
  readonly length: number;
  /** Where the current record begins. */
  readonly offset?: number;
  /** In place of `offset` in a file of columns, as Parquet is: the record's number in the file, from 1. */
  readonly row?: number;
  /** In a compressed file: how far into the stored bytes the reader has got. */
  readonly storedOffset?: number;
}

/** One thing that happened in a task. */
export interface TraceEvent {
  /** Its place in the trace, from 0. */
  readonly seq: number;
  readonly kind: TraceEventKind;
  /** An index into the trace's `tasks`. */
  readonly task: number;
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
  /** If `text` is cut short: the element, up to 10,000 characters. */
  readonly fullText?: string;
  /** What happened and why, in words. */
  readonly detail?: string;
  /** The RDD that called this one, or pulls from it. The last RDD of a stage has none. */
  readonly callerId?: number;
  readonly position?: FilePosition;

  /**
   * The `seq` of the earlier events that this one was made from. They lead back across shuffles:
   * element ← merge ← bucketWrite ← combine ← shuffleWrite ← element. A `combine` or a `merge` also comes from the
   * one before it with that key.
   */
  readonly from?: readonly number[];
  /** For an element of a join, whose `from` names just its two pairs: the `seq` of the group that held them. */
  readonly group?: number;
  /** Set if it was also made from something that the trace did not record. */
  readonly isPartial?: true;
  /** The innermost call on the stack: an index into the trace's `frames`. Outside all RDDs there is none. */
  readonly frame?: number;
  /** The line of tsshell's source that runs or, for an `element`, that receives it: a key of the trace's `code`. */
  readonly code?: string;

  /** The shuffle that is written or read. */
  readonly shuffleId?: number;
  /** Of a `combine`, `bucketWrite` or `merge`: the pair's key, on one line. */
  readonly key?: string;
  /**
   * How many keys the task's table holds, recorded or not. The events that fill a table have it, and so do those that
   * first show it complete. Of a `spill`: how many records left the memory.
   */
  readonly entries?: number;
  /** Of a `bucketWrite`: the reduce partition, and how many there are. */
  readonly toPartition?: number;
  readonly numPartitions?: number;
  /** Of a `bucketWrite` by a `HashPartitioner`: `toPartition` is `hash` modulo `numPartitions`, and never negative. */
  readonly hash?: number;
  /** Of a `shuffleRead`, `merge` or `error`: the map task that wrote the block or the pair, if that is known. */
  readonly fromPartition?: number;
  /** The size of a fetched block, or of a spill. */
  readonly bytes?: number;
  /** Of a `mapOutput`: the size of each bucket that is not empty, up to 200 of them. */
  readonly buckets?: readonly { readonly toPartition: number; readonly bytes: number }[];
}

export function isCall(kind: TraceEventKind): kind is Call {
  return (CALLS as readonly string[]).includes(kind);
}

/** How many keys a table holds after these events of it. Undefined if that was not recorded. */
export function tableSizeAfter(events: readonly Pick<TraceEvent, 'kind' | 'entries'>[]): number | undefined {
  const latest = events.findLast(({ kind, entries }) => entries !== undefined || kind === 'merge');
  return latest?.kind === 'spill' ? 0 : latest?.entries;
}

/** The kinds of a family have one colour in every view. */
export function familyOf(kind: TraceEventKind): 'call' | 'element' | 'loss' | 'storage' | 'shuffle' | 'task' {
  if (isCall(kind)) return 'call';
  if (kind === 'element') return 'element';
  if (kind === 'drop' || kind === 'error') return 'loss';
  if (kind === 'open' || kind === 'close' || kind.startsWith('cache')) return 'storage';
  return kind === 'taskStart' || kind === 'taskEnd' || kind === 'limit' ? 'task' : 'shuffle';
}

/** A call that has not returned yet. */
export interface StackFrame {
  readonly rddId: number;
  readonly method: Call | 'pull';
}
