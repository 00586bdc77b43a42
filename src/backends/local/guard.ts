import { type ChildProcess, spawn } from 'node:child_process';

/** Each line names the process groups that are alive. The input ends only if the driver has. */
const SCRIPT = 'while read -r line; do groups=$line; done; kill -9 $groups; sleep 0.1; rm -rf -- "$0"';

/**
 * Clears up after a driver that is killed outright. An executor may be deep in a user's loop, and would never
 * notice; a thread in it could, but would take longer to start than a small job takes to run.
 */
export class Guard {
  isAlive = true;
  private readonly process: ChildProcess;

  constructor(scratch: string, onEnd: () => void) {
    // Detached, so that what ends the driver's group or terminal does not end it too.
    this.process = spawn('/bin/sh', ['-c', SCRIPT, scratch], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    const ended = (): void => {
      this.isAlive = false;
      onEnd();
    };
    this.process.on('error', ended).on('exit', ended);
    this.process.stdin?.on('error', () => {});
  }

  dismiss(): void {
    this.process.kill('SIGKILL');
  }

  watch(executors: Iterable<ChildProcess>): void {
    const groups = [...executors].flatMap(({ pid }) => (pid ? [-pid] : []));
    this.process.stdin?.write(`${groups.join(' ')}\n`);
  }
}
