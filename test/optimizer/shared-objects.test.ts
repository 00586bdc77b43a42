// Compiled code reads numbers and copies where the user's functions have objects. These jobs could tell the difference.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder, testContext } from '../support/context.ts';

process.env.TSSHELL_STRICT_OPTIMIZER = '1';

const ROWS = 600;
const sc = testContext({ 'spark.tsshell.backend': 'inline', 'spark.tsshell.optimize.minBytes': '0' }, 'local[1]');
let compiled = 0;
sc.addSparkListener({
  onTaskEnd({ taskMetrics }) {
    compiled += taskMetrics.compiledRecords;
  },
});

const orders = () =>
  sc.range(0, ROWS, 1, 1).map(n => ({
    shop: `shop ${n % 5}`,
    total: { sum: n % 17, n: 1 },
    at: new Date(n),
    items: Array.from({ length: 1 + (n % 3) }, (_, index) => ({ tag: `tag ${(n + index) % 4}`, count: index })),
    note: 'x'.repeat(100),
  }));
const cached = orders().cache();
cached.count();

function assertSameFromColumns(job) {
  const expected = job(orders()).collect();
  compiled = 0;
  assert.deepEqual(job(cached).collect(), expected);
  assert.ok(compiled > 0.9 * ROWS, `${compiled} records were compiled`);
}

/** For each object, the index at which it first occurs. */
const firstPlaces = objects => objects.map(object => objects.indexOf(object));

test('an object that the items of an array share stays one object', () => {
  for (const f of [
    order => order.items.map(item => [item.tag, order.total]),
    order => order.items.map(() => order.at),
    order => order.items.map(item => [item, item]),
    order => [order.items.filter(item => item.count > 0), order.items.slice(1)],
  ]) {
    assertSameFromColumns(rows => rows.map(f).map(value => firstPlaces(value.flat())));
  }
});

test("a loop over a combiner's parts sees the earlier writes", () => {
  const add = (totals, order) => {
    for (const part of [totals.odd, totals.all]) {
      totals.all[0] += order.total.sum;
      part[0]++;
    }
    return totals;
  };
  assertSameFromColumns(rows => rows.keyBy(order => order.shop).aggregateByKey({ odd: [0], all: [0] }, add, a => a));
});

test('a function that a helper has made sees a later write to the combiner', () => {
  const meanOf = total => () => total.sum / total.n;
  const add = (total, order) => {
    const mean = meanOf(total);
    total.sum += order.total.sum;
    total.n++;
    total.mean = mean();
    return total;
  };
  assertSameFromColumns(rows => rows.keyBy(order => order.shop).aggregateByKey({ sum: 0, n: 0, mean: 0 }, add, a => a));
});

const totalsByTag = rows => rows.flatMap(order => order.items.map(item => [item.tag, order.total]));

test('a reducer that returns a new object still changes the value that several keys share', () => {
  const add = (a, b) => {
    a.sum += b.sum;
    return { sum: a.sum, n: a.n + b.n };
  };
  assertSameFromColumns(rows => totalsByTag(rows.filter(order => order.items.length > 1)).reduceByKey(add));
});

test('a value that takes the place of the zero is still shared by its keys', () => {
  const keepLargest = (best, total) => {
    if (total.sum > best.sum) return total;
    best.n++;
    return best;
  };
  assertSameFromColumns(rows => totalsByTag(rows).aggregateByKey({ sum: 0, n: 0 }, keepLargest, a => a));
});

test('a combiner that a catch clause has shared stays shared', () => {
  const spare = { sum: 0 };
  const add = (totals, order) => {
    try {
      totals.part.sum += order.at.getTime() % 50 === 7 ? order.items[5].count : 1;
    } catch {
      totals.part = spare;
    }
    return totals;
  };
  assertSameFromColumns(rows => rows.keyBy(order => order.shop).aggregateByKey({ part: { sum: 0 } }, add, a => a));
});

const csvPath = temporaryFolder();
mkdirSync(join(csvPath, 'day=2024-03-02'));
writeFileSync(join(csvPath, 'day=2024-03-02', 'orders.csv'), `at,details\n${'2024-03-01,[[1]]\n'.repeat(ROWS)}`);

/** The distinct results of `read` for what `make` makes of each CSV row, after that has gone through a shuffle. */
function afterShuffleOfCsv(make, read) {
  compiled = 0;
  const made = sc.csvFile(csvPath, { inferSchema: true }).map(make);
  const shuffled = made.keyBy(() => 0).partitionBy(1);
  const results = shuffled.values().map(read).collect();
  assert.ok(compiled > 0.9 * ROWS, `${compiled} records were compiled`);
  return [...new Set(results)];
}

test('the copies of a CSV row share its dates', () => {
  const haveOneDate = copies => new Set(Array.from(copies, row => row.at)).size === 1;
  for (const make of [row => [{ ...row }, { ...row }], row => [row, { ...row, isPaid: true }]])
    assert.deepEqual(afterShuffleOfCsv(make, haveOneDate), [true]);
});

test('an object that is added to a CSV row twice stays one object in a shuffle that leaves fields out', () => {
  const changeFirst = row => {
    row.first[0] = 2;
    return row.last[0];
  };
  const withLiteral = row => {
    const details = [1];
    return { ...row, first: details, last: details };
  };
  const withParsed = row => {
    const details = JSON.parse(row.details)[0];
    return { ...row, first: details, last: details };
  };
  for (const make of [withLiteral, withParsed]) assert.deepEqual(afterShuffleOfCsv(make, changeFirst), [2]);
});

test("a CSV row holds the same folder's date that was read from it", () => {
  const withDay = row => [row.day, row];
  const haveOneDate = ([day, row]) => Object.values(row).includes(day);
  assert.deepEqual(afterShuffleOfCsv(withDay, haveOneDate), [true]);
});

test('a change to the date of one copy of a CSV row shows in the next copy', () => {
  const takeTime = row => {
    row.at.setTime(0);
    return [row.time, Object.keys(row).length];
  };
  const copies = sc.csvFile(csvPath, { inferSchema: true }).flatMap(row => [{ ...row }, { ...row }]);
  const timed = copies.map(row => ({ ...row, time: row.at.getTime() }));
  const ofOneRow = [Date.UTC(2024, 2, 1), 0].map(time => [time, 4]);
  assert.deepEqual(timed.map(takeTime).collect(), Array(ROWS).fill(ofOneRow).flat());
});
