import { Socket } from 'node:net';
import { workerData } from 'node:worker_threads';
import { frameSplitter } from '../base/frames.ts';
import { endOrphan } from './orphan.ts';
import { WATCHDOG_FD } from './protocol.ts';

// An executor's main thread may be deep in a user's function for any length of time. This thread listens to the
// driver meanwhile: it passes on which task to cancel, and ends the process when the driver is gone.

const { cancelledTask, scratch } = workerData as { cancelledTask: Int32Array; scratch: string };

new Socket({ fd: WATCHDOG_FD, readable: true, writable: false })
  .on(
    'data',
    frameSplitter(taskId => Atomics.store(cancelledTask, 0, Number(Buffer.from(taskId).toString()))),
  )
  .on('error', () => {})
  .on('close', () => endOrphan(scratch));
