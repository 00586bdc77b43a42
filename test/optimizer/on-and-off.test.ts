import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { Agg, StorageLevel } from '../../src/index.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';
import { cacheProgram, csvFile, csvProgram, file, jsonFile, jsonProgram, PRELUDE, program } from './programs.ts';
import { optimizingContext } from './support.ts';

const path = join(temporaryFolder(), 'input.txt');
const { sc: on, records } = optimizingContext('inline');
const off = testContext({ 'spark.tsshell.optimize': 'false', 'spark.tsshell.backend': 'inline' }, 'local[1]');
for (const sc of [on, off]) sc.setCheckpointDir(temporaryFolder());

/** All that a program can see: its result or its error, its accumulator, and the warnings. */
function outcomeOf(sc, code) {
  const body = `${PRELUDE} try { return { result: ${code}, seen: seen.value }; } catch (error) { return { error: error.message, hint: error.hint }; }`;
  const outcome = withWarnings(() =>
    new Function('sc', 'path', 'StorageLevel', 'Agg', body)(sc, path, StorageLevel, Agg),
  );
  for (const rdd of sc.getPersistentRDDs().values()) rdd.unpersist();
  return outcome;
}

function compare(file, program, runs) {
  const counts = { all: 0, failed: 0, compiled: 0, fallback: 0 };
  const property = fc.property(file, program, (bytes, code) => {
    writeFileSync(path, bytes);
    const expected = outcomeOf(off, code);
    assert.deepEqual(outcomeOf(on, code), expected);
    const [compiled, fallback] = records();
    counts.compiled += compiled;
    counts.fallback += fallback;
    counts.all++;
    if (expected.value.error) counts.failed++;
  });
  const { SEED = 1, RUNS = runs } = process.env;
  fc.assert(property, { seed: Number(SEED), numRuns: Number(RUNS), endOnFailure: true, includeErrorInReport: true });
  assert.ok(counts.failed > 0 && counts.failed < counts.all / 2, `${counts.failed} of ${counts.all} failed`);
  assert.ok(counts.compiled > counts.fallback, `${counts.compiled} records compiled, ${counts.fallback} fell back`);
}

test('a random pipeline does the same with the optimizer as without', () => compare(file, program, 200));

test('so does one over a CSV file', () => compare(csvFile, csvProgram, 100));

test('so does one over JSON Lines', () => compare(jsonFile, jsonProgram, 60));

test('so does one over a cache of columns', () => compare(file, cacheProgram, 60));
