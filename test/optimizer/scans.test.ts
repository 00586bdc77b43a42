// The scans of undecoded text, on files of many chunks. Each job is compared with the same job as written.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Random } from '../../src/base/random.ts';
import { parseDate } from '../../src/io/csv/cells/dates.ts';
import { Arena } from '../../src/optimizer/runtime/arena.ts';
import { isoTime } from '../../src/optimizer/runtime/iso-dates.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { optimizingContext } from './support.ts';

const inline = { 'spark.tsshell.backend': 'inline' };
const { sc: on, fileOf, records } = optimizingContext('inline');
const off = testContext({ ...inline, 'spark.tsshell.optimize': 'false' }, 'local[1]');
const random = new Random(1, 0);
const pick = items => items[random.below(items.length)];
const linesOf = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Returns how many records fell back. */
function compare(job) {
  records();
  assert.deepEqual(
    withWarnings(() => job(on)),
    withWarnings(() => job(off)),
  );
  const [compiled, fallback] = records();
  assert.ok(compiled > 2 * fallback, `${compiled} records compiled, ${fallback} fell back`);
  return fallback;
}

const addBoth = (a, b) => [a[0] + b[0], a[1] + b[1]];

test('the kernel parses a number as Number does, or leaves it', () => {
  const arena = Arena.take();
  const buffer = arena.newBuffer();
  let parsed = 0;
  for (let round = 0; round < 30_000; round++) {
    const text = pick(['', '-']) + linesOf(random.below(18), () => pick(`${'0123456789'.repeat(3)}..-/:e é`)).join('');
    buffer.load(`-9.${text}.9`, false);
    const isPlain = /^-?(?=.{1,15}$)\d+(\.\d*)?$/.test(text);
    assert.equal(buffer.plainNumber(3, 3 + text.length, true), isPlain ? Number(text) : Number.NaN, text);
    assert.equal(
      buffer.plainNumber(3, 3 + text.length, false),
      isPlain && !text.includes('.') ? +text : Number.NaN,
      text,
    );
    if (isPlain) parsed++;
  }
  arena.release();
  assert.ok(parsed > 5000);
});

test('a date that is read from bytes is the one that Date and the CSV reader give', () => {
  let read = 0;
  for (let round = 0; round < 20_000; round++) {
    const day = `${pick([999, 1000, 1900, 1969, 2000, 2023, 2024, 9999])}-${pick(['02', '02', '00', '01', '04', 12, 13])}-${pick(['00', '01', 28, 29, 30, 31, 32])}`;
    const clock = `${pick('T T')}${pick(['00', 23, 24])}:${pick(['07', 59, 60])}:${pick(['00', 59, 60])}${pick(['', '.123', '.5', '.1234'])}${pick(['', 'Z', 'Z', '+01'])}`;
    const text = (day.padStart(10, '0') + pick(['', clock, clock])).replace(
      new RegExp(`(?<=^.{${random.below(60)}}).`),
      pick('x/:0'),
    );
    const [ofDate, ofCsv] = [false, true].map(isUtc => isoTime(Buffer.from(`1${text}Z`), 1, 1 + text.length, isUtc));
    if (!Number.isNaN(ofDate)) assert.equal(ofDate, Date.parse(text), text);
    if (!Number.isNaN(ofCsv)) assert.equal(ofCsv, parseDate(text, 'dmy')?.getTime(), text);
    if (!Number.isNaN(ofDate)) read++;
  }
  assert.ok(read > 1000, `${read} dates were read`);
});

test('lengths, places and joined keys count characters, not bytes', () => {
  const word = () => linesOf(random.below(5), () => pick(['a', 'bc', 'é', '字', 'k'.repeat(29), 'k', '😀'])).join('');
  const path = fileOf('places.txt', linesOf(1500, () => `${word()};${word()};2024-03-0${random.below(9)}`).join('\n'));
  const jobs = [
    line => [line.slice(0, line.indexOf(';')), line.length],
    line => [line.substring(line.indexOf('é'), line.indexOf(';') + 1), line.slice(-12, -11).length],
    line => [line.split(';')[1], new Date(line.slice(-10)).getUTCDate() || 0],
    line => [`${line.split(';')[0]}|${line.length % 3}${line.split(';')[1]}`, 1],
    line => [1 + line.split(';')[1] + null, 1],
  ];
  for (const job of jobs)
    compare(sc =>
      sc
        .textFile(path, 1)
        .map(job)
        .reduceByKey((a, b) => a + b, 3)
        .glom()
        .collect(),
    );
});

test('lines and their offsets are the same whatever ends them, and in chunks that must be decoded', () => {
  const words = ['a', '', 'é', 'Ã©', ' 字\u3000', '😀', '\ufeffb', 'w'.repeat(70)];
  const part = (...breaks) => Buffer.from(linesOf(4000, () => `${pick(words)};${pick(words)}${pick(breaks)}`).join(''));
  const parts = [
    part('\n'),
    part('\n'),
    part('\r\n', '\n'),
    part('\r\n'),
    part('\r', '\n'),
    Buffer.of(0xc3),
    part('\n'),
  ];
  const path = fileOf('breaks.txt', Buffer.concat([...parts, Buffer.from('last;字')]));
  compare(sc =>
    sc
      .textFile(path, 3)
      .map(line => line.split(';')[1].trim())
      .collect(),
  );
  compare(sc =>
    sc
      .textFile(path, 2)
      .map(line => [line.split(';')[0], [1, 2]])
      .reduceByKey(addBoth)
      .collect(),
  );
});

test('keys that are written alike share a combiner, and no others do', () => {
  const parts = ['', 'a', 'ab', 'b', '\0', 'ÿ', '1', '1.0', ...[12, 13, 14, 27, 28, 29].map(n => 'k'.repeat(n))];
  const path = fileOf(
    'keys.csv',
    `a,b,n\n${linesOf(6000, at => `${pick(parts)},${pick(parts)}${at % 3 ? '' : at},${pick(['1', '1.0', '-0', '0', ''])}`).join('\n')}`,
  );
  const keys = [
    r => r.a,
    r => r.b,
    r => [r.a, r.b],
    r => ({ n: r.n, a: r.a }),
    r => [r.a, +r.b],
    r => (r.n ? r.a : [r.a]),
  ];
  for (const key of keys) {
    compare(sc =>
      sc
        .csvFile(path, { schema: { n: 'number' }, minPartitions: 1 })
        .map(r => [key(r), [1, 2]])
        .reduceByKey(addBoth)
        .collect(),
    );
  }
  const values = ['1', '"1"', '1.0', '"\\u0031"', 'null', '"null"', 'true', '[1]', '""', '"字"'];
  const json = fileOf('keys.jsonl', linesOf(3000, at => (at % 9 ? `{"k":${pick(values)}}` : '{}')).join('\n'));
  compare(sc =>
    sc
      .jsonFile(json, 1)
      .map(e => [e.k, [e.k === '1' ? 1 : 0, 1]])
      .reduceByKey(addBoth)
      .collect(),
  );
});

test('the cache of keys grows, and is forgotten when the table spills', () => {
  const line = at => `k${random.below(6000)},${at % 7000 === 6999 ? pick(['x', '', '1.5']) : at},${at % 9}`;
  const path = fileOf('many.csv', `key,unread,n\n${linesOf(20_000, line).join('\n')}`);
  const read = sc =>
    sc.csvFile(path, { schema: { unread: 'number', n: 'number' }, badRecords: 'skip', minPartitions: 1 });
  const job = sc =>
    read(sc)
      .map(({ key, n }) => [key, [1, n]])
      .reduceByKey(addBoth)
      .collect();
  compare(sc =>
    read(sc)
      .filter(row => row.key === 'k7')
      .collect(),
  );
  compare(job);
  const spilling = optimize =>
    testContext({
      ...inline,
      'spark.tsshell.optimize': optimize,
      'spark.tsshell.optimize.minBytes': '0',
      'spark.shuffle.spill.numElementsForceSpillThreshold': '3000',
    });
  assert.deepEqual(...['true', 'false'].map(optimize => withWarnings(() => job(spilling(optimize)))));
});

test('a JSON property is found by its whole name', () => {
  const names = ['', 'a', 'ab', 'año', ...[14, 15, 16, 17, 40].map(length => 'n'.repeat(length))];
  const line = () => `{${linesOf(6, at => `"${pick(names)}"${pick(['', ' '])}:${at}`)},"a":1,"b":2}`;
  const path = fileOf('names.jsonl', linesOf(300, line).join('\n'));
  const all = [...names, 'a":1,"b'].map(name => `e[${JSON.stringify(name)}]`);
  for (const reads of [all.slice(0, 4), all.slice(4, -1), all.slice(-1)])
    compare(sc =>
      sc
        .jsonFile(path, 1)
        .filter(e => e.b)
        .map(new Function('e', `return [${reads}]`))
        .collect(),
    );
});

test('only the irregular rows of a CSV file fall back', () => {
  const long = `"${'x,'.repeat(70)}"`;
  const regular = () =>
    `${pick(['a', '"a,b"', '""', long, '字'])},${pick(['1.5', '"2"', '', '1e3', 'NaN'])},${pick(['2024-01-02', ''])},${pick([long, 'z', "it's"])}`;
  const irregular = ['a,x,,z', 'a,1', 'a,1,,z,y', '"a""b",1,,z', ',,,', "'=1,1,,z", 'a"b,1,,z'];
  const path = fileOf(
    'rows.csv',
    `a,n,day,z\n${linesOf(3000, at => (at % 100 === 50 ? pick(irregular) : regular())).join('\r\n')}`,
  );
  const options = { schema: { n: 'number', day: 'date' }, badRecords: 'skip', minPartitions: 2 };
  const fallback = compare(sc =>
    sc
      .csvFile(path, options)
      .map(r => [r.a, r.n * 2, r.n ?? 'none', r.day, r.z])
      .collect(),
  );
  assert.ok(fallback < 45, `${fallback} rows fell back`);
});

test('a cell that a job does not reach gives no warning', () => {
  const path = fileOf('points.csv', `a;n\n${'a;1\n'.repeat(600)}a;1.234\n`);
  const read = sc => sc.csvFile(path, { schema: { n: 'number' }, minPartitions: 1 }).map(r => r.n);
  compare(sc => read(sc).take(5));
  compare(sc => read(sc).sum());
  assert.equal(withWarnings(() => read(on).sum()).warnings.length, 1);
});
