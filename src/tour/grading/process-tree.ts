import { execFileSync } from 'node:child_process';
import { UserError } from '../../core/support/errors.ts';

interface RunningProcess {
  readonly pid: number;
  readonly residentBytes: number;
}

/** A process and all that descend from it: a driver, its executors, and the commands that they pipe to. */
export function processTree(root: number): RunningProcess[] {
  const rows = listProcesses()
    .trim()
    .split('\n')
    .map(row => row.trim().split(/\s+/).map(Number));
  const tree = rows.filter(([pid]) => pid === root);
  for (const [parent] of tree) tree.push(...rows.filter(([, parentPid]) => parentPid === parent));
  return tree.map(([pid, , kibibytes]) => ({ pid, residentBytes: kibibytes * 1024 }));
}

export function killTree(root: number): void {
  for (const { pid } of processTree(root)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  }
}

function listProcesses(): string {
  try {
    return execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss='], { encoding: 'latin1' });
  } catch (cause) {
    throw new UserError('NO_PS', 'The limits on an answer cannot be kept, since the command ps does not run.', {
      hint: 'Install it: on Debian and Ubuntu it is in the package procps.',
      cause,
    });
  }
}
