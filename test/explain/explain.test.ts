import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { adviceFor } from '../../src/advice/advice.ts';
import { planSplits } from '../../src/core/io/splits.ts';
import { StorageLevel } from '../../src/core/storage/storage-level.ts';
import { reportInput } from '../../src/explain/input-report.ts';
import { inputView } from '../../src/explain/input-view.ts';
import { encodingNamed } from '../../src/io/lines/encodings.ts';
import { sourceView } from '../../src/source-browser/source-view.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { folderWith } from '../support/input.ts';

const sc = testContext();
const fileWith = text => join(folderWith({ 'a.txt': text }), 'a.txt');

test('explain runs no job, and the lines that it reports are those that tasks read', () => {
  const rdd = sc.textFile(fileWith('a\n\nlonger than a split\r\nb\nlast'), 7);
  const jobs = sc.history.jobs.length;
  const { splits } = rdd.explain({ lines: true }).toJSON().inputs[0];
  assert.equal(sc.history.jobs.length, jobs);
  assert.deepEqual(
    splits.map(({ lines }) => [lines.count, lines.first?.text, lines.last?.text]),
    rdd
      .glom()
      .collect()
      .map(lines => [lines.length, lines[0], lines.at(-1)]),
  );
});

test('imagined files are cut like real ones', () => {
  const ranges = splits => splits.map(({ start, length }) => [start, length]);
  for (const partitions of [0, 1, 3, 10]) {
    const real = sc.textFile(fileWith('x'.repeat(101)), partitions).splits();
    assert.deepEqual(ranges(sc.explainSplits([{ size: 101 }], partitions).splits), ranges(real));
  }
});

test('thousands of splits are summarised, and the JSON has them all', () => {
  const explanation = sc.textFile(fileWith('x\n'.repeat(5000)), 5000).explain();
  assert.ok(String(explanation).split('\n').length < 24);
  assert.match(String(explanation), /Partition sizes: all 2 B/);
  assert.equal(JSON.parse(JSON.stringify(explanation)).inputs[0].splits.length, 5000);
});

const inline = testContext({ 'spark.tsshell.backend': 'inline' });
const oneLine = view => String(view).replace(/\s+/g, ' ');

test('a folder of Parquet leads with its partitions and with those of Spark, and fits on a screen', () => {
  const folder = join(folderWith({}), 'rows');
  inline
    .range(0, 120, 1, 12)
    .map(n => ({ n, text: 'x'.repeat(n) }))
    .saveAsParquetFile(folder);
  for (let part = 0; part < 12; part++) appendFileSync(join(folder, `.part-${part}.parquet.crc`), 'crc');
  const text = String(inline.parquetFile(folder).explain());
  assert.ok(text.split('\n').length < 24, text);
  assert.match(oneLine(text), /12 partitions, because.*On 2 cores, spark.read.parquet would make 2 partitions/);
  assert.match(oneLine(text), /minimum .*, median .*, maximum .*Skipped: _SUCCESS, .* and 10 more/);
});

test('a long lineage fits on a screen', () => {
  let pairs = inline.union(Array.from({ length: 9 }, () => inline.textFile(fileWith('a\n')))).map(line => [line, 1]);
  for (let round = 0; round < 30; round++) pairs = pairs.reduceByKey((a, b) => a + b).map(pair => pair);
  assert.ok(String(pairs.explain()).split('\n').length < 24);
});

test('after a map output is lost, only its task is to run', () => {
  const sums = inline
    .range(0, 9, 1, 3)
    .keyBy(n => n % 2)
    .reduceByKey((a, b) => a + b);
  sums.count();
  inline.faults.loseMapOutput(sums, 1);
  assert.match(oneLine(sums.explain()), /: 1 task \(the output of 2 more is still there\)/);
  sums.count();
  assert.equal(inline.history.jobs.at(-1).stages[0].tasks.length, 1);
});

test('a level with replicas says that one copy is kept', () => {
  const numbers = inline.range(3).persist(StorageLevel.MEMORY_ONLY_2);
  assert.match(oneLine(numbers.explain()), /Memory Deserialized, one copy; only a cluster keeps 2/);
  assert.match(numbers.toDebugString(), /2x Replicated/);
});

test('the advice on a past job is given for its own lineage only', () => {
  const pairs = inline.range(0, 4000, 1, 2).map(n => [Math.min(n, 9), n]);
  const groups = pairs.groupByKey(4);
  groups.count();
  const hot = inline.history.jobs.at(-1).stages[1].tasks.find(({ metrics }) => metrics.shuffleRecordsRead > 3000);
  hot.milliseconds = 60_000;
  const [advice, ...others] = groups.keys().explain().toJSON().advice;
  assert.match(advice, /task 1/i);
  assert.deepEqual([others, pairs.explain().toJSON().advice], [[], []]);
});

test('the hosts of a split are shown, and the password in its path is not', () => {
  const file = { path: 'hdfs://ann:hush@namenode/a.txt', length: 20, blockSize: 10 };
  const blocks = [
    { offset: 0, length: 10, hosts: ['north', 'south'] },
    { offset: 10, length: 10, hosts: ['east'] },
  ];
  const rules = { minPartitions: 1, minSize: 1, whyUnsplittable() {}, blockLocations: () => blocks };
  const report = reportInput('a.txt', planSplits({ files: [file], skipped: [] }, rules));
  assert.match(inputView(report), /0–9 .* north, south .*\n.*10–19 .* east/);
  assert.doesNotMatch(JSON.stringify(report), /hush/);
});

test('an RDD that job after job computes is worth a cache, until it has one', () => {
  const lengths = sc.textFile(fileWith('a\nbb\n')).map(line => line.length);
  const advice = () => lengths.explain().toJSON().advice;
  lengths.count();
  assert.deepEqual(advice(), []);
  lengths.sum();
  assert.match(advice().join('\n'), /^\S+, from map at \S+ has been computed twice so far[^\n]*$/);
  lengths.cache();
  assert.deepEqual(advice(), []);
});

test('explain() and .jobs advise caching the same RDD', () => {
  const advised = rdd => {
    for (const { tasks } of inline.history.jobs.slice(-2).flatMap(job => job.stages)) {
      for (const task of tasks) task.milliseconds = 9000;
    }
    const ofJobs = adviceFor(inline.history.jobs.slice(-2), inline.history).map(({ text }) => text);
    return [rdd.explain().toJSON().advice, ofJobs].map(texts =>
      texts.flatMap(text => /(?:from|both computed the RDD of) (\w+) at/.exec(text)?.[1] ?? []),
    );
  };
  const mapped = () => inline.parallelize([4, 3, 2, 1], 4).map(n => n + 1);
  // One task computes all four partitions.
  const merged = mapped();
  merged.coalesce(1).count();
  merged.count();
  assert.deepEqual(advised(merged), [['map'], ['map']]);
  // The keys that `sortBy` adds are computed twice too, but the program cannot cache them.
  const sorted = mapped().sortBy(n => n);
  sorted.count();
  sorted.cleanShuffleDependencies();
  assert.deepEqual(advised(sorted), [['map'], ['map']]);
});

test('an error names no line of a file that has changed since it was listed', () => {
  const path = fileWith('1\nx\n');
  const parsed = sc.textFile(path, 1).map(line => JSON.parse(line));
  assert.throws(() => parsed.count(), /a\.txt:2\n/);
  appendFileSync(path, '3\n');
  withWarnings(() => assert.throws(() => parsed.count(), /a\.txt at byte 2\n/));
});

test('colours change nothing else in the source', () => {
  for (const name of ['RDD.iterator', 'RDD.why']) {
    const coloured = sourceView(name, true);
    assert.notEqual(coloured, sourceView(name, false));
    assert.equal(stripVTControlCharacters(coloured), sourceView(name, false));
  }
});

test('the picture of a cut shows a line break only where the file has one', () => {
  const pictureOf = text => sc.textFile(fileWith(text), 2).explain({ lines: true }).toString();
  assert.match(pictureOf('abcdef\n'), /abc┃def⏎/);
  assert.match(pictureOf('abcdef'), /abc┃def\n/);
});

test('the picture of a cut counts bytes in the encoding of the file', () => {
  const cutIn = (text, encoding) => {
    const path = fileWith(encodingNamed(encoding).encode(text));
    return /(\S+┃\S*)⏎/.exec(sc.textFile(path, { encoding, minPartitions: 2 }).explain({ lines: true }))[1];
  };
  assert.equal(cutIn('中文中文abcdefghij\nx\n', 'gbk'), '中文中文ab┃cdefghij');
  assert.equal(cutIn('a中文中文中\nx\n', 'gbk'), 'a中文中┃文中');
  assert.equal(cutIn('a😀😀😀\nx\n', 'utf-8'), 'a😀😀┃😀');
  assert.equal(cutIn('a😀\n', 'utf-8'), 'a😀┃');
});

test('a summary that cannot list all stages lists those that will run', () => {
  let shuffled = sc.parallelize([[1, 1]], 1);
  for (let round = 0; round < 7; round++) shuffled = shuffled.map(pair => pair).reduceByKey(a => a);
  shuffled.count();
  assert.match(String(shuffled.explain()), /⋮ 7 skipped stages\n■ Stage \d+: 1 task/);
});
