import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzip } from 'node:zlib';
import fc from 'fast-check';
import { HashPartitioner, TaskContext } from '../../src/index.ts';
import { temporaryFolder, testContext, until, withWarnings } from '../support/context.ts';

const sc = testContext();
const folder = temporaryFolder();

function fileOf(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test('any mix of async and plain steps gives what the plain steps give', () => {
  const steps = [
    [rdd => rdd.map(n => n * 3 + 1), (rdd, options) => rdd.map(async n => n * 3 + 1, options)],
    [rdd => rdd.map(n => n + 2), (rdd, options) => rdd.map(async n => (n % 50 ? n + 2 : sleep(1, n + 2)), options)],
    [rdd => rdd.filter(n => n % 3), (rdd, options) => rdd.filter(async n => n % 3, options)],
    [
      rdd => rdd.flatMap(n => [n, n + 1].slice(n % 3)),
      (rdd, options) => rdd.flatMap(async n => [n, n + 1].slice(n % 3), options),
    ],
    [
      rdd => rdd.mapPartitionsWithIndex((index, all) => all.map(n => n + index)),
      rdd =>
        rdd.mapPartitionsWithIndex(async function* (index, all) {
          for await (const n of all) yield n + index;
        }),
    ],
    [rdd => rdd.mapPartitions(all => [...all].reverse()), rdd => rdd.mapPartitions(async all => [...all].reverse())],
    [rdd => rdd.map(n => n + 5), rdd => rdd.map(n => n + 5)],
    [rdd => rdd, rdd => rdd.cache()],
    [rdd => rdd.zip(rdd).map(([a, b]) => a + b), rdd => rdd.zip(rdd).map(async ([a, b]) => a + b)],
  ];
  const programs = fc.array(fc.constantFrom(...steps), { maxLength: 4 });
  fc.assert(
    fc.property(programs, fc.nat(400), fc.integer({ min: 1, max: 20 }), (program, size, concurrency) => {
      const numbers = sc.range(0, size, 1, 2);
      const plain = program.reduce((rdd, [step]) => step(rdd), numbers).collect();
      const awaited = program.reduce((rdd, [, step]) => step(rdd, { concurrency }), sc.range(0, size, 1, 2));
      assert.deepEqual(awaited.take(3), plain.slice(0, 3));
      assert.deepEqual(awaited.collect(), plain);
    }),
    { seed: 13, numRuns: 25 },
  );
});

test('as many calls are open as the concurrency allows, and no more', () => {
  const mostOpen = (allowed, options) => {
    const calls = { open: 0, most: 0 };
    const call = async () => {
      calls.most = Math.max(calls.most, ++calls.open);
      while (calls.most < allowed) await sleep(1);
      await sleep(1);
      calls.open--;
      return calls.most;
    };
    return withWarnings(() => sc.range(0, 40, 1, 1).map(call, options).max()).value;
  };
  assert.deepEqual([mostOpen(8), mostOpen(1, { concurrency: 1 }), mostOpen(20, { concurrency: 20 })], [8, 1, 20]);
  assert.throws(() => sc.range(1).map(async n => n, { concurrency: 0 }), /concurrency must be a whole number/);
  assert.throws(() => sc.range(1).map(async n => n, { concurency: 2 }), /like \{ concurrency: 16 \}/);
});

test('mapValues and filter keep the partitioner, and flatMap takes an async generator', () => {
  const pairs = sc.parallelize([['a', 2]]).partitionBy(new HashPartitioner(2));
  const changed = pairs.mapValues(async n => n + 1).filter(async () => true);
  assert.equal(changed.partitioner, pairs.partitioner);
  const pages = changed.flatMap(async function* ([key, count]) {
    for (let page = 0; page < count; page++) yield key + page;
  });
  assert.deepEqual(pages.collect(), ['a0', 'a1', 'a2']);
});

test('accumulators, broadcasts, classes and the TaskContext work on both threads of a task', () => {
  class Price {
    constructor(cents) {
      this.cents = cents;
    }
    twice() {
      return new Price(2 * this.cents);
    }
  }
  const [calls, seen, rate] = [sc.longAccumulator(), sc.collectionAccumulator(), sc.broadcast({ factor: 10 })];
  const prices = sc
    .range(0, 4, 1, 2)
    .map(n => {
      calls.add(1);
      seen.add('plain');
      return new Price(n);
    })
    .map(async price => {
      await sleep(1);
      calls.add(100);
      TaskContext.get().addTaskCompletionListener(async () =>
        seen.add(await sleep(1, TaskContext.get().partitionId())),
      );
      return price instanceof Price && new Price(price.twice().cents * rate.value.factor);
    })
    .collect();
  assert.deepEqual(
    prices,
    [0, 20, 40, 60].map(cents => new Price(cents)),
  );
  assert.equal(calls.value, 404);
  assert.deepEqual(seen.value.sort(), [0, 0, 1, 1, 'plain', 'plain', 'plain', 'plain']);
});

test("a function in the user's own TypeScript file runs on the async thread", async () => {
  const { importModule } = await import('../../src/closure/modules.ts');
  fileOf('lookup.ts', 'let calls: number = 0;\nexport const lookup = async (n: number) => (++calls, -n);\n');
  const { lookup } = await importModule('./lookup.ts', folder);
  assert.deepEqual(sc.range(1, 3).map(lookup).collect(), [-1, -2]);
});

test('each element keeps its file name, in an async step and after it', () => {
  mkdirSync(join(folder, 'two'));
  fileOf('two/a', 'a\na\n');
  fileOf('two/b', 'b\nb\n');
  const named = text => text + TaskContext.get().inputFileName().at(-1);
  const lines = sc.textFile(join(folder, 'two'), 1).coalesce(1);
  const whole = lines.mapPartitions(async all => all.map(named).toArray());
  assert.deepEqual(whole.collect(), ['aa', 'aa', 'bb', 'bb']);
  const each = lines.map(async line => named(line)).map(named);
  assert.deepEqual(each.collect(), ['aaa', 'aaa', 'bbb', 'bbb']);
  const afterAWait = lines.map(async line => named(await sleep(20, line)));
  assert.deepEqual(afterAWait.collect(), ['aa', 'aa', 'bb', 'bb']);
});

test('an error names its step, its element and its line, in an async step, before it and after it', () => {
  const lines = sc.textFile(fileOf('lines.txt', `${'ok\n'.repeat(500)}bad\n${'ok\n'.repeat(500)}`), 1);
  const check = line => {
    if (line === 'bad') throw new RangeError('no luck');
    return line;
  };
  const pass = async line => line;
  const failing = {
    filter: lines.map(pass).filter(async line => check(await line)),
    keyBy: lines.keyBy(check).map(pass),
    flatMap: lines.map(pass).flatMap(check),
  };
  for (const [method, rdd] of Object.entries(failing)) {
    const expected = new RegExp(
      `RangeError: no luck\n +in: +${method} at .*\n +element: 'bad'\n +input: .*lines.txt:501\n`,
    );
    assert.throws(() => rdd.count(), expected);
    assert.equal(rdd.take(500).length, 500, 'an error past what was asked for fails nothing');
  }
  assert.throws(() => lines.foreach(async line => check(line)), /in: +foreach at .*lines.txt:501/s);
  assert.throws(() => lines.foreachPartition(async all => all.forEach(check)), /no luck\n +in: +foreachPartition/);
});

test('a function of a partition never takes a failed input for the whole of it', () => {
  const committed = join(folder, 'committed');
  const failing = sc.range(0, 9, 1, 1).map(n => (n < 5 ? n : n.missing.field));
  const commit = async all => writeFileSync(committed, String([...all]));
  assert.throws(() => failing.foreachPartition(commit), /in: +map at .*\n +element: 5/);
  assert.equal(existsSync(committed), false);
});

test("an async generator's finally runs under take and after a later step throws", () => {
  const closed = join(folder, 'closed');
  const guarded = sc.range(0, 1e9, 1, 1).mapPartitions(async function* (all) {
    try {
      yield* all;
    } finally {
      await sleep(5);
      writeFileSync(closed, 'x', { flag: 'a' });
    }
  });
  assert.deepEqual(guarded.take(2), [0, 1]);
  assert.throws(() => guarded.map(n => n.missing.field).count(), /TypeError/);
  assert.throws(() => guarded.map(async n => n.missing.field).count(), /TypeError/);
  assert.equal(readFileSync(closed, 'utf8'), 'xxx');
});

test('a call that never ends holds up neither take nor a failure', () => {
  const stuck = sc.range(0, 4, 1, 1).map(async n => (n === 2 ? new Promise(() => {}) : n));
  assert.deepEqual(stuck.take(2), [0, 1]);
  assert.equal(
    sc
      .range(4)
      .map(async n => n)
      .sum(),
    6,
  );
});

test('a cancelled task leaves its open calls, and its executor lives on', async () => {
  const started = join(folder, 'started');
  const isAlive = pid => sc.runJob(sc.range(0, 2, 1, 2), () => process.pid).includes(pid);
  const waitOrFail = async n => {
    if (n === 1) writeFileSync(started, String(process.pid));
    while (n === 1 || !existsSync(started)) await sleep(5);
    throw new Error('enough');
  };
  // A busy machine may make the task miss its time to stop, and its executor is then replaced. So this may try again.
  await until(() => {
    rmSync(started, { force: true });
    assert.throws(() => sc.range(0, 2, 1, 2).foreach(waitOrFail), /enough/);
    return isAlive(Number(readFileSync(started, 'utf8')));
  });
});

test('a plain function that returns a promise is told to be async, or runs with a concurrency', () => {
  const numbers = sc.range(0, 2, 1, 1);
  const refused = [
    numbers.map(n => sleep(1, n)),
    numbers.keyBy(async n => n),
    numbers.mapPartitions(() => (async function* () {})()),
  ];
  for (const rdd of refused) assert.throws(() => rdd.count(), { code: 'ASYNC_FUNCTION', hint: /Write `async`/ });
  assert.deepEqual(numbers.map(n => sleep(1, n), { concurrency: 2 }).collect(), [0, 1]);
});

test('a function that ends its thread fails its task, and the next has a new one', () => {
  assert.throws(() => sc.range(1).foreach(async () => process.exit(0)), { code: 'THREAD_EXITED' });
  assert.equal(
    sc
      .range(4)
      .map(async n => n)
      .sum(),
    6,
  );
});

test('an async function that runs out of memory says so', () => {
  const small = testContext({ 'spark.executor.memory': '64m' }, 'local[1]');
  const hoard = async () => {
    for (const kept = []; ; ) kept.push(new Array(100_000).fill(0.5));
  };
  assert.throws(() => small.range(1).foreach(hoard), { code: 'OUT_OF_MEMORY' });
});

test('work that nobody awaits is finished before its task is', () => {
  const out = join(folder, 'unawaited');
  mkdirSync(out);
  const done = sc.longAccumulator();
  const write = name =>
    sleep(5).then(() => {
      writeFileSync(join(out, name), '');
      done.add(1);
    });
  sc.range(4).foreach(n => void write(`plain${n}`));
  sc.range(4).foreach(async n => void write(`async${n}`));
  assert.deepEqual([readdirSync(out).length, done.value], [8, 8]);
});

test('so is work that shows in no list, and work that a listener starts', () => {
  const done = sc.longAccumulator();
  const emptyModule = [0, 97, 115, 109, 1, 0, 0, 0];
  const compile = () => void WebAssembly.compile(new Uint8Array(emptyModule)).then(() => done.add(1));
  const pack = () => gzip('x'.repeat(1e6), () => done.add(10));
  const one = sc.range(0, 1, 1, 1);
  for (const start of [compile, pack]) {
    one.foreach(start);
    one.foreach(() => TaskContext.get().addTaskCompletionListener(start));
  }
  assert.equal(done.value, 22);
});

test('a rejection or an exception that nobody handles fails the task', () => {
  const expected = { message: /did not await failed with Error: lost/, hint: /async/ };
  const reject = () => void sleep(1).then(() => Promise.reject(new Error('lost')));
  const raise = () =>
    void setTimeout(() => {
      throw new Error('lost');
    });
  for (const leave of [reject, raise, () => void Promise.reject(new Error('lost'))]) {
    assert.throws(() => sc.range(1).foreach(leave), expected);
    assert.throws(() => sc.range(1).foreach(async () => leave()), expected);
  }
});

test('elements that are read after a plain function has returned are not taken for none', () => {
  const lines = sc.textFile(fileOf('late.txt', 'a\nb\n'), 1);
  assert.throws(
    () => lines.foreachPartition(all => void sleep(1).then(() => [...all])),
    /after its function had returned/,
  );
});

test('why leads back through async steps', () => {
  const lines = sc.textFile(fileOf('why.txt', 'a\nb\nc\n'), 1);
  const upper = lines.filter(async line => line !== 'a').map(async line => line.toUpperCase());
  assert.deepEqual(
    [...upper.why(line => line === 'C')].map(({ line }) => line),
    [3],
  );
});

test("an async function of a partition may give async callbacks to its iterator's map and forEach", () => {
  const numbers = sc.range(0, 6, 1, 1);
  const doubled = numbers.mapPartitions(async all =>
    Promise.all(
      all
        .drop(1)
        .take(3)
        .map(async n => sleep(1, 2 * n)),
    ),
  );
  assert.deepEqual(doubled.collect(), [2, 4, 6]);
  const sum = sc.longAccumulator();
  numbers.foreachPartition(async all => all.forEach(async n => sum.add(await sleep(1, n))));
  assert.equal(sum.value, 15);
  assert.throws(() => numbers.mapPartitions(async all => all.filter(async n => n > 1)).count(), {
    code: 'ASYNC_FUNCTION',
  });
  assert.throws(() => numbers.mapPartitions(async all => all.map(async n => n)).collect(), /promise/i);
});
