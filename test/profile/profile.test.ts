// The slow step takes all but a few percent of each job, so the machine's speed does not decide these tests.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith } from '../support/command.ts';
import { testContext } from '../support/context.ts';

const sc = testContext({ 'spark.tsshell.optimize.minBytes': 0 });
const file = join(folderWith({ 'a.txt': 'a,1\nb,2\na,3\n'.repeat(2000) }), 'a.txt');
const slowest = ({ steps }) => steps.reduce((a, b) => (b.seconds > a.seconds ? b : a));
const recordsOf = ({ steps }, rdd) => steps.find(({ rddId }) => rddId === rdd.id).recordsOut;

// Its text is given, since the loader of these tests puts a function on one line.
const spin = new Function('n', 'let sum = 0;\nfor (let i = 0; i < 20000; i++) sum += Math.sqrt(i + n);\nreturn sum;');

test('it names the slow step and its line, also when V8 has inlined them and a job has used them before', () => {
  const slow = sc
    .range(0, 12_000, 1, 2)
    .map(n => n + 1)
    .map(n => spin(n));
  const last = slow.filter(n => n > 0).map(String);
  last.take(100);
  const profile = last.profile();
  assert.deepEqual([profile.result, slowest(profile).rddId, recordsOf(profile, slow)], [12_000, slow.id, 12_000]);
  assert.match(profile.lines[0].code, /^for \(let i = 0/);
  assert.match(String(profile), /The largest part, \d+%, is map at/);
});

test('compiled steps share a row with exact counts, and it says what kept the next step out', () => {
  const kept = sc
    .textFile(file, 3)
    .map(line => line.split(','))
    .filter(([key]) => key === 'a');
  const last = kept.map(([, n]) => Math.random() * n);
  const profile = last.profile();
  assert.ok(sc.history.jobs.at(-1).stages[0].tasks[0].metrics.compiledRecords > 0);
  assert.deepEqual(
    profile.steps.map(({ name, recordsOut }) => [name.replace(/ at \S+/g, ''), recordsOut]),
    [
      ['reading for textFile', 6000],
      ['compiled: textFile + map + filter', 4000],
      ['map', 4000],
    ],
  );
  assert.match(String(profile), /The optimizer stops at map/);
});

test('a shuffle and a cache give the same results as without it, and tasks that are not sampled are counted', () => {
  const pairs = sc
    .textFile(file, 20)
    .map(line => [line[0], 1])
    .cache();
  const sums = pairs.reduceByKey((a, b) => a + b, 2);
  const profile = sums.profile(rdd => rdd.collect().sort());
  assert.deepEqual(profile.result, [
    ['a', 4000],
    ['b', 2000],
  ]);
  assert.deepEqual([recordsOf(profile, pairs), recordsOf(profile, sums)], [6000, 2]);
  assert.match(profile.steps.at(-1).name, /^shuffle read for reduceByKey/);
  assert.equal(pairs.profile().steps.length, 1);
});

test('an error keeps its line, and an async action is refused', () => {
  const fails = new Function('n', 'n++;\nthrow new Error("planted");');
  assert.throws(() => sc.range(1).map(fails).profile(), /planted.*line 4 of/s);
  assert.throws(() => sc.range(1).profile(async rdd => rdd.async.count()), /not async/);
  assert.throws(() => sc.range(1).profile(rdd => rdd.async.count()), /not async/);
  assert.equal(sc.range(3).count(), 3);
});

test('records that are saved in batches are all counted', () => {
  const folder = folderWith({ 'a.csv': `k,n\n${'a,1\n'.repeat(600)}` });
  const counts = ({ steps }) => steps.map(({ recordsOut }) => recordsOut);
  const csv = sc.csvFile(join(folder, 'a.csv'));
  assert.deepEqual(counts(csv.profile(rows => rows.saveAsParquetFile(join(folder, 'p')))), [600, 600]);
  const parquet = sc.parquetFile(join(folder, 'p'));
  assert.deepEqual(counts(parquet.profile(rows => rows.saveAsJsonFile(join(folder, 'j')))), [600, 600]);
});

test('each file of a union is counted, and so is a file with empty splits', () => {
  const short = join(folderWith({ a: 'aaaaaaaaaaaaaaa,1\nb,2\n' }), 'a');
  const keys = (path, splits) => sc.textFile(path, splits).map(line => line.split(',')[0]);
  const { steps } = keys(file, 2).union(keys(short, 8)).profile();
  assert.deepEqual(
    steps.map(({ recordsOut }) => recordsOut),
    [6000, 6000, 2, 2, 6002],
  );
});

test('the slow branch of a union is blamed, although its one task comes after many quick ones', () => {
  const slow = sc.range(0, 4000, 1, 1).map(n => spin(n));
  assert.equal(slowest(sc.range(0, 12, 1, 12).union(slow).profile()).rddId, slow.id);
});

test('the error of a profiled job has none of the frames that the profiler adds', () => {
  const failing = sc.range(0, 9, 1, 1).map(n => n.missing.length);
  assert.throws(
    () => failing.map(String).profile(),
    ({ message }) => /element: 0/.test(message) && !message.includes('<profile>'),
  );
});

test('a step that two stages compute counts with its total, and its line is listed once', () => {
  const slow = sc.range(0, 1500, 1, 1).map(n => [n % 3, spin(n)]);
  const profile = slow.join(slow.filter(([key]) => key > 2)).profile();
  const total = [...profile.steps, ...profile.other].reduce((sum, { seconds }) => sum + seconds, 0);
  const share = Number(/The largest part, (\d+)%/.exec(profile)[1]);
  assert.ok(share >= (100 * slowest(profile).seconds) / total - 1, String(profile));
  assert.equal(new Set(profile.lines.map(({ step, code }) => step + code)).size, profile.lines.length);
});

test('the time of a function that combines on the map side goes to a row that names its call', () => {
  const sums = sc
    .range(0, 2000, 1, 1)
    .map(n => [0, n])
    .reduceByKey((a, b) => a + spin(b));
  const { other } = sums.profile();
  assert.match(slowest({ steps: other }).name, /^shuffle write for reduceByKey at/);
});

test('a loop that skips or folds its elements for the action gives no count, in place of a low one', () => {
  const numbers = sc.textFile(file, 2).map(line => Number(line.split(',')[1]));
  const add = (a, b) => a + b;
  for (const action of [r => r.max(), r => r.top(2), r => r.topBy(2, n => -n), r => r.reduce(add)]) {
    assert.equal(recordsOf(numbers.profile(action), numbers), undefined, String(action));
  }
  assert.match(numbers.profile(r => r.reduce(add)).steps.at(-1).name, /^compiled: .* \+ reduce at/);
  assert.equal(
    recordsOf(
      numbers.profile(r => r.collect()),
      numbers,
    ),
    6000,
  );
});

test('without the optimizer it finds the slow step and line of a compiled loop', () => {
  const slow = sc
    .textFile(file, 2)
    .map(line => Number(line.split(',')[1]))
    .map(spin);
  const last = slow.filter(n => n > 0);
  const text = profile => String(profile).replace(/\s+/g, ' ');
  assert.match(text(last.profile(r => r.sum())), /is compiled: .*call profile\(action, \{ optimize: false \}\)/);
  const profile = last.profile(
    r =>
      r
        .keyBy(() => 0)
        .groupByKey()
        .values()
        .first().length,
    { optimize: false },
  );
  assert.deepEqual([profile.result, slowest(profile).rddId, recordsOf(profile, slow)], [6000, slow.id, 6000]);
  assert.ok(profile.lines.some(({ code }) => code.startsWith('for (let i = 0')));
  assert.doesNotMatch(text(profile), /compiled/);
  assert.throws(() => last.profile(undefined, { optimise: false }), /second argument/);
});

test('a step whose records a join takes without pulling them has no count, and not a count of 0', () => {
  const pairs = sc.textFile(file, 2).map(line => line.split(','));
  const { result, steps } = pairs.leftOuterJoin(sc.parallelize([['a', 1]])).profile();
  assert.equal(result, 6000);
  assert.deepEqual(
    steps.filter(({ recordsOut }) => recordsOut === 0),
    [],
  );
});

test('a join has one row, and the loop that follows it is not taken for the reading of a file', () => {
  const numbers = join(folderWith({ 'n.txt': Array.from({ length: 60_000 }, (_, n) => n).join('\n') }), 'n.txt');
  const pairs = sc.textFile(numbers, 2).map(line => [Number(line) % 6000, Number(line) % 50]);
  const products = pairs.join(pairs, 2).map(([, [a, b]]) => [a, a * b]);
  const profile = products.reduceByKey((a, b) => a + b).profile();
  const names = profile.steps.map(({ name }) => name.replace(/ at \S+/g, ''));
  assert.deepEqual(names.slice(2, -1), ['join', 'compiled: map + shuffle write for reduceByKey'], String(profile));
  assert.doesNotMatch(String(profile), /reading the inputs/);
});
