import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testContext } from '../support/context.ts';

const sc = testContext({ 'spark.tsshell.backend': 'inline' });

test('fractions for numeric keys need a Map, and the error for an object says so', () => {
  const pairs = sc.range(4).keyBy(() => 2024);
  assert.throws(() => pairs.sampleByKey(false, { 2024: 1 }).count(), { hint: /string '2024'.*pass a Map/ });
  assert.throws(() => pairs.sampleByKey(false, { 2023: 1 }).count(), { hint: /one for every key/ });
  assert.equal(pairs.sampleByKey(false, new Map([[2024, 1]])).count(), 4);
});
