import { Worker } from 'node:worker_threads';
import { threadFile } from '../../base/installation.ts';

let spare: Worker | undefined;

/** A relay thread that waits for its `RelaySetup`. It never keeps Node alive. */
export function startRelay(): Worker {
  const relay = spare ?? new Worker(threadFile('relay'), { execArgv: [], stdout: true, stderr: true });
  spare = undefined;
  relay.unref();
  return relay;
}

/** A thread takes as long to start as our bundle does to load, so the command starts one first and leaves it here. */
export function keepSpareRelay(relay: Worker): void {
  spare = relay;
}
