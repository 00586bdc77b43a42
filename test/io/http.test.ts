import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { folderWith, tsshell } from '../support/command.ts';
import { testContext } from '../support/context.ts';
import { ROOT } from '../support/terminal.ts';

const lines = Array.from({ length: 10_000 }, (_, n) => `line ${n}`);
const text = `${lines.join('\n')}\n`;
const folder = folderWith({ 'a.txt': text, 'a.txt.gz': gzipSync(text), empty: '', 'a,b.csv': 'n\n1\nx\n' });
const server = spawn(process.execPath, [join(ROOT, 'test/io/faulty-http.mjs'), folder]);
after(() => server.kill());
const url = `http://127.0.0.1:${Number(await once(server.stdout, 'data'))}`;
const sc = testContext({ 'spark.hadoop.tsshell.http.retries': 2 });

test('a server with ranges gives splits, also after a redirection, a refusal or a broken connection', () => {
  for (const fault of ['sound', 'moved', 'busy', 'breaking']) {
    const rdd = sc.textFile(`${url}/${fault}/a.txt`, 3);
    assert.equal(rdd.getNumPartitions(), 3, fault);
    assert.deepEqual(rdd.collect(), lines, fault);
  }
  assert.deepEqual(sc.textFile(`${url}/sound/a.txt.gz?v=1*`).collect(), lines);
  assert.equal(sc.textFile(`${url}/sound/empty`).count(), 0);
});

test('a server without ranges gives one partition', () => {
  for (const fault of ['whole', 'chunked']) {
    assert.deepEqual(sc.textFile(`${url}/${fault}/a.txt`, 3).glom().collect(), [lines]);
  }
});

test('Parquet is read with ranges and without', () => {
  const rows = sc.range(0, 9, 1, 3).map(n => ({ n, text: lines[n] }));
  rows.saveAsParquetFile(join(folder, 'a.parquet'), { singleFile: true });
  for (const fault of ['sound', 'whole']) {
    assert.deepEqual(sc.parquetFile(`${url}/${fault}/a.parquet`).collect(), rows.collect());
  }
});

test('a file that changes while it is read is an error', () => {
  assert.throws(() => sc.textFile(`${url}/changing/a.txt`, 1).count(), /a\.txt: it has changed since it was listed/);
  assert.throws(() => sc.textFile(`${url}/replaced/a.txt`, 1).count(), /a\.txt: it has changed since it was listed/);
});

test('a change of the same length is noticed if the server sends neither an ETag nor a date', () => {
  for (const fault of ['untagged', 'whole', 'chunked']) {
    writeFileSync(join(folder, 'b.txt'), text);
    const rdd = sc.textFile(`${url}/${fault}/b.txt`, 3);
    assert.deepEqual(rdd.collect(), lines);
    writeFileSync(join(folder, 'b.txt'), text.replace('line 9000', 'LINE 9000'));
    assert.throws(() => rdd.count(), { code: 'FILE_CHANGED', hint: /download the file/ }, fault);
  }
});

test('a failure names the URL and the cause', () => {
  assert.throws(() => sc.textFile(`${url}/404/a`).count(), { code: 'PATH_NOT_FOUND' });
  assert.throws(() => sc.textFile(`${url}/403/a`).count(), { code: 'PERMISSION_DENIED', message: /a: .* HTTP 403\.$/ });
  assert.throws(() => sc.textFile(`${url}/500/a`).count(), /HTTP 500, in 3 tries/);
  assert.throws(() => sc.csvFile(`${url}/sound/a,b.csv`, { schema: { n: 'number' } }).count(), /a,b\.csv:3/);
  assert.throws(() => sc.range(1).saveAsTextFile(`${url}/sound/out`), /a URL can only be read/);
});

test('no view shows the password or the signature of a URL', () => {
  const program = `
    const url = "${url.replace('//', '//me:hunter2 hunter2@')}/sound/a.txt?X-Amz-Signature=hunter2";
    const rdd = sc.textFile(url);
    console.log(rdd.toDebugString(), rdd.splits(), rdd.explain(), rdd.why(line => line === "line 7"));
    for (const { partitions } of [rdd, rdd.union(rdd), sc.wholeTextFiles(url)])
      console.log(util.inspect(partitions, { depth: null }), JSON.stringify(partitions));
    const trace = rdd.trace();
    trace.save("trace.json");
    trace.save("trace.html");
    console.log(trace, fs.readFileSync("trace.json", "utf8"), fs.readFileSync("trace.html", "utf8"));
    rdd.map(line => line.a.b).count()`;
  const { stdout, stderr } = tsshell([join(folderWith({ 'a.ts': program }), 'a.ts')], {
    cwd: folder,
    maxBuffer: 2 ** 26,
  });
  assert.match(stderr, /TypeError.*a\.txt\?X-Amz-Signature=\*+/s);
  assert.doesNotMatch(stdout + stderr, /.{0,80}hunter2/);
});
