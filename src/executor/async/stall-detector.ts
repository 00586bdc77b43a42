// A promise that nothing will ever settle would hang its job. A plain Node process notices that its event loop is
// empty and exits. An async thread's loop is kept alive by the channel to its task, so that is set aside to check.

import type { Stall } from '../../rdd/async/protocol.ts';
import { mayStillCallBack } from '../async-resources.ts';
import { onEmptyLoop } from '../exit-listeners.ts';
import { allTimers, type Owner, setTimersAside, type Timer } from '../timers.ts';
import type { TaskChannel } from './task-channel.ts';

const CHECK_MILLISECONDS = 500;
/** How many checks in a row must find the event loop empty. */
const CHECKS_UNTIL_CERTAIN = 3;
/** How many must find no work under way, where an idle connection or a timer might still settle the promise. */
const CHECKS_UNTIL_SUSPECTED = 20;

/** Reports when an async thread has nothing left to wait for. Only the task knows whether it is waiting for the thread. */
export class StallDetector {
  private readonly timer = setInterval(() => this.check(), CHECK_MILLISECONDS).unref();
  private messagesSeen = -1;
  private wasLoopEmpty = false;
  private emptyChecks = 0;
  private idleChecks = 0;
  /** How many checks in a row have found nothing but timers from before this task. */
  private oldTimerChecks = 0;
  private restoreTimers: (() => void) | undefined;

  private readonly whenLoopIsEmpty = (): void => {
    this.wasLoopEmpty = true;
    this.channel.keepAlive(true);
  };

  constructor(
    private readonly channel: TaskChannel,
    private readonly task: Owner,
    /** How many milliseconds an older timer gets to settle the promise, as the timer of a batching client would. */
    private readonly limit: number,
    /** Whether the task is waiting for something that can be expected to happen. */
    private readonly isUnderWay: () => boolean,
    private readonly onStall: (verdict: Stall['verdict']) => void,
  ) {
    onEmptyLoop(this.whenLoopIsEmpty);
  }

  stop(): void {
    clearInterval(this.timer);
    this.restoreTimers?.();
    process.off('beforeExit', this.whenLoopIsEmpty);
    this.channel.keepAlive(true);
  }

  private check(): void {
    const { channel } = this;
    this.restoreTimers?.();
    const isSilent = channel.messageCount === this.messagesSeen;
    const isEmpty = isSilent && this.wasLoopEmpty && !mayStillCallBack(this.task);
    const timers = isEmpty ? allTimers().filter(timer => timer.handle !== this.timer && !timer.servesConnection) : [];
    this.emptyChecks = isEmpty && timers.length === 0 ? this.emptyChecks + 1 : 0;
    this.oldTimerChecks = isEmpty && timers.length > 0 && timers.every(this.isOld) ? this.oldTimerChecks + 1 : 0;
    this.idleChecks = isSilent && !this.isUnderWay() ? this.idleChecks + 1 : 0;
    if (this.emptyChecks === CHECKS_UNTIL_CERTAIN) this.onStall('stuck');
    else if (this.oldTimerChecks === 1 + Math.ceil(this.limit / CHECK_MILLISECONDS)) this.onStall('overdue');
    else if (this.idleChecks === CHECKS_UNTIL_SUSPECTED && this.emptyChecks === 0) this.onStall('suspected');
    this.messagesSeen = channel.messageCount;
    this.wasLoopEmpty = false;
    if (!isSilent) return;
    channel.keepAlive(false);
    this.restoreTimers = setTimersAside(this.isOld);
  }

  /** A call that an older timer has woken seems to belong to that timer's task, and so does a pause that it then makes. */
  private readonly isOld = (timer: Timer): boolean =>
    timer.owner !== this.task && (timer.setDuring !== this.task || timer.author === 'library');
}
