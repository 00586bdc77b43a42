// The command itself, on Spark's masters for one machine.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder, until } from '../support/context.ts';
import { KEYS, Terminal, TSSHELL } from '../support/terminal.ts';
import { SMALL_SPARK } from './spark-context.ts';
import { installSpark } from './standalone.ts';

const env = { ...process.env, SPARK_HOME: installSpark(), SPARK_LOCAL_IP: '127.0.0.1' };
const settings = Object.entries(SMALL_SPARK).flatMap(([key, value]) => ['--conf', `${key}=${value}`]);
const onSpark = (master, ...args) => [...TSSHELL, '--backend', 'spark', '--master', master, ...settings, ...args];
const run = ([node, ...args], options = {}) => spawnSync(node, args, { env, encoding: 'utf8', ...options });

function isRunning(pid) {
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());
}

test('the prompt shows progress, survives Ctrl-C, and leaves no process behind when it is killed', async () => {
  const terminal = new Terminal(onSpark('local[2]'), { env });
  await terminal.run('class Point { constructor(public x: number) {} twice() { return 2 * this.x } }');
  assert.match(
    await terminal.run('sc.range(3).map(n => new Point(n)).repartition(2).map(p => p.twice()).sum()'),
    /= 6$/,
  );

  const spin = `sc.range(0, 1, 1, 1).foreach(() => { console.log('pids', process.pid, process.ppid); for (;;); })`;
  const pidsOfRun = async index => {
    const pidsIn = text => [...text.matchAll(/pids (\d+) (\d+)/g)][index];
    terminal.type(spin + KEYS.enter);
    return pidsIn(await terminal.waitFor(pidsIn)).slice(1);
  };
  const [cancelled] = await pidsOfRun(0);
  await terminal.waitFor(/\[Stage \d+:.*\(0 \+ 1\) \/ 1\]/);
  terminal.type(KEYS.ctrlC);
  await until(() => !isRunning(cancelled));
  assert.match(await terminal.run('sc.range(5).count()'), /= 5$/);

  const driver = Number(/\d+$/.exec(await terminal.run('process.pid')));
  const orphans = await pidsOfRun(1);
  process.kill(driver, 'SIGKILL');
  await until(() => !orphans.some(isRunning));
});

test("a program runs on local-cluster and reads standard input, and --ui gives Spark's UI with its job", () => {
  const program = join(temporaryFolder(), 'count.mts');
  writeFileSync(
    program,
    `console.log(sc.textFile('-').map((w: string) => [w, 1]).reduceByKey((a, b) => a + b).count());
    const jobsUrl = \`\${sc.uiWebUrl}/api/v1/applications/\${sc.applicationId}/jobs?status=succeeded\`;
    let jobs = [];
    // Spark's UI hears of a job's end a moment after the driver does.
    for (let tries = 0; tries < 100 && jobs.length === 0; tries++) {
      await new Promise(resolve => setTimeout(resolve, 100));
      jobs = await (await fetch(jobsUrl)).json();
    }
    console.log(jobs.map(job => job.stageIds.length).join());`,
  );
  const command = onSpark('local-cluster[1,2,1024]', '--ui', '--conf', 'spark.ui.port=0', program).filter(
    (arg, at, all) => ![arg, all[at + 1]].includes('spark.ui.enabled=false'),
  );
  const { stdout, stderr, status } = run(command, { input: 'a\nb\na\n' });
  const announcement = /^.*Spark's own web UI is at http:\/\/(127\.0\.0\.1|localhost):\d+.*\n/;
  assert.match(stderr, announcement);
  // Spark warns if its executor is slow to start, as on a busy machine.
  const complaints = stderr.replace(announcement, '').replace(/.*Initial job has not accepted any resources.*\n/g, '');
  assert.deepEqual({ stdout, complaints, status }, { stdout: '2\n2\n', complaints: '', status: 0 });
});

test('an executor without Node says so, and a start-up script may print', () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'spark-env.sh'), 'echo hello\n');
  chmodSync(join(folder, 'spark-env.sh'), 0o700);
  const command = onSpark('local', '--conf', `spark.tsshell.node=${folder}/node`, '-e', 'sc.range(1).count()');
  const { stderr, status } = run(command, { env: { ...env, SPARK_CONF_DIR: folder } });
  assert.match(stderr, /^Error: Cannot start Node on the executor at .*node: .*\nHint: .*spark.tsshell.node/);
  assert.equal(status, 1);
});

test('what keeps Spark from starting is passed on', () => {
  const { stderr, status } = run(onSpark('local', '--conf', 'spark.executor.memory=64m', '-e', 'sc.range(1).count()'));
  assert.match(stderr, /^Error: Spark could not start.*memory/i);
  assert.equal(status, 1);
});

test("Spark's event log counts records, and not the blocks that hold them", () => {
  const [logs, folder] = [temporaryFolder(), temporaryFolder()];
  writeFileSync(join(folder, 'in.txt'), 'a\nb\nc\n'.repeat(1000));
  const program = `sc.textFile('in.txt', 2).map(word => [word, 1]).groupByKey(3).keys().saveAsTextFile('out')`;
  const settings = ['enabled=true', `dir=${logs}`, 'compress=false', 'rolling.enabled=false'];
  const logging = settings.flatMap(setting => ['-c', `spark.eventLog.${setting}`]);
  const { status, stderr } = run(onSpark('local[2]', ...logging, '-e', program), { cwd: folder });
  assert.equal(status, 0, stderr);
  const view = run([...TSSHELL, 'history', join(logs, readdirSync(logs)[0])]).stdout.replace(/\s+/g, ' ');
  assert.match(view, /Read: 3,000 records, 5\.9 KiB\. Shuffle out: 3,000 records/);
  assert.match(view, /Shuffle in: 3,000 records.*Written: 3 records, 6 B/);
  // The advice on a log needs to know which operation reads a shuffle.
  assert.match(readFileSync(join(logs, readdirSync(logs)[0]), 'utf8'), /"ShuffledRDD","Callsite":"groupByKey at/);
});
