import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { log } from '../../src/core/support/log.ts';
import { RangePartitioner } from '../../src/rdd/range-partitioner.ts';
import { temporaryFolder, testContext } from '../support/context.ts';

const sc = testContext();
const folder = temporaryFolder();
sc.setCheckpointDir(folder);
const file = join(folder, 'calls');
const calls = () => readFileSync(file).length;
const NUMBERS = [0, 1, 2, 3, 4, 5];

/** An async step that counts its calls, from zero. */
function called(rdd = sc.parallelize(NUMBERS, 2)) {
  writeFileSync(file, '');
  return rdd.map(async n => appendFileSync(file, 'x') ?? n);
}

const pairs = rdd => rdd.keyBy(n => n % 2);
const byRange = rdd => rdd.partitionBy(new RangePartitioner(2, rdd));
const checkpointed = rdd => rdd.checkpoint() ?? rdd;
const READS_TWICE = {
  sortBy: rdd => rdd.sortBy(n => -n).collect(),
  sortByKey: rdd => pairs(rdd).sortByKey().collect(),
  RangePartitioner: rdd => byRange(pairs(rdd)).collect(),
  takeSample: rdd => rdd.takeSample(false, 6, 1),
  histogram: rdd => [...rdd.histogram(2)],
  checkpoint: rdd => checkpointed(rdd.map(n => n + 1)).collect(),
  cartesian: rdd => sc.range(0, 3, 1, 1).cartesian(rdd).collect(),
  'a union with itself': rdd => rdd.union(rdd.map(n => -n)).collect(),
  'two async steps that read it': rdd =>
    rdd
      .map(async n => n + 1)
      .union(rdd.map(async n => -n))
      .collect(),
  'take after a self-join': rdd => pairs(rdd).join(pairs(rdd)).take(1).length,
  'a self-join': rdd => pairs(rdd).join(pairs(rdd)).count(),
};

for (const [name, run] of Object.entries(READS_TWICE)) {
  test(`${name} makes each call once, and then frees the results`, () => {
    const step = called();
    assert.deepEqual(run(step), run(sc.parallelize(NUMBERS, 2)));
    assert.equal(calls(), 6);
    assert.equal(step.getStorageLevel().isValid, false);
    assert.equal(sc.backend.isCached(step), false);
  });
}

test('zipWithIndex and sampleByKeyExact make each call once, however often their result is used', () => {
  for (const make of [
    rdd => rdd.zipWithIndex(),
    rdd =>
      pairs(rdd).sampleByKeyExact(false, [
        [0, 1],
        [1, 1],
      ]),
  ]) {
    const made = make(called());
    assert.deepEqual([made.count(), made.count(), calls()], [6, 6, 6]);
  }
});

test('the results stay until the last sort that needs them has run, and go if sampling fails', () => {
  const step = called();
  const [up, down] = [step.sortBy(n => n), step.sortBy(n => -n)];
  assert.deepEqual([up.first(), down.first(), up.count(), calls()], [0, 5, 6, 6]);
  assert.throws(() => step.sortBy(n => n.no.key), /undefined/);
  assert.equal(step.getStorageLevel().isValid, false);
});

test('take does not compute a whole partition in order to keep it', () => {
  const step = called(sc.range(0, 100_000, 1, 1));
  assert.deepEqual(step.union(step).take(1), [0]);
  assert.ok(calls() < 5000);
});

test('what the user caches stays cached, before a sort or after it', () => {
  for (const isBefore of [true, false]) {
    const step = isBefore ? called().cache() : called();
    const sorted = step.sortBy(n => n);
    step.cache().cache();
    assert.deepEqual([sorted.count(), step.count(), calls()], [6, 6, 6]);
  }
});

test('a value that cannot be stored passes to one async step, and is refused if two read it', () => {
  const responses = sc.parallelize(['b', 'a'], 2).map(async text => new Response(text));
  const texts = () => responses.map(async response => response.text());
  assert.deepEqual(texts().sortBy(String).collect(), ['a', 'b']);
  assert.throws(() => texts().union(texts()).collect(), { message: /Response/, hint: /one action reads twice/ });
  const [cached, shuffled] = [texts().cache(), texts().repartition(1)];
  assert.deepEqual([cached.count(), shuffled.count()], [2, 2]);
  assert.equal(cached.union(shuffled).union(texts()).count(), 6);
});

test('plot makes each call once, and a bar chart makes only its first calls', () => {
  const numbers = called();
  numbers.plot({ buckets: 1 });
  assert.equal(calls(), 6);
  called()
    .union(sc.range(1))
    .filter(n => n > 4)
    .plot({ buckets: 1 });
  assert.equal(calls(), 6);
  pairs(called(sc.range(0, 100_000, 1, 1))).plot({ bars: 1 });
  assert.ok(calls() < 5000);
});

test('check, why and follow warn before they repeat a call', t => {
  const input = join(folder, 'input.txt');
  writeFileSync(input, 'a\n');
  const { sink } = log;
  t.after(() => Object.assign(log, { sink }));
  const tools = {
    check: rdd => rdd.check(each => each.count()),
    why: rdd => rdd.why(() => true),
    follow: rdd => rdd.trace({ follow: () => true }),
  };
  for (const [name, run] of Object.entries(tools)) {
    const warnings = [];
    log.sink = ({ message }) => warnings.push(`${calls()}: ${message}`);
    run(called(sc.textFile(input, 1)));
    assert.match(warnings.join('\n'), new RegExp(`^0: ${name} is about to repeat the calls of map at [^\n]*$`));
    assert.ok(calls() > 0);
  }
});
