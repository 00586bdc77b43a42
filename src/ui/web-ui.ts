// The main thread's end of the live page. That thread blocks in actions, so the page is served by another
// (server.thread.ts), which hears the scheduler's events and keeps a history of its own.

import { Worker } from 'node:worker_threads';
import { now } from '../base/clock.ts';
import { threadFile } from '../base/installation.ts';
import { ancestorsFirst } from '../core/rdd/lineage.ts';
import { EVENT_NAMES } from '../core/scheduler/events.ts';
import type { Listener } from '../core/scheduler/listener-bus.ts';
import { errorToData, UserError } from '../core/support/errors.ts';
import { log } from '../core/support/log.ts';
import type { DriverJobs } from '../driver/driver-jobs.ts';
import type { JobHistory } from '../driver/job-history.ts';
import { LIVE } from '../i18n/messages/live.ts';
import { BlockingPort, createPortPair } from '../threads/blocking-port.ts';
import { toTracedRdd } from '../trace/graph.ts';
import {
  type Driver,
  type DriverMessage,
  type Listening,
  MAX_DRAWN_RDDS,
  type NamedEvent,
  type Question,
  type ServerSetup,
} from './protocol.ts';

/** Events are sent in batches, so that a task costs no message of its own. */
const BATCH_MILLISECONDS = 50;
const START_MILLISECONDS = 60_000;

type WebUIOptions = Pick<ServerSetup, 'firstPort' | 'maxRetries' | 'appName' | 'master'>;

export class WebUI {
  /** With its secret. */
  readonly url: string;
  private readonly thread: Worker;
  private readonly port: BlockingPort<DriverMessage, Question>;
  private readonly events: NamedEvent[] = [];
  private nextBatchAt = 0;

  /** Returns once the server listens. */
  constructor(
    history: JobHistory,
    private readonly driver: Driver,
    options: WebUIOptions,
  ) {
    const [ours, mainThread] = createPortPair();
    const workerData: ServerSetup = { ...options, mainThread, history };
    this.port = new BlockingPort(ours);
    this.thread = new Worker(threadFile('server'), { execArgv: [], workerData, transferList: [mainThread.port] });
    this.thread.on('error', error => log.warn('WebUI', `The live page has stopped: ${error.message}`)).unref();
    const listening = new BlockingPort<never, Listening>(ours).receive(START_MILLISECONDS) ?? {
      errorCode: 'ETIMEDOUT',
    };
    if ('errorCode' in listening) {
      this.stop();
      throw new UserError('UI_PORT', LIVE.cannotListen(options.firstPort, listening.errorCode), {
        hint: LIVE.portHint,
      });
    }
    this.url = listening.url;
    this.port.listen(question => this.answer(question)).keepAlive(false);
  }

  /** Shows what these jobs do from now on. */
  follow(jobs: DriverJobs): this {
    jobs.bus.add(this.listener(jobs));
    return this;
  }

  /** Keeps the process running for the sake of the page. */
  keepAlive(): void {
    this.thread.ref();
  }

  stop(): void {
    this.port.close();
    this.thread.terminate();
  }

  private listener(jobs: DriverJobs): Listener {
    const forward = (event: NamedEvent): void => this.forward(event, jobs.observer?.serial);
    const forwarding = EVENT_NAMES.map(name => [name, (event: NamedEvent[1]) => forward([name, event])]);
    return {
      ...Object.fromEntries(forwarding),
      onJobSubmitted: ({ id: jobId, rdd }) => {
        const lineage = ancestorsFirst(rdd);
        if (lineage.length > MAX_DRAWN_RDDS) return;
        forward(['onLineage', { jobId, rdds: lineage.map(each => ({ ...toTracedRdd(each), splits: undefined })) }]);
      },
      onTick: () => {
        if (now() >= this.nextBatchAt) this.exchange();
      },
    };
  }

  /** No tick follows the events of an idle context, nor those of a task that `step()` holds. */
  private forward(event: NamedEvent, isStepped: boolean | undefined): void {
    this.events.push(event);
    const isOfTask = ['onTaskStart', 'onTaskEnd', 'onBlockUpdated'].includes(event[0]);
    if (!isOfTask || isStepped) this.sendEvents();
  }

  /** While an action blocks, the event loop does not run, so the server's questions are fetched here. */
  private exchange(): void {
    this.nextBatchAt = now() + BATCH_MILLISECONDS;
    this.sendEvents();
    for (let question = this.port.receive(0); question; question = this.port.receive(0)) this.answer(question);
  }

  private sendEvents(): void {
    if (this.events.length > 0) this.send({ events: this.events.splice(0) });
  }

  private answer({ id, method, argument }: Question): void {
    try {
      this.send({ id, value: this.driver[method](argument) });
    } catch (error) {
      this.send({ id, error: errorToData(error).message });
    }
  }

  private send(message: DriverMessage): void {
    this.port.send(message);
  }
}
