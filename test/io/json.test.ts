import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Configuration } from '../../src/core/support/configuration.ts';
import { JsonInputFormat } from '../../src/io/formats/json-input-format.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { fileWith, folderWith, readSplits, warningsOf } from '../support/input.ts';

const valuesOf = (content, options = {}, splitSize = Infinity) =>
  readSplits(new JsonInputFormat(options), fileWith('a.json', content), splitSize);

test('whole numbers past 2^53 become BigInts on request, wherever they stand in the line', () => {
  const property = fc.property(fc.bigInt(-(10n ** 25n), 10n ** 25n), fc.string(), (id, text) => {
    const line = `{"text":${JSON.stringify(text)},"ids":[${id}],"copy":"x ${id}","x":0.12345678901234568}`;
    const expected = {
      text,
      ids: [Number.isSafeInteger(Number(id)) ? Number(id) : id],
      copy: `x ${id}`,
      x: 0.12345678901234568,
    };
    assert.deepEqual(valuesOf(line, { bigInt: true }), [expected]);
  });
  fc.assert(property, { seed: 1 });
});

test('by default a whole number keeps its digits, and is a BigInt only if a double would change it', () => {
  const property = fc.property(fc.bigInt(-(10n ** 25n), 10n ** 25n), fc.string(), (id, text) => {
    const line = `{${JSON.stringify(`x${text}`)}: [ ${id} , {"__proto__":${id}}], "2":"\\\\", "s":"[${id}]"}`;
    const [row] = valuesOf(line);
    const [first, inner] = row[`x${text}`];
    assert.deepEqual([String(first), String(Object.values(inner)), row.s], [`${id}`, `${id}`, `[${id}]`]);
    const isExact = BigInt(Number(id)) === id;
    const isDouble = (isExact || Math.abs(Number(id)) > 2 ** 64) && String(Number(id)) === String(id);
    assert.equal(first, isDouble ? Number(id) : id);
  });
  warningsOf(() => {
    fc.assert(property, { seed: 1 });
    const edges = '[9007199254740992, 9007199254740993, 1152921504606846976, 1152921504606847000, 1e21]';
    assert.deepEqual(valuesOf(edges, { multiLine: true }), [2 ** 53, 2n ** 53n + 1n, 2n ** 60n, 2n ** 60n + 24n, 1e21]);
  });
  assert.deepEqual(valuesOf('{"a":9007199254740993,"b":NaN}', { bigInt: false }), [{ a: 2 ** 53, b: Number.NaN }]);
});

test('a long whole number keeps its digits when it is written with a fraction of zeros', () => {
  const lines = '1234567890123456789.0\n[-1234567890123456789.000]\n9007199254740994.0\n1234567890123456789.01';
  warningsOf(() =>
    assert.deepEqual(valuesOf(lines), [
      1234567890123456789n,
      [-1234567890123456789n],
      2 ** 53 + 2,
      1234567890123456800,
    ]),
  );
});

test('nesting past the limit is a bad record, and brackets in strings do not count', () => {
  const nested = depth => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
  assert.equal(JSON.stringify(valuesOf(nested(1000))[0]), nested(1000));
  for (const multiLine of [false, true]) {
    assert.throws(
      () => valuesOf(nested(1001), { multiLine }),
      /a\.json:1 is nested deeper than the limit of 1,000 levels/,
    );
  }
  const shallow = { text: '\\"['.repeat(2000), list: Array(2000).fill([]) };
  assert.deepEqual(valuesOf(`${nested(1001)}\n${JSON.stringify(shallow)}`, { badRecords: 'skip' }), [shallow]);
});

test('a BigInt brings one warning, and other long numbers none', () => {
  const lossy = '{"id":1234567890123456789}\n-9007199254740993\n';
  assert.match(warningsOf(() => valuesOf(lossy)).join('\n'), /^\S*a\.json has whole numbers.*bigInt: true[^\n]*$/);
  assert.deepEqual(
    warningsOf(() => valuesOf(lossy, { bigInt: false })),
    [],
  );
  assert.deepEqual(
    warningsOf(() => valuesOf('{"a":"1234567890123456789","b":100000000000000000000,"c":1234567890123456789.5}')),
    [],
  );
});

test("Python's NaN and Infinity are numbers, and nothing else is let through with them", () => {
  assert.deepEqual(valuesOf('{"a": [NaN, -Infinity], "s": "NaN, \\"NaN]"}\nInfinity'), [
    { a: [Number.NaN, -Infinity], s: 'NaN, "NaN]' },
    Infinity,
  ]);
  for (const line of ['{NaN: 1}', '[NaN,]', '[xNaN]', '[1NaN]', 'nan', '[01234567890123456789]']) {
    assert.throws(() => valuesOf(line, { bigInt: true }), /a\.json:1 is not JSON/);
  }
});

test('a document gives the items of its array, or else its one value, however it is laid out', () => {
  const property = fc.property(fc.oneof(fc.jsonValue(), fc.array(fc.jsonValue())), fc.nat(2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    const parsed = JSON.parse(text);
    assert.deepEqual(
      valuesOf(`\ufeff ${text}\r\n`, { multiLine: true, bigInt: false }),
      Array.isArray(parsed) ? parsed : [parsed],
    );
  });
  warningsOf(() => fc.assert(property, { seed: 1, numRuns: 200 }));
});

test('an array is streamed, so it may be longer than any line', () => {
  const path = fileWith('a.json', JSON.stringify(Array(5000).fill({ a: 'x,y' })));
  const limit = { 'mapreduce.input.linerecordreader.line.maxlength': 100 };
  assert.equal(readSplits(new JsonInputFormat({ multiLine: true }), path, Infinity, limit).length, 5000);
});

test('a fault in a document is named by its line', () => {
  const document = '[\n  {"n": 1},\n  {"n": oops},\n  {"n": 3}\n]';
  assert.throws(() => valuesOf(document, { multiLine: true }), /a\.json:3 is not JSON/);
  assert.deepEqual(valuesOf(document, { multiLine: true, badRecords: 'skip' }), [{ n: 1 }, { n: 3 }]);
  for (const cut of ['[1, 2', '[1,', '[{"a": "]', '[']) {
    assert.throws(() => valuesOf(cut, { multiLine: true, badRecords: 'skip' }), /ends before its array does/);
  }
  assert.throws(() => valuesOf('[1]\n[2]', { multiLine: true }), /goes on after the end of its array/);
});

test('a document that is read as lines leads to multiLine', () => {
  assert.match(
    warningsOf(() => valuesOf('\n[{"n":1},{"n":2}]\n', {}, 5))[0],
    /a\.json is a single JSON array.*multiLine/,
  );
  assert.deepEqual(
    warningsOf(() => valuesOf('[1]\n[2]\n', {}, 2)),
    [],
  );
  assert.throws(() => valuesOf('{\n"n": 1\n}'), { hint: /multiLine: true/ });
});

test('the order of the keys is known', () => {
  const path = fileWith('a.json', '{"land": {"x": "\\":"}, "2021": ["y"], "2020": 2}');
  assert.deepEqual(new JsonInputFormat({}).columnNames(path, new Configuration()), ['land', '2021', '2020']);
});

test('a folder of files with long ids brings one warning', () => {
  const sc = testContext({ 'spark.tsshell.backend': 'inline' });
  const line = '1234567890123456789\n';
  const ids = sc.jsonFile(folderWith({ 'a.json': line, 'b.json': line, 'c.json': line }));
  const { value, warnings } = withWarnings(() => ids.collect());
  assert.deepEqual(value, Array(3).fill(1234567890123456789n));
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /[abc]\.json has whole numbers past/);
});

test("jq's indented values are read once each, wherever the splits are cut", () => {
  const property = fc.property(
    fc.array(fc.jsonValue(), { minLength: 2 }),
    fc.integer({ min: 1, max: 60 }),
    fc.constantFrom(2, '\t'),
    (values, splitSize, indent) => {
      const texts = values.map(value => JSON.stringify(value, null, indent));
      assert.deepEqual(
        valuesOf(`${texts.join('\n')}\n`, { bigInt: false }, splitSize * 3),
        texts.map(text => JSON.parse(text)),
      );
    },
  );
  warningsOf(() => fc.assert(property, { seed: 1, numRuns: 60 }));
  const objects = '{\r\n  "a": [\r\n    1\r\n  ]\r\n}\r\n\r\n{\r\n  "a": "},"\r\n}';
  for (let size = 1; size < objects.length; size++)
    assert.deepEqual(valuesOf(objects, {}, size), [{ a: [1] }, { a: '},' }]);
  assert.deepEqual(valuesOf(objects, { multiLine: true }), [{ a: [1] }, { a: '},' }]);
});

test('a bad indented value is named by its first line, and the others are kept', () => {
  const text = '{\n  "n": 1\n}\n{\n  "n": 2,\n{\n  "n": 3\n}\n';
  assert.throws(() => valuesOf(text), /a\.json:4 is not JSON/);
  assert.deepEqual(valuesOf(text, { badRecords: 'skip' }, 7), [{ n: 1 }, { n: 3 }]);
  assert.throws(() => valuesOf('[\n  1,\n  2\n]\n'), { hint: /multiLine: true/ });
  assert.deepEqual(valuesOf('1\n  2\n  3\n', {}, 2), [1, 2, 3]);
});
