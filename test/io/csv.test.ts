import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { CsvInputFormat } from '../../src/io/formats/csv-input-format.ts';
import { fileWith, readSplits, warningsOf } from '../support/input.ts';

const rowsOf = (content, options = {}, splitSize = Infinity, settings = {}) =>
  readSplits(new CsvInputFormat(options), fileWith('a.csv', content), splitSize, settings);

const CLEAN = 'name,age\nAda,36\nChloé,41\nBo,29\n';
const PEOPLE = [
  ['Ada', '36'],
  ['Chloé', '41'],
  ['Bo', '29'],
].map(([name, age]) => ({ name, age }));

for (const [saving, content, options] of [
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['semicolons', CLEAN.replaceAll(',', ';')],
  ['tabs', CLEAN.replaceAll(',', '\t')],
  ["Excel's sep= line", `sep=:\n${CLEAN.replaceAll(',', ':')}`],
  ['every field quoted', CLEAN.replace(/[^,\n]+/g, '"$&"')],
  ['empty rows', `\n${CLEAN.replace('Bo', ',\n  \nBo')}\n\n`],
  ['an empty last column', CLEAN.replaceAll('\n', ',\n')],
  ['a title that is skipped', `People\n\n${CLEAN}`, { skipLines: 1 }],
  ['spaces that are trimmed', CLEAN.replaceAll(',', ' , '), { trim: true }],
  ['Windows-1252', Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), { encoding: 'utf-16' }],
] as const) {
  test(`a file with ${saving} reads as the clean one, however it is split`, () => {
    for (const size of [Infinity, 3, 10]) assert.deepEqual(rowsOf(content, options, size), PEOPLE);
  });
}

test('quotes, separators and line breaks inside fields survive every split size', () => {
  const field = fc.string({ unit: fc.constantFrom('a', ',', '"', '\n', '\r\n', ' '), maxLength: 5 });
  const table = fc.array(fc.tuple(fc.constant('id'), field, field), { maxLength: 6 });
  fc.assert(
    fc.property(table, fc.integer({ min: 1, max: 20 }), (rows, size) => {
      const quoted = text => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      const content = rows.map(row => row.map(quoted).join()).join('\n');
      assert.deepEqual(rowsOf(content, { header: false, delimiter: ',' }, size), rows);
    }),
  );
});

test('a split deep inside a long quoted field that looks like rows takes none of them', () => {
  const note = '7,x\n'.repeat(30_000);
  assert.deepEqual(rowsOf(`id,note\n1,"${note}"\n2,y\n`, {}, 50_000), [
    { id: '1', note },
    { id: '2', note: 'y' },
  ]);
});

test('a compressed file is read', () => {
  assert.deepEqual(readSplits(new CsvInputFormat({}), fileWith('a.csv.gz', gzipSync(CLEAN))), PEOPLE);
});

test('a bad row is named by file and line, with the remedy', () => {
  assert.throws(() => rowsOf(`${CLEAN}Dev,23,x\n`, {}, 10), {
    message: /a\.csv:5 has 3 fields where the header has 2/,
    hint: /badRecords/,
  });
  assert.throws(() => rowsOf(`${CLEAN}"Dev"x",23\n`), {
    message: /a\.csv:5 has a quote out of place/,
    hint: /quote: false/,
  });
  assert.throws(
    () => rowsOf(`${CLEAN}"Dev,23\n`, { badRecords: 'skip' }),
    /a\.csv:5 opens a quote that is never closed/,
  );
  const limit = { 'tsshell.csv.multiline.maxlength': 20 };
  assert.throws(() => rowsOf(`a,b\n"${'x\n'.repeat(50)}",1\n`, {}, Infinity, limit), /still open after 20 B/);
  assert.deepEqual(rowsOf(`${CLEAN}Dev\n`, { badRecords: 'skip' }), PEOPLE);
});

test('a title above the header is not taken for it', () => {
  for (const title of ['People of 2024\n\n', 'People of 2024,\n,\n']) {
    assert.throws(() => rowsOf(title + CLEAN), { message: /a\.csv:1 looks like a title/, hint: /skipLines: 2/ });
  }
});

test('quotes can be ordinary characters', () => {
  assert.deepEqual(rowsOf('size\tname\n"3\tdisk\n', { quote: false }), [{ size: '"3', name: 'disk' }]);
});

test('no column is lost to its name', () => {
  const warnings = warningsOf(() => {
    const [row] = rowsOf('a,a,,__proto__\n1,2,3,4\n');
    assert.deepEqual(Object.entries(row), [
      ['a0', '1'],
      ['a1', '2'],
      ['__proto__', '4'],
      ['_c2', '3'],
    ]);
  });
  assert.match(warnings[0], /repeats the name 'a'/);
});

test('spaces around a name bring a warning, until the user has decided', () => {
  assert.match(warningsOf(() => rowsOf('name, age\nAda, 36\n'))[0], /a column named ' age'.*trim: true/);
  assert.deepEqual(
    warningsOf(() => rowsOf('name, age\nAda, 36\n', { trim: false })),
    [],
  );
});
