import type { MessagePort, Worker } from 'node:worker_threads';
import { UserError } from '../../base/errors.ts';
import { loadLibrary, threadFile } from '../../base/installation.ts';
import { currentDefinitions } from '../../closure/definitions.ts';
import { shipment } from '../../closure/shipped-modules.ts';
import { encode } from '../../serializer/encoder.ts';
import {
  ANSWERS_SENT,
  type Answer,
  type ChainPlan,
  EXIT,
  IS_INTERRUPTED,
  MESSAGES_SENT,
  RAN_OUT_OF_MEMORY,
  signal,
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
  private static readonly idle: AsyncThread[] = [];

  private readonly threads = loadLibrary<Threads>('node:worker_threads');
  private readonly signals = new Int32Array(new SharedArrayBuffer(16));
  private readonly messages: MessagePort;
  private readonly answers: MessagePort;
  private readonly supervisor: Worker;
  private definitionsVersion: unknown;

  private constructor() {
    const { MessageChannel, Worker } = this.threads;
    const [messages, answers] = [new MessageChannel(), new MessageChannel()];
    const workerData: ThreadSetup = {
      messages: messages.port2,
      answers: answers.port2,
      signals: this.signals,
      shippedEntry: shipment.entry,
    };
    const transferList = [messages.port2, answers.port2];
    this.supervisor = new Worker(threadFile('supervisor'), { workerData, transferList, env: this.threads.SHARE_ENV });
    this.supervisor.unref();
    this.messages = messages.port1;
    this.answers = answers.port1;
  }

  /** An idle thread, or else a new one, at work on `plan`. */
  static begin(plan: ChainPlan): AsyncThread {
    const idle = AsyncThread.idle.pop();
    const thread = idle && !idle.hasExited ? idle : new AsyncThread();
    const current = currentDefinitions();
    const definitions = current.version === thread.definitionsVersion ? undefined : encode(current);
    thread.definitionsVersion = current.version;
    thread.send({ type: 'begin', plan: encode(plan), definitions });
    return thread;
  }

  send(message: TaskMessage): void {
    this.messages.postMessage(message);
  }

  answer(answer: Answer<unknown>): void {
    this.answers.postMessage(answer);
    signal(this.signals, ANSWERS_SENT);
  }

  /** The next message, if one comes in time. */
  receive(milliseconds: number): ThreadMessage | undefined {
    const seen = Atomics.load(this.signals, MESSAGES_SENT);
    const message = this.threads.receiveMessageOnPort(this.messages)?.message;
    if (message) return message;
    if (this.hasExited) throw this.exitError();
    if (milliseconds > 0) Atomics.wait(this.signals, MESSAGES_SENT, seen, milliseconds);
    return this.threads.receiveMessageOnPort(this.messages)?.message;
  }

  interrupt(): void {
    Atomics.store(this.signals, IS_INTERRUPTED, 1);
  }

  /** For a thread whose chain has ended. */
  release(): void {
    Atomics.store(this.signals, IS_INTERRUPTED, 0);
    AsyncThread.idle.push(this);
  }

  terminate(): void {
    void this.supervisor.terminate();
  }

  private get hasExited(): boolean {
    return Atomics.load(this.signals, EXIT) !== 0;
  }

  private exitError(): UserError {
    if (Atomics.load(this.signals, EXIT) === RAN_OUT_OF_MEMORY) {
      return new UserError('OUT_OF_MEMORY', 'An async function ran out of memory.', {
        hint: 'Raise --executor-memory, or hold less at once: lower the concurrency, and make no array of a partition.',
      });
    }
    return new UserError('THREAD_EXITED', 'The thread that ran an async function has exited.', {
      hint: 'Look for a process.exit() in the function.',
    });
  }
}
