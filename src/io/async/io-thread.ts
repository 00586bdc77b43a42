import type { MessagePort } from 'node:worker_threads';
import { loadLibrary, threadFile } from '../../base/installation.ts';
import type { Progress, Reply, Request, ThreadSetup } from './protocol.ts';

type Threads = typeof import('node:worker_threads');

/** Every poll is answered within a moment, so this much silence means that the thread is gone. */
const SILENT_SECONDS = 120;

/** The caller's handle on the I/O thread. */
class IoThread {
  private readonly threads = loadLibrary<Threads>('node:worker_threads');
  private readonly replies = new Int32Array(new SharedArrayBuffer(4));
  private readonly port: MessagePort;
  private tickets = 0;

  constructor() {
    const { port1, port2 } = new this.threads.MessageChannel();
    const workerData: ThreadSetup = { port: port2, replies: this.replies };
    new this.threads.Worker(threadFile('io'), { workerData, transferList: [port2], execArgv: [] }).unref();
    this.port = port1;
  }

  send(request: Request, transfer: ArrayBuffer[] = []): void {
    this.port.postMessage(request, transfer);
  }

  poll(channel: number): Progress {
    const ticket = ++this.tickets;
    this.send({ type: 'poll', channel, ticket });
    for (let silent = 0; silent < SILENT_SECONDS; ) {
      const seen = Atomics.load(this.replies, 0);
      const reply: Reply | undefined = this.threads.receiveMessageOnPort(this.port)?.message;
      // A reply with an older ticket is for a wait that Ctrl-C cut short.
      if (reply?.ticket === ticket) return reply.progress;
      if (!reply && Atomics.wait(this.replies, 0, seen, 1000) === 'timed-out') silent++;
    }
    throw new Error('The I/O thread does not answer.');
  }
}

let thread: IoThread | undefined;

/** This process's I/O thread, started on first use. It never keeps the process alive. */
export function ioThread(): IoThread {
  thread ??= new IoThread();
  return thread;
}
