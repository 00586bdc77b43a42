import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { now } from '../base/clock.ts';

/** The relay thread's end of a `Mailbox`. */
export interface MailSlot {
  readonly port: MessagePort;
  /** The relay adds one to it after each event, and wakes the main thread. */
  readonly eventCount: Int32Array;
}

/** The main thread's line to a relay thread. Its events can be waited for by blocking, or heard of from the event loop. */
export class Mailbox<Command, Event> {
  readonly slot: MailSlot;
  private readonly port: MessagePort;
  /** What the event loop has taken off the port. */
  private readonly arrived: Event[] = [];

  constructor(onArrival: () => void) {
    const { port1, port2 } = new MessageChannel();
    this.slot = { port: port2, eventCount: new Int32Array(new SharedArrayBuffer(4)) };
    this.port = port1.on('message', event => {
      this.arrived.push(event);
      onArrival();
    });
    // An idle context never keeps Node alive.
    this.port.unref();
  }

  send(command: Command): void {
    this.port.postMessage(command);
  }

  receive(timeoutMilliseconds: number): Event | undefined {
    const { eventCount } = this.slot;
    const deadline = now() + timeoutMilliseconds;
    for (;;) {
      // Read before the port, so that an event between the two ends the wait at once.
      const count = Atomics.load(eventCount, 0);
      const event = this.arrived.shift() ?? receiveMessageOnPort(this.port)?.message;
      if (event || timeoutMilliseconds === 0) return event;
      if (Atomics.wait(eventCount, 0, count, deadline - now()) === 'timed-out') return undefined;
    }
  }

  close(): void {
    this.port.close();
  }
}
