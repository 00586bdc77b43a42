// The timers here are due in ten minutes, so a test that waited for one would never end.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:http2';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../../src/base/installation.ts';
import { importModule } from '../../src/closure/modules.ts';
import { temporaryFolder, testContext } from '../support/context.ts';

const folder = temporaryFolder();
mkdirSync(join(folder, 'node_modules/batches'), { recursive: true });
writeFileSync(
  join(folder, 'node_modules/batches/index.js'),
  `const fs = require('node:fs');
   const LONG = 600_000;
   const queues = new Map();
   const START = {
     timeout: (rows, file) => setTimeout(() => fs.promises.appendFile(file, rows.splice(0).join('')), LONG),
     interval: (rows, file) => setInterval(() => rows.length && fs.appendFileSync(file, rows.splice(0).join('')), LONG),
     exit: (rows, file) => process.on('exit', () => fs.appendFileSync(file, rows.join(''))),
     beforeExit: (rows, file) => process.once('beforeExit', () => fs.promises.appendFile(file, rows.join(''))),
     byAge: (rows, file, since = Date.now()) =>
       setInterval(() => Date.now() - since > 600 && rows.splice(0).length && fs.appendFileSync(file, String(Date.now())), 50),
   };
   exports.add = (kind, file, row) => {
     if (!queues.has(file)) START[kind](queues.set(file, []).get(file), file);
     queues.get(file).push(row);
   };
   exports.heartbeat = file => void setInterval(() => fs.promises.appendFile(file, '.'), LONG);`,
);
writeFileSync(join(folder, 'client.ts'), `export { add, heartbeat } from 'batches';`);
writeFileSync(
  join(folder, 'watchdog.ts'),
  `export const watchdog = setTimeout(() => { throw new Error('too slow') }, 600_000);
   export const twice = n => 2 * n;`,
);
const { add, heartbeat } = await importModule('./client.ts', folder);

const read = file => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const NO_WAIT = { 'spark.tsshell.async.maxWaitSeconds': '0' };

test("a client's last batch is sent when the context stops, and the time-out of a race never fires early", () => {
  const sc = testContext({}, 'local[1]');
  const rows = sc.range(0, 4, 1, 2);
  const files = [];
  for (const kind of ['timeout', 'interval', 'exit', 'beforeExit']) {
    const [plain, async] = ['plain', 'async'].map(how => join(folder, `${how}-${kind}`));
    rows.foreach(n => add(kind, plain, n));
    rows.foreach(async n => add(kind, async, n));
    files.push(plain, async);
  }
  const [early, slow] = [join(folder, 'early'), join(folder, 'slow')];
  const timeOut = () => new Promise(done => setTimeout(() => done(appendFileSync(early, 'x')), 600_000));
  assert.equal(rows.map(async n => Promise.race([sleep(1, n), timeOut()])).sum(), 6);
  rows.foreach(async () => Promise.race([sleep(300).then(() => appendFileSync(slow, 'x')), sleep(1)]));
  assert.equal(files.map(read).join(''), '');
  sc.stop();
  assert.deepEqual([...files, early, slow].map(read), [...files.map(() => '0123'), '', 'xxxx']);
});

test("a batch that waits for its age gets the true time, and a module's deadline does not fire early", async () => {
  const { twice, watchdog } = await importModule('./watchdog.ts', folder);
  clearTimeout(watchdog);
  const sc = testContext({}, 'local[1]');
  const file = join(folder, 'byAge');
  const start = Date.now();
  sc.range(0, 1, 1, 1).foreach(n => add('byAge', file, twice(n)));
  sc.stop();
  assert.ok(Number(read(file)) > start && Number(read(file)) <= Date.now(), read(file));
});

test('a thread that is killed with a stuck call sends its batch first', () => {
  const one = testContext(NO_WAIT, 'local[1]').range(0, 1, 1, 1);
  const file = join(folder, 'stuck');
  one.foreach(async n => add('interval', file, n));
  assert.throws(() => one.foreach(async () => new Promise(() => {})), { code: 'STUCK_PROMISE' });
  assert.equal(read(file), '0');
});

test('work that never ends, or that was killed with its executor, makes stop() throw', () => {
  const endless = testContext({}, 'local[1]');
  const file = join(folder, 'beats');
  endless.range(0, 1, 1, 1).foreach(() => heartbeat(file));
  assert.throws(() => endless.stop(), { code: 'UNFINISHED_WORK', hint: /unref/ });
  assert.equal(read(file), '...');

  const crashing = testContext({}, 'local[1]');
  crashing.range(0, 1, 1, 1).foreach(n => add('timeout', file, n));
  assert.throws(() => crashing.range(0, 1, 1, 1).foreach(() => process.exit(1)));
  assert.throws(() => crashing.stop(), { code: 'UNFINISHED_WORK', message: /was killed/ });
});

test('an idle HTTP/2 session is no unanswered query', async t => {
  const server = createServer((_, response) => response.end()).on('sessionError', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const sc = testContext(NO_WAIT, 'local[1]');
  await sc.range(0, 1, 1, 1).async.foreach(async () => {
    await once(connect(url).request().resume(), 'close');
  });
  assert.doesNotThrow(() => sc.stop());
});

test('a program whose last batch fails ends with status 1', () => {
  const code = `import { add } from './client.ts'; sc.range(0, 1, 1, 1).foreach(n => add('timeout', 'no/folder', n))`;
  const args = [packageFile('bin', 'tsshell.js'), '--master', 'local[1]', '-e', code];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  assert.match(stderr, /^Error: Work that a task started and did not await failed with Error: ENOENT/m);
  assert.equal(status, 1);
});
