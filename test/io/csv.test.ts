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
  ['rows that end in the separator', CLEAN.replace(/\d\n/g, end => end.replace('\n', ',\n'))],
  ['a header that ends in the separator', CLEAN.replace('age', 'age,')],
  ['an empty first column', CLEAN.replace(/^./gm, ',$&')],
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
    { seed: 1 },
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
  assert.throws(() => rowsOf(`${CLEAN}"Dev,23\n`), /a\.csv:5 opens a quote that is never closed/);
  const limit = { 'tsshell.csv.multiline.maxlength': 20 };
  assert.throws(() => rowsOf(`a,b\n"${'x\n'.repeat(50)}",1\n`, {}, Infinity, limit), /still open after 20 B/);
  assert.deepEqual(rowsOf(`${CLEAN}Dev\n`, { badRecords: 'skip' }), PEOPLE);
});

test('a title above the header is not taken for it', () => {
  for (const title of ['People of 2024\n\n', 'People of 2024,\n,\n']) {
    assert.throws(() => rowsOf(title + CLEAN), { message: /a\.csv:1 looks like a title/, hint: /skipLines: 2/ });
  }
});

test('a file of JSON is sent to jsonFile, and not to an option of csvFile', () => {
  const people = [...PEOPLE, ...PEOPLE].map(person => JSON.stringify(person));
  const message = /a\.csv:1 looks like JSON, not CSV/;
  assert.throws(() => rowsOf(people.join('\n')), { message, hint: 'Read it with jsonFile().' });
  assert.throws(() => rowsOf(`[${people}]`), { message, hint: /multiLine/ });
  assert.throws(
    () => rowsOf('[\n{"a": 1, "b": 2},\n{"a": 3, "b": 4},\n{"a": 5, "b": 6},\n{"a": 7, "b": 8},\n', { quote: false }),
    { message, hint: /multiLine/ },
  );
  assert.throws(() => rowsOf(`[Draft]\n${CLEAN}`), /looks like a title/);
  assert.deepEqual(rowsOf('[id],{name}\n1,a\n'), [{ '[id]': '1', '{name}': 'a' }]);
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
      ['_c2', '3'],
      ['__proto__', '4'],
    ]);
  });
  assert.match(warnings[0], /repeats the name 'a': column 1 is 'a0', column 2 is 'a1'\.$/m);
});

test('spaces around a name bring a warning, until the user has decided', () => {
  assert.match(warningsOf(() => rowsOf('name, age\nAda, 36\n'))[0], /a column named ' age'.*trim: true/);
  assert.deepEqual(
    warningsOf(() => rowsOf('name, age\nAda, 36\n', { trim: false })),
    [],
  );
});

test('a bad record costs that record alone, at every split size', () => {
  const good = fc.constantFrom('ok', '"a, b"', '"two\nlines"', '""', '"say ""hi"""', '5" disk');
  const bad = fc.constantFrom('"oops', '"a"b', 'one,too many', '"open, with a comma');
  const notes = fc.array(
    fc.oneof(
      good.map(note => ({ note, isGood: true })),
      bad.map(note => ({ note })),
    ),
    { maxLength: 15 },
  );
  const property = fc.property(notes, fc.integer({ min: 1, max: 60 }), (rows, size) => {
    const content = `id,note,end\n${rows.map(({ note }, id) => `${id},${note},.\n`).join('')}`;
    const ids = rowsOf(content, { badRecords: 'skip', delimiter: ',', skipLines: 0 }, size).map(row => Number(row.id));
    assert.deepEqual(
      ids,
      [...rows.keys()].filter(id => rows[id].isGood),
    );
  });
  warningsOf(() => fc.assert(property, { seed: 1, numRuns: 150 }));
});

test('whatever the quotes, every split size gives the same rows', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ',', '"', '"', '\n', '\n', '\\', '\r\n'), maxLength: 60 });
  const property = fc.property(
    text,
    fc.integer({ min: 1, max: 15 }),
    fc.constantFrom('"', '\\'),
    (body, size, mark) => {
      const options = { badRecords: 'skip', delimiter: ',', skipLines: 0, escape: mark };
      const read = splitSize => rowsOf(`x,y\n${body}`, options, splitSize, { 'tsshell.csv.multiline.maxlength': 12 });
      assert.deepEqual(read(size), read(Infinity));
    },
  );
  warningsOf(() => fc.assert(property, { seed: 1, numRuns: 300 }));
});

test('a stray quote far from any other, and stray quotes on every line, cost their own rows', () => {
  const rows = Array.from({ length: 20_000 }, (_, i) => (i === 5 ? '5,"oops' : `${i},ok`));
  const limit = { 'tsshell.csv.multiline.maxlength': '50k' };
  assert.equal(rowsOf(`id,note\n${rows.join('\n')}`, { badRecords: 'skip' }, 40_000, limit).length, 19_999);
  assert.deepEqual(rowsOf(`id,note\n${'x","y\n'.repeat(20_000)}1,2`, { badRecords: 'skip' }), [{ id: '1', note: '2' }]);
});

test('two stray quotes that meet are bad rows, or bring a warning if they make a good one', () => {
  assert.deepEqual(
    rowsOf('a,b,c\n1,"x,1\n2,y,2\n3,z,3"\n', { badRecords: 'skip' }).map(row => row.a),
    ['2', '3'],
  );
  const joined = 'id\ttext\n1\t"hello\n2\tfine\n3\tbye"\n';
  assert.match(warningsOf(() => rowsOf(joined))[0], /a\.csv:2 opens a quote that joins 3 lines.*quote: false/);
  assert.deepEqual(
    warningsOf(() => rowsOf(joined, { quote: true })),
    [],
  );
  assert.deepEqual(
    warningsOf(() => rowsOf('id,address\n1,"Main St\nSalem, OR"\n')),
    [],
  );
});

test('where two separators fit, the evidence decides or the user is warned', () => {
  for (const [content, header, first] of [
    ['2024-01-02;12,50;7,25\n2024-01-03;1,00;2,75\n', false, ['2024-01-02', '12,50', '7,25']],
    ['a\t1,5\t2,5\nb\t1.000,5\t0,1\n', false, ['a', '1,5', '2,5']],
    ['1,Mozilla (X11; Linux; x64)\n2,Mozilla (iPad; OS; en)\n', false, ['1', 'Mozilla (X11; Linux; x64)']],
    ['item;price, net, EUR\ntea;1,50\n', true, { item: 'tea', 'price, net, EUR': '1,50' }],
    ['item;price, EUR\ntea;1,50\n', true, { item: 'tea', 'price, EUR': '1,50' }],
    ['"a,b,c";d\n"e,f,g";h\n', false, ['a,b,c', 'd']],
  ]) {
    assert.deepEqual(
      warningsOf(() => assert.deepEqual(rowsOf(content, { header })[0], first)),
      [],
    );
  }
  const tabbed = fileWith('a.tsv', 'site\tlat,lon,z\nA\t1.5,2.5,0\n');
  assert.deepEqual(readSplits(new CsvInputFormat({}), tabbed), [{ site: 'A', 'lat,lon,z': '1.5,2.5,0' }]);
  for (const content of ['7,1;2;3\n8,4;5;6\n', 'a|b,c\nd|e,f\n']) {
    assert.match(warningsOf(() => rowsOf(content, { header: false }))[0], /a\.csv could be separated by.*delimiter/);
  }
});

test('quotes that are escaped as Spark writes them survive every split size', () => {
  const field = fc.string({ unit: fc.constantFrom('a', ',', '"', '\n', '\\'), maxLength: 5 });
  const table = fc.array(fc.tuple(fc.constant('id'), field, field), { maxLength: 6 });
  const quoted = text => (/[",\n]/.test(text) ? `"${text.replace(/["\\]/g, '\\$&')}"` : text);
  const property = fc.property(table, fc.integer({ min: 1, max: 20 }), (rows, size) => {
    const content = rows.map(row => row.map(quoted).join()).join('\n');
    assert.deepEqual(rowsOf(content, { header: false, delimiter: ',', escape: '\\', quote: true }, size), rows);
  });
  fc.assert(property, { seed: 1 });
});

test('backslashes are noticed at the head of a file, and named further down', () => {
  const row = '"say \\"hi\\", then go",1\n';
  assert.deepEqual(rowsOf(`text,n\n${row}`), [{ text: 'say "hi", then go', n: '1' }]);
  assert.deepEqual(rowsOf('path,n\n"C:\\dir\\",1\n'), [{ path: 'C:\\dir\\', n: '1' }]);
  const late = `text,n\n${'a,1\n'.repeat(100)}${row}`;
  assert.throws(() => rowsOf(late), { hint: /escape: "\\\\"/ });
  assert.match(warningsOf(() => rowsOf(late, { badRecords: 'skip' }))[0], /escape/);
});

test('an unnamed column is in every row, or the user is told', () => {
  assert.deepEqual(rowsOf(',x\n,1\nb,2\n', {}, 3), [
    { _c0: '', x: '1' },
    { _c0: 'b', x: '2' },
  ]);
  const late = `,x\n${',1\n'.repeat(600)}b,2\n`;
  assert.match(warningsOf(() => assert.deepEqual(rowsOf(late).at(-1), { _c0: 'b', x: '2' }))[0], /unnamed column.*_c0/);
  assert.deepEqual(rowsOf(late, { schema: { _c0: 'string' } })[0], { _c0: null, x: '1' });
});

test('an empty field too many is dropped, with a warning if only some rows have it', () => {
  assert.deepEqual(
    warningsOf(() => rowsOf('a,b\n1,2,\n3,4,\n')),
    [],
  );
  assert.match(warningsOf(() => rowsOf('name,age\nAda,36\nSmith, John,\n'))[0], /some rows with more fields/);
});

test('short and long rows are kept on request', () => {
  const content = 'a,b\n1\n2,3,4\n5,6,7\n';
  assert.deepEqual(rowsOf(content, { badRecords: 'keep' }, 4), [
    { a: '1', b: null },
    { a: '2', b: '3', _c2: '4' },
    { a: '5', b: '6', _c2: '7' },
  ]);
  assert.deepEqual(
    rowsOf(content, { badRecords: 'keep', header: false }).map(row => row.length),
    [2, 1, 3, 3],
  );
  assert.throws(() => rowsOf('a,b\n"1\n', { badRecords: 'keep' }), /never closed/);
});

test('only the wanted columns are made, and the others are still checked', () => {
  assert.deepEqual(rowsOf('a,b,c\n"1",2,3\n,5,\n', { columns: ['c', 'a'] }), [
    { c: '3', a: '1' },
    { c: '', a: '' },
  ]);
  assert.throws(() => rowsOf('a,b\n1,2,3\n', { columns: ['a'] }), /has 3 fields/);
  assert.throws(() => rowsOf('a,b\n1,x\n', { columns: ['a'], schema: { b: 'number' } }), /column 'b'/);
});

test('a row may have 100,000 fields, and no more', () => {
  assert.deepEqual(rowsOf(`a${','.repeat(99_999)}\n1\n`, { delimiter: ',' }), [{ a: '1' }]);
  for (const text of [
    `a${','.repeat(100_000)}\n1\n`,
    `${','.repeat(100_000)}\n1\n`,
    `a,b\n1,2${','.repeat(200_000)}\n`,
  ]) {
    assert.throws(() => rowsOf(text), /a\.csv:\d .*has more fields than the limit of 100,000/);
  }
});
