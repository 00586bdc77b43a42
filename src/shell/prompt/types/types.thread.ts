// The type service's own thread: TypeScript takes seconds to load, and typing must not wait for it.

import { parentPort, workerData } from 'node:worker_threads';
import { Checker } from './checker.ts';
import type { Reply, Request } from './protocol.ts';

const checker = new Checker(workerData as string[]);

function replyTo({ accepted, question, code }: Request): Reply {
  try {
    for (const entry of accepted) checker.accept(entry);
    return { answer: checker[question](code) };
  } catch (error) {
    return { failure: String(error) };
  }
}

parentPort?.on('message', (request: Request) => parentPort?.postMessage(replyTo(request)));
