import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { CsvInputFormat } from '../../src/io/formats/csv-input-format.ts';
import { optimizingContext } from '../optimizer/support.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { fileWith, folderWith, readSplits, warningsOf } from '../support/input.ts';

const sc = testContext({ 'spark.tsshell.backend': 'inline' });

/** The values of a column `x` that holds these cells. */
function columnOf(type, cells, options = {}, separator = ',') {
  const content = ['id', ...cells].map((cell, i) => `${i}${separator}"${i === 0 ? 'x' : cell}"\n`).join('');
  const format = new CsvInputFormat({ schema: { x: type }, ...options });
  return readSplits(format, fileWith('a.csv', content), Math.ceil(content.length / 2)).map(row => row.x);
}

test('any number reads as Number() reads it', () => {
  const decimals = fc.tuple(fc.integer(), fc.nat(99_999)).map(([whole, fraction]) => `${whole}.${fraction}`);
  const texts = fc.sample(fc.oneof(fc.double().map(String), decimals), { seed: 1, numRuns: 3000 });
  assert.deepEqual(columnOf('number', texts), texts.map(Number));
});

test('numbers as spreadsheets save them get their value', () => {
  assert.deepEqual(columnOf('number', ['1,5', '1.234', '-1.234,25', '1 234,5', '1,5E+03', '']), [
    1.5,
    1234,
    -1234.25,
    1234.5,
    1500,
    null,
  ]);
  assert.deepEqual(
    columnOf('number', ['1,234', '1,234.5', "1'000", '12,34,567', ' 7 ']),
    [1234, 1234.5, 1000, 1234567, 7],
  );
  assert.deepEqual(columnOf('number', ['1,234'], { decimal: ',' }), [1.234]);
  assert.deepEqual(columnOf('bigint', ['9,007,199,254,740,993']), [9007199254740993n]);
  const twoColumns = fileWith('a.csv', 'price;count\n1,50;1.234\n');
  assert.deepEqual(sc.csvFile(twoColumns, { inferSchema: true }).collect(), [{ price: 1.5, count: 1234 }]);
});

test('a number that could be two, or would lose digits, is not guessed in silence', () => {
  assert.throws(() => columnOf('number', ['1,234']), {
    message: /a\.csv:2 has '1,234' in the column 'x'/,
    hint: /decimal/,
  });
  assert.throws(() => columnOf('number', ['1.5', '1,5']), { hint: /decimal/ });
  assert.throws(() => columnOf('number', [...Array(600).fill('1'), '1,5']), { hint: /decimal/ });
  assert.match(warningsOf(() => columnOf('number', ['1.234'], {}, ';'))[0], /may group thousands.*decimal/);
  assert.throws(() => columnOf('number', ['9007199254740993']), { hint: /bigint/ });
  for (const cell of ['0x10', '12 kB', '-', '.', '1e', '1.2.3'])
    assert.throws(() => columnOf('number', [cell]), { code: 'BAD_RECORD' });
  assert.throws(() => columnOf('number', ['N/A']), { hint: /nullValue: "N\/A"/ });
  assert.deepEqual(columnOf('number', ['N/A'], { nullValue: 'N/A' }), [null]);
});

test('dates are read in their usual spellings, as UTC unless they have a zone', () => {
  const days = ['2024-03-02', '2024/3/2', '2024年3月2日', '02.03.2024', '2 Mar 2024', '2-MAR-2024', 'March 2, 2024'];
  for (const date of columnOf('date', days)) assert.equal(date.toISOString(), '2024-03-02T00:00:00.000Z');
  const times = [
    '2024-03-02 13:05',
    '2024-03-02T14:05:00+01:00',
    'Mar 2 2024 1:05 PM',
    'Sat, 02 Mar 2024 13:05:00 GMT',
  ];
  for (const date of columnOf('date', times)) assert.equal(date.toISOString(), '2024-03-02T13:05:00.000Z');
  const dates = fc.sample(fc.date({ min: new Date('0001-01-01'), max: new Date('9999-01-01'), noInvalidDate: true }), {
    seed: 1,
  });
  assert.deepEqual(
    columnOf(
      'date',
      dates.map(date => date.toISOString()),
    ),
    dates,
  );
});

test('the order of day and month comes from the file or from the user', () => {
  const monthOf = (...args) => columnOf('date', ...args)[0].getUTCMonth() + 1;
  assert.equal(monthOf(['01/02/2024', '25/02/2024']), 2);
  assert.equal(monthOf(['01/02/2024', '02/25/2024']), 1);
  assert.equal(monthOf(['01/02/2024'], { dateOrder: 'dmy' }), 2);
  assert.throws(() => monthOf(['01/02/2024']), { hint: /dateOrder/ });
  assert.throws(() => monthOf(['1/2/24']), { hint: /two digits/ });
  for (const cell of ['2024-02-30', '2024-01-01 25:00', 'room 1', '45293'])
    assert.throws(() => monthOf([cell]), { code: 'BAD_RECORD' });
});

test('an option finds its column in any letter case, unless two fit', () => {
  const read = (header, options) => sc.csvFile(fileWith('a.csv', `${header}\n1,2\n`), options).collect();
  assert.deepEqual(
    withWarnings(() => read('PRICE,Qty', { schema: { price: 'number' } })),
    {
      value: [{ price: 1, Qty: '2' }],
      warnings: [],
    },
  );
  assert.deepEqual(read('PRICE,Qty', { columns: ['qty'], inferSchema: true }), [{ qty: 2 }]);
  assert.deepEqual(read('PRICE,price', { schema: { price: 'number' } }), [{ PRICE: '1', price: 2 }]);
  assert.throws(() => read('PRICE,Price', { schema: { price: 'number' } }), { code: 'UNKNOWN_COLUMN' });
});

test('a schema is checked at the call, and against each header', () => {
  assert.throws(() => sc.csvFile('a.csv', { schema: { n: 'int' } }), /The type of 'n' must be "number"/);
  assert.throws(() => columnOf('number', ['1'], { schema: { y: 'number' } }), {
    message: /no column 'y'/,
    hint: /'x'/,
  });
  assert.deepEqual(sc.csvFile(fileWith('a.csv', 'a,yes\n'), { header: false, schema: { 1: 'boolean' } }).collect(), [
    ['a', true],
  ]);
});

test('inferSchema looks at every row of every file, and leaves codes alone', () => {
  const rows = Array.from({ length: 900 }, (_, i) => `${i},${i},${i},TRUE,2024-01-02,y,\n`).join('');
  const folder = folderWith({
    'a.csv': `n,zip,id,ok,at,answer,none\n${rows}1.5,007,9007199254740993,false,,n,\n`,
    'b.csv': 'other\n1\n',
  });
  for (const minPartitions of [1, 7]) {
    const all = sc.csvFile(folder, { inferSchema: true, minPartitions }).collect();
    assert.deepEqual(all[1], { n: 1, zip: '1', id: 1n, ok: true, at: new Date('2024-01-02'), answer: 'y', none: null });
    assert.deepEqual(all.at(-1), { other: 1 });
  }
});

test('a long id that is written with a fraction of zeros is not rounded', () => {
  const path = fileWith('a.csv', 'id,n\n1234567890123456789.0,9007199254740994.0\n7.0,1.5\n');
  assert.deepEqual(sc.csvFile(path, { inferSchema: true }).first(), { id: 1234567890123456789n, n: 2 ** 53 + 2 });
  assert.throws(() => columnOf('number', ['1234567890123456789.00']), { hint: /bigint/ });
});

test('inferSchema says why a column that is nearly typed stays text', () => {
  const path = fileWith('a.csv', 'n,at,name\n1,01/02/2024,a\n2,03/04/2024,1\nNA,05/06/2024,c\n');
  const { value, warnings } = withWarnings(() => sc.csvFile(path, { inferSchema: true }).first());
  assert.deepEqual(value, { n: '1', at: '01/02/2024', name: 'a' });
  assert.equal(warnings.length, 1);
  assert.match(warnings.join('\n'), /'n'.*nullValue: "NA".*\n.*'at'.*dateOrder/);
});

/** The values that inferSchema gives a column `x` whose cells are spread over files, and its warnings. */
function inferred(files, options = {}, separator = ',') {
  const content = cells => ['x', ...cells].map(cell => `k${separator}"${cell}"\n`).join('');
  const folder = folderWith(Object.fromEntries(files.map((cells, i) => [`${i}.csv`, content(cells)])));
  const { value, warnings } = withWarnings(() => sc.csvFile(folder, { inferSchema: true, ...options }).collect());
  return { values: value.map(row => row.x), warning: warnings.join() };
}

test('inferSchema leaves as text what is in doubt, and says why', () => {
  for (const [files, reason, separator] of [
    [[['12E3', '45E007']], /may be a code/],
    [[['1.5', '7E999']], /cannot hold '7E999'/],
    [[['1.5', '1e-999']], /cannot hold/],
    [[['12345678901234567.89']], /cannot hold/],
    [[['14', '2,3', '7,10']], /may be a list/],
    [[['14', '2,3', '7,10']], /may be a list/, '\t'],
    [[['1,250']], /could be two numbers/],
    [[['1.250']], /could be two numbers/, ';'],
    [[['1.5'], ['1,5']], /disagree on the decimal mark/, '\t'],
    [[['25/03/2024'], ['03/25/2024']], /disagree on the order/],
    [[['1,5', '2,5', 'NA']], /'NA' cannot be read.*nullValue/, ';'],
    [[['1.5', '$2.50']], /'\$2.50' cannot be read.*currency/],
    [[['1.5', '($2.50)']], /cannot be read.*currency/],
    [[['1.5', '(1,234.50)']], /'\(1,234.50\)' cannot be read.*accountants/],
    [[['1.234,50-', '20,00']], /'1.234,50-' cannot be read.*accountants/, ';'],
    [[['12.50 CR', '3.00 DR']], /cannot be read.*accountants/],
    [[['(1)', '(2)']], /^$/],
    [[['1.5', '2.5', 'ten']], /'ten' cannot be read.*Convert the column yourself.*badRecords/],
    [[['Nan', 'Inf']], /^$/],
  ]) {
    const { values, warning } = inferred(files, {}, separator);
    assert.deepEqual(values, files.flat());
    assert.match(warning, reason);
  }
});

test('inferSchema reads a column one way, which any row of any file may settle', () => {
  for (const [files, values, separator, options] of [
    [[['1.250'], ['2.500,75']], [1250, 2500.75], '\t'],
    [
      [['1,250'], ['0.5']],
      [1250, 0.5],
    ],
    [[['1.250']], [1.25]],
    [[['1,50', '10,05']], [1.5, 10.05]],
    [[['1,5']], [1.5], ',', { decimal: ',' }],
    [[['1,250']], [1.25], ',', { decimal: ',' }],
    [[['1e6', '2.5', 'NaN']], [1e6, 2.5, NaN]],
    [[['-nan', '2.5', '+NaN', '-inf']], [NaN, 2.5, NaN, -Infinity]],
    [[['3.333333333333333148e-01']], [1 / 3]],
    [[['NA', '-', ' 1']], [null, null, 1], ',', { nullValue: ['NA', '-'] }],
  ]) {
    assert.deepEqual(inferred(files, options, separator), { values, warning: '' });
  }
  const days = inferred([Array(600).fill('02/03/2024'), ['20/03/2024']]).values;
  assert.deepEqual(days[0], new Date('2024-03-02'));
});

test('a schema takes no spelling from a file with another separator', () => {
  const folder = folderWith({ 'a.csv': 'd;x\n1;1,5\n', 'b.csv': 'd,x\n2,1.234\n' });
  const rows = sc.csvFile(folder, { schema: { x: 'number' } });
  assert.deepEqual(rows.map(row => row.x).collect(), [1.5, 1.234]);
});

test('a schema takes the spelling from other files where the first rows of one do not show it', () => {
  const options = { inferSchema: false, schema: { x: 'number' } };
  assert.deepEqual(inferred([['1.250'], ['2.500,75']], options, '\t').values, [1250, 2500.75]);
  assert.throws(() => columnOf('date', ['25/03/2024', '03/25/2024']), { hint: /dateOrder/ });
});

test('dateFormat reads dates by a pattern', () => {
  for (const [dateFormat, cell, expected] of [
    ['d/M/yy', '2/3/24', '2024-03-02'],
    ['d/M/yy', '2024-03-02', '2024-03-02'],
    ['yyyyMMdd', '20240302', '2024-03-02'],
    ['MMM yyyy', 'Mar 2024', '2024-03-01'],
    ["EEE M.d.yy 'at' h:mm a", 'Sat 3.2.24 at 1:05 PM', '2024-03-02T13:05Z'],
    ['dd/MMM/yyyy:HH:mm:ss.SSS Z', '02/Mar/2024:14:05:00.250 +0100', '2024-03-02T13:05:00.25Z'],
  ]) {
    assert.deepEqual(inferred([[cell]], { dateFormat }).values, [new Date(expected)], dateFormat);
  }
  assert.throws(() => columnOf('date', ['30/2/24'], { dateFormat: 'd/M/yy' }), { code: 'BAD_RECORD' });
  for (const dateFormat of ['dd/mm/yyyy', '%d/%m/%Y', 'YYYY-MM-DD', 7])
    assert.throws(() => sc.csvFile('a.csv', { dateFormat }), /dateFormat must be a pattern/);
});

test('nullValue applies to text columns, in compiled loops too', () => {
  const path = fileWith('a.csv', `a,b\n${`${'x,y\n'.repeat(20)}é,NA\n–,\nx,y\n`.repeat(20)}`);
  const { sc: optimized, records } = optimizingContext();
  for (const context of [sc, optimized]) {
    const nullValue = ['NA', '–'];
    const pairs = context.csvFile(path, { nullValue }).map(row => [row.a, row.b]);
    const arrays = context.csvFile(path, { nullValue, header: false, skipLines: 1 }).map(row => [row[0], row[1]]);
    for (const rows of [pairs, arrays])
      assert.deepEqual(rows.collect().slice(-3), [
        ['é', null],
        [null, ''],
        ['x', 'y'],
      ]);
  }
  assert.ok(records()[0] > 0);
});

test('inference warns of files that spell one column differently', () => {
  const read = (files, options) =>
    withWarnings(() => sc.csvFile(folderWith(files), { inferSchema: true, ...options }).collect());
  const files = { 'a.csv': 'Price\n1\n', 'b.csv': 'price\n2\n' };
  assert.match(read(files).warnings.join(), /has the column 'Price' and another has 'price'/);
  for (const options of [{ columns: ['price'] }, { schema: { price: 'number' } }]) {
    assert.deepEqual(read(files, options), { value: [{ price: 1 }, { price: 2 }], warnings: [] });
  }
  assert.deepEqual(read({ 'a.csv': 'x,X\n1,2\n', 'b.csv': 'x,X\n1,2\n' }).warnings, []);
});

test('an inferred column without values is null in compiled code too', () => {
  const { sc, records } = optimizingContext();
  const rows = sc.csvFile(fileWith('a.csv', `n,none\n${'1,\n'.repeat(50)}`), { inferSchema: true });
  assert.equal(rows.filter(row => row.none === null).count(), 50);
  assert.ok(records()[0] > 40);
  assert.deepEqual(rows.cache().collect().at(-1), { n: 1, none: null });
});
