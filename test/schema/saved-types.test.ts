import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { Agg, Timestamp } from '../../src/index.ts';
import { TextBuffer } from '../../src/io/output/text-buffer.ts';
import { ParquetInputFormat } from '../../src/io/parquet/parquet-input-format.ts';
import { typeName } from '../../src/schema/data-type.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';

process.chdir(temporaryFolder());
const sc = testContext({ 'spark.tsshell.backend': 'inline' });

let saves = 0;
/** The types of the saved columns, which all parts must agree on. */
function typesAfter(rdd, options) {
  const folder = `${process.cwd()}/out${++saves}`;
  rdd.saveAsParquetFile(folder, options);
  const parts = readdirSync(folder).filter(name => name.startsWith('part'));
  const types = parts.map(name => {
    const { fields } = new ParquetInputFormat({}).schemaOf(`file:${folder}/${name}`, sc.hadoopConfiguration);
    return Object.fromEntries(fields.map(([field, type]) => [field, typeName(type)]));
  });
  for (const each of types) assert.deepEqual(Object.entries(each), Object.entries(types[0]));
  return types[0];
}
const lastSaved = options => sc.parquetFile(`out${saves}`, options).collect();

function textAfter(rdd, method, options) {
  rdd[method]('text', { singleFile: true, mode: 'overwrite', ...options });
  return readFileSync('text', 'utf8');
}

const ROWS = [1, 2, 100].map(n => ({
  n,
  price: n + 0.25,
  day: new Date(Date.UTC(2024, 2, n)),
  at: new Timestamp(n, 1000),
  time: '08:15:00.25',
  id: '01234567-89ab-cdef-0123-456789abcdef',
}));
const schema = { n: 'int8', price: 'decimal(9,2)', day: 'day', at: 'timestamp_ntz', time: 'time', id: 'uuid' };
const TYPES = { ...schema, at: 'timestamp_ntz(us)', time: 'time(us)' };
sc.parallelize(ROWS, 3).saveAsParquetFile('typed', { schema });
const typed = sc.parquetFile('typed');

test('a copy, an empty result and a column of nulls keep their types', () => {
  assert.deepEqual(typesAfter(typed.sortBy(row => row.at).cache()), TYPES);
  assert.deepEqual(lastSaved(), ROWS);
  assert.deepEqual(typesAfter(typed.filter(row => row.n < 0)), TYPES);
  assert.deepEqual(typesAfter(typed.map(row => ({ ...row, price: null }))), TYPES);
  assert.deepEqual(typesAfter(typed.mapPartitions(rows => rows)), TYPES);
  const checkpointed = typed.filter(() => true);
  checkpointed.localCheckpoint();
  checkpointed.count();
  assert.deepEqual([checkpointed.isCheckpointed(), typesAfter(checkpointed)], [true, TYPES]);
  const none = typed.filter(() => false).map(({ n, day }) => ({ half: n / 2, when: day }));
  assert.deepEqual(typesAfter(none), { half: 'double', when: 'day' });
  assert.equal(textAfter(none, 'saveAsCsvFile'), 'half,when\n');
  writeFileSync('a.jsonl', '{"a":null,"b":[true]}\n{"a":1}\n');
  assert.deepEqual(typesAfter(sc.jsonFile('a.jsonl').filter(() => false)), { a: 'double', b: 'list<boolean>' });
});

test('a type follows a field that is renamed, nested or joined', () => {
  const days = typed.map(row => [row.n, row.day]);
  const joined = typed
    .keyBy(row => row.n)
    .leftOuterJoin(days)
    .map(([key, [{ price }, when]]) => ({ key, n: when, inner: { costs: [price] } }));
  assert.deepEqual(typesAfter(joined), { key: 'int8', n: 'day', inner: '{ "costs": list<decimal(9,2)> }' });
});

test('a column gets a wider type if some values do not fit', () => {
  const change = row => ({
    n: 2 * row.n,
    price: row.price / row.n ** 3,
    day: row.n > 1 ? row.day : row.at,
    id: row.n > 2 ? 'x' : row.id,
  });
  for (const rows of [typed, typed.coalesce(1)]) {
    const { day, ...others } = typesAfter(rows.map(change));
    assert.match(day, /^timestamp.*\(us\)/);
    assert.deepEqual(others, { n: 'int64', price: 'double', id: 'string' });
    assert.deepEqual(lastSaved(), ROWS.map(change));
  }
});

test('CSV and JSON have days without a time, and local times without a zone', () => {
  const first = typed.filter(row => row.n === 1).map(({ day, at }) => ({ when: day, at }));
  assert.equal(textAfter(first, 'saveAsCsvFile'), 'when,at\n2024-03-01,1970-01-01T00:00:00.001001\n');
  assert.equal(textAfter(first, 'saveAsJsonFile'), '{"when":"2024-03-01","at":"1970-01-01T00:00:00.001001"}\n');
});

test('a long decimal is kept or refused', () => {
  const long = '12345678901234567890.0000000001';
  typesAfter(sc.parallelize([{ x: long }, { x: 0.1 + 0.2 }]), { schema: { x: 'decimal(38,10)' } });
  assert.throws(lastSaved, /12345678901234567890.0000000001, which has too many digits/);
  assert.deepEqual(lastSaved({ decimals: 'round' }), [{ x: Number(long) }, { x: 0.3 }]);
  assert.deepEqual(typesAfter(sc.parquetFile(`out${saves}`, { decimals: 'string' })), { x: 'decimal(38,10)' });
  assert.deepEqual(lastSaved({ decimals: 'string' }), [{ x: long }, { x: '0.3000000000' }]);
  for (const [x, type] of [
    [1.005, 'decimal(9,2)'],
    [100, 'decimal(2)'],
    [128, 'int8'],
    [new Timestamp(0, 1), 'timestamp'],
  ]) {
    assert.throws(() => typesAfter(sc.parallelize([{ x }]), { schema: { x: type } }), /'x' is .* cannot hold/);
  }
  assert.throws(() => typesAfter(typed, { schema: { x: 'decimal(39,2)' } }), /must be a type/);
});

test('long ids from JSON are sorted and saved exactly, also those that a double prints unchanged', () => {
  const ids = [7n, 2n ** 53n + 1n, ...Array.from({ length: 300 }, (_, i) => 2n ** 60n + BigInt(i))];
  writeFileSync(
    'ids.json',
    ids
      .map(id => `{"id":${id}}\n`)
      .reverse()
      .join(''),
  );
  withWarnings(() => assert.deepEqual(typesAfter(sc.jsonFile('ids.json').sortBy(row => row.id)), { id: 'int64' }));
  assert.deepEqual(
    lastSaved({ bigInt: true }),
    ids.map(id => ({ id })),
  );
  assert.throws(() => typesAfter(sc.parallelize([{ id: 2 ** 60 }]), { schema: { id: 'bigint' } }), {
    hint: /may have lost digits/,
  });
});

test('no row is computed twice when the columns differ between parts or change inside one', () => {
  const calls = sc.longAccumulator();
  const count = 100_010;
  const rows = sc
    .range(0, count, 1, 1)
    .union(sc.parallelize([-1], 1))
    .map(n => {
      calls.add(1);
      return n < 0 ? { other: 'x' } : n < count - 1 ? { n, inner: {} } : { n: 2n ** 60n, inner: { late: true } };
    });
  assert.deepEqual(typesAfter(rows), { n: 'int64', inner: '{ "late": boolean }', other: 'string' });
  assert.equal(calls.value, count + 1);
  const saved = lastSaved({ bigInt: true });
  assert.deepEqual(saved.slice(count - 2), [
    { n: BigInt(count - 2), inner: { late: null }, other: null },
    { n: 2n ** 60n, inner: { late: true }, other: null },
    { n: null, inner: null, other: 'x' },
  ]);
});

test('rewritten CSV is what it would have been with the columns given', () => {
  const cells = [null, '', 'a"b', 'x,\ny', '=1', '字', 2.5];
  const objects = cells
    .flatMap(a => [{ a }, { a }])
    .concat(
      cells.flatMap(a => cells.map(b => ({ b, a }))),
      { c: 1 },
    );
  for (const delimiter of [',', '→|']) {
    const calls = sc.longAccumulator();
    const rows = sc.parallelize(objects, 3).filter(() => calls.add(1) ?? true);
    const options = { delimiter, escapeFormulas: false };
    const learned = textAfter(rows, 'saveAsCsvFile', options);
    assert.equal(calls.value, objects.length);
    const given = textAfter(rows, 'saveAsCsvFile', { ...options, columns: ['a', 'b', 'c'] });
    assert.equal(learned, given);
  }
});

test('numbers and dates are spelled as JavaScript spells them', () => {
  let seed = 7;
  const random = () => {
    seed = (seed * 48_271) % (2 ** 31 - 1);
    return seed / 2 ** 31;
  };
  const out = new TextBuffer();
  const spelled = add => {
    out.length = 0;
    add();
    return out.contents().toString();
  };
  const numbers = [0, -0, 1e-6, 1e-7, 1e9, 999_999_999.999999, Number.NaN, -Infinity, 0.1 + 0.2];
  for (let i = 0; i < 3000; i++) numbers.push(Number(((random() - 0.5) * 10 ** (i % 12)).toFixed(i % 9)));
  for (const number of numbers)
    assert.equal(
      spelled(() => out.addNumber(number)),
      String(number),
    );
  const times = [-62_167_219_200_000, -62_167_219_200_001, -1, Date.UTC(2000, 1, 29), Date.UTC(10_000, 0, 1)];
  for (let i = 0; i < 3000; i++) times.push(Math.round((random() - 0.25) * 4e14));
  for (const time of times)
    assert.equal(
      spelled(() => out.addDate(time, 0, 'utc')),
      new Date(time).toISOString(),
    );
});

test('the type of an aggregate depends on neither its name nor its values, so a later summary can be appended', () => {
  const sums = rows => rows.summarize(() => ({}), { n: Agg.sum(row => row.n), price: Agg.sum(row => row.price) });
  const means = rows => rows.summarize(() => ({}), { n: Agg.mean(row => row.n) });
  const first = typed.filter(row => row.n === 1);
  assert.deepEqual(typesAfter(sums(first)), { n: 'int64', price: 'double' });
  sums(typed.union(typed)).saveAsParquetFile(`out${saves}`, { mode: 'append' });
  assert.deepEqual(typesAfter(means(first)), { n: 'double' });
  means(typed).saveAsParquetFile(`out${saves}`, { mode: 'append' });
});

test('decimals of different sizes make a decimal that holds them all', () => {
  const column = (type, x) => {
    typesAfter(sc.parallelize([{ x }], 1), { schema: { x: type } });
    return sc.parquetFile(`out${saves}`, { decimals: 'string' });
  };
  const long = column('decimal(20,2)', '123456789012345678.91');
  assert.deepEqual(typesAfter(long.union(column('decimal(6,3)', 0.125))), { x: 'decimal(21,3)' });
  assert.deepEqual(lastSaved({ decimals: 'string' }), [{ x: '123456789012345678.910' }, { x: '0.125' }]);
  assert.deepEqual(typesAfter(column('int32', 7).union(column('decimal(6,3)', 0.125))), { x: 'decimal(13,3)' });
  assert.deepEqual(typesAfter(long.union(column('decimal(38,30)', 1))), { x: 'string' });
});

test('an inferred column that is empty today is null, and can be appended to a column of any type', () => {
  writeFileSync('today.csv', 'n,price,day\n7,,\n');
  const today = sc.csvFile('today.csv', { inferSchema: true });
  assert.deepEqual(today.collect(), [{ n: 7, price: null, day: null }]);
  typesAfter(typed);
  today.saveAsParquetFile(`out${saves}`, { mode: 'append' });
  assert.deepEqual(
    lastSaved()
      .filter(row => row.n === 7)
      .map(row => [row.price, row.day]),
    [[null, null]],
  );
});

test('types follow the fields through helper functions', () => {
  const dayOf = row => row.day;
  function toSale(row) {
    return { when: dayOf(row), cost: row.price };
  }
  const SALE = { when: 'day', cost: 'decimal(9,2)' };
  assert.deepEqual(typesAfter(typed.map(row => toSale(row))), SALE);
  assert.deepEqual(typesAfter(typed.glom().flatMap(rows => rows.map(toSale))), SALE);
  const isEven = n => n === 0 || isOdd(n - 1);
  const isOdd = n => n !== 0 && isEven(n - 1);
  assert.deepEqual(typesAfter(typed.map(row => ({ even: isEven(row.n) }))), { even: 'boolean' });
});

test('a column that only the latest of many files have keeps its type', () => {
  sc.parallelize(
    Array.from({ length: 20 }, (_, n) => ({ n })),
    20,
  ).saveAsParquetFile('grown/year=2023');
  typed
    .map(({ n, day }) => ({ n, day }))
    .coalesce(1)
    .saveAsParquetFile('grown/year=2024');
  assert.equal(typesAfter(sc.parquetFile('grown')).day, 'day');
});

test('so does a column that only the second of many files has', () => {
  sc.range(0, 1, 1, 1)
    .map(n => ({ n }))
    .saveAsParquetFile('odd/part=1');
  typed
    .map(({ n, day }) => ({ n, day }))
    .coalesce(1)
    .saveAsParquetFile('odd/part=2');
  sc.range(0, 40, 1, 40)
    .map(n => ({ n }))
    .saveAsParquetFile('odd/part=3');
  assert.equal(typesAfter(sc.parquetFile('odd')).day, 'day');
});

test('a save that partitions by every column says why it is refused', () => {
  const days = typed.map(({ day }) => ({ day }));
  assert.throws(() => typesAfter(days, { partitionBy: ['day'] }), { hint: /partitionBy/ });
});

test('the hint for a value that does not fit says how to convert it', () => {
  for (const [x, type, hint] of [
    [2.5, 'bigint', /Round it, or give the column the type "number"/],
    [1.005, 'decimal(6,2)', /toFixed\(2\)/],
    [123456.5, 'decimal(6,2)', /use null in its place/],
    ['2024-03-01', 'day', /new Date\(\)/],
    [1776, 'string', /String\(\)/],
  ]) {
    assert.throws(() => typesAfter(sc.parallelize([{ x }]), { schema: { x: type } }), { hint });
  }
});

test('a column keeps its type if only one of many CSV files has it', () => {
  mkdirSync('many');
  for (let i = 10; i < 50; i++) writeFileSync(`many/${i}.csv`, i === 11 ? 'n,id,day\n1,7,2024-03-01\n' : 'n\n1\n');
  const rows = sc.csvFile('many', { inferSchema: true }).coalesce(1);
  assert.deepEqual(typesAfter(rows), { n: 'int64', id: 'int64', day: 'day' });
});

test('an append rounds to a FLOAT only if schema asks for it', () => {
  const schema = { x: 'float' };
  typesAfter(sc.parallelize([{ x: 0.5 }], 1), { schema });
  const append = (x, options) =>
    sc.parallelize([{ x }], 1).saveAsParquetFile(`out${saves}`, { mode: 'append', ...options });
  assert.throws(() => append(16_777_217), { message: /16777217/, hint: /"float" in \{ schema \}/ });
  append(-0);
  append(16_777_217, { schema });
  const values = lastSaved().map(row => row.x);
  assert.deepEqual(values.sort(), [-0, 0.5, 16_777_216]);
});

test('a decimal drops the error of binary arithmetic, but no digit that it stores', () => {
  const save = x => typesAfter(sc.parallelize([{ x }], 1), { schema: { x: 'decimal(18,2)' } });
  save(0.1 + 0.2);
  assert.deepEqual(lastSaved(), [{ x: 0.3 }]);
  assert.throws(() => save(12_345_678_901_234.566), { code: 'UNWRITABLE_VALUE' });
});
