import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';

const SAMPLE_MILLISECONDS = 250;

/** Runs a command to its end. Returns what it printed, how long it took, and its peaks of resident memory. */
export async function measure([command, ...args], { cwd = undefined, env = {}, watchMemory = false } = {}) {
  const { NODE_EXTRA_CA_CERTS: _slowsNodeDown, ...inherited } = process.env;
  const start = performance.now();
  const child = spawn(command, args, { cwd, env: { ...inherited, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', chunk => {
      text[name] += chunk;
    });
  }
  const peak = { process: 0, total: 0 };
  const sample = () => {
    const sizes = residentSizes(child.pid);
    peak.process = Math.max(peak.process, ...sizes);
    peak.total = Math.max(
      peak.total,
      sizes.reduce((a, b) => a + b, 0),
    );
  };
  const sampler = watchMemory ? setInterval(sample, SAMPLE_MILLISECONDS) : undefined;
  const [status] = await once(child, 'close').finally(() => clearInterval(sampler));
  if (status !== 0) throw new Error(`${command} ended with status ${status}:\n${text.stderr.slice(-2000)}`);
  return { output: text.stdout, seconds: (performance.now() - start) / 1000, peak };
}

/** In bytes, of a process and of all that descend from it. */
function residentSizes(root) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' });
  const processes = table
    .trim()
    .split('\n')
    .map(line => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  for (const member of family) for (const [pid, parent] of processes) if (parent === member) family.add(pid);
  return processes.filter(([pid]) => family.has(pid)).map(([, , kibibytes]) => kibibytes * 1024);
}

export async function bestSeconds(command, runs, options = {}) {
  let best = Infinity;
  for (let run = 0; run < runs; run++) best = Math.min(best, (await measure(command, options)).seconds);
  return best;
}
