import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { StorageLevel, Timestamp } from '../../src/index.ts';
import { temporaryFolder, testContext } from '../support/context.ts';

const times = [new Timestamp(-1, 999_000), new Date(0), new Timestamp(0, 1), new Timestamp(0, 456_000), new Date(1)];
const shuffled = [3, 0, 4, 2, 1].map(i => times[i]);

test('a Timestamp is written and parsed with all its digits', () => {
  const texts = times.map(time => time.toJSON().slice(17));
  assert.deepEqual(texts, ['59.999999Z', '00.000Z', '00.000000001Z', '00.000456Z', '00.001Z']);
  assert.deepEqual(new Timestamp(times[0].toJSON()), times[0]);
  assert.throws(() => new Timestamp(0, 1e6), /from 0 to 999999/);
});

test('setting the milliseconds clears the nanos, and setting a larger unit keeps them', () => {
  for (const zone of ['', 'UTC']) {
    for (const [position, unit] of ['Milliseconds', 'Seconds', 'Minutes', 'Hours'].entries()) {
      for (let count = 1; count <= position + 1; count++) {
        const [time, date] = [new Timestamp(1e12 + 1, 456_000), new Date(1e12 + 1)];
        const set = target => target[`set${zone}${unit}`](...Array(count).fill(0));
        assert.equal(set(time), set(date));
        assert.deepEqual(time, new Timestamp(date, count > position ? 0 : 456_000));
      }
    }
  }
  const time = new Timestamp(1, 1);
  time.setTime(0);
  assert.equal(time.toJSON(), '1970-01-01T00:00:00.000Z');
});

for (const enabled of ['true', 'false']) {
  test(`keys, sorts, caches and object files keep nanos (optimizer ${enabled})`, () => {
    const conf = { 'spark.tsshell.optimize': enabled, 'spark.tsshell.optimize.minBytes': '0' };
    const sc = testContext({ 'spark.tsshell.backend': 'inline', ...conf });
    const rdd = sc.parallelize(shuffled, 2).persist(StorageLevel.DISK_ONLY);
    assert.deepEqual(rdd.sortBy(time => time).collect(), times);
    assert.deepEqual(rdd.takeOrdered(5), times);
    const equal = sc.parallelize([new Timestamp(0, 1), new Timestamp(1, 0)]);
    assert.equal(rdd.union(equal).distinct().count(), 5);
    const captured = times[3];
    assert.deepEqual(rdd.map(() => captured).first(), captured);

    const folder = temporaryFolder();
    rdd.saveAsObjectFile(join(folder, 'out'));
    assert.deepEqual(sc.objectFile(join(folder, 'out')).collect(), shuffled);
    writeFileSync(join(folder, 'a.csv'), `at\n${times.map(time => time.toJSON()).join('\n')}\n`);
    const rows = sc.csvFile(join(folder, 'a.csv'), { schema: { at: 'date' } });
    assert.deepEqual(rows.map(row => row.at).collect(), times);
    const days = rows.map(({ at }) => {
      at.setUTCHours(0, 0, 0, 0);
      return at;
    });
    assert.deepEqual([...days.countByValue().values()].sort(), [1, 4]);
    assert.equal(days.distinct().count(), 2);
    sc.stop();
  });
}
