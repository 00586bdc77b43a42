import { packageFile } from '../../base/installation.ts';
import type { ScratchDirectory } from '../../base/scratch.ts';
import { currentDefinitions } from '../../closure/definitions.ts';
import { temporaryFolder } from '../../core/executor/local-environment.ts';
import type { ExecutorMessage } from '../../core/executor/protocol.ts';
import type { ExecutorPool, PoolEvent } from '../../core/scheduler/executor-pool.ts';
import type { Job } from '../../core/scheduler/job.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { log } from '../../core/support/log.ts';
import { cancelTask, forgetCancellation } from '../../executor/cancellation.ts';
import { DiskScratch } from '../../executor/disk-scratch.ts';
import { encodeMessage } from '../../executor/messages.ts';
import type { DriverState, ProcessMessage } from '../../executor/process-protocol.ts';
import { decode } from '../../serializer/decoder.ts';
import { BlockingPort, createPortPair } from '../../threads/blocking-port.ts';
import { executorFlags } from '../executor-flags.ts';
import type { RelayCommand, RelayEvent, RelaySetup } from './relay-protocol.ts';
import { startRelay } from './start-relay.ts';

const STOP_MILLISECONDS = 5000;

/**
 * Executors as child processes. Not threads: a thread that runs out of memory takes the shell down with it, and
 * only a process can be stopped wherever it is.
 */
export class ProcessPool implements ExecutorPool {
  private readonly relay: BlockingPort<RelayCommand, RelayEvent>;
  /** What each executor was last told of the driver. */
  private readonly states = new Map<string, Omit<DriverState, 'type'>>();
  /** The attempt that each executor was last given, and the attempts that were cancelled and have yet to stop. */
  private readonly attempts = new Map<string, number>();
  private readonly cancelled = new Set<number>();
  private lastId = -1;

  constructor(
    private readonly conf: Configuration,
    private readonly scratch: ScratchDirectory,
    onEvent: () => void,
  ) {
    const [ours, driver] = createPortPair();
    this.relay = new BlockingPort(ours);
    // An idle context never keeps Node alive.
    this.relay.watch(onEvent).keepAlive(false);
    startRelay().postMessage({ driver, scratch: scratch.path } satisfies RelaySetup, [driver.port]);
  }

  launch(): string {
    const id = String(++this.lastId);
    this.relay.send({ type: 'launch', id, args: [...executorFlags(this.conf), packageFile('dist', 'executor.cjs')] });
    this.send(id, { type: 'setup', executorId: id, conf: this.conf.getAll(), scratch: this.scratch.path });
    return id;
  }

  prepare(id: string, job: Job): void {
    const { variables } = job;
    const state = { logLevel: log.level, cwd: process.cwd(), definitions: currentDefinitions(job), variables };
    const known = this.states.get(id);
    const definitions = known?.definitions === state.definitions ? undefined : state.definitions;
    const hasVariables = known?.variables === variables;
    if (!definitions && hasVariables && known.logLevel === state.logLevel && known.cwd === state.cwd) return;
    this.states.set(id, state);
    this.send(id, { type: 'driverState', ...state, definitions, variables: hasVariables ? undefined : variables });
  }

  send(id: string, message: ProcessMessage): void {
    if (message.type === 'task') this.attempts.set(id, message.identity.taskAttemptId);
    this.relay.send({ type: 'write', id, payload: encodeMessage(message) });
  }

  interrupt(taskAttemptId: number): void {
    this.cancelled.add(taskAttemptId);
    cancelTask(this.scratch.path, taskAttemptId);
  }

  kill(id: string): void {
    this.relay.send({ type: 'kill', id });
  }

  nextEvent(timeoutMilliseconds: number): PoolEvent | undefined {
    const event = this.relay.receive(timeoutMilliseconds);
    if (!event || event.type === 'stopped') return undefined;
    const executorId = event.id;
    if (event.type === 'frame') {
      const message = decode<ExecutorMessage>(event.payload);
      if (message.type === 'taskEnded') this.taskStopped(executorId);
      return { executorId, message };
    }
    if (event.type === 'output') return { executorId, message: { type: 'output', fd: event.fd, bytes: event.bytes } };
    new DiskScratch(this.scratch.path).remove(temporaryFolder(executorId));
    this.states.delete(executorId);
    this.taskStopped(executorId);
    return { executorId, exit: event };
  }

  /** Returns when every executor has ended, so that none is still writing when the scratch folder is removed. */
  stop(): void {
    this.relay.send({ type: 'stop' });
    for (let event = this.relay.receive(STOP_MILLISECONDS); event && event.type !== 'stopped'; ) {
      event = this.relay.receive(STOP_MILLISECONDS);
    }
    this.relay.close();
  }

  private taskStopped(executorId: string): void {
    const attempt = this.attempts.get(executorId);
    this.attempts.delete(executorId);
    if (attempt !== undefined && this.cancelled.delete(attempt)) forgetCancellation(this.scratch.path, attempt);
  }
}
