import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { optimizingContext } from '../optimizer/support.ts';
import { tsshell } from '../support/command.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';

const plain = testContext({ 'spark.tsshell.optimize': 'false' }, 'local[1]');
const { sc: optimized, records } = optimizingContext();
const newPath = () => join(temporaryFolder(), 'out.csv');

function saved(rows, options = {}) {
  const path = newPath();
  const { warnings } = withWarnings(() =>
    plain.parallelize(rows, 3).saveAsCsvFile(path, { singleFile: true, ...options }),
  );
  return { path, text: readFileSync(path, 'utf8'), warnings };
}

test('guarded text reads back unchanged, with the optimizer and without, and both sides count the same cells', () => {
  const text = fc.string({ unit: fc.constantFrom(..."'''==+-@1.,a \t\r\n\u00a0\"字"), maxLength: 4 });
  const rows = fc.sample(fc.record({ a: text, '=b': text }, { noNullPrototype: true }), { seed: 1, numRuns: 3000 });
  const { path, warnings } = saved(rows);
  assert.equal(warnings.length, 1);
  const [cells] = /[\d,]+ cells/.exec(warnings[0]);
  for (const sc of [plain, optimized]) {
    const pairs = sc.csvFile(path, { quote: true, minPartitions: 3 }).map(row => [row.a, row['=b']]);
    const read = withWarnings(() => [pairs.collect(), pairs.count()]);
    assert.deepEqual(read.value[0], rows.map(Object.values));
    assert.equal(read.warnings.length, 1);
    assert.match(read.warnings[0], new RegExp(`from ${cells}.*escapeFormulas: false`));
  }
  const [compiled, fallback] = records();
  assert.ok(compiled > 100 && fallback > 100, `${compiled} records were compiled, and ${fallback} fell back`);
});

test('signed numbers are written as they are, and what could run is guarded', () => {
  const cellOf = text => saved([[text, 'x']], { delimiter: '|' }).text.slice(0, -3);
  const numbers = [
    '-1,234.50',
    '-1.234,5',
    '-1 234',
    "-1'234.5",
    '-12,34,567',
    '-.5',
    '+5.',
    '-1E-5',
    '-5%',
    '-$5',
    '-5,00 €',
  ];
  for (const text of [...numbers, "'tis", "'-5", "'", 'a=b']) assert.equal(cellOf(text), text);
  for (const text of ['-1+1', '-1-1', '+44 20 7946 0000', '-e1', '-$A1', '=5', '@a', "'=1", "''+a", '-']) {
    assert.equal(cellOf(text), `"'${text}"`);
  }
});

test('a row whose fields are in another order is counted once', () => {
  const rows = Array(3)
    .fill([{ a: '=1', b: '=2' }, { a: '=3' }])
    .flat();
  assert.match(saved(rows).warnings.join(), /^An apostrophe was put in front of 9 cells of \S*out\.csv/);
  assert.deepEqual(saved(rows, { escapeFormulas: false }).warnings, []);
});

test('the reader removes only a guard in quotes, as the writer adds it, unless it is told not to', () => {
  const path = newPath();
  writeFileSync(path, `a,b\n'=1,1\n"'+x",2\n'tis,3\n'-5,4\n"' @y ",5\n`);
  for (const sc of [plain, optimized]) {
    const read = options =>
      withWarnings(() =>
        sc
          .csvFile(path, options)
          .map(row => row.a)
          .collect(),
      );
    assert.deepEqual(read({}).value, ["'=1", '+x', "'tis", "'-5", ' @y ']);
    assert.deepEqual(read({ trim: true }).value, ["'=1", '+x', "'tis", "'-5", '@y']);
    assert.deepEqual(read({ escapeFormulas: false }), { value: ["'=1", "'+x", "'tis", "'-5", "' @y "], warnings: [] });
  }
});

test("a row of nulls reads back, and a spreadsheet's blank row does not", () => {
  const nulls = { a: null, b: null };
  const { path, text } = saved([nulls, { a: 1, b: 2 }, nulls, {}, { a: '\u00a0' }]);
  assert.equal(text, 'a,b\n"",\n1,2\n"",\n"",\n"\u00a0",\n');
  writeFileSync(path, `${text},\n`);
  for (const sc of [plain, optimized]) {
    const rows = sc.csvFile(path, { schema: { a: 'number', b: 'number' } }).map(row => [row.a, row.b]);
    assert.deepEqual(rows.collect(), [[null, null], [1, 2], ...Array(3).fill([null, null])]);
  }
  assert.equal(saved([[null, undefined, null]], { delimiter: '::' }).text, '""::::\n');
});

test('printed CSV has the same guard and the same row of nulls', () => {
  const args = ['--format', 'csv', '-e', '[["=1", "-.5"], [null, null]]'];
  const guarded = tsshell(args);
  assert.equal(guarded.stdout, `"'=1",-.5\n"",\n`);
  assert.match(guarded.stderr, /in front of 1 cell of the output/);
  const bare = tsshell(['--conf', 'spark.tsshell.csv.escapeFormulas=false', ...args]);
  assert.deepEqual([bare.stdout, bare.stderr], ['=1,-.5\n"",\n', '']);
});

test('cells that hold other delimiters read back unchanged, and with no warning', () => {
  const tables = [
    [
      ['a|b|c', '1'],
      ['c|d|e', '2'],
    ],
    [
      ['x;y;z', 'n'],
      ['1;2;3', '1'],
    ],
    [
      ['1', 'a\tb\tc', '2'],
      ['3', 'a\tb\tc', '4'],
    ],
    [
      ['1', 'a;b', '2,5'],
      ['3', 'c;d', '4,5'],
    ],
    [['(a,b)', 'c|d|e']],
  ];
  const cell = fc.string({ unit: fc.constantFrom(...'a1,;|\t"'), minLength: 1, maxLength: 4 }).map(text => `a${text}`);
  const row = fc.array(cell, { minLength: 1, maxLength: 3 });
  tables.push(...fc.sample(row, { seed: 1, numRuns: 40 }).map(cells => [cells, cells]));
  for (const rows of tables) {
    const { path } = saved(rows);
    assert.deepEqual(
      withWarnings(() => plain.csvFile(path, { header: false }).collect()),
      { value: rows, warnings: [] },
    );
  }
});

test('inferSchema chooses no type that would change the digits of an id', () => {
  const path = newPath();
  writeFileSync(
    path,
    'id,part,size,mixed\n1212092628029698048,12E345,1152921504606847000,1212092628029698048\n7,13E4,Infinity,0.5\n',
  );
  const { value, warnings } = withWarnings(() => plain.csvFile(path, { inferSchema: true }).collect());
  assert.deepEqual(value, [
    { id: 1212092628029698048n, part: '12E345', size: 2 ** 60, mixed: '1212092628029698048' },
    { id: 7n, part: '13E4', size: Infinity, mixed: '0.5' },
  ]);
  assert.match(warnings.join(), /'part', .* may be a code.*'mixed', .* cannot hold '1212092628029698048' exactly/s);
});
