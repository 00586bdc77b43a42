// HDFS as it is deployed: behind gateways, in old versions, and with parts that fail.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { after, test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { makeSplit } from '../../src/core/io/splits.ts';
import { Configuration } from '../../src/core/support/configuration.ts';
import { fileSystemFor } from '../../src/io/file-systems.ts';
import { permissionsOf } from '../../src/io/hdfs/permissions.ts';
import { committerFor } from '../../src/io/output/committers.ts';
import { storedBytes } from '../../src/io/split-bytes.ts';
import { testContext, withWarnings } from '../support/context.ts';

const server = new Worker(new URL('./small-webhdfs.mjs', import.meta.url), { execArgv: [] });
const root = `webhdfs://127.0.0.1:${(await once(server, 'message'))[0]}`;
after(() => server.terminate());

const sc = testContext({ 'spark.hadoop.fs.permissions.umask-mode': '077', 'spark.files.ignoreMissingFiles': true });
const fs = fileSystemFor(root, new Configuration());
const LINES = Array.from({ length: 30_000 }, (_, i) => `line ${i} of a file that takes more than one chunk`);

for (const [kind, title] of [
  ['old', 'a server without LISTSTATUS_BATCH'],
  ['httpfs', 'a gateway that sends the data itself'],
  ['dead-node', 'a cluster with a dead DataNode'],
  ['lost-reply', 'a network that loses the replies to CREATE and RENAME'],
]) {
  test(`a save is whole, and can be read, with ${title}`, () => {
    sc.parallelize(LINES, 2).saveAsTextFile(`${root}/${kind}/out`);
    assert.deepEqual(sc.textFile(`${root}/${kind}/out`, 2).glom().collect().flat(), LINES);
    assert.deepEqual(
      fs.list(`${root}/${kind}`).map(({ path }) => path),
      [`${root}/${kind}/out`],
    );
  });
}

test('a rename of what is not there fails, though replies get lost', () => {
  assert.throws(() => fs.rename(`${root}/lost-reply/none`, `${root}/lost-reply/other`), { code: 'PATH_NOT_FOUND' });
});

test('saves apply the umask', () => {
  sc.range(0, 1, 1, 1).saveAsTextFile(`${root}/private/secrets`);
  const permissions = new Set(fs.list(`${root}/permissions`).map(({ path }) => path.split('/').at(-1)));
  assert.deepEqual(
    new Set([...permissions].filter(line => / (secrets|part-00000|_SUCCESS)$/.test(line))),
    new Set(['700 secrets', '600 part-00000', '600 _SUCCESS']),
  );
});

test('an overwrite keeps the mode and the group, and stages private data privately', () => {
  const own = testContext({ 'spark.tsshell.backend': 'inline' });
  const access = fs.accessControl();
  const [folder, file] = [`${root}/kept/out`, `${root}/kept/one.txt`];
  own.range(0, 2, 1, 2).saveAsTextFile(folder);
  own.range(0, 2, 1, 2).saveAsTextFile(file, { singleFile: true });
  access.setMode(folder, 0o750);
  access.setMode(`${folder}/part-00001`, 0o640);
  access.setMode(file, 0o600);
  access.setOwner(file, { uid: 'ada', gid: 'staff' });

  const job = { target: folder, staging: `${root}/kept/._temporary-1`, overwrite: true, conf: {} };
  committerFor(job).setupJob();
  assert.equal(access.permissionsOf(job.staging).mode, 0o700);

  own.range(0, 3, 1, 3).saveAsTextFile(folder, { mode: 'overwrite' });
  assert.deepEqual(
    [folder, `${folder}/part-00000`, `${folder}/part-00002`].map(path => access.permissionsOf(path).mode),
    [0o750, 0o640, 0o640],
  );
  const { warnings } = withWarnings(() => own.range(1).saveAsTextFile(file, { singleFile: true, mode: 'overwrite' }));
  assert.deepEqual(access.permissionsOf(file), { uid: 'me', gid: 'staff', mode: 0o600, acl: undefined });
  assert.match(warnings.join(), /one\.txt now has a different owner/);
});

test('a umask is octal or symbolic', () => {
  const of = umask => permissionsOf('directory', new Configuration({ 'fs.permissions.umask-mode': umask })).permission;
  assert.deepEqual(['027', '0002', 'u=rwx,g=rx,o=', 'a=r,u+wx'].map(of), ['750', '775', '750', '744']);
  assert.equal(permissionsOf('file', new Configuration()).permission, '644');
  assert.throws(() => of('private'), /umask-mode is .private., which is no umask/);
});

test('a file that vanishes before its blocks are found is a missing file', () => {
  for (const name of ['staying', 'vanishing']) {
    const sink = fs.create(`${root}/busy/${name}`);
    sink.write(Buffer.from(name));
    sink.close();
  }
  assert.deepEqual(sc.textFile(`${root}/busy`, 1).collect(), ['staying']);
});

test('a gateway that wants a password is not taken for Kerberos', () => {
  assert.throws(() => fs.status(`${root}/knox`), { code: 'PERMISSION_DENIED', message: /BASIC/, hint: /gateway/ });
});

function write(path, content) {
  fs.delete(path);
  const sink = fs.create(path);
  sink.write(Buffer.from(content));
  sink.close();
}

test('a file that was overwritten fails the job, and one that has grown is read as it was listed', async () => {
  const path = `${root}/logs/a.txt`;
  write(path, 'a\nb');
  const lines = sc.textFile(path, 2);
  lines.count();
  await fetch(`${root.replace('webhdfs', 'http')}/webhdfs/v1/logs/a.txt?op=APPEND`, { method: 'POST', body: 'c\nd' });
  assert.deepEqual(withWarnings(() => lines.collect()).value, ['a', 'b']);
  for (const content of ['x\ny', 'x\ny\nz']) {
    write(path, content);
    assert.throws(() => lines.count(), /a\.txt has changed since it was listed/);
  }
});

test('a file that is overwritten while it is read fails its reader', () => {
  const path = `${root}/logs/b.txt`;
  write(path, 'old');
  const source = storedBytes(makeSplit(fs.status(path), 0, 3, []), new Configuration()).open(0);
  source.read(Buffer.alloc(1));
  write(path, 'new');
  assert.throws(() => source.close(), { code: 'FILE_CHANGED' });
});

test('a read of Parquet asks only for the bytes that it needs', () => {
  const path = `${root}/tables/wide`;
  const rows = sc.range(0, 30_000, 1, 1).map(n => ({ a: n, b: n / 7, c: n / 11, d: n / 13, e: n / 17 }));
  rows.saveAsParquetFile(path, { compression: 'none' });
  const sent = () => fs.status(`${root}/bytes-sent`).length;
  const before = sent();
  assert.equal(sc.parquetFile(path, { columns: ['a'], minPartitions: 1 }).count(), 30_000);
  assert.ok(sent() - before < fs.list(path).at(-1).length / 2);
});

test('a user id without a name is told to set one', { skip: 'HADOOP_USER_NAME' in process.env }, t => {
  t.mock.method(os, 'userInfo', () => assert.fail('no entry'));
  syncBuiltinESMExports();
  assert.throws(() => fs.status(`${root}/old`), { code: 'NO_USER_NAME', hint: /HADOOP_USER_NAME/ });
});
