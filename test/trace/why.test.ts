import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { HashPartitioner } from '../../src/index.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';
import { folderWith } from '../support/input.ts';

const sc = testContext({ 'spark.tsshell.backend': 'inline' });
const folder = folderWith({
  'words.txt': 'to be\nor not\nto go\nbe gone\n',
  'orders.txt': 'ann,tea\nbob,jam\nann,rye\n',
  'cities.txt': 'bob,Oslo\nann,Lima\n',
  'numbers.txt': Array.from({ length: 500 }, (_, index) => `${index + 1}\r\n`).join(''),
  'words.gz': gzipSync('to be\nor not\n'),
  'events.jsonl': '{"n":1}\n\n{"n":2}\n',
  'notes.csv': 'id,note\n1,"two\nlines"\n2,plain\n',
});
const file = (name, minPartitions = 2) => sc.textFile(join(folder, name), minPartitions);
const pairs = name => file(name).map(line => line.split(','));
const wordPairs = () =>
  file('words.txt')
    .flatMap(line => line.split(' '))
    .map(word => [word, 1]);

/** Checks the line numbers that `why` gives, and that it gives just these warnings. */
function assertWhy(rdd, predicate, lines, ...warnings) {
  const result = withWarnings(() => rdd.why(predicate));
  assert.deepEqual(
    result.value.map(({ line }) => line),
    lines,
  );
  assert.equal(result.warnings.length, warnings.length, result.warnings.join('\n'));
  for (const [index, warning] of warnings.entries()) assert.match(result.warnings[index], warning);
}

test('line numbers are right at every partition count', () => {
  for (const partitions of [1, 3, 40, 300]) {
    const found = file('numbers.txt', partitions)
      .map(Number)
      .filter(n => n % 2)
      .why(n => n % 123 === 0 || n === 1);
    const path = `file:${folder}/numbers.txt`;
    assert.deepEqual(
      found,
      [1, 123, 369].map(line => ({ path, line, text: String(line) })),
    );
  }
});

test('lines are counted in every format', () => {
  assertWhy(file('words.gz'), line => line === 'or not', [2]);
  assertWhy(sc.jsonFile(join(folder, 'events.jsonl')), event => event.n === 2, [3]);
  assertWhy(sc.csvFile(join(folder, 'notes.csv')), row => row.id === '2', [4]);
  const [whole] = sc.wholeTextFiles(join(folder, '*.txt')).why(([, text]) => text.includes('Oslo'));
  assert.deepEqual(whole, { path: `file:${folder}/cities.txt`, line: 1, text: 'bob,Oslo' });
});

test('narrow steps are followed exactly', () => {
  const words = file('words.txt');
  assertWhy(words.union(words), line => line === 'to go', [3]);
  assertWhy(words.coalesce(1), line => line === 'to go', [3]);
  assertWhy(words.zipWithIndex(), ([, index]) => index === 1, [2]);
  assertWhy(words.sample(false, 1), line => line === 'to go', [3]);
  assertWhy(words.zip(words.map(line => line.length)), ([, length]) => length === 6, [2]);
  assertWhy(words.cartesian(words), ([a, b]) => a === 'be gone' && b === 'or not', [2, 4]);
  assertWhy(words.cartesian(sc.range(2)), ([a]) => a === 'to go', [3]);
});

test('a shuffle leads to every line with the key', () => {
  const counts = wordPairs().reduceByKey((a, b) => a + b);
  assertWhy(counts, ([word]) => word === 'be', [1, 4]);
  assertWhy(counts, () => false, []);
  assertWhy(counts.map(([word, n]) => [[n], word]).groupByKey(), ([[n]]) => n === 1, [2, 3, 4]);
  assertWhy(wordPairs().keys().distinct(), word => word === 'to', [1, 3]);
  assertWhy(wordPairs().subtractByKey(wordPairs().filter(([word]) => word !== 'go')), () => true, [3]);
});

test('steps that find their keys in place are followed like shuffles', () => {
  const placed = wordPairs().partitionBy(new HashPartitioner(2));
  const counts = placed.reduceByKey((a, b) => a + b);
  assertWhy(counts, ([word]) => word === 'be', [1, 4]);
  assertWhy(placed.groupByKey(), ([word]) => word === 'to', [1, 3]);
  assertWhy(counts.join(counts), ([word]) => word === 'not', [2]);
});

test('a join leads into both files, and to just the rows that were joined', () => {
  const joined = pairs('orders.txt').join(pairs('cities.txt'));
  const found = withWarnings(() => joined.why(([name]) => name === 'ann').map(({ text }) => text));
  assert.deepEqual(found, { value: ['ann,tea', 'ann,rye', 'ann,Lima'], warnings: [] });
  assertWhy(joined, ([, [item]]) => item === 'rye', [3, 2]);
  const filtered = joined.filter(([, [item]]) => item === 'tea');
  assertWhy(filtered, () => true, [1, 2]);
});

test('a sort is exact unless whole pairs repeat', () => {
  const byLength = file('words.txt').sortBy(line => line.length);
  assertWhy(byLength, line => line === 'be gone', [4]);
  assertWhy(byLength, line => line.length === 5, [1, 3]);
  assertWhy(byLength, line => line === 'to go', [3]);
  const numbered = wordPairs().sortByKey().zipWithIndex();
  assertWhy(numbered, ([, index]) => index === 0, [1, 4], /superset: at sortByKey/);
});

test('if the values differ from run to run, it follows their keys, and warns', () => {
  const stamped = pairs('orders.txt').mapValues(() => Math.random());
  assertWhy(stamped.join(pairs('cities.txt')), ([name]) => name === 'bob', [2, 1], /superset: at join/);
});

test('a repartition is followed by value, even if a later function changes the value', () => {
  const marked = file('numbers.txt')
    .map(line => ({ n: Number(line) }))
    .repartition(3)
    .map(row => Object.assign(row, { n: -row.n }));
  assertWhy(marked, row => row.n === -77, [77]);
});

test('a function of whole partitions leads to all that it had read, and warns', () => {
  const odd = file('numbers.txt', 1).filter(line => line % 2);
  const lazy = odd.mapPartitions(function* (lines) {
    for (const line of lines) yield Number(line);
  });
  assertWhy(lazy, n => n === 5, [1, 3, 5], /superset: mapPartitions/);
});

test('it sees through a cache, and fills none', () => {
  const [filled, empty] = [wordPairs().cache(), wordPairs().cache()];
  filled.count();
  for (const rdd of [filled, empty]) assertWhy(rdd.groupByKey(), ([word]) => word === 'go', [3]);
  assertWhy(filled, ([word]) => word === 'go', [3]);
  assert.deepEqual(sc.backend.cachedBlocks(empty.id), []);
});

test('it adds nothing to accumulators, and takes nothing from a later job', () => {
  const seen = sc.longAccumulator();
  const counts = wordPairs()
    .filter(() => seen.add(1) ?? true)
    .reduceByKey((a, b) => a + b);
  assertWhy(counts, ([word]) => word === 'go', [3]);
  assert.equal(seen.value, 0);
  counts.count();
  assert.equal(seen.value, 8);
});

test('the limit keeps the first lines, and warns only if there are more', () => {
  const why = limit => withWarnings(() => file('numbers.txt', 7).why(line => line % 100 === 0, { limit }));
  assert.deepEqual(
    why(2).value.map(({ line }) => line),
    [100, 200],
  );
  assert.match(why(4).warnings.join(), /limit of 4 lines/);
  assert.deepEqual(why(5).warnings, []);
  assert.throws(() => why(0), /at least 1/);
});

test('it says where the trail ends short of a file', () => {
  assertWhy(sc.range(3), () => true, [], /comes from none/);
  sc.setCheckpointDir(temporaryFolder());
  const saved = file('orders.txt').map(line => line);
  saved.checkpoint();
  saved.count();
  assertWhy(saved.union(file('cities.txt')), line => line.startsWith('ann'), [2], /checkpoint cut the lineage at map/);
});

test('the limit counts lines, however many elements each has made', () => {
  const lines = file('numbers.txt', 1);
  const tripled = lines.flatMap(line => [line, line, line]);
  for (const rdd of [lines, tripled, lines.glom(), lines.cartesian(sc.range(3)), sc.range(3).cartesian(lines)]) {
    const { value, warnings } = withWarnings(() => rdd.why(() => true, { limit: 3 }).map(({ line }) => line));
    assert.deepEqual(value, [1, 2, 3]);
    assert.match(warnings.join(), /limit of 3 lines/);
  }
});

test('a CSV row of several lines is given whole, with the number of its first line', () => {
  const csv = 'Title\nid,note\n1,"a\r\nb\nc"\n2,"quoted"\n3,plain\n4,"d\ne"\n';
  const notes = folderWith({ 'a.csv': csv, 'a.csv.gz': gzipSync(csv) });
  for (const name of ['a.csv', 'a.csv.gz']) {
    const found = sc.csvFile(join(notes, name), { skipLines: 1, minPartitions: 3 }).why(() => true);
    assert.deepEqual(
      found.map(({ line, text }) => `${line}: ${text}`),
      ['3: 1,"a\r\nb\nc"', '6: 2,"quoted"', '7: 3,plain', '8: 4,"d\ne"'],
    );
  }
});
