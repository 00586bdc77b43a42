import { now } from '../../base/clock.ts';
import { ioThread } from './io-thread.ts';
import type { Endpoint, Facts } from './protocol.ts';

/** The endpoint itself failed: bad data, no such program, a lost connection. `code` is Node's. */
export class ChannelError extends Error {
  constructor(
    readonly code: string | undefined,
    message: string,
  ) {
    super(message);
  }
}

interface ChannelListeners {
  /** Called about ten times a second while nothing moves, with how long that has lasted. It may throw. */
  onIdle?(milliseconds: number): void;
  onDiagnostics?(bytes: Uint8Array): void;
}

let channels = 0;

/**
 * Blocking access to an endpoint on the I/O thread. Writing waits until there is room, and takes the output that
 * comes meanwhile, so neither side can wait for the other for ever, and only a few chunks are in flight.
 */
export class Channel {
  facts: Facts = {};
  private readonly id = channels++;
  private readonly output: Uint8Array[] = [];
  private wantsInput = true;
  private isDone = false;
  private failure: ChannelError | undefined;

  constructor(
    endpoint: Endpoint,
    private readonly listeners: ChannelListeners = {},
  ) {
    ioThread().send({ type: 'open', channel: this.id, endpoint });
  }

  /** The next output, or undefined at its end. `nextInput` is called when there is room, until it has no more. */
  pull(nextInput: () => Uint8Array | undefined = () => undefined): Uint8Array | undefined {
    for (;;) {
      if (this.wantsInput) this.send(nextInput());
      if (this.output.length > 0) return this.output.shift();
      if (this.failure) throw this.failure;
      if (this.isDone) return undefined;
      this.waitForNews();
    }
  }

  /** Writes `bytes`, or drops them if the endpoint has ended. `take` is given any output. */
  push(bytes: Uint8Array, take: (output: Uint8Array) => void): void {
    while (!this.wantsInput && !this.isDone) {
      this.waitForNews();
      for (const chunk of this.output.splice(0)) take(chunk);
    }
    if (this.failure) throw this.failure;
    if (!this.isDone) this.send(bytes);
  }

  /** Ends the input without waiting for the output. */
  endInput(): void {
    if (!this.isDone) this.send(undefined);
  }

  /** Ends the input, and gives `take` the rest of the output. */
  finish(take: (output: Uint8Array) => void): void {
    for (let chunk = this.pull(); chunk; chunk = this.pull()) take(chunk);
  }

  /** Stops the endpoint if it is still at work. It may be called more than once. */
  close(): void {
    ioThread().send({ type: 'close', channel: this.id });
    this.isDone = true;
    this.wantsInput = false;
  }

  private send(input: Uint8Array | undefined): void {
    this.wantsInput = false;
    // A copy of just these bytes: a message would carry all of the buffer that they are a view of.
    const bytes = input && new Uint8Array(input);
    if (bytes) ioThread().send({ type: 'write', channel: this.id, bytes }, [bytes.buffer]);
    else ioThread().send({ type: 'end', channel: this.id });
  }

  private waitForNews(): void {
    for (const since = now(); ; this.listeners.onIdle?.(now() - since)) {
      const { output, diagnostics, wantsInput, isDone, facts, failure } = ioThread().poll(this.id);
      this.output.push(...output);
      this.wantsInput = wantsInput;
      this.isDone = isDone;
      this.facts = facts;
      this.failure = failure && new ChannelError(failure.code, failure.message);
      for (const bytes of diagnostics) this.listeners.onDiagnostics?.(bytes);
      if (output.length > 0 || wantsInput || isDone) return;
    }
  }
}
