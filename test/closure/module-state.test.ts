// The program changes its own modules, and an imported helper must give in a task what it gives on the driver.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, PLAIN_ENV } from '../support/command.ts';
import { ROOT } from '../support/terminal.ts';

const START = `import { SparkContext } from 'tsshell'; import * as m from './m.mjs';
const sc = new SparkContext({ master: 'local[1]' });
const inTask = f => { try { return sc.range(1, 2).map(f).first(); } catch (error) { return error.message; } };
const show = (...values) => console.log(JSON.stringify(values));
`;
const LIBRARY = {
  'node_modules/lib/package.json': '{ "type": "module", "main": "index.js" }',
  'node_modules/lib/index.js': `let made = 0;
    export class Pool { #open = true; isOpen() { return this.#open } constructor(url) { this.url = url; this.id = process.pid + ':' + ++made } }
    export class Logger { #level = 'info'; options = { color: false }; lines = 0; get level() { return this.#level } set level(to) { this.#level = to } log() { return ++this.lines } }
    export class Lru { #map = new Map(); get size() { return this.#map.size } get(k) { return this.#map.get(k) } has(k) { return this.#map.has(k) }
      set(k, v) { this.#map.set(k, v) } delete(k) { this.#map.delete(k) } entries() { return [...this.#map].reverse() } [Symbol.iterator]() { return this.entries().values() } }
    export class Big { constructor(n) { this.n = n } }
    export class Schema { constructor(check) { this.checks = [{ run: x => check(x) }] } parse(x) { return this.checks[0].run(x) } }`,
};

/** Returns what each call of `show` was given. */
function run(files, main) {
  const cwd = folderWith({ ...LIBRARY, ...files, 'main.mjs': START + main });
  symlinkSync(ROOT, join(cwd, 'node_modules/tsshell'));
  const { stdout, stderr } = spawnSync(process.execPath, ['main.mjs'], { cwd, env: PLAIN_ENV, encoding: 'utf8' });
  assert.equal(stderr, '');
  return stdout
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
}

test('a helper computes with the state that its module has on the driver', () => {
  const files = {
    'config.mjs': `export const settings = { rate: 1, old: 1, since: new Date(0) };
      export let fee = 0; export function setFee(n) { fee = n }`,
    'late.mjs': 'let n = 1; export const setLate = to => { n = to }, late = () => n;',
    'common.cjs': 'let n = 1; exports.set = to => { n = to }; exports.get = () => n;',
    'm.mjs': `import { randomUUID } from 'node:crypto'; import { Big, Schema } from 'lib';
      import { fee as charge, settings } from './config.mjs'; import common from './common.cjs';
      export { settings, setFee } from './config.mjs'; export { common };
      const runId = randomUUID(), frozen = Object.freeze({ at: Math.random() }), memo = new Map();
      let rate = 1, bound = 1, lazy, big = new Big(1), format = n => 'a' + n, limit = 1;
      const presets = { a: { n: 1 }, b: { n: 2 } }; let preset = presets.a;
      export const registry = new Map(), table = [], bytes = new Uint8Array(2);
      class Account { #balance = 1; static#all = 0; add(n) { this.#balance += n; Account.#all += n } get() { return [this.#balance, Account.#all, rate] } }
      const hidden = new WeakMap();
      export const old = new (class { constructor() { this.set(1) } set(n) { hidden.set(this, n) } get() { return hidden.get(this) } })();
      export const account = new Account();
      export class Tax { static rate = 1; of() { return Tax.rate } }
      export const Row = new Schema(n => n * limit);
      export const scale = (() => { let by = 1; return { set: n => { by = n }, of: n => n * by } })();
      export function change(n) {
        rate = bound = lazy = limit = n; big = new Big(n); memo.clear(); preset = presets[n === 7 ? 'b' : 'a'];
        format = n === 7 ? x => 'b' + x : x => 'c' + x;
      }
      export const read = {
        variable: () => rate, imported: () => [charge, settings], constants: () => [runId, frozen], lazy: () => (lazy ??= 1),
        registry: () => [...registry].map(([key, f]) => [key, f(2)]), table: () => [table.length, table.at(-1), ...bytes],
        instance: () => big.n, format: () => format(1), preset: () => [preset, presets, preset === presets.b],
        common: () => common.get(), bound: (n => n * bound).bind(null, 2),
      };
      export const all = () => Object.values(read).map(f => f());
      export const cached = key => memo.get(key) ?? memo.set(key, rate).get(key);`,
  };
  const rounds = run(
    files,
    `const taxes = sc.parallelize([new m.Tax()], 1);
    const probe = () => [m.all(), m.account.get(), m.old.get(), m.Row.parse(2)];
    for (const n of [7, 9]) {
      m.change(n); (await import('./late.mjs')).setLate(n); m.setFee(n); m.common.set(n); m.account.add(n); m.old.set(n); m.Tax.rate = m.settings.rate = m.bytes[0] = n;
      delete m.settings.old; m.settings.since.setTime(n); m.registry.set(n, x => x * n);
      for (let i = 0; i < 50; i++) m.table.push({ n });
      show([inTask(probe), inTask(() => m.cached(1)), taxes.map(tax => tax.of()).first(), inTask(async () => (await import('./late.mjs')).late())], [probe(), n, n, n]);
    }`,
  );
  assert.equal(rounds.length, 2);
  for (const [inTasks, onDriver] of rounds) assert.deepEqual(inTasks, onDriver);
});

test('an executor keeps its own pools, counters and descriptors, and what a setup has made', () => {
  const files = {
    'm.mjs': `import { openSync, readSync } from 'node:fs'; import { Pool } from 'lib';
      let pool, client, owner, calls = 0, rate = 1, derived;
      const pools = new Map(), eager = new Pool(), fd = openSync('main.mjs'), out = process.stdout;
      export const connect = () => { client = new Pool(); owner = process.pid; derived = 2 * rate };
      export const setRate = n => { rate = n };
      export const ids = () => [(pool ??= new Pool()).id, pools.get('a')?.id ?? pools.set('a', new Pool()).get('a').id, eager.id];
      export const count = () => ++calls, peek = () => calls;
      export const setUp = () => [client.id.startsWith(process.pid), owner === process.pid, derived];
      export const read = () => out && readSync(fd, Buffer.alloc(3), 0, 3, 0);`,
  };
  const [[driver, first, second, counts, setUp, read]] = run(
    files,
    `const early = sc.range(1).map(() => m.setUp());
    const [driver, first, second] = [m.ids(), inTask(m.ids), inTask(m.ids)];
    const counts = [m.count, m.count, m.peek].map(inTask);
    m.setRate(7); sc.setup(() => m.connect());
    show(driver, first, second, counts, early.first(), inTask(m.read));`,
  );
  assert.equal(new Set([...driver, ...first]).size, 6);
  assert.deepEqual([second, counts, setUp, read], [first, [1, 2, 2], [true, true, 14], 3]);
});

test('state that cannot be brought to an executor is refused by name, for the tasks that need it', () => {
  const files = {
    'id.mjs': 'export const runId = Math.random();',
    'm.mjs': `import { Pool } from 'lib'; import { runId } from './id.mjs';
      let client, format = new Intl.NumberFormat('en');
      export const connect = () => { client = new Pool('db') }, url = () => client?.url ?? 'none';
      export const setLocale = name => { format = new Intl.NumberFormat(name) }, text = () => format.format(1.5);
      export const id = () => runId, other = () => format.name ?? 1, sep = '/', fine = () => sep;`,
  };
  const [[url, text, id, fine], remedied] = run(
    files,
    `m.connect(); m.setLocale('de'); show(...[m.url, m.text, m.id, m.fine].map(inTask));
    sc.setup(() => { m.connect(); m.setLocale('de') }); show(inTask(m.url), inTask(m.text));`,
  );
  assert.match(url, /"url" reads "client", which has another value on the driver/);
  assert.match(text, /"text" reads "format", which has another value on the driver/);
  assert.match(id, /"id" reads "runId", which has another value on the driver/);
  assert.deepEqual([fine, remedied], ['/', ['db', '1,5']]);
});

test('rows that wait in a buffer stay with the process that added them', () => {
  const files = {
    'm.mjs': `let rows = []; export const settings = { rate: 1 };
      export function add(n) { rows.push(n * settings.rate) }
      export function flush() { const batch = rows; rows = []; return batch }
      class Client { queue = []; add(n) { this.queue.push(n) } flush() { const all = []; while (this.queue.length) all.push(this.queue.shift()); return all } }
      class List { items = []; add(n) { this.items.push(n) } take() { return this.items.splice(0) } }
      const names = []; export class Names { constructor() { this.all = [...names] } static add(n) { names.push(n) } }
      export const client = new Client(), list = new List();
      const counts = new Map(); export function count(n) { counts.set(n, (counts.get(n) ?? 0) + 1) }
      export function report() { const entries = [...counts]; counts.clear(); return entries }
      const memo = new Map();
      export function rate() { const r = memo.get(0) ?? settings.rate; memo.set(0, r); if (memo.size > 9) memo.clear(); return r }
      const seen = []; export function see(n) { seen.push(n) } export const all = () => seen;`,
  };
  const shown = run(
    files,
    `const { add, flush, client, list, see, all, settings, Names, count, report, rate } = m;
     add(100); client.add(100); list.add(100); see(100); Names.add(100); count(100);
     inTask(n => { add(n); client.add(n); count(n); rate() });
     show(flush(), client.flush());
     settings.rate = 2;
     inTask(n => { add(n); client.add(n); see(n); count(n) });
     show(inTask(() => [flush(), client.flush(), list.items, all(), new Names().all, report(), rate()]));`,
  );
  assert.deepEqual(shown, [[[100], [100]], [[[1, 2], [1, 1], [100], [100], [100], [[1, 2]], 2]]]);
});

test('a method that is replaced and put back is put back in the executors, and a settled promise is no obstacle', () => {
  const files = {
    'm.mjs': `class Tax { #rate = 1; of() { return this.#rate } } const tax = new Tax(), { of } = Tax.prototype;
      export const patch = f => { Tax.prototype.of = f ?? of }, read = () => tax.of();
      let last = Promise.resolve(); export function enqueue(n) { last = last.then(() => n); return n }`,
  };
  const shown = run(
    files,
    `const { patch, read, enqueue } = m;
     show(inTask(n => enqueue(n)));
     for (const f of [undefined, () => 2, undefined]) { patch(f); show(inTask(() => read())) }`,
  );
  assert.deepEqual(shown, [[1], [1], [2], [1]]);
});

test('each process keeps the values from which it makes ids and random numbers', () => {
  const files = {
    'm.mjs': `const pid = process.pid, prefix = Math.random().toString(36), runId = Math.random();
      let count = 0, seed = Math.random() * 2 ** 30, calls = 0;
      class Ids { prefix = Math.random(); count = 0; next() { return this.prefix + '-' + this.count++ } }
      const ids = new Ids();
      const nextId = () => prefix + '-' + count++, random = () => (seed = (seed * 48271) % 2147483647);
      export const unique = () => [pid, nextId(), ids.next(), random()];
      export function shared() { calls++; return runId }`,
  };
  const [[inTask, onDriver, ...runIds]] = run(
    files,
    'show(inTask(() => m.unique()), m.unique(), inTask(() => m.shared()), m.shared())',
  );
  assert.equal(new Set([...inTask, ...onDriver]).size, 8);
  assert.equal(runIds[0], runIds[1]);
});

test('a change anywhere in a large table of objects reaches the next job', () => {
  const files = {
    'm.mjs': `class Row { constructor(n) { this.n = n; this.tags = new Set() } }
      export const rows = Array.from({ length: 600 }, (_, n) => new Row(n));
      let rate = 1; export const setRate = to => { rate = to };
      export const last = () => [rows.length, rows.at(-1).n * rate, rows.at(-1).tags.size, rows.at(-1).more ?? 0];`,
  };
  const rounds = run(
    files,
    `const { rows, last, setRate } = m;
     const changes = [() => {}, () => {}, () => rows[599].n++, () => rows[599].tags.add(1), () => { rows[599].more = 1 }, () => setRate(2), () => rows.pop()];
     for (const change of changes) { change(); show(inTask(() => last()), last()) }`,
  );
  for (const [inTask, onDriver] of rounds) assert.deepEqual(inTask, onDriver);
  assert.equal(new Set(rounds.map(String)).size, 6);
});

test('a table of thousands of rows keeps its classes, its shared objects and the rows that are held elsewhere', () => {
  const files = {
    'm.mjs': `let rate = 1; export const setRate = to => { rate = to };
      class Row { constructor(n, region) { this.n = n; this.region = region; this.tags = ['a']; this.at = new Date(n) } price() { return this.n * rate } }
      const regions = [{ name: 'a' }, Object.freeze({ name: 'b' })], make = f => Array.from({ length: 1100 }, (_, n) => f(n));
      export const rows = make(n => new Row(n, regions[n % 2])), byKey = new Map(make(n => [n, { n }]));
      export const others = make(n => new Row(n)), index = new Map(others.map(row => [row.n, row]));
      export const words = Object.fromEntries(make(n => ['w' + n, n]));
      let chosen, later; export const choose = n => { chosen = rows[n] }, copy = () => { later = make(n => new Row(n)) };
      export const read = () => [rows.length, rows[7].price(), rows[7].tags, +rows[7].at, rows[7].more, rows[0].region === rows[2].region,
        rows[2].region.name, Object.isFrozen(rows[1].region), rows.indexOf(chosen), byKey.get(5), others[3] === index.get(3), index.get(3).n,
        words.w1, words.w2, later?.[9].price()];`,
  };
  const rounds = run(
    files,
    `const { rows, byKey, others, words, read, setRate, choose, copy } = m;
     const changes = [() => {}, () => {}, () => rows[7].n++, () => rows[7].tags.push('b'), () => rows[7].at.setTime(1), () => { rows[7].more = 1 },
       () => { rows[0].region.name = 'c' }, () => setRate(2), () => choose(7), () => rows.pop(), () => choose(8), () => { byKey.get(5).n = -1 },
       () => { others[3].n = -1 }, () => { delete words.w1; words.w2++ }, copy];
     for (const change of changes) { change(); show(inTask(() => read()), read()) }`,
  );
  for (const [inTask, onDriver] of rounds) assert.deepEqual(inTask, onDriver);
  assert.equal(new Set(rounds.map(round => JSON.stringify(round))).size, 14);
});

test("what the driver puts into a built-in or a package's object reaches the tasks", () => {
  const files = {
    'm.mjs': `import { EventEmitter } from 'node:events'; import { Logger, Lru, Pool } from 'lib';
      export const headers = new Headers({ old: '1' }), bus = new EventEmitter(), own = new (class extends EventEmitter {})();
      export const key = {}, weak = new WeakMap(), marked = new WeakSet(), lru = new Lru(), logger = new Logger();
      export const proxy = new Proxy({ n: 1 }, { get: (target, name) => target[name] });
      const pools = new WeakMap([[key, new Pool('db')]]), cache = new Lru();
      bus.on('row', row => { row.push(0) });
      const emit = emitter => { const row = []; emitter.emit('row', row); return row };
      export const read = () => [[...headers], emit(bus), emit(own), weak.get(key), marked.has(key), lru.get(1), [...lru], proxy.n,
        logger.level, logger.options.color, pools.get(key).url];
      export const use = () => { if (!cache.has(1)) cache.set(1, new Pool()); return [logger.log(), cache.get(1).id.startsWith(process.pid)] };
      export const finish = () => bus.emit('done');`,
  };
  const [[used, finished], ...rounds] = run(
    files,
    `const { headers, bus, own, key, weak, marked, lru, logger, proxy, read, use, finish } = m;
     use(); use(); const server = new (await import('lib')).Pool(); bus.on('done', () => server.isOpen());
     show(inTask(() => use()), inTask(() => finish()));
     for (const n of [2, 3]) {
       headers.delete('old'); headers.set('n', n); weak.set(key, { n }); marked[n === 2 ? 'add' : 'delete'](key);
       for (const emitter of [bus, own]) emitter.on('row', row => { row.push(n) });
       lru.set(1, n); lru.set(n, n); proxy.n = n; logger.level = 'level' + n; logger.options.color = n === 2;
       show(inTask(() => read()), read());
     }`,
  );
  assert.deepEqual(used, [1, true]);
  assert.match(finished, /"bus" has a listener on the driver that cannot be sent/);
  assert.equal(rounds.length, 2);
  for (const [inTask, onDriver] of rounds) assert.deepEqual(inTask, onDriver);
});

test('a generator goes on from one job to the next, and a setup starts it again', () => {
  const files = {
    'm.mjs': 'let seed = 1; export const reseed = to => { seed = to }, next = () => (seed = (seed * 7) % 101);',
  };
  const shown = run(
    files,
    `const { reseed, next } = m, draw = () => inTask(() => next());
     reseed(5); show(draw(), draw());
     for (const _ of [1, 2]) { sc.setup(() => reseed(5)); show(draw(), draw()) }`,
  );
  assert.deepEqual(shown, [
    [35, 43],
    [35, 43],
    [35, 43],
  ]);
});
