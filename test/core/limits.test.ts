import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { executorFlags } from '../../src/backends/executor-flags.ts';
import { PLAIN_ENV } from '../support/command.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';
import { TSSHELL } from '../support/terminal.ts';

const sc = testContext({ 'spark.executor.memory': '32m' }, 'local[1]');
const inTask = f => sc.range(0, 1, 1, 1).map(f).first();

test('a large broadcast comes back the same, whether or not it is a plain tree', () => {
  class Row {
    n = 1;
  }
  const rows = Array.from({ length: 3000 }, (_, n) => [
    `key ${n}`,
    { n, at: new Date(n), match: /(?<d>\d)/.exec(`${n}`) },
  ]);
  for (const extra of [null, new Row(), rows[0][1], Object.freeze({})]) {
    const value = { table: new Map(rows), extra };
    const shared = sc.broadcast(value);
    const copy = inTask(() => shared.value);
    assert.deepEqual(copy, value);
    assert.equal(copy.extra === copy.table.get('key 0'), extra === rows[0][1]);
    assert.equal(Object.isFrozen(copy.extra), Object.isFrozen(extra));
  }
});

test('a broadcast or a captured value that is too large is named, and the executor lives', () => {
  const pid = inTask(() => process.pid);
  const shared = sc.broadcast(new Set(Array.from({ length: 1e6 }, (_, n) => n)));
  assert.throws(() => inTask(() => shared.value.size), /broadcast at limits.test.ts:\d+ does not fit.*32.0 MiB/);
  const captured = Array.from({ length: 1e5 }, () => ({}));
  assert.throws(() => inTask(n => captured[n]), /What map\(\) takes along does not fit/);
  assert.equal(
    inTask(() => process.pid),
    pid,
  );
});

test('an executor leaves at most a sixteenth of its memory to garbage, and a small one gets no such limit', () => {
  const initialSize = memory => {
    const { conf } = testContext({ 'spark.tsshell.backend': 'inline', 'spark.executor.memory': memory });
    return /--initial-old-space-size=(\d+)/.exec(executorFlags(conf).join(' '))?.[1];
  };
  // Node 24 crashes at once with a limit of 3 MiB, a sixteenth of 48m.
  assert.deepEqual(['48m', '256m', '4g'].map(initialSize), [undefined, '16', '64']);
});

test('Buffers far past --executor-memory are warned of, once', () => {
  // An executor inherits the peak of this process.
  const size = Math.max(330 * 2 ** 20, process.resourceUsage().maxRSS * 1024);
  const warningsOf = f => withWarnings(() => inTask(f)).warnings;
  assert.deepEqual(
    warningsOf(() => Buffer.alloc(2 ** 24, 1).length),
    [],
  );
  assert.match(warningsOf(() => Buffer.alloc(size, 1).length).join(), /--executor-memory is 32.0 MiB.*Buffers/);
  assert.deepEqual(
    warningsOf(() => 1),
    [],
  );
});

test('a scratch folder without room is named', () => {
  const folder = temporaryFolder();
  const program = `const pairs = sc.range(1e5).map(n => [n, n]);
    for (const rdd of [pairs.partitionBy(1), pairs.map(x => x).persist(StorageLevel.DISK_ONLY)])
      try { rdd.count() } catch ({ code, message }) { console.log(code, message.split('\\n')[0]) }`;
  const command = [...TSSHELL, '--master', 'local[1]', '--conf', `spark.local.dir=${folder}`, '-e', program];
  const options = { env: PLAIN_ENV, encoding: 'utf8' } as const;
  const { stdout } = spawnSync('sh', ['-c', 'ulimit -f 200 && exec "$@"', 'sh', ...command], options);
  assert.match(stdout, RegExp(`^(DISK_FULL Cannot write to the scratch folder ${folder}/tsshell-[^/]+: .*\n){2}$`));
});
