import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { HashPartitioner, RDD } from '../../src/index.ts';
import { temporaryFolder, testContext } from '../support/context.ts';

const sc = testContext();
const add = (a, b) => a + b;
const numbers = () => sc.range(1, 20);
const pairs = () => numbers().map(n => [n % 3, n]);
function* boxed(elements) {
  const box = { n: 0 };
  for (box.n of elements) yield box;
}

const UNSTABLE = {
  'associativity reduce, commutativity reduce': () => numbers().check(r => r.reduce((a, b) => a - b)),
  'commutativity reduce': () =>
    numbers()
      .map(String)
      .check(r => r.reduce(add)),
  'zero fold': () => numbers().check(r => r.fold(1, add)),
  'combiners aggregate': () => numbers().check(r => r.aggregate(0, add, Math.max)),
  'associativity reduceByKey': () =>
    pairs()
      .reduceByKey((a, b) => (a + b) / 2)
      .sortByKey()
      .check(),
  'commutativity reduceByKey': () => pairs().check(r => r.reduceByKey(a => a).collectAsMap()),
  'zero foldByKey': () =>
    pairs()
      .foldByKey(10, add)
      .union(pairs())
      .values()
      .check(r => r.sum()),
  'reuse mapPartitions': () => numbers().mapPartitions(boxed).filter(Boolean).check(),
  'chance map': () => numbers().map(Math.random).cache().distinct().check(),
  'order mapValues': () =>
    pairs()
      .groupByKey()
      .mapValues(all => all.join())
      .check(),
  'partitioning reduceByKey': () =>
    numbers()
      .map(n => [n, n / 7])
      .reduceByKey(add, 4)
      .mapPartitions(all => all.map(([key, value]) => [key % 3, value]), true)
      .reduceByKey(add, 4)
      .check(),
  'zero aggregate': () => numbers().check(r => [r.reduce(add), r.aggregate(1, add, add)]),
  'partitioning glom': () =>
    numbers()
      .glom()
      .check(r => r.count()),
  'partitioning zipWithUniqueId': () => numbers().zipWithUniqueId().check(),
  'partitioning mapPartitions': () =>
    numbers()
      .mapPartitions(ns => [[...ns].reduce(add)])
      .filter(n => n > 0)
      .check(),
  'partitioning first': () =>
    numbers()
      .map(n => `k${n}`)
      .distinct()
      .check(r => r.first()),
};

for (const [expected, check] of Object.entries(UNSTABLE)) {
  test(`check finds ${expected}`, () => {
    const report = check();
    assert.equal(
      report.findings.map(({ kind, step }) => `${kind} ${step.split(' ')[0]}`).join(', '),
      expected,
      String(report),
    );
    assert.equal(report.stable, false);
  });
}

const STABLE = {
  'sums of fractions': () =>
    pairs()
      .mapValues(n => n / 7)
      .reduceByKey(add)
      .values()
      .check(r => r.stats()),
  'sums that cancel': () => sc.parallelize([1e16, 1, 0.1, -1e16, 0.2, 3]).check(r => [r.reduce(add), r.sum()]),
  'the order of groups': () =>
    pairs()
      .groupByKey()
      .join(pairs().partitionBy(new HashPartitioner(2)))
      .check(r => r.collect()),
  'partial sums': () =>
    numbers()
      .mapPartitions(ns => [[...ns].reduce(add, 0)])
      .check(r => r.sum()),
  'one partition by request': () =>
    numbers()
      .coalesce(1)
      .glom()
      .check(r => r.count()),
  'positions in a sorted RDD': () =>
    numbers()
      .repartition(3)
      .sortBy(n => -n)
      .zipWithIndex()
      .check(r => r.take(4)),
  'a zip and a product': () => numbers().zip(numbers()).cartesian(sc.range(2)).check(),
  'an object that nobody keeps': () =>
    numbers()
      .mapPartitions(boxed)
      .map(box => box.n)
      .check(),
};

for (const [name, check] of Object.entries(STABLE)) {
  test(`check has nothing against ${name}`, () => {
    const report = check();
    assert.ok(report.stable, String(report));
  });
}

test('check gives a smallest example, in words', () => {
  const report = numbers().check(r => r.reduce((a, b) => a - b));
  assert.deepEqual(
    report.findings.map(({ example }) => example),
    ['f(f(1, 2), 3) is -4, but f(1, f(2, 3)) is 2.', 'f(1, 2) is -1, but f(2, 1) is 1.'],
  );
  assert.match(String(report), /^Not stable.*\n\n• The function of reduce at check.test.ts:\d+ is not associative/);
});

test('check leaves accumulators and caches alone, and says what it could not vary', () => {
  class Same extends RDD {
    getPartitions() {
      return this.firstParent().partitions;
    }
    compute(split, task) {
      return this.firstParent().iterator(split, task);
    }
  }
  const calls = sc.longAccumulator();
  const count = pair => {
    calls.add(1);
    return pair;
  };
  const rdd = new Same(pairs().map(count).reduceByKey(add)).cache();
  assert.match(String(rdd.check()), /steps before .*were\s+not\s+repartitioned/s);
  assert.deepEqual([calls.value, sc.getRDDStorageInfo().filter(({ id }) => id === rdd.id)], [0, []]);
  rdd.count();
  assert.equal(calls.value, 19);
});

test('check refuses an action that saves, has no answer or ignores its RDD', () => {
  const out = join(temporaryFolder(), 'out');
  const rdd = numbers();
  for (const [action, message] of [
    [r => r.saveAsTextFile(out), /cannot call saveAsTextFile/],
    [r => [r.foreach(() => {})], /cannot call foreach/],
    [r => void r.count(), /returns nothing/],
    [r => r.async.count(), /must block/],
    [() => rdd.map(String).count(), /runs no job/],
  ]) {
    assert.throws(() => rdd.check(action), { code: 'NOT_CHECKABLE', message });
  }
  assert.ok(!existsSync(out));
  assert.throws(() => rdd.check(r => r.map(n => n.a.b).count()), { code: 'TASK_FAILED' });
});

test('it says that the steps behind a checkpoint were not tested', () => {
  const firsts = pairs()
    .reduceByKey(a => a)
    .localCheckpoint();
  firsts.count();
  assert.match(String(firsts.check()).replace(/\s+/g, ' '), /^Stable.*up to reduceByKey at \S+ were not tested/);
});

test('a sum does not excuse another job of the action, and is not blamed for it', () => {
  const names = numbers()
    .map(n => `k${n}`)
    .distinct();
  const sumOf = rdd => rdd.map(name => name.length).reduce(add);
  for (const action of [r => [sumOf(r), r.first()], r => [r.first(), sumOf(r)]]) {
    assert.match(names.check(action).findings[0].step, /^first at/);
  }
});

const inline = testContext({ 'spark.tsshell.backend': 'inline' });
const manyKeys = () => inline.range(0, 1500, 1, 3).map(n => [n % 500, n]);

test('the example of a step on pairs shows one key with both of its values', () => {
  const firsts = manyKeys()
    .groupByKey()
    .mapValues(values => values[0]);
  const [{ example }] = firsts.check().findings;
  const [[key, value], [otherKey, otherValue]] = example.match(/\[.*?\]/g).map(text => JSON.parse(text));
  assert.deepEqual([otherKey, value, otherValue], [key, key, key + 1000]);
});

test('ties are blamed where the elements are sorted or ranked already, and only there', () => {
  const messageOf = (rdd, action) =>
    rdd
      .check(action)
      .findings.map(({ message }) => message)
      .join();
  const sorted = manyKeys().sortBy(([key]) => key % 2, true, 2);
  assert.match(
    messageOf(sorted, r => r.take(3)),
    /^take .* order of ties\. sortBy .* the key 0,/,
  );
  const firstOfEach = manyKeys()
    .repartitionAndSortWithinPartitions(1)
    .mapPartitions(all => [...all].slice(0, 1));
  assert.match(messageOf(firstOfEach), /^mapPartitions .* order of ties\. repartitionAndSortWithinPartitions/);
  assert.match(messageOf(manyKeys().topByKey(1, (a, b) => (a % 2) - (b % 2))), /^topByKey .* is a tie/);
  assert.match(
    messageOf(manyKeys().partitionBy(new HashPartitioner(2)), r => r.topBy(1, ([key]) => key)),
    /^topBy .* is a tie/,
  );
  // This sort has ties too, but it is the order within a group that matters.
  const groups = manyKeys()
    .groupByKey()
    .sortBy(([, values]) => values.length);
  assert.match(messageOf(groups.mapValues(values => values[0])), /^mapValues .* Sort them first/);
});
