import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { pbkdf2 } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzip } from 'node:zlib';
import { importModule } from '../../src/closure/modules.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';

const folder = temporaryFolder();
/** One element, on an executor of its own, so that tests which mostly wait can run at the same time. */
const oneElement = () => testContext({}, 'local[1]').range(0, 1, 1, 1);

// A database with a slow answer, and a library that keeps a connection to it, with a timer to close it when idle.
const server = createServer(socket =>
  socket.on('data', () => setTimeout(() => socket.write('.'), 400)).on('error', () => {}),
);
await once(server.listen(0, '127.0.0.1').unref(), 'listening');
after(() => server.close());
const { port } = server.address();
mkdirSync(join(folder, 'node_modules/pool'), { recursive: true });
writeFileSync(join(folder, 'node_modules/pool/index.js'), 'exports.whenIdle = close => setTimeout(close, 600_000)');
writeFileSync(
  join(folder, 'db.ts'),
  `import { connect } from 'node:net';
   import { whenIdle } from 'pool';
   let socket: any;
   export function query(onAnswer: () => void) {
     socket ??= connect(${port}, '127.0.0.1');
     whenIdle(() => socket.end());
     socket.once('data', onAnswer).write('?');
   }
   export const never = () => new Promise(() => {});`,
);
const { query, never } = await importModule('./db.ts', folder);

describe('work that takes a while', { concurrency: true }, () => {
  test('an async function is waited for as a plain one is: timers, commands and pooled connections', async () => {
    const one = oneElement();
    const done = one.context.longAccumulator();
    await one.async.foreach(async () => void setTimeout(() => setTimeout(() => done.add(1), 300), 300));
    await one.async.foreach(async () => void exec('sleep 0.4', () => done.add(10)));
    for (const _ of ['a new connection', 'a kept one']) await one.async.foreach(async () => query(() => done.add(100)));
    assert.equal(done.value, 211);
    await one.async.foreach(async () => pbkdf2('a', 'b', 50_000, 8, 'sha256', () => done.add(1000)));
    await one.async.foreach(async () => gzip(Buffer.alloc(2 ** 22), () => done.add(1000)));
    assert.equal(done.value, 2211, 'work that Node does not list, beside an idle connection');
    const careless = async () => query(() => JSON.parse('{'));
    await assert.rejects(one.async.foreach(careless), /did not await failed with SyntaxError/);
  });

  test('an interval that clears itself is waited for, even after five quiet seconds', async () => {
    const one = oneElement();
    const ticks = one.context.longAccumulator();
    await one.async.foreach(() => {
      let left = 6;
      const timer = setInterval(() => {
        ticks.add(1);
        if (--left === 0) clearInterval(timer);
      }, 900);
    });
    assert.equal(ticks.value, 6);
  });

  test('a timer that is too far off fails its task at once', async () => {
    const one = oneElement();
    const expected = { code: 'UNFINISHED_WORK', message: /a timer of 600000 ms/ };
    await assert.rejects(
      one.async.foreach(() => void setTimeout(() => {}, 600_000)),
      expected,
    );
    await assert.rejects(
      one.async.foreach(async () => void setTimeout(() => {}, 600_000)),
      expected,
    );
    assert.equal(await one.map(async n => n).async.count(), 1);
  });

  test('the time-out of a race that has ended neither delays nor fails its task', async () => {
    const one = oneElement();
    const numbers = one.flatMap(() => Array.from({ length: 50 }, (_, n) => n));
    const timeOut = () => new Promise((_, reject) => setTimeout(() => reject(new Error('slow')), 600_000));
    assert.equal(await numbers.map(async n => Promise.race([sleep(2, n), timeOut()])).async.sum(), 1225);
    assert.equal(await numbers.map(async n => Promise.race([sleep(600_000), n])).async.sum(), 1225);
  });

  test('a promise that can never settle fails its task, which names the element', async () => {
    const one = oneElement();
    const stuck = one.flatMap(() => [1, 2, 3]).map(async n => (n === 2 ? never() : n));
    await assert.rejects(stuck.async.count(), { code: 'STUCK_PROMISE', message: /in: +map at .*\n +element: 2/ });
    assert.equal(await one.map(async n => n).async.count(), 1);
  });

  test('so does one in the finally block of a generator', async () => {
    const stuck = oneElement().mapPartitions(async function* () {
      try {
        yield* [1, 2];
      } finally {
        await new Promise(() => {});
      }
    });
    await assert.rejects(stuck.async.take(1), { code: 'STUCK_PROMISE' });
  });

  test('a promise that waits for an unreferenced timer is not taken for stuck', async () => {
    const slow = oneElement().map(async () => (await once(AbortSignal.timeout(3000), 'abort')).length);
    assert.deepEqual(await slow.async.collect(), [1]);
  });

  test('nor is one that waits for an element which is slow to come', async () => {
    const batch = { release: undefined };
    const paired = oneElement()
      .flatMap(function* () {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        yield 1;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
        yield 2;
      })
      .map(async n =>
        n === 1 ? await new Promise(resolve => Object.assign(batch, { release: resolve })) : (batch.release(n) ?? n),
      );
    assert.deepEqual(await paired.async.collect(), [2, 2]);
  });
});

test('a late error does not fail the next job, and is thrown when the context stops', () => {
  const one = oneElement();
  const marker = join(folder, 'the next job runs');
  const inNextJob = body => () => {
    const timer = setInterval(() => {
      if (!existsSync(marker)) return;
      clearInterval(timer);
      rmSync(marker);
      body();
    }, 5).unref();
  };
  const reject = inNextJob(() => sleep(1).then(() => Promise.reject(new Error('late'))));
  const raise = inNextJob(() => JSON.parse('late'));
  const untilItHasFailed = async () => {
    writeFileSync(marker, '');
    while (existsSync(marker)) await sleep(5);
    await sleep(50);
  };
  const jobs = [
    [f => f, () => void untilItHasFailed()],
    [f => async () => f(), async () => untilItHasFailed()],
  ];
  for (const [wrap, innocent] of jobs) {
    for (const leave of [reject, raise]) {
      one.foreach(wrap(leave));
      assert.match(withWarnings(() => one.foreach(innocent)).warnings.join(), /an earlier task .* failed with .*late/);
    }
  }
  assert.throws(() => one.context.stop(), /did not await failed with .*late/);
});

test('the cause of a failed job is the error that was thrown, with its class and fields', () => {
  class HttpError extends RangeError {
    constructor(status, options) {
      super('slow down', options);
      Object.assign(this, { status, code: 'RATE', headers: new Map([['retry-after', 3]]), retry() {} });
    }
  }
  const one = oneElement();
  const causeOf = f => {
    try {
      one.foreach(f);
    } catch (error) {
      return error.cause;
    }
    assert.fail('The job did not fail.');
  };
  const everyWay = f => [f, async () => f(), () => void setTimeout(f), async () => void setTimeout(f)].map(causeOf);

  for (const cause of everyWay(() => {
    throw new HttpError(429, { cause: Object.assign(new TypeError('reset'), { socket: new WeakRef({}), errno: 7 }) });
  })) {
    assert.equal(cause.constructor, HttpError);
    assert.deepEqual({ ...cause }, { status: 429, code: 'RATE', headers: new Map([['retry-after', 3]]) });
    assert.deepEqual(
      [cause.message, cause.cause.constructor, { ...cause.cause }],
      ['slow down', TypeError, { errno: 7 }],
    );
  }
  for (const cause of everyWay(() => connect(-1))) assert.equal(cause.code, 'ERR_SOCKET_BAD_PORT');
  for (const cause of everyWay(() => {
    throw { status: 404 };
  })) {
    assert.deepEqual(cause, { status: 404 });
  }

  const { value: unseen, warnings } = withWarnings(() =>
    causeOf(() => {
      class Local extends TypeError {
        #id = 1;
        id = this.#id;
        get name() {
          return 'Local';
        }
      }
      throw new Local('mine');
    }),
  );
  assert.deepEqual([unseen.constructor, unseen.name, unseen.id, warnings], [TypeError, 'Local', 1, []]);
});
