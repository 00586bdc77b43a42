import { errorFromData } from '../../core/support/errors.ts';
import {
  type Answer,
  IS_INTERRUPTED,
  type Question,
  type TaskMessage,
  type ThreadMessage,
  type ThreadSetup,
} from '../../rdd/async/protocol.ts';
import { BlockingPort } from '../../threads/blocking-port.ts';

/** An async thread's channel to the task that it works for. */
export class TaskChannel {
  /** How many messages have gone either way, apart from printed text. While it grows, the chain is making progress. */
  messageCount = 0;
  private readonly messages: BlockingPort<ThreadMessage, TaskMessage>;
  private readonly answers: BlockingPort<never, Answer<unknown>>;
  private readonly status: Int32Array;
  private onArrival: (() => void) | undefined;

  constructor({ messages, answers, status }: ThreadSetup) {
    this.messages = new BlockingPort(messages);
    this.messages.watch(() => this.onArrival?.());
    this.answers = new BlockingPort(answers);
    this.status = status;
  }

  get isInterrupted(): boolean {
    return Atomics.load(this.status, IS_INTERRUPTED) !== 0;
  }

  send(message: ThreadMessage): void {
    if (message.type !== 'output' && message.type !== 'log') this.messageCount++;
    this.messages.send(message);
  }

  /** Waits for the task's next message without blocking, so that open calls go on meanwhile. */
  async next(): Promise<TaskMessage> {
    let message = this.messages.receive(0);
    while (!message) {
      await new Promise<void>(resolve => {
        this.onArrival = resolve;
      });
      message = this.messages.receive(0);
    }
    this.messageCount++;
    return message;
  }

  /** This blocks, because neither `broadcast.value` nor the `next` of an iterator can await. */
  ask<Value>(question: Question): Value {
    this.send(question);
    const answer = this.answers.receive() as Answer<Value>;
    if ('error' in answer) throw errorFromData(answer.error);
    return answer.value;
  }

  /** Sets whether the channel keeps this thread's event loop alive. */
  keepAlive(isWanted: boolean): void {
    this.messages.keepAlive(isWanted);
  }
}
