import { readFrame, writeFrame } from '../base/frames.ts';
import type { DriverChannel, ExecutorNotice, ExecutorRequest } from '../core/executor/protocol.ts';
import { TaskKilledError } from '../core/task/task-context.ts';
import { decode } from '../serializer/decoder.ts';
import { encodeMessage } from './messages.ts';
import type { ProcessMessage, ProcessNotice } from './process-protocol.ts';

/** How much an executor may say before it lets the driver catch up. */
const MAX_UNANSWERED_BYTES = 64 * 1024;

/** The line to the driver of an executor process: frames on a file descriptor. */
export class PipeChannel implements DriverChannel {
  private unansweredBytes = 0;

  constructor(
    private readonly fd: number,
    private readonly onDriverGone: () => never,
  ) {}

  receive(): ProcessMessage {
    this.unansweredBytes = 0;
    return decode(this.whileConnected(() => readFrame(this.fd)) ?? this.onDriverGone());
  }

  send(message: ExecutorNotice | ProcessNotice): void {
    if (this.unansweredBytes > MAX_UNANSWERED_BYTES) this.exchange({ type: 'catchUp' });
    this.write(message);
  }

  request<Reply>(message: ExecutorRequest): Reply {
    const reply = this.exchange(message);
    if (reply.type !== 'reply') throw new TaskKilledError('The job was cancelled.');
    return reply.value as Reply;
  }

  private exchange(message: ExecutorRequest): ProcessMessage {
    this.write(message);
    return this.receive();
  }

  private write(message: ExecutorNotice | ProcessNotice | ExecutorRequest): void {
    const payload = encodeMessage(message);
    this.unansweredBytes += payload.length;
    this.whileConnected(() => writeFrame(this.fd, payload));
  }

  private whileConnected<Result>(transfer: () => Result): Result {
    try {
      return transfer();
    } catch (error) {
      // A stack overflow in the user's recursion can strike here too, and says nothing about the driver.
      if (error instanceof RangeError) throw error;
      return this.onDriverGone();
    }
  }
}
