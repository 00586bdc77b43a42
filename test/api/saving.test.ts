import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TaskContext } from '../../src/index.ts';
import { tsshell } from '../support/command.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';
import { TSSHELL } from '../support/terminal.ts';

const sc = testContext();

test('a task that is killed while it writes leaves nothing of its own in the output', () => {
  const out = join(temporaryFolder(), 'out');
  const dieOnce = n =>
    n === 90_000 && TaskContext.get().attemptNumber() === 0 ? process.kill(process.pid, 'SIGKILL') : n;
  withWarnings(() => sc.range(0, 100_000, 1, 2).map(dieOnce).saveAsTextFile(out));
  assert.deepEqual(readdirSync(out), ['_SUCCESS', 'part-00000', 'part-00001']);
  assert.deepEqual(readdirSync(join(out, '..')), ['out']);
  assert.equal(sc.textFile(out).map(Number).sum(), (99_999 * 100_000) / 2);
});

test('a failed job leaves nothing, and nothing is overwritten', () => {
  const folder = temporaryFolder();
  const out = join(folder, 'out');
  assert.throws(
    () =>
      sc
        .range(4)
        .map(n => (n === 3 ? n.a.b : n))
        .saveAsTextFile(out),
    /TypeError/,
  );
  assert.deepEqual(readdirSync(folder), []);
  sc.parallelize(['first'], 1).saveAsTextFile(out);
  assert.throws(() => sc.range(4).saveAsObjectFile(out), { code: 'PATH_EXISTS' });
  assert.equal(readFileSync(join(out, 'part-00000'), 'utf8'), 'first\n');
});

test('Ctrl-C leaves nothing', async () => {
  const cwd = temporaryFolder();
  const code = 'sc.range(2).map(n => { console.log(n); for (;;); }).saveAsTextFile("out")';
  const child = spawn(TSSHELL[0], [...TSSHELL.slice(1), '-e', code], { cwd });
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [130, null]);
  assert.deepEqual(readdirSync(cwd), []);
});

test('a disk that takes no more is a clear error', () => {
  const cwd = temporaryFolder();
  for (const job of ['saveAsTextFile("out")', 'repartition(2).count()']) {
    const args = ['-c', 'trap "" XFSZ; ulimit -f 64; exec "$@"', 'sh', ...TSSHELL, '-e', `sc.range(1e6).${job}`];
    const { status, stderr } = spawnSync('sh', args, { cwd, encoding: 'utf8' });
    assert.equal(status, 1);
    assert.match(stderr, /Hint: .*Free some space/);
  }
  assert.deepEqual(readdirSync(cwd), []);
});

test('another program reads an object file, with the methods of a class that it has too', () => {
  const cwd = temporaryFolder();
  const box = 'class Box { constructor(n) { this.n = n } twice() { return 2 * this.n } }';
  tsshell(['-e', `${box}; sc.parallelize([new Box(4)]).saveAsObjectFile("out")`], { cwd });
  assert.equal(
    tsshell(['-e', `${box}; sc.objectFile("out").map(box => box instanceof Box && box.twice())`], { cwd }).stdout,
    '8\n',
  );
  assert.equal(tsshell(['-e', 'sc.objectFile("out").first()'], { cwd }).stdout, '{ n: 4 }\n');
  truncateSync(join(cwd, 'out/part-00001'), 20);
  assert.match(tsshell(['-e', 'sc.objectFile("out").count()'], { cwd }).stderr, /out\/part-00001 is cut short/);
});

test('a checkpoint cuts the lineage, keeps the partitioner, and is computed no more', () => {
  sc.setCheckpointDir(temporaryFolder());
  const calls = sc.longAccumulator();
  const counts = sc
    .range(10)
    .keyBy(n => n % 3)
    .reduceByKey((a, b) => a + b)
    .mapValues(n => calls.add(1) ?? n);
  counts.checkpoint();
  const child = counts.values();
  assert.deepEqual([child.sum(), calls.value, child.sum(), calls.value], [45, 6, 45, 6]);
  assert.deepEqual(counts.toDebugString().match(/\w+RDD/g), ['MapPartitionsRDD', 'ReliableCheckpointRDD']);
  assert.deepEqual(counts.lookup(1), [12]);
  assert.deepEqual(sc.objectFile(counts.getCheckpointFile()).collect(), counts.collect());
});

test('a checkpoint after the first job is warned of', () => {
  const numbers = sc.range(3);
  numbers.count();
  assert.match(withWarnings(() => numbers.checkpoint()).warnings[0], /no checkpoint will be written/);
});

test('a local checkpoint computes each partition once, even after take, and says when it is gone', () => {
  const calls = sc.longAccumulator();
  const numbers = sc
    .range(0, 6, 1, 3)
    .map(n => calls.add(1) ?? n)
    .localCheckpoint();
  assert.deepEqual([numbers.first(), numbers.sum(), calls.value], [0, 15, 6]);
  assert.throws(() => numbers.unpersist().count(), { code: 'CHECKPOINT_LOST' });
});
