import assert from 'node:assert/strict';
import {
  appendFileSync,
  closeSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { sleep } from '../../src/base/output.ts';
import { makeSplit } from '../../src/core/io/splits.ts';
import { Configuration } from '../../src/core/support/configuration.ts';
import { listInput } from '../../src/io/listing.ts';
import { storedBytes } from '../../src/io/split-bytes.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { folderWith } from '../support/input.ts';

// A changed file is not a damaged one, so this setting must not hide it.
const sc = testContext({ 'spark.files.ignoreCorruptFiles': true }, 'local[1]');
const pathWith = (name, content) => join(folderWith({ [name]: content }), name);
const OLD = '1234567\n'.repeat(50_000);

const CHANGES = {
  'rewritten at the same length': path => writeFileSync(path, readFileSync(path).reverse()),
  'rewritten at a greater length': path => writeFileSync(path, Buffer.concat([Buffer.from('9'), readFileSync(path)])),
  truncated: path => truncateSync(path, readFileSync(path).length - 8),
  replaced(path) {
    writeFileSync(`${path}.new`, Buffer.concat([readFileSync(path), Buffer.from('1\n')]));
    renameSync(`${path}.new`, path);
  },
};

function saved(save) {
  const path = join(folderWith({}), 'out');
  sc.range(0, 100, 1, 1)
    .map(n => ({ n }))
    [save](path, { singleFile: true });
  return readFileSync(path);
}

const READERS = [
  ['textFile', 'a.txt', OLD],
  ['textFile', 'a.gz', gzipSync(OLD)],
  ['csvFile', 'a.csv', OLD],
  ['jsonFile', 'a.jsonl', OLD],
  ['wholeTextFiles', 'a.txt', OLD],
  ['binaryFiles', 'a.bin', OLD],
  ['binaryRecords', 'a.bin', OLD, 8],
  ['parquetFile', 'a.parquet', saved('saveAsParquetFile')],
  ['objectFile', 'a.objects', saved('saveAsObjectFile')],
];

for (const [how, change] of Object.entries(CHANGES)) {
  test(`a file that is ${how} after it was listed fails the job`, () => {
    for (const [reader, name, content, ...args] of READERS) {
      const path = pathWith(name, content);
      const rdd = sc[reader](path, ...args);
      rdd.getNumPartitions();
      change(path);
      assert.throws(() => rdd.count(), /has changed since it was listed/, `${reader} of ${name}`);
    }
  });

  test(`a file without hashes that is ${how} while it is read fails a later read, or else the close`, () => {
    for (const next of [source => source.read(Buffer.alloc(10)), source => source.close()]) {
      const path = pathWith('a.txt', OLD);
      utimesSync(path, 1, 1);
      const conf = new Configuration();
      const [listed] = listInput({ paths: path, workingDirectory: '/' }, conf, file => file).files;
      const source = storedBytes(makeSplit(listed, 0, listed.length, []), conf).open(0);
      source.read(Buffer.alloc(10));
      change(path);
      sleep(5);
      assert.throws(() => next(source), { code: 'FILE_CHANGED' });
    }
  });
}

test('a job that rewrites its own input fails', () => {
  for (const reader of ['textFile', 'jsonFile', 'csvFile']) {
    const path = pathWith('a.txt', OLD);
    const rewriting = sc[reader](path, 1).mapPartitions(function* (records) {
      yield records.next().value;
      writeFileSync(path, '7654321\n'.repeat(60_000));
      yield* records;
    });
    assert.throws(() => rewriting.count(), /a\.txt has changed since it was listed/);
  }
});

test('a rewrite that keeps the length and the time is noticed', () => {
  const path = pathWith('a.txt', 'old\n');
  utimesSync(path, 1, 1);
  const lines = sc.textFile(path);
  lines.count();
  writeFileSync(path, 'new\n');
  utimesSync(path, 1, 1);
  assert.throws(() => lines.count(), /rewritten or replaced/);
});

test('a small file that was touched, or saved again with the same bytes, is still read', () => {
  const path = pathWith('a.txt', 'old\n');
  const lines = sc.textFile(path);
  lines.count();
  utimesSync(path, 1, 1);
  assert.deepEqual(lines.collect(), ['old']);
  writeFileSync(`${path}.new`, 'old\n');
  renameSync(`${path}.new`, path);
  assert.deepEqual(lines.collect(), ['old']);
});

function edit(path, position) {
  const fd = openSync(path, 'r+');
  writeSync(fd, '9', position);
  closeSync(fd);
}

test('an edit of one byte is noticed in a file that has also grown', () => {
  for (const position of [0, 8000, 65_535, 65_536, 200_003, OLD.length]) {
    const path = pathWith('a.txt', `${OLD}1`);
    const lines = sc.textFile(path, 3);
    lines.getNumPartitions();
    edit(path, position);
    appendFileSync(path, 'more\n');
    assert.throws(() => withWarnings(() => lines.count()), /rewritten or replaced/, `at ${position}`);
  }
});

/** Lists a file that is too large to be hashed without a reason. */
function largeFile(prepare) {
  const path = pathWith('a.log', OLD.repeat(22));
  const restore = prepare(path);
  const lines = sc.textFile(path);
  const [{ inputSplit }] = lines.partitions;
  restore?.();
  return { path, lines, isHashed: 'blockHashes' in inputSplit.listed };
}

test('a large file that nobody was writing may not be edited with its time restored', () => {
  const { path, lines, isHashed } = largeFile(path => utimesSync(path, 1, 1));
  assert.equal(isHashed, false);
  const before = statSync(path).ctimeMs;
  edit(path, 8000);
  do utimesSync(path, 1, 1);
  while (statSync(path).ctimeMs === before);
  assert.throws(() => lines.count(), /touched, rewritten or replaced/);
});

test('a large log that was quiet may grow again, but not be rewritten', () => {
  const { path, lines, isHashed } = largeFile(path => utimesSync(path, 1, 1));
  assert.equal(isHashed, false);
  appendFileSync(path, 'more\n');
  assert.equal(withWarnings(() => lines.count()).value, 1_100_000);
  writeFileSync(path, `new\n${OLD.repeat(23)}`);
  assert.throws(() => lines.count(), { message: /rewritten or replaced/, hint: /Make the RDD again/ });
});

test('a large log that is being written may grow, but not be edited', t => {
  const { path, lines, isHashed } = largeFile(path => {
    const { mtimeMs } = statSync(path);
    const clock = t.mock.method(Date, 'now', () => mtimeMs);
    return () => clock.mock.restore();
  });
  assert.equal(isHashed, true);
  appendFileSync(path, 'more\n');
  assert.equal(withWarnings(() => lines.count()).value, 1_100_000);
  edit(path, 5_000_001);
  assert.throws(() => withWarnings(() => lines.count()), /rewritten or replaced/);
});

test('a file that has only grown is read up to its listed length', () => {
  for (const [reader, name, content, ...args] of READERS) {
    const path = pathWith(name, content);
    const rdd = sc[reader](path, ...args).map(record => JSON.stringify(record).length);
    const before = rdd.sum();
    appendFileSync(path, content);
    const { value, warnings } = withWarnings(() => rdd.sum());
    assert.equal(value, before, `${reader} of ${name}`);
    assert.match(warnings[0], /has grown since it was listed/);
  }
});

test('a log may grow while it is read', () => {
  const path = pathWith('a.log', OLD);
  const logging = sc.textFile(path, 3).mapPartitions(function* (lines) {
    let count = 0;
    for (const line of lines) {
      if (count++ % 1000 === 0) appendFileSync(path, 'more\n');
      yield line;
    }
  });
  assert.deepEqual([...withWarnings(() => logging.countByValue()).value], [['1234567', 50_000]]);
});
