import { now } from '../../base/clock.ts';
import { packageFile } from '../../base/installation.ts';
import { writeFully } from '../../base/output.ts';
import type { ScratchDirectory } from '../../base/scratch.ts';
import { currentDefinitions } from '../../closure/definitions.ts';
import { temporaryFolder } from '../../core/executor/local-environment.ts';
import { type ExecutorMessage, isRequest } from '../../core/executor/protocol.ts';
import type { ExecutorPool, PoolEvent } from '../../core/scheduler/executor-pool.ts';
import type { Job } from '../../core/scheduler/job.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { errorFromData, UserError } from '../../core/support/errors.ts';
import { log } from '../../core/support/log.ts';
import { cancelTask, forgetCancellation } from '../../executor/cancellation.ts';
import { DiskScratch } from '../../executor/disk-scratch.ts';
import { encodeMessage } from '../../executor/messages.ts';
import type { DriverState, ProcessMessage, ProcessNotice } from '../../executor/process-protocol.ts';
import { MAX_WAIT_KEY, maxWaitOf } from '../../executor/unfinished-work.ts';
import { type Leftovers, lostTimersError } from '../../rdd/async/protocol.ts';
import { decode } from '../../serializer/decoder.ts';
import { BlockingPort, createPortPair } from '../../threads/blocking-port.ts';
import { executorFlags } from '../executor-flags.ts';
import type { RelayCommand, RelayEvent, RelaySetup } from './relay-protocol.ts';
import { startRelay } from './start-relay.ts';

const STOP_MILLISECONDS = 5000;
/** An executor gives up draining by itself. It gets this much longer, in case a callback blocks it. */
const DRAIN_GRACE_MILLISECONDS = 30_000;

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
  /** What the tasks of each executor have left running. An executor that has been lost stays in it. */
  private readonly leftovers = new Map<string, Leftovers>();
  private lastId = -1;

  constructor(
    private readonly conf: Configuration,
    private readonly scratch: ScratchDirectory,
    onEvent: () => void,
    /** Called by `stop` if work that outlived its task has failed or is lost. */
    private readonly onLostWork: (error: Error) => void,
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
    this.states.delete(id);
    this.relay.send({ type: 'kill', id });
  }

  nextEvent(timeoutMilliseconds: number): PoolEvent | undefined {
    const event = this.relay.receive(timeoutMilliseconds);
    if (!event || event.type === 'stopped') return undefined;
    const executorId = event.id;
    if (event.type === 'frame') {
      const message = decode<ExecutorMessage | ProcessNotice>(event.payload);
      if (message.type === 'leftovers') this.leftovers.set(executorId, message.leftovers);
      if (message.type === 'leftovers' || message.type === 'drained') return this.nextEvent(timeoutMilliseconds);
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
    const error = this.drain();
    if (error) this.onLostWork(error);
    this.relay.send({ type: 'stop' });
    for (let event = this.relay.receive(STOP_MILLISECONDS); event && event.type !== 'stopped'; ) {
      event = this.relay.receive(STOP_MILLISECONDS);
    }
    this.relay.close();
  }

  /** Has the idle executors finish what their tasks left running. Returns the first error. */
  private drain(): Error | undefined {
    const errors: Error[] = [];
    const draining = new Set<string>();
    const noteLoss = (id: string): unknown => this.leftovers.get(id) === 'timers' && errors.push(lostTimersError());
    for (const [id, leftovers] of this.leftovers) {
      if (!this.states.has(id) || this.attempts.has(id)) noteLoss(id);
      else if (leftovers !== 'none') draining.add(id);
    }
    if (draining.size === 0) return errors[0];

    for (const id of draining) this.send(id, { type: 'drain' });
    const deadline = now() + maxWaitOf(this.conf) + DRAIN_GRACE_MILLISECONDS;
    while (draining.size > 0) {
      const event = now() < deadline ? this.relay.receive(deadline - now()) : undefined;
      if (!event || event.type === 'stopped') return errors[0] ?? notDrainedError();
      if (!draining.has(event.id)) continue;
      if (event.type === 'exit') {
        draining.delete(event.id);
        noteLoss(event.id);
        continue;
      }
      const message = event.type === 'frame' ? decode<ExecutorMessage | ProcessNotice>(event.payload) : event;
      if (message.type === 'output') printUnlessClosed(message.fd, message.bytes);
      else if (message.type === 'log') log.write(message.entry);
      else if (message.type === 'drained') {
        draining.delete(event.id);
        if (message.error) errors.push(errorFromData(message.error));
      } else if (message.type !== 'leftovers' && isRequest(message))
        this.send(event.id, message.type === 'catchUp' ? { type: 'reply', value: undefined } : { type: 'cancelled' });
    }
    return errors[0];
  }

  private taskStopped(executorId: string): void {
    const attempt = this.attempts.get(executorId);
    this.attempts.delete(executorId);
    if (attempt !== undefined && this.cancelled.delete(attempt)) forgetCancellation(this.scratch.path, attempt);
  }
}

function printUnlessClosed(fd: number, bytes: Uint8Array): void {
  try {
    writeFully(fd, bytes);
  } catch {
    // Nobody reads the output any more, but the work must still be finished.
  }
}

function notDrainedError(): UserError {
  const hint = `Look for an endless loop in a timer or a callback, or raise ${MAX_WAIT_KEY}.`;
  return new UserError('UNFINISHED_WORK', 'An executor did not finish the work that its tasks left running.', { hint });
}
