import type { LogEntry, LogLevel } from '../base/log.ts';
import type { Closure } from '../closure/closure.ts';
import type { Definitions } from '../closure/definitions.ts';
import type { TaskIdentity } from '../rdd/task/task-context.ts';
import type { BlockUpdate } from '../storage/block-manager.ts';
import type { BlockId } from '../storage/block-store.ts';
import type { StagePlan, TaskOutcome } from './run-task.ts';

// What the driver and a local executor say to each other. An executor does one thing at a time, so the driver
// sends it nothing but replies while it runs a task.

/** The executor's descriptor for these messages. */
export const CHANNEL_FD = 3;

export interface ExecutorSetup {
  readonly executorId: string;
  readonly conf: Record<string, string>;
  readonly scratch: string;
}

/** Sent before an executor's first task of a stage. */
export interface StageMessage {
  readonly type: 'stage';
  readonly plan: Closure<StagePlan>;
  /** Left out when the executor already has them. */
  readonly definitions: Definitions | undefined;
  /** Whether someone waits for the first results while the rest are computed. */
  readonly streamsResults: boolean;
  readonly logLevel: LogLevel;
  readonly cwd: string;
  /** The driver's environment. Left out when it is as the executor last heard. */
  readonly variables: NodeJS.ProcessEnv | undefined;
}

export interface TaskMessage {
  readonly type: 'task';
  readonly identity: TaskIdentity;
  /** Encoded apart, since it can hold instances of classes that the executor learns of with the stage. */
  readonly partition: Uint8Array;
  /** The shuffle that a map task writes. */
  readonly shuffleId: number | undefined;
}

export type DriverMessage =
  | ({ readonly type: 'setup' } & ExecutorSetup)
  | StageMessage
  | TaskMessage
  | { readonly type: 'shareBlocks'; readonly blocks: readonly BlockId[] }
  | { readonly type: 'removeBlock'; readonly block: BlockId }
  | { readonly type: 'removeRdd'; readonly rddId: number }
  | { readonly type: 'removeBroadcast'; readonly broadcastId: number }
  | { readonly type: 'reply'; readonly value: unknown }
  /** In place of a reply, once the job is over. */
  | { readonly type: 'cancelled' };

/** Messages after which the executor waits for a reply. */
export type ExecutorRequest =
  | { readonly type: 'results'; readonly block: Uint8Array }
  | { readonly type: 'mapOutputs'; readonly shuffleId: number; readonly partition: number }
  | { readonly type: 'broadcast'; readonly broadcastId: number }
  | { readonly type: 'ask'; readonly message: unknown }
  /** Asks for nothing. It keeps a talkative task from running far ahead of the driver. */
  | { readonly type: 'catchUp' };

export type ExecutorNotice =
  | { readonly type: 'output'; readonly fd: number; readonly bytes: Uint8Array }
  | { readonly type: 'log'; readonly entry: LogEntry }
  | { readonly type: 'tell'; readonly message: unknown }
  | { readonly type: 'blocksShared'; readonly blockUpdates: readonly BlockUpdate[] }
  | TaskEnded;

export interface TaskEnded extends TaskOutcome {
  readonly type: 'taskEnded';
  /** The last block of results, which rides along to save a round trip. */
  readonly block: Uint8Array | undefined;
  /** A map task's blocks: reduce partition, offset and length of each, one after another. */
  readonly mapOutput: readonly number[] | undefined;
  /** The shuffle whose files could not be read, whatever the task made of that. */
  readonly lostShuffleId: number | undefined;
  readonly blockUpdates: readonly BlockUpdate[];
}

export type ExecutorMessage = ExecutorRequest | ExecutorNotice;

export function isRequest(message: ExecutorMessage): message is ExecutorRequest {
  return ['results', 'mapOutputs', 'broadcast', 'ask', 'catchUp'].includes(message.type);
}
