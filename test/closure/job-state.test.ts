// Each job sees the user's modules as they were when it started, and leaves each process the text that it has yet to write.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, PLAIN_ENV } from '../support/command.ts';
import { ROOT } from '../support/terminal.ts';

/** Returns the value of `result` at the end of `main`. */
function run(module, main) {
  const cwd = folderWith({
    'm.mjs': module,
    'main.mjs': `import { SparkContext } from 'tsshell'; import * as m from './m.mjs';
      const sc = new SparkContext({ master: 'local[1]' }), inTask = f => sc.range(1, 2).map(f).first();
      ${main}; console.log(JSON.stringify(result))`,
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/tsshell'));
  const { stdout, stderr } = spawnSync(process.execPath, ['main.mjs'], { cwd, env: PLAIN_ENV, encoding: 'utf8' });
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

test('jobs that run at the same time each see the state with which they started', () => {
  const result = run(
    `export const settings = { rate: 0 }; const memo = new Map();
     export function price(n) { if (!memo.has(n)) memo.set(n, n * settings.rate); return memo.get(n) }`,
    `const { settings, price } = m, numbers = sc.parallelize([1, 2], 2);
     const jobs = [1, 2, 3].flatMap(rate => {
       settings.rate = rate;
       return [numbers.map(price).repartition(1).map(price), numbers.map(async n => price(n))].map(rdd => rdd.async.sum());
     });
     settings.rate = 100;
     const result = await Promise.all(jobs)`,
  );
  assert.deepEqual(result, [3, 3, 12, 6, 27, 9]);
});

test('text that waits in a buffer stays with the process that added it', () => {
  const result = run(
    `let text = ''; export function add(s) { text += s } export function flush() { const all = text; text = ''; return all }
     class Writer { #text = ''; add(s) { this.#text += s } flush() { const all = this.#text; this.#text = ''; return all } }
     export const writer = new Writer();
     let prefix = ''; export function extend(s) { prefix += s } export function label(text) { return prefix + text }`,
    `const { add, flush, writer, extend, label } = m;
     for (const word of ['a', 'b']) { add(word); writer.add(word); extend(word); inTask(n => { add(n); writer.add(n); label(n) }) }
     const result = [flush(), writer.flush(), inTask(n => [flush(), writer.flush(), label(n)])]`,
  );
  assert.deepEqual(result, ['ab', 'ab', ['11', '11', 'ab1']]);
});

test('settings that are read on first use are read again after the environment has changed', () => {
  const result = run(
    `let cached; export function limit() { return (cached ??= { max: process.env.LIMIT }).max } export function reset() { cached = undefined }`,
    `const { limit, reset } = m;
     const result = ['1', '2'].map(value => { process.env.LIMIT = value; reset(); return inTask(() => limit()) })`,
  );
  assert.deepEqual(result, ['1', '2']);
});

test('a writer that is a plain object keeps its rows from one task to the next', () => {
  const result = run(
    `function makeWriter() { let rows = []; return { add(x) { rows.push(x) }, take() { const all = rows; rows = []; return all } } }
     export const made = makeWriter(), literal = { queue: [], add(x) { this.queue.push(x) }, take() { return this.queue.splice(0) } }`,
    `const { made, literal } = m;
     for (const word of ['a', 'b']) { made.add(word); literal.add(word); inTask(n => { made.add(n); literal.add(n) }) }
     const result = [made.take(), literal.take(), ...inTask(() => [made.take(), literal.take()])].join(' ')`,
  );
  assert.equal(result, 'a,b a,b 1,1 1,1');
});

test('a plain object of arrays is a buffer only if it is written out', () => {
  const result = run(
    `const waiting = {}, groups = {};
     export function add(key, x) { (waiting[key] ??= []).push(x); (groups[key] ??= []).push(x) }
     export function take() { const all = []; for (const key of Object.keys(waiting)) { all.push(...waiting[key]); delete waiting[key] } return all }
     export function group(key) { return groups[key] }`,
    `const { add, take, group } = m;
     for (const word of ['a', 'b']) { add('k', word); inTask(n => n > 1 ? [take(), group(n)] : add('k', n)) }
     const result = [take(), ...inTask(() => [take(), group('k').slice(0, 2)])].join(' ')`,
  );
  assert.equal(result, 'a,b 1,1 a,b');
});

test('a buffer may have a count, report its length, grow by copying and take back a failed batch', () => {
  const result = run(
    `let a = [], pending = 0, b = [], c = [];
     class Writer { rows = []; add(x) { this.rows.push(x) } take() { return this.rows.splice(0) } get size() { return this.rows.length } }
     const writer = new Writer();
     const first = (rows) => rows[0], same = c => c;
     export function add(x) { x = same(first([x])); a.push(x); pending++; b = [...b, x]; c.push(x); writer.add(x) }
     function takeA() { if (pending === 0) return []; const all = a; a = []; pending = 0; return all }
     function takeB() { const all = b; b = []; return all }
     function takeC() { const all = c; c = []; try { return all.slice() } catch (error) { c.unshift(...all); throw error } }
     export const take = () => [takeA(), takeB(), takeC(), writer.take()].join(' ');`,
    `const { add, take } = m;
     for (const word of ['a', 'b']) { add(word); inTask(n => n > 1 ? take() : add(n)) }
     const result = [take(), inTask(() => take())]`,
  );
  assert.deepEqual(result, ['a,b a,b a,b a,b', '1,1 1,1 1,1 1,1']);
});

const UNUSUAL_BUFFERS = `export const settings = { rate: 1 };
  const byFile = { a: [], b: [] }, passed = [], put = (list, x) => list.push(x);
  let swapped = { a: [], b: [] }, reversed = [];
  export function add(x) { const row = x * settings.rate; byFile.b.push(row); swapped.b.push(row); reversed.unshift(row); put(passed, row) }
  export function take() {
    const all = [Object.keys(byFile).flatMap(key => byFile[key].splice(0)), swapped.b, reversed.toReversed(), passed.splice(0)];
    swapped = { a: [], b: [] }; reversed = [];
    return all.join(' ');
  }`;

test('an executor keeps the rows that its tasks have added, however they were added', () => {
  const result = run(
    UNUSUAL_BUFFERS,
    `const { add, take, settings } = m, result = [];
     for (const _ of [1, 2]) {
       add(7); inTask(n => add(n)); result.push(take());
       settings.rate = 2; inTask(n => add(n));
       settings.rate = 1; result.push(inTask(() => take()));
     }`,
  );
  assert.deepEqual(result, ['7 7 7 7', '1,2 1,2 1,2 1,2', '7 7 7 7', '1,2 1,2 1,2 1,2']);
});

test('rows of both the driver and tasks in such a buffer get an error, and none is lost', () => {
  const [message, ...taken] = run(
    UNUSUAL_BUFFERS,
    `const { add, take } = m, result = [];
     add(7); inTask(n => add(n)); add(8);
     try { inTask(n => add(n)) } catch (error) { result.push(error.message) }
     result.push(take(), inTask(() => take()))`,
  );
  assert.match(message, /Both the driver and tasks have added rows to "byFile"/);
  assert.deepEqual(taken, ['7,8 7,8 7,8 7,8', '1 1 1 1']);
});

test('a task may not write the rows that wait in such a buffer on the driver', () => {
  const [message, ...taken] = run(
    UNUSUAL_BUFFERS,
    `const { add, take } = m, result = [], write = n => { add(n); return take() };
     add(7);
     try { result.push(inTask(write)) } catch (error) { result.push(error.message) }
     result.push(take(), inTask(write))`,
  );
  assert.match(message, /Rows wait in "\w+" on the driver/);
  assert.deepEqual(taken, ['7 7 7 7', '1 1 1 1']);
});

test('a table that tasks build, a window of recent values and a list that a setup fills are not buffers', () => {
  const result = run(
    `export const settings = { rate: 1 }; const powers = [], recent = []; let rules = [];
     export function power(n) { while (powers.length <= n) powers.push(settings.rate ** powers.length); return powers[n] }
     export function see(n) { recent.unshift(n); if (recent.length > 9) recent.splice(0, 5) }
     export const addRule = n => rules.push(n), countRules = () => [...rules].length;
     export function takeRules() { const all = rules; rules = []; return all }`,
    `const { settings, power, see, addRule, countRules, takeRules } = m;
     const result = [2, 3].map(rate => {
       settings.rate = rate; see(0); sc.setup(() => addRule(1));
       return inTask(n => { see(n); return n > 1 ? takeRules() : [power(2), countRules()] });
     })`,
  );
  assert.deepEqual(result, [
    [4, 1],
    [9, 2],
  ]);
});
