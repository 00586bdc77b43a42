import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { log } from '../../src/core/support/log.ts';
import { redact } from '../../src/core/support/secrets.ts';
import { preview, previewData } from '../../src/core/support/text.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';

const sc = testContext();
const folder = temporaryFolder();
const URLS = ['https://ada:hunter2@a.test/x', 'https://a.test/x?page=1&api_key=hunter2'];
const file = join(folder, 'urls.txt');
writeFileSync(file, `${URLS.join('\n')}\n`.repeat(3));

function assertHidden(text) {
  assert.match(text, /\*{5}/);
  assert.doesNotMatch(text, /.{0,80}hunt.{0,20}/);
}

test('each form of secret in a URL is hidden, and the rest stays', () => {
  const forms = [
    'postgres://ada:_@db.test:5432/shop',
    'redis://:_@db.test',
    'https://_@a.test/repo.git',
    'https://a.test/?X-Amz-Signature=_&b=1',
    'https://a.test/#access_token=_',
    'https://a.test/?next=https://b.test/?token=_',
    'jdbc:sqlserver://db.test;user=ada;password=_',
    'GET /v1?apiKey=_ HTTP/1.1',
    'https://a.test/?next=%2Fx%3Fa%3D1%26token%3D_%26b%3D2&c=3',
  ];
  for (const form of forms) {
    const spell = secret => form.replace(/(?<=[:=/]|%3D)_/, secret);
    assert.equal(redact(spell('hunter2')), spell('*****'));
  }
  assert.equal(redact('at https://ada:open sesame 2@a.test/x now'), 'at https://ada:*****@a.test/x now');
  const harmless = ['http://a.test:80?to=a@b.test', 'http://[::1]:80/@ada', 'abfs://box@a.test/x', 'a.test/?sort=key'];
  harmless.push('https://a.test/?max_tokens=5&tokenizer=bpe', 'http://a.test|7|ada@b.test', 'http://a.test;ada@b.test');
  harmless.push('http://a.test: ask ada@b.test', 'hdfs://head:8020 refused ada@REALM');
  for (const url of harmless) assert.equal(redact(url), url);
});

test('a secret is hidden wherever a preview is cut, and in a URL object', () => {
  for (let length = 10; length < 50; length++)
    assert.doesNotMatch(preview(URLS, length) + preview(URLS[0], length), /hu/);
  for (const url of URLS) assertHidden(preview({ url: new URL(url) }, 1000));
  assert.match(previewData(URLS), /hunter2/);
});

test('errors and warnings hide the secrets of elements, input lines and messages', () => {
  const fail = url => {
    throw new Error(`Cannot get ${url}`, { cause: new Error(url) });
  };
  for (const url of URLS) {
    const lines = sc.textFile(file).filter(line => line === url);
    for (const rdd of [lines.map(fail), lines.map(async each => fail(each)), lines.map(each => fail(new URL(each)))]) {
      assert.throws(
        () => rdd.count(),
        error => assertHidden(inspect(error, { depth: null })) ?? true,
      );
    }
    assertHidden(withWarnings(() => log.warn('Test', url)).warnings.join());
  }
});

test('the cause of an error keeps its fields, and is printed only if they hold no secret', () => {
  const errorWith = url => {
    try {
      sc.range(1).foreach(() => {
        throw Object.assign(new Error('HTTP 500'), { request: { url } });
      });
    } catch (error) {
      return error;
    }
  };
  // These are the options with which Node prints an uncaught error.
  const printed = error => inspect(error, { depth: 5, customInspect: false });
  for (const url of [...URLS, new URL(URLS[1])]) {
    const error = errorWith(url);
    assert.equal(String(error.cause.request.url), String(url));
    assert.doesNotMatch(printed(error) + inspect(error, { depth: null }), /hunt/);
  }
  assert.match(printed(errorWith('https://a.test/public')), /url: 'https:\/\/a\.test\/public'/);
});

test('traces, saved pages and plans hide secrets, and the results keep them', () => {
  const counts = sc
    .textFile(file, 4)
    .setName(URLS[0])
    .filter(url => url !== 'https://a.test/?token=hunter2')
    .map(url => [url, { [url]: new URL(url), long: `${'x '.repeat(100)}${url}` }])
    .reduceByKey(first => first);
  sc.setJobDescription(URLS[1]);
  const trace = counts.trace();
  const saved = ['trace.html', 'trace.json'].map(name => {
    trace.save(join(folder, name));
    return readFileSync(join(folder, name), 'utf8');
  });
  const texts = [String(trace), inspect(trace.events, { depth: null, maxArrayLength: null }), ...saved];
  texts.push(counts.toDebugString(), sc.history.jobs.at(-1).description);
  texts.push(String(sc.textFile(file, 4).explain({ lines: true })));
  for (const text of texts) assertHidden(text);
  assert.deepEqual(counts.keys().collect().sort(), URLS.toSorted());
});

test('the keys of shared links and web APIs are hidden, and a line number after them stays', () => {
  const key = 'hunter2'.repeat(4);
  for (const name of ['$$app_token', 'rlkey', 'resourcekey', 'code']) {
    const place = `${redact(`https://a.test/a.csv?${name}=${key}`)}:12`;
    assert.equal(redact(place), `https://a.test/a.csv?${name}=*****:12`);
  }
  assert.equal(redact('https://a.test/?code=US&$limit=5'), 'https://a.test/?code=US&$limit=5');
});
