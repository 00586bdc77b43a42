// What an executor in a process of its own is told, beyond the core's messages.

import type { Definitions } from '../closure/definitions.ts';
import type { DriverMessage } from '../core/executor/protocol.ts';
import type { ErrorData } from '../core/support/errors.ts';
import type { LogLevel } from '../core/support/log.ts';
import type { Leftovers } from '../rdd/async/protocol.ts';

/** The executor's file descriptor for all messages. */
export const CHANNEL_FD = 3;

/** The first message. */
export interface ExecutorSetup {
  readonly type: 'setup';
  readonly executorId: string;
  readonly conf: Record<string, string>;
  readonly scratch: string;
}

/** Makes the process look to the user's functions as the driver does. It is sent whenever any of this has changed. */
export interface DriverState {
  readonly type: 'driverState';
  readonly logLevel: LogLevel;
  readonly cwd: string;
  /** These two are left out when the executor has them already. */
  readonly definitions: Definitions | undefined;
  readonly variables: NodeJS.ProcessEnv | undefined;
}

/** `drain` comes before the executor is stopped, unless its tasks have left nothing. */
export type ProcessMessage = ExecutorSetup | DriverState | DriverMessage | { readonly type: 'drain' };

/** What it tells its pool. `leftovers` comes before the end of each task that has changed them. */
export type ProcessNotice =
  | { readonly type: 'leftovers'; readonly leftovers: Leftovers }
  | { readonly type: 'drained'; readonly error: ErrorData | undefined };
