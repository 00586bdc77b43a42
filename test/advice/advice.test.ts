// The jobs are real, but their times are made up, so that no test depends on the machine.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { reducesItsGroup } from '../../src/advice/reductions.ts';
import { jobsView } from '../../src/explain/jobs-view.ts';
import { HashPartitioner, Partitioner } from '../../src/index.ts';
import { folderWith } from '../support/command.ts';
import { testContext } from '../support/context.ts';

/** A context that has run `program` on four cores, as if each task took `time(task)` milliseconds. */
function timed(program, time = () => 300, conf = {}) {
  const sc = testContext({ 'spark.tsshell.backend': 'inline', ...conf });
  program(sc);
  sc.history.engine = { name: 'tsshell', cores: 4 };
  for (const task of sc.history.jobs.flatMap(job => job.stages.flatMap(stage => stage.tasks))) {
    task.milliseconds = time(task);
  }
  return sc;
}
const adviceOf = (...args) => timed(...args).advice();
const viewOf = sc => jobsView(sc.history, 'last').replace(/\s+/g, ' ');
const kindsOf = (...args) => adviceOf(...args).map(({ kind }) => kind);
const pairs = (sc, count, keyOf = n => n % 1000) => sc.range(0, count, 1, 4).map(n => [keyOf(n), n]);
const byRecords = ({ metrics }) => metrics.shuffleRecordsRead;

test('skew, with a remedy that fits the operation', () => {
  const hot = sc => pairs(sc, 5000, n => (n % 10 ? 0 : n));
  const [grouped] = adviceOf(sc => hot(sc).groupByKey(4).count(), byRecords);
  assert.match(grouped.text, /task 0 took 4\.\d s for 4,\d+ records.*reduceByKey/);
  assert.match(adviceOf(sc => hot(sc).join(pairs(sc, 1), 4).count(), byRecords)[0].text, /Broadcast/);
  assert.deepEqual(
    kindsOf(sc => hot(sc).groupByKey(4).count()),
    [],
  );
  assert.deepEqual(
    kindsOf(sc => pairs(sc, 5000).partitionBy(new HashPartitioner(4)).count(), byRecords),
    [],
  );
});

test('the advice on skew names the slow task, as the sentence above it does, though another has more records', () => {
  const twoHot = sc => pairs(sc, 10_000, n => (n % 10 < 5 ? 0 : n % 10 < 9 ? 1 : n)).groupByKey(8);
  const slow = task => (byRecords(task) < 1000 ? 10 : task.partition === 1 ? 5000 : 400);
  const view = viewOf(timed(sc => twoHot(sc).count(), slow));
  assert.match(view, /Skew: task 1 took 5\.0 s.*In stage 1, task 1 took 5\.0 s.*the heavy key 1\./);
});

test('a key that multiplies in a join gets advice, though its task has no more records than the others', () => {
  const slow = task => (byRecords(task) > 0 && task.partition === 0 ? 3000 : 300);
  const joined = keyOf => sc =>
    pairs(sc, 1000, keyOf)
      .join(pairs(sc, 1000, keyOf), 4)
      .count();
  const view = viewOf(
    timed(
      joined(n => (n % 4 ? n : 0)),
      slow,
    ),
  );
  assert.match(view, /Skew: task 0 took.*task 0 took.*The key 0 is frequent on both sides/);
  assert.deepEqual(
    kindsOf(
      joined(n => n % 4),
      slow,
    ),
    [],
  );
});

test('keys that only share a partition are not called heavy', () => {
  const view = viewOf(
    timed(
      sc =>
        pairs(sc, 5000, n => 4 * n)
          .groupByKey(4)
          .count(),
      byRecords,
    ),
  );
  assert.match(view, /The partitioner sent it more keys.*No single key is the cause.*another number of partitions/);
});

test('a skewed outer join is not told to broadcast a side whose unmatched pairs it keeps', () => {
  const remedyOf = method => {
    const joined = sc => pairs(sc, 5000, n => (n % 10 ? 0 : n))[method](pairs(sc, 3), 4);
    return /Broadcast the smaller side|would be lost/.exec(adviceOf(sc => joined(sc).count(), byRecords)[0].text)?.[0];
  };
  assert.deepEqual(['leftOuterJoin', 'rightOuterJoin', 'fullOuterJoin', 'cogroup'].map(remedyOf), [
    'Broadcast the smaller side',
    'would be lost',
    'would be lost',
    undefined,
  ]);
});

test('a partitioner that reads a part of the key is not told to use another number of partitions', () => {
  class ByUser extends Partitioner {
    numPartitions = 4;
    getPartition([user]) {
      return user % 4;
    }
  }
  const events = sc => pairs(sc, 5000, n => [n % 9 ? 0 : n, n]);
  const [{ text }] = adviceOf(sc => events(sc).partitionBy(new ByUser()).count(), byRecords);
  assert.match(text, /only a part of each key.*More partitions will not help/);
});

test('the large branch of a union is not blamed on a partitioner', () => {
  const grouped = (sc, count, partitions) => pairs(sc, count, n => n).groupByKey(partitions);
  const sc = timed(
    sc =>
      grouped(sc, 5000, 1)
        .union(grouped(sc, 40, 4))
        .count(),
    byRecords,
  );
  assert.match(viewOf(sc), /Look for uneven input/);
  assert.deepEqual(sc.advice(), []);
});

test('a skewed task that was killed gets advice, and one that has finished does not take its place', () => {
  const sc = timed(
    sc =>
      pairs(sc, 10_000, n => (n % 10 < 7 ? 0 : n % 10 < 9 ? 1 : n))
        .groupByKey(8)
        .count(),
    byRecords,
  );
  const stage = sc.history.jobs[0].stages[1];
  const [hot] = stage.tasks.splice(
    stage.tasks.findIndex(task => task.partition === 0),
    1,
  );
  stage.unfinishedTasks.set(0, { ...hot, metrics: undefined, killedAfter: 9000 });
  stage.succeeded--;
  assert.match(viewOf(sc), /Skew: task 0 was killed.*task 0 has not finished.*the heavy key 0\./);
});

test('an RDD that two branches compute gets advice, if both are slow and about equally so', () => {
  const branches = sc => [pairs(sc, 9)].map(rdd => rdd.mapValues(String).join(rdd.mapValues(Number)).count());
  const [{ kind, text }] = adviceOf(branches, task => (byRecords(task) > 0 ? 1 : 900));
  assert.equal(kind, 'computed-twice');
  assert.match(text, /Stages 0 and 1 both computed the RDD of map at .* up to 3\.6 s.*If the slow step/);
  let tasks = 0;
  assert.deepEqual(
    kindsOf(branches, () => (tasks++ < 4 ? 9000 : 900)),
    [],
  );
});

test('a spill names the call that sets the number of partitions', () => {
  const conf = { 'spark.shuffle.spill.numElementsForceSpillThreshold': 300 };
  const advice = adviceOf(
    sc =>
      pairs(sc, 800, n => n)
        .reduceByKey((a, b) => a + b, 2)
        .count(),
    () => 9,
    conf,
  );
  assert.deepEqual(
    advice.map(({ kind, stageId }) => [kind, stageId]),
    [['spill', 1]],
  );
  assert.match(advice[0].text, /Pass 8 as the number of partitions to reduceByKey at/);
});

test('a file that cannot be split is named, and is not blamed on the number of partitions', () => {
  const folder = folderWith({ 'big.gz': gzipSync('a\n'.repeat(9)), 'plain.txt': 'a\n' });
  const advice = adviceOf(
    sc => sc.textFile(join(folder, '*.gz')).count(),
    () => 2000,
  );
  assert.deepEqual(
    advice.map(({ kind }) => kind),
    ['unsplittable'],
  );
  assert.match(advice[0].text, /big\.gz cannot be split/);
  assert.deepEqual(
    kindsOf(
      sc => sc.textFile(join(folder, 'plain.txt'), 1).count(),
      () => 2000,
    ),
    ['few-partitions'],
  );
  assert.deepEqual(
    kindsOf(
      sc => sc.range(0, 9, 1, 4).first(),
      () => 2000,
    ),
    [],
  );
});

test('many tasks get advice only if they do next to nothing', () => {
  const folder = folderWith(Object.fromEntries(Array.from({ length: 120 }, (_, n) => [n, 'a\n'])));
  const read = sc => sc.textFile(folder).count();
  assert.deepEqual([kindsOf(read, () => 5), kindsOf(read)], [['small-files'], []]);
  const count = sc => sc.range(0, 1000, 1, 500).count();
  assert.deepEqual([kindsOf(count, () => 2), kindsOf(count)], [['many-partitions'], []]);
});

test('an RDD that is computed again gets advice once, unless it is cached, cheap or only read', () => {
  const thrice = rdd => [rdd.count(), rdd.count(), rdd.map(String).count()];
  assert.deepEqual(
    kindsOf(sc => [pairs(sc, 9)].map(rdd => [rdd.count(), rdd.count(), rdd.count()])),
    ['computed-twice'],
  );
  assert.deepEqual(
    kindsOf(sc => thrice(pairs(sc, 9).cache())),
    [],
  );
  assert.deepEqual(
    kindsOf(
      sc => thrice(pairs(sc, 9)),
      () => 9,
    ),
    [],
  );
  assert.deepEqual(
    kindsOf(sc => thrice(sc.range(0, 9, 1, 4))),
    [],
  );
  assert.deepEqual(
    kindsOf(sc => [pairs(sc, 9)].map(rdd => [rdd.keys().count(), rdd.values().count()])),
    [],
  );
});

test('a cache gets advice if it had no room, and not if a block was lost', () => {
  const twice = (sc, between = () => {}) => {
    const rdd = pairs(sc, 4000).cache();
    rdd.count();
    between(rdd);
    rdd.count();
  };
  assert.deepEqual(kindsOf(twice, undefined, { 'spark.memory.fraction': 0 }), ['evicted-cache']);
  assert.deepEqual(
    kindsOf(
      sc => twice(sc, rdd => sc.faults.dropBlock(rdd, 0)),
      () => 900,
    ),
    [],
  );
});

test('groupByKey gets advice if its groups are only reduced', () => {
  const grouped = sc => pairs(sc, 100_000).groupByKey();
  assert.deepEqual(
    kindsOf(sc =>
      grouped(sc)
        .mapValues(all => all.length)
        .count(),
    ),
    ['group-by-key'],
  );
  assert.deepEqual(
    kindsOf(sc =>
      grouped(sc)
        .mapValues(all => all[all.length >> 1])
        .count(),
    ),
    [],
  );
  for (const [text, method, expected] of [
    ['vs => vs.reduce((a, b) => a + b) / vs.length', 'mapValues', true],
    ['function ([k, vs]) { return [k, Math.max(...vs)] }', 'map', true],
    ['([k, vs]) => k.length', 'map', false],
    ['vs => [...vs].length', 'mapValues', false],
    ['vs => vs', 'mapValues', false],
    ['vs => { const sum = vs.reduce(add, 0); return sum / vs.length }', 'mapValues', true],
    ['vs => vs.reduce((n, t, i, all) => n + (t - all[i - 1] > 30), 0)', 'mapValues', false],
    [
      'vs => { const m = vs.reduce(add) / vs.length; return vs.reduce((a, b) => a + abs(b - m), 0) }',
      'mapValues',
      false,
    ],
    ['vs => vs.reduce((all, v) => [...all, v], [])', 'mapValues', false],
    ['vs => vs.length > 1', 'filter', false],
  ]) {
    assert.equal(reducesItsGroup(text, method), expected, text);
  }
});

test('the small side of a join can be broadcast, unless its unmatched pairs are kept', () => {
  const joined = method => sc => pairs(sc, 10)[method](pairs(sc, 100_000)).count();
  assert.deepEqual(
    ['join', 'rightOuterJoin', 'leftOuterJoin'].map(method => kindsOf(joined(method))),
    [['broadcast-join'], ['broadcast-join'], []],
  );
});

test('tasks that read no shuffle, after a union or from a cache, are no sign of skew', () => {
  const even = sc => pairs(sc, 8000).partitionBy(new HashPartitioner(4));
  const union = sc =>
    even(sc)
      .union(sc.range(0, 9, 1, 8))
      .count();
  const partlyCached = sc => {
    const cached = even(sc).cache();
    cached.count();
    sc.faults.dropBlock(cached, 0);
    cached.count();
  };
  assert.deepEqual([kindsOf(union, byRecords), kindsOf(partlyCached, byRecords)], [[], []]);
  assert.match(viewOf(timed(partlyCached)), /No significant skew/);
});

test('cores are not called idle while other stages use them', () => {
  const joined = sc => {
    const half = () => sc.range(0, 9, 1, 2).map(n => [n, n]);
    half().join(half(), 4).count();
  };
  const inTurn = task => {
    task.launchTime = 10_000 * next++;
    return 2000;
  };
  const together = task => {
    task.launchTime = task.metrics.shuffleRecordsWritten > 0 ? 0 : 10_000;
    return 2000;
  };
  let next = 0;
  assert.deepEqual([kindsOf(joined, inTurn), kindsOf(joined, together)], [['few-partitions'], []]);
});

test('a stage that reads a cache is told to repartition it, since map takes no number of partitions', () => {
  const program = sc => {
    const cached = sc.range(0, 9, 1, 1).map(String).cache();
    cached.count();
    cached.map(Number).count();
  };
  const time = ({ metrics }) => (metrics.blockUses[0].use === 'hit' ? 2000 : 1);
  assert.match(adviceOf(program, time)[0].text, /Call repartition\(12\) on the RDD of map/);
});

test('one file in many splits is not taken for many files', () => {
  const path = join(folderWith({ a: 'a\n'.repeat(500) }), 'a');
  assert.deepEqual(
    kindsOf(
      sc => sc.textFile(path, 500).count(),
      () => 2,
    ),
    ['many-partitions'],
  );
});

test('the RDD to cache is one that the program has, and the time of a foreach is not put down to it', () => {
  const [sorted] = adviceOf(sc =>
    pairs(sc, 9)
      .sortBy(([key]) => key)
      .count(),
  );
  assert.match(sorted.text, /both computed the RDD of map at/);
  assert.deepEqual(
    kindsOf(sc => [pairs(sc, 9)].map(rdd => [rdd.foreach(String), rdd.foreach(Number)])),
    [],
  );
});

test('the jobs of why, check and follow get no advice, and do not count as computing an RDD again', () => {
  const file = join(folderWith({ 'a.txt': 'a\nb\na\n' }), 'a.txt');
  let counts;
  const program = sc => {
    counts = sc
      .textFile(file, 4)
      .map(line => [line, 1])
      .reduceByKey((a, b) => a + b, 4);
    counts.collect();
    counts.why(([key]) => key === 'a');
    counts.check(rdd => rdd.count());
    counts.trace({ follow: ([key]) => key === 'a' });
  };
  assert.deepEqual(
    adviceOf(program, () => 3000),
    [],
  );
  assert.deepEqual(counts.explain().toJSON().advice, []);
});

test('advice on a step that both jobs of a sort run is given once', () => {
  const sorted = sc =>
    pairs(sc, 100_000)
      .groupByKey(4)
      .mapValues(values => values.length)
      .sortByKey()
      .count();
  assert.deepEqual(
    kindsOf(sorted, () => 10),
    ['group-by-key'],
  );
});

test('a partitioner that sends most of a few even keys to one task is blamed, with the median that .jobs gives', () => {
  const uneven = sc =>
    pairs(sc, 8000, n => 4 * (n % 8) + (n % 8 ? 0 : 1))
      .partitionBy(new HashPartitioner(4))
      .cache()
      .count();
  assert.match(
    viewOf(timed(uneven, byRecords)),
    /7,000 records, and the median task 0\..*the median task read 0\. No single key is the cause/,
  );
});

test('explain does not ask for a coalesce that is already there', () => {
  const folder = folderWith(Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`${n}.txt`, 'a\n'])));
  let lines;
  timed(
    sc => {
      lines = sc.textFile(folder);
      lines.count();
    },
    () => 8,
  );
  assert.match(lines.explain().toJSON().advice.join(), /Call coalesce/);
  assert.deepEqual(lines.coalesce(2).explain().toJSON().advice, []);
});

const spillAdvice = (program, threshold = 300) =>
  adviceOf(program, () => 10, { 'spark.shuffle.spill.numElementsForceSpillThreshold': threshold })
    .filter(({ kind }) => kind === 'spill')
    .map(({ text }) => text)
    .join('\n');

test('a spill does not ask a reader for more partitions than its compressed files can give', () => {
  const lines = gzipSync(Array.from({ length: 1000 }, (_, n) => n).join('\n'));
  const folder = folderWith({ 'a.gz': lines, 'b.gz': lines });
  const advice = prepare => spillAdvice(sc => prepare(sc.textFile(folder)).distinct(100).count());
  assert.match(
    advice(rdd => rdd),
    /cannot be split, so call repartition\(8\)/,
  );
  assert.match(
    advice(rdd => rdd.coalesce(1)),
    /Pass 4 as the number of partitions to coalesce/,
  );
});

test('a spill does not ask for a number in place of the partitioner of a secondary sort', () => {
  class ByUser extends Partitioner {
    numPartitions = 2;
    getPartition([user]) {
      return user % 2;
    }
  }
  const visits = sc => pairs(sc, 1000, n => [n % 10, n]);
  for (const method of ['repartitionAndSortWithinPartitions', 'groupByKey']) {
    const advice = spillAdvice(sc => visits(sc)[method](new ByUser()).count());
    assert.match(advice, new RegExp(`Use 8 partitions in ${method} at .* change that partitioner's number`));
  }
});

test('a spill that one heavy key causes is not answered with more partitions, however quick its task is', () => {
  const advice = spillAdvice(
    sc =>
      pairs(sc, 4000, n => (n % 2 ? n >> 1 : 0))
        .groupByKey(4)
        .count(),
    1500,
  );
  assert.match(advice, /1 task spilled.*the heavy key 0\..*reduceByKey/);
  assert.doesNotMatch(advice, /number of partitions/);
});

test('a crowded table of tasks breaks no word, and names the task in each of its parts', () => {
  const conf = { 'spark.shuffle.spill.numElementsForceSpillThreshold': 300 };
  const sc = timed(
    sc =>
      pairs(sc, 4000)
        .groupByKey(2)
        .cache()
        .groupBy(([key]) => key % 2)
        .count(),
    undefined,
    conf,
  );
  for (const task of sc.history.jobs[0].stages[1].tasks) task.locality = 'PROCESS_LOCAL';
  const view = jobsView(sc.history, 'last');
  assert.match(view, /│ PROCESS_LOCAL │/);
  assert.match(view, /│ Task │.* Cache +│/);
  assert.ok(view.split('\n').every(line => line.length <= 80));
});

test('if the executor itself fills its memory, the advice on spills says so once, and asks for no partitions', () => {
  const conf = { 'spark.executor.memory': '96m', 'spark.shuffle.spill.numElementsForceSpillThreshold': 300 };
  const program = sc =>
    pairs(sc, 800, n => n)
      .reduceByKey((a, b) => a + b, 2)
      .groupBy(([key]) => -key)
      .count();
  const advice = adviceOf(program, () => 9, { ...conf, 'spark.memory.fraction': 0.1 });
  assert.equal(advice.length, 1);
  assert.match(advice[0].text, /only 9\.6 MiB.*Raise spark.executor.memory or spark.memory.fraction/);
});

test('a slow step that two actions repeat gets advice, also if it runs in a compiled loop', () => {
  const file = join(folderWith({ 'a.txt': '1\n2\n'.repeat(500) }), 'a.txt');
  const sc = timed(
    sc => {
      const shared = sc.textFile(file, 4).map(line => [line, Math.sin(Number(line))]);
      shared.values().sum();
      shared.values().max();
    },
    () => 2000,
    { 'spark.tsshell.optimize.minBytes': 0 },
  );
  assert.ok(sc.history.jobs[0].stages[0].tasks[0].metrics.compiledRecords > 0);
  assert.match(sc.advice()[0].text, /both computed the RDD of map/);
});

test('.jobs opens the job that wrote the records of a save, and not the one that completed its files', () => {
  const sc = testContext({ 'spark.tsshell.backend': 'inline' });
  const rows = sc.range(0, 4, 1, 2).map(n => ({ day: n % 2, note: n < 2 ? null : n }));
  const save = rdd => rdd.saveAsParquetFile(join(folderWith({}), 'out'), { partitionBy: ['day'] });
  save(rows);
  assert.equal(sc.history.jobs.length, 2);
  assert.match(jobsView(sc.history, ''), /^Job 0,/m);
  assert.match(jobsView(sc.history, 'last'), /^Job 1,/m);
  save(rows.filter(({ day }) => day > 1));
  assert.doesNotMatch(jobsView(sc.history, ''), /^Job [01],/m);
});
