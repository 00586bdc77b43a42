import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { appendingParquet } from '../../src/api/actions/appending.ts';
import { Timestamp } from '../../src/index.ts';
import { committerFor } from '../../src/io/output/committers.ts';
import { newStaging } from '../../src/io/output/staging.ts';
import { ParquetOutputFormat } from '../../src/io/parquet/parquet-output-format.ts';
import { ExistingTable } from '../../src/io/tables/existing-table.ts';
import { DOUBLE, NO_COLUMNS, struct, UNKNOWN } from '../../src/schema/data-type.ts';
import { NOTHING_EXPECTED } from '../../src/schema/expected-types.ts';
import { mergeTypes } from '../../src/schema/widening.ts';
import { intercept, objects, openUploads, requests } from '../io/s3-store.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';

const sc = testContext({ 'spark.tsshell.backend': 'inline', 'spark.hadoop.tsshell.http.retries': 1 }, 'local[1]');
const hdfs = new Worker(new URL('../io/small-webhdfs.mjs', import.meta.url), { execArgv: [] });
const [hdfsPort] = await once(hdfs, 'message');
after(() => hdfs.terminate());

const newPath = () => join(temporaryFolder(), 't');
const byN = rows => rows.sort((a, b) => a.n - b.n);
const sales = (...shops) =>
  sc.parallelize(
    shops.map((shop, n) => ({ n, shop })),
    2,
  );
const BY_SHOP = { partitionBy: ['shop'] };
const APPEND = { ...BY_SHOP, mode: 'append' };
const OVERWRITE = { ...BY_SHOP, mode: 'overwrite' };
const shopsIn = path =>
  sc
    .jsonFile(path)
    .map(r => r.shop)
    .collect()
    .sort();
const FORMATS = [
  ['saveAsParquetFile', path => sc.parquetFile(path)],
  ['saveAsJsonFile', path => sc.jsonFile(path)],
  ['saveAsCsvFile', path => sc.csvFile(path, { inferSchema: true })],
];

test('a partitioned output reads back as it was, and can be appended to and overwritten', () => {
  const shops = ['Oslo', 'a/b=c:%41 +é', '..', null, '__HIVE_DEFAULT_PARTITION__', 'Oslo', 'x\ny'];
  const rows = shops.map((shop, n) => ({ n, day: new Date(n % 2 ? '2024-03-01' : '2024-03-01T10:00:00.5Z'), shop }));
  const partitionBy = ['day', 'shop'];
  for (const [save, read] of FORMATS) {
    const path = newPath();
    sc.parallelize(rows.slice(0, 4), 2)[save](path, { partitionBy });
    assert.deepEqual(readdirSync(path).sort(), ['_SUCCESS', 'day=2024-03-01', 'day=2024-03-01 10%3A00%3A00.500']);
    sc.parallelize(rows.slice(4), 5)[save](path, { partitionBy, mode: 'append' });
    assert.deepEqual(byN(read(path).collect()), rows, save);
    read(path)
      .filter(r => r.n === 0)
      [save](path, { partitionBy, mode: 'overwrite' });
    assert.deepEqual(read(path).collect(), [rows[0]]);
    assert.deepEqual(readdirSync(join(path, '..')), ['t']);
  }
});

test('the folders of a timestamp have a time even at midnight, and read back as timestamps', () => {
  const [midnight, one] = [new Date('2024-03-08'), new Date('2024-03-08T01:00Z')];
  const rowsAt = (...times) =>
    sc.parallelize(
      times.map((at, n) => ({ n, at })),
      1,
    );
  const foldersIn = path =>
    readdirSync(path)
      .filter(name => name !== '_SUCCESS')
      .sort();
  const linesOf = rdd => {
    const path = newPath();
    rdd.saveAsCsvFile(path, { singleFile: true });
    return readFileSync(path, 'utf8').trim().split('\n').slice(1).sort();
  };
  const HOURS = ['at=2024-03-08 00%3A00%3A00', 'at=2024-03-08 01%3A00%3A00'];
  const byTime = { partitionBy: ['at'] };
  const source = newPath();
  rowsAt(midnight, one).saveAsParquetFile(source);
  for (const [save, read] of FORMATS) {
    const path = newPath();
    sc.parquetFile(source)[save](path, byTime);
    assert.deepEqual(foldersIn(path), HOURS, save);
    assert.deepEqual(linesOf(read(path)), ['0,2024-03-08T00:00:00.000Z', '1,2024-03-08T01:00:00.000Z'], save);
    rowsAt(midnight)[save](path, { ...byTime, mode: 'append' });
    assert.deepEqual(foldersIn(path), HOURS, save);
  }

  const named = newPath();
  rowsAt(midnight).saveAsParquetFile(named, { ...byTime, schema: { at: 'timestamp' } });
  assert.deepEqual(foldersIn(named), [HOURS[0]]);
  assert.deepEqual(linesOf(sc.parquetFile(named)), ['0,2024-03-08T00:00:00.000Z']);

  const days = newPath();
  sc.range(1)
    .map(n => ({ n, at: new Date('2024-03-08') }))
    .saveAsJsonFile(days, byTime);
  sc.parquetFile(named).saveAsJsonFile(days, { ...byTime, mode: 'append' });
  assert.deepEqual(foldersIn(days), ['at=2024-03-08']);
  assert.deepEqual(linesOf(sc.jsonFile(days)), ['0,2024-03-08', '0,2024-03-08']);
});

test('all folders get the same columns, even if the rows spill and are reused', () => {
  const spilling = testContext(
    { 'spark.tsshell.backend': 'inline', 'spark.shuffle.spill.numElementsForceSpillThreshold': 7 },
    'local[1]',
  );
  const path = newPath();
  const rows = spilling.parallelize([0], 1).mapPartitions(function* () {
    const row = { k: 0, list: [0] };
    for (let n = 0; n < 40; n++)
      yield Object.assign(row, { k: n % 4 }, n === 39 && { last: true }, row.list.fill(n) && {});
  });
  rows.saveAsParquetFile(path, { partitionBy: ['k'] });
  const expected = Array.from({ length: 10 }, (_, i) => ({ list: [4 * i], last: null }));
  assert.deepEqual(sc.parquetFile(join(path, 'k=0')).collect(), expected);
});

test('what a folder cannot hold is refused, and an empty string is reported', () => {
  const path = newPath();
  assert.throws(() => sales({}).saveAsJsonFile(path, BY_SHOP), /'shop'.*a folder's name cannot hold/);
  assert.throws(() => sales('x'.repeat(300)).saveAsJsonFile(path, BY_SHOP), /too long for a folder's name/);
  assert.throws(() => sales('a').saveAsJsonFile(path, { partitionBy: ['shops'] }), /No row has the field 'shops'/);
  assert.throws(() => sales('a').saveAsCsvFile(path, { partitionBy: ['shop', 'n'] }), /no column is left/);
  assert.throws(() => sales('a').saveAsCsvFile(path, { ...BY_SHOP, singleFile: true }), /singleFile/);
  assert.deepEqual(readdirSync(join(path, '..')), []);
  assert.match(JSON.stringify(withWarnings(() => sales('').saveAsJsonFile(path, BY_SHOP))), /saved as null/);
});

test('an append must fit the table', () => {
  const path = newPath();
  const append = (row, options = {}) => sc.parallelize([row], 1).saveAsParquetFile(path, { ...APPEND, ...options });
  append({ shop: 'a', n: 1, note: 'x' }, { schema: { n: 'int32', shop: 'string' } });
  assert.throws(() => append({ shop: 'a', n: 1.5 }), /'n'/);
  assert.throws(() => append({ shop: 'a', n: 1 }, { schema: { n: 'double' } }), /'n'.*int32/);
  assert.throws(() => append({ shop: 'a', m: 1 }), /no column 'm'/);
  assert.throws(() => append({ shop: 'a', n: 1 }, { partitionBy: undefined }), /partitioned by.*shop/);
  assert.throws(() => sales('a').saveAsCsvFile(path, APPEND), /another format/);
  append({ shop: 'b', n: 2, m: 1 }, { schema: { m: 'int32' } });
  assert.deepEqual(sc.parquetFile(path).collect(), [
    { n: 1, note: 'x', shop: 'a' },
    { n: 2, note: null, m: 1, shop: 'b' },
  ]);
});

test('an append may not turn a partition column of numbers into text unasked', () => {
  const path = newPath();
  sales(1).saveAsParquetFile(path, BY_SHOP);
  assert.throws(() => sales('one').saveAsParquetFile(path, APPEND), /partition column 'shop'/);
  sales(2.5, null).saveAsParquetFile(path, APPEND);
  sales('one').saveAsParquetFile(path, { ...APPEND, schema: { shop: 'string' } });
  assert.deepEqual(
    sc
      .parquetFile(path)
      .map(r => r.shop)
      .collect(),
    ['1', '2.5', null, 'one'],
  );
});

test('appended CSV has the columns of the table, in their order', () => {
  const path = newPath();
  const append = row => sc.parallelize([row], 2).saveAsCsvFile(path, { mode: 'append' });
  sc.parallelize([{ a: 1, b: 2, c: 3 }], 1).saveAsCsvFile(path);
  append({ c: 6, a: 4 });
  assert.throws(() => append({ a: 1, d: 1 }), /no column 'd'/);
  const texts = readdirSync(path).map(name => readFileSync(join(path, name), 'utf8'));
  assert.deepEqual(texts.sort(), ['', 'a,b,c\n1,2,3\n', 'a,b,c\n4,,6\n']);
});

const ADD = { mode: 'append' };
const rowsOf = (...rows) => sc.parallelize(rows, 1);

test('an append may not add a field to a struct, or make a timestamp finer', () => {
  const path = newPath();
  const row = { at: new Date(1), place: { x: 1, y: 2 }, tags: ['a'] };
  rowsOf(row).saveAsParquetFile(path);
  const append = fields => rowsOf({ ...row, ...fields }).saveAsParquetFile(path, ADD);
  assert.throws(() => append({ at: new Timestamp(1, 1000) }), /'at' has the type timestamp\(ms\), not timestamp\(us\)/);
  assert.throws(() => append({ place: { x: 1, z: 3 } }), /'place' has the type/);
  append({ place: { y: 3 }, tags: [] });
  const places = sc
    .parquetFile(path)
    .map(r => [r.place.x, r.place.y])
    .collect();
  assert.deepEqual(places.sort(), [
    [null, 3],
    [1, 2],
  ]);
});

test('two first appends that overlap agree on a list that is always empty', () => {
  const path = newPath();
  const format = new ParquetOutputFormat('SNAPPY', NO_COLUMNS, NOTHING_EXPECTED);
  const table = new ExistingTable(`file:${path}`, sc.hadoopConfiguration);
  const { check } = appendingParquet(table, NO_COLUMNS, [], () => format);
  rowsOf({ tags: [] }).saveAsParquetFile(path, ADD);
  const withTags = element => struct([['tags', { kind: 'list', element }]]);
  check(withTags(UNKNOWN), table.additions('own'));
  assert.throws(() => check(withTags(DOUBLE), table.additions('own')), /'tags' has the type/);
});

test('digits may be appended to a partition column of whole numbers, but not of Dates or booleans', () => {
  for (const first of [new Date(0), true]) {
    const path = newPath();
    sales(first).saveAsParquetFile(path, BY_SHOP);
    assert.throws(() => sales(20240101).saveAsParquetFile(path, APPEND), /partition column 'shop'/);
  }
  const path = newPath();
  sales('12').saveAsParquetFile(path, BY_SHOP);
  sales('01').saveAsParquetFile(path, APPEND);
  assert.equal(sc.parquetFile(path).count(), 2);
});

test('CSV without a header is not appended to a table that has one', () => {
  const [headed, bare] = [newPath(), newPath()];
  rowsOf({ a: 1, b: 2 }).saveAsCsvFile(headed);
  assert.throws(() => rowsOf([3, 4]).saveAsCsvFile(headed, ADD), /would have no header/);
  assert.throws(() => rowsOf({ a: 3, b: 4 }).saveAsCsvFile(headed, { ...ADD, header: false }), /would have no header/);
  rowsOf([3, 4]).saveAsCsvFile(headed, { ...ADD, columns: ['a', 'b'] });
  assert.equal(sc.csvFile(headed).count(), 2);
  rowsOf([1, 2]).saveAsCsvFile(bare, ADD);
  for (const row of [[3, 4], { a: 5, b: 6 }]) rowsOf(row).saveAsCsvFile(bare, { ...ADD, header: false });
  assert.equal(sc.csvFile(bare, { header: false }).count(), 3);
});

test('appended CSV has the delimiter of the table', () => {
  for (const header of [true, false]) {
    const path = newPath();
    rowsOf({ a: 1, b: 2 }).saveAsCsvFile(path, { header, delimiter: ';' });
    rowsOf({ a: 3, b: 4 }).saveAsCsvFile(path, { ...ADD, header });
    const texts = readdirSync(path).map(name => readFileSync(join(path, name), 'utf8'));
    assert.deepEqual(texts.sort(), ['', ...['1;2\n', '3;4\n'].map(row => (header ? `a;b\n${row}` : row))]);
  }
  const path = newPath();
  for (const row of [{ 'a;b': '1;2' }, { 'a;b': '3,4' }]) rowsOf(row).saveAsCsvFile(path, ADD);
  assert.deepEqual(
    sc
      .csvFile(path)
      .map(row => row['a;b'])
      .collect()
      .sort(),
    ['1;2', '3,4'],
  );
});

test('appended CSV has a decimal comma in the columns that have one', () => {
  const row = { a: 1.085, b: -2.5e-7, c: 0.125 };
  for (const [old, added, header] of [
    ['a;b;c\n1.234,50;7;0,5\n', 'a;b;c\n"1,085";"-2,5e-7";"0,125"\n'],
    ['a;b;c\n1.234,50;7,25;0.5\n', 'a;b;c\n"1,085";"-2,5e-7";0.125\n'],
    ['a,b,c\n"1.234,50",7,0.5\n', 'a,b,c\n"1,085",-2.5e-7,0.125\n'],
    ['1.234,50;7;5\n', '"1,085";"-2,5e-7";"0,125"\n', false],
    ['a;b;c\n1,234.50;7;0.5\n', 'a;b;c\n1.085;-2.5e-7;0.125\n'],
  ]) {
    const path = newPath();
    mkdirSync(path);
    writeFileSync(join(path, 'part-00000.csv'), old);
    rowsOf(row).saveAsCsvFile(path, { ...ADD, header });
    const texts = readdirSync(path).map(name => readFileSync(join(path, name), 'utf8'));
    assert.deepEqual(
      texts.filter(text => text !== '' && text !== old),
      [added],
    );
    const rows = sc
      .csvFile(path, { header, inferSchema: true })
      .map(each => Object.values(each))
      .collect();
    assert.deepEqual(
      rows.find(([a]) => a !== 1234.5),
      Object.values(row),
    );
  }
});

test('text and object files are not appended to each other', () => {
  const saves = ['saveAsTextFile', 'saveAsObjectFile'];
  for (const [first, other] of [saves, saves.toReversed()]) {
    const path = newPath();
    rowsOf('a')[first](path, { compression: 'gzip' });
    rowsOf('b')[first](path, ADD);
    assert.throws(() => rowsOf('c')[other](path, ADD), /it holds (text|object) files/);
  }
});

test('an empty result whose columns are not known leaves no Parquet file in the way of later ones', () => {
  const [source, columnless, guessed, known] = [newPath(), newPath(), newPath(), newPath()];
  rowsOf().saveAsParquetFile(columnless);
  assert.deepEqual([readdirSync(columnless), sc.parquetFile(columnless).count()], [['_SUCCESS'], 0]);
  rowsOf({ n: 1 }).saveAsParquetFile(source);
  const none = sc.parquetFile(source).filter(() => false);
  none.saveAsParquetFile(known, ADD);
  assert.equal(readdirSync(known).length, 2);
  const rename = row => ({ m: row.n });
  for (const day of [none, sc.parquetFile(source)]) day.map(row => rename(row)).saveAsParquetFile(guessed, ADD);
  assert.deepEqual(sc.parquetFile(guessed).collect(), [{ m: 1 }]);
});

test('a column that an append has added can be chosen, and is null in the older parts', () => {
  const path = newPath();
  rowsOf({ n: 1 }).saveAsParquetFile(path);
  rowsOf({ n: 2, m: 3 }).saveAsParquetFile(path, { ...ADD, schema: { m: 'int32' } });
  assert.deepEqual(byN(sc.parquetFile(path, { columns: ['n', 'm'] }).collect()), [
    { n: 1, m: null },
    { n: 2, m: 3 },
  ]);
  assert.throws(() => sc.parquetFile(path, { columns: ['mm'] }).collect(), /has no column 'mm'/);
});

function saved(rdd, saveOptions, readOptions) {
  const path = newPath();
  rdd.saveAsParquetFile(path, saveOptions);
  return sc.parquetFile(path, readOptions);
}

test('text that a program has made of a decimal stays text', () => {
  const [asNumbers, asText] = ['exact', 'string'].map(decimals =>
    saved(rowsOf({ v: 1.25 }), { schema: { v: 'decimal(9,2)' } }, { decimals }),
  );
  assert.deepEqual(saved(asNumbers.map(({ v }) => ({ v: v.toFixed(2) }))).collect(), [{ v: '1.25' }]);
  assert.deepEqual(saved(asText.map(({ v }) => ({ v }))).collect(), [{ v: 1.25 }]);
  for (const rows of [asNumbers, asText]) {
    const padded = rows.map(({ v }) => ({ v: String(v).padStart(6, '0') }));
    assert.deepEqual(saved(padded).collect(), [{ v: '001.25' }]);
  }
});

test('parts whose whole numbers have different types get one that holds them all', () => {
  const rows = saved(
    sc.parallelize([{ n: 1 }, { n: 1000000001 }], 2),
    { schema: { n: 'decimal(10)' } },
    { bigInt: true },
  );
  const squares = saved(
    rows.map(({ n }) => ({ n: n * n })),
    {},
    { bigInt: true },
  );
  assert.deepEqual(squares.collect(), [{ n: 1n }, { n: 1000000002000000001n }]);
  assert.deepEqual(mergeTypes({ kind: 'uint32' }, { kind: 'uint64' }), { kind: 'uint64' });
});

test('a long decimal is not rounded because another part holds a fraction', () => {
  const source = newPath();
  sc.parallelize([{ v: 123456789012345678901n }, { v: 1n }], 2).saveAsParquetFile(source, {
    schema: { v: 'decimal(38)' },
  });
  const mixed = sc.parquetFile(source, { bigInt: true }).map(({ v }) => ({ v: v === 1n ? 0.5 : v }));
  assert.throws(() => mixed.saveAsParquetFile(newPath()), /'v' is '123456789012345678901'/);
});

/** An append whose tasks have ended. `during` runs when its parts are in place. */
function commitAppend(target, during) {
  const appendId = crypto.randomUUID();
  const committer = committerFor({
    target,
    staging: newStaging(target),
    overwrite: false,
    appendId,
    conf: {},
  }).forDirectory();
  committer.setupJob();
  const parts = ['a', 'new'].map(shop => {
    const { sink, receipt } = committer.createPart(`shop=${shop}/part-00000-${appendId}.json`, `attempt_${shop}`);
    sink.write(Buffer.from('{}\n'));
    sink.close();
    return receipt;
  });
  try {
    committer.commitAppend(parts, appendId, during);
  } finally {
    committer.cleanUp();
  }
}

for (const [where, newTarget] of [
  ['a disk', () => `file:${newPath()}`],
  ['HDFS', () => `webhdfs://127.0.0.1:${hdfsPort}/tables/t`],
  ['S3', () => 's3://b/t'],
]) {
  test(`on ${where}, an append is seen whole or not at all, beside other saves`, () => {
    const target = newTarget();
    sales('a').saveAsJsonFile(target, APPEND);
    commitAppend(target, () => {
      sales('b').saveAsJsonFile(target, APPEND);
      for (const path of [target, `${target}/*/*.json`]) assert.deepEqual(shopsIn(path), ['a', 'b']);
      assert.equal(sc.jsonFile(`${target}/shop=new`).count(), 0);
    });
    assert.deepEqual(shopsIn(target), ['a', 'a', 'b', 'new']);

    assert.throws(() => commitAppend(target, () => assert.fail('refused')), /refused/);
    assert.deepEqual(shopsIn(target), ['a', 'a', 'b', 'new']);
    assert.throws(
      () => commitAppend(target, () => sales('c').saveAsJsonFile(target, OVERWRITE)),
      /Nothing was appended/,
    );
    assert.deepEqual(shopsIn(target), ['c']);
    assert.equal(openUploads(), 0);
  });
}

test('on S3, a partitioned overwrite that is cut off is not read, and the next save finishes it', () => {
  sales('a', 'old').saveAsJsonFile('s3://b/t', BY_SHOP);
  intercept(({ operation, key }, { fault }) =>
    operation === 'complete' && key.includes('shop=b') ? fault(400, 'ExpiredToken') : undefined,
  );
  assert.throws(() => sales('a', 'b').saveAsJsonFile('s3://b/t', OVERWRITE), /unfinished/);
  intercept();
  for (const path of ['t', 't/shop=a', 't/*/*'])
    assert.throws(() => shopsIn(`s3://b/${path}`), /only some of its parts/);
  sales('c').saveAsJsonFile('s3://b/t', APPEND);
  assert.deepEqual(shopsIn('s3://b/t'), ['a', 'b', 'c']);
  assert.equal(Object.keys(objects()).length, 4);
});

test('a task on S3 sends no HEAD request', () => {
  sales('a', 'b').saveAsParquetFile('s3://b/t', BY_SHOP);
  const rows = sc.parquetFile('s3://b/t');
  rows.getNumPartitions();
  const before = requests().length;
  assert.equal(rows.count(), 2);
  assert.deepEqual(
    [
      ...new Set(
        requests()
          .slice(before)
          .map(({ operation }) => operation),
      ),
    ],
    ['get'],
  );
});

test('the parts of an append whose program died are removed by the next', () => {
  const path = newPath();
  sales('a').saveAsJsonFile(path, BY_SHOP);
  const id = crypto.randomUUID();
  writeFileSync(
    join(path, `_appending-${id}`),
    newStaging(`file:${path}`).split('/').at(-1).replace(`-${process.pid}-`, '-99999999-'),
  );
  writeFileSync(join(path, `shop=a/part-00000-${id}.json`), '{}\n');
  assert.deepEqual(shopsIn(path), ['a']);
  sales('b').saveAsJsonFile(path, APPEND);
  assert.deepEqual(
    readdirSync(path, { recursive: true }).filter(name => name.includes(id)),
    [],
  );
});

test("an overwrite refuses folders that hold other people's files, or an output of their own", () => {
  for (const name of ['shop=a/notes.txt', 'shop=a/_SUCCESS', 'shop=a/raw/part-00000']) {
    const path = newPath();
    sales('a').saveAsJsonFile(path, BY_SHOP);
    mkdirSync(join(path, name, '..'), { recursive: true });
    writeFileSync(join(path, name), '');
    assert.throws(() => sales('b').saveAsJsonFile(path, OVERWRITE), /is not overwritten: it holds shop=a\//);
  }
});

test('after one folder was replaced, the hint says how to overwrite the whole table', () => {
  const path = newPath();
  sales('a', 'b').saveAsJsonFile(path, BY_SHOP);
  sales('a').saveAsJsonFile(join(path, 'shop=a'), { mode: 'overwrite' });
  assert.throws(() => sales('c').saveAsJsonFile(path, OVERWRITE), { hint: /first delete _SUCCESS/ });
  rmSync(join(path, 'shop=a/_SUCCESS'));
  sales('c').saveAsJsonFile(path, OVERWRITE);
  assert.deepEqual(shopsIn(path), ['c']);
});

test('new folders and parts are as private as the most private old folder', () => {
  for (const options of [OVERWRITE, APPEND]) {
    const path = newPath();
    sales('a', 'b').saveAsJsonFile(path, BY_SHOP);
    chmodSync(join(path, 'shop=b'), 0o700);
    sales('c').saveAsJsonFile(path, options);
    const folder = join(path, 'shop=c');
    const modes = [folder, join(folder, readdirSync(folder)[0])].map(each => statSync(each).mode & 0o777);
    assert.deepEqual(modes, [0o700, 0o600]);
  }
});
