import type { Worker } from 'node:worker_threads';
import { loadLibrary, threadFile } from '../../base/installation.ts';
import { currentDefinitions } from '../../closure/definitions.ts';
import { shipment } from '../../closure/shipped-modules.ts';
import { UserError } from '../../core/support/errors.ts';
import { encode } from '../../serializer/encoder.ts';
import { BlockingPort, createPortPair } from '../../threads/blocking-port.ts';
import {
  type Answer,
  type ChainPlan,
  EXIT,
  IS_INTERRUPTED,
  RAN_OUT_OF_MEMORY,
  type TaskMessage,
  type ThreadMessage,
  type ThreadSetup,
} from './protocol.ts';

type Threads = typeof import('node:worker_threads');

/**
 * A task's handle on an async thread. A thread serves one chain at a time, since a function of a partition blocks
 * it while it waits for elements. Between tasks it is kept, and so are the connection pools of its modules.
 */
export class AsyncThread {
  static readonly idle: AsyncThread[] = [];
  /** Whether a thread has ended while it had timers to drain. */
  static hasLostTimers = false;

  /** Whether it had timers to drain when its last chain ended. */
  hasTimers = false;
  private readonly status = new Int32Array(new SharedArrayBuffer(8));
  private readonly messages: BlockingPort<TaskMessage, ThreadMessage>;
  private readonly answers: BlockingPort<Answer<unknown>, never>;
  private readonly supervisor: Worker;
  private definitionsVersion: unknown;

  private constructor() {
    const threads = loadLibrary<Threads>('node:worker_threads');
    const [ourMessages, messages] = createPortPair();
    const [ourAnswers, answers] = createPortPair();
    this.messages = new BlockingPort(ourMessages);
    this.answers = new BlockingPort(ourAnswers);
    const workerData: ThreadSetup = { messages, answers, status: this.status, shippedEntry: shipment.entry };
    const transferList = [messages.port, answers.port];
    this.supervisor = new threads.Worker(threadFile('supervisor'), {
      workerData,
      transferList,
      env: threads.SHARE_ENV,
    });
    this.supervisor.unref();
  }

  /** An idle thread, or else a new one, at work on `plan`. */
  static begin(plan: ChainPlan): AsyncThread {
    const idle = AsyncThread.idle.pop();
    if (idle?.hasExited) idle.terminate();
    const thread = idle && !idle.hasExited ? idle : new AsyncThread();
    const current = currentDefinitions();
    const definitions = current.version === thread.definitionsVersion ? undefined : encode(current);
    thread.definitionsVersion = current.version;
    thread.send({ type: 'begin', plan: encode(plan), definitions });
    return thread;
  }

  send(message: TaskMessage): void {
    this.messages.send(message);
  }

  answer(answer: Answer<unknown>): void {
    this.answers.send(answer);
  }

  /** The next message, if one comes in time. */
  receive(milliseconds: number): ThreadMessage | undefined {
    // This is read first, so that what the thread sent before it exited is still received.
    const { hasExited } = this;
    const message = this.messages.receive(hasExited ? 0 : milliseconds);
    if (!message && hasExited) throw this.exitError();
    return message;
  }

  interrupt(): void {
    Atomics.store(this.status, IS_INTERRUPTED, 1);
  }

  /** For a thread whose chain has ended. */
  release(): void {
    Atomics.store(this.status, IS_INTERRUPTED, 0);
    AsyncThread.idle.push(this);
  }

  terminate(): void {
    AsyncThread.hasLostTimers ||= this.hasTimers;
    void this.supervisor.terminate();
  }

  private get hasExited(): boolean {
    return Atomics.load(this.status, EXIT) !== 0;
  }

  private exitError(): UserError {
    if (Atomics.load(this.status, EXIT) === RAN_OUT_OF_MEMORY) {
      return new UserError('OUT_OF_MEMORY', 'An async function ran out of memory.', {
        hint: 'Raise --executor-memory, or hold less at once: lower the concurrency, and make no array of a partition.',
      });
    }
    return new UserError('THREAD_EXITED', 'The thread that ran an async function has exited.', {
      hint: 'Look for a process.exit() in the function.',
    });
  }
}
