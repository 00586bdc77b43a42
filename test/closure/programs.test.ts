// Programs that use tsshell as a library. test/peers/projects.peer.ts does the same with real packages and runners.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, PLAIN_ENV } from '../support/command.ts';
import { ROOT } from '../support/terminal.ts';

const START = `import { SparkContext } from 'tsshell';
const sc = new SparkContext({ master: 'local[1]' });
const inTask = f => { try { return sc.range(1, 2).map(f).first(); } catch (error) { return error.message + ' ' + error.hint; } };
`;
const COUNTER = 'let calls = 0; export const count = () => ++calls;';

function project(files) {
  const cwd = folderWith({ 'node_modules/.keep': '', ...files });
  symlinkSync(ROOT, join(cwd, 'node_modules/tsshell'));
  return { cwd, node: file => spawnSync(process.execPath, [file], { cwd, env: PLAIN_ENV, encoding: 'utf8' }) };
}

test('exports are imported, but a file that runs the program is not, and each remedy works', () => {
  const { cwd, node } = project({
    'node_modules/shapes/package.json': '{ "type": "module", "main": "index.js" }',
    'node_modules/shapes/index.js': `import { settings } from './inner.js'; settings.unit = 'cm';
      let made = 0; class Side { constructor(n) { made++; this.n = n } text() { return this.n + settings.unit } }
      export class Square { constructor(n) { this.side = new Side(n) } }
      export const counter = () => { let n = 0; return () => ++n };`,
    'node_modules/shapes/inner.js': 'export const settings = {};',
    'counter.mjs': COUNTER,
    'state.mjs': `import { counter } from 'shapes';
      export const hooks = { format: () => 'default', next: counter() };
      export let later;
      export const connect = () => { later = counter() };`,
    'start.mjs': `import './main.mjs';`,
    'main.mjs': `${START}import { appendFileSync } from 'node:fs';
      import { counter, Square } from 'shapes';
      import * as imported from './counter.mjs';
      import { connect, hooks, later } from './state.mjs';
      appendFileSync('starts', 'x');
      ${COUNTER}
      setTimeout(() => {
        const [square, next] = [new Square(2), counter()];
        hooks.format = () => 'replaced';
        connect();
        const results = [
          inTask(() => imported.count()),
          inTask(() => square.side.text()),
          inTask(() => [hooks.format(), hooks.next()]),
          inTask(() => count()),
          inTask(() => next()),
          sc.range(1).mapPartitions(() => [counter()()]).first(),
          inTask(() => later()),
          (sc.setup(() => connect()), inTask(() => later())),
        ];
        console.log(JSON.stringify(results));
      });`,
  });
  const { stdout, stderr } = node('start.mjs');
  assert.equal(stderr, '');
  const [imported, privateClass, hooks, ofProgram, ofLibrary, madeThere, unset, setUp] = JSON.parse(stdout);
  assert.deepEqual([imported, privateClass, hooks, madeThere, setUp], [1, '2cm', ['replaced', 1], 1, 1]);
  assert.match(ofProgram, /uses "count", which cannot be sent.*"calls".*export it from a module of its own/);
  assert.match(ofLibrary, /uses "next", which cannot be sent.*mapPartitions/);
  assert.match(unset, /"later" is undefined there.*sc\.setup/s);
  assert.equal(readFileSync(join(cwd, 'starts'), 'utf8'), 'x');
});

test('a setup changes the data that a module exports, and reads it as the driver has it', () => {
  const { stdout, stderr } = project({
    'shop.mjs': `export const settings = { rate: 1, limits: { max: 1 }, tags: [], fee: 0 };
      export const [options, given, rates] = [{}, { n: 1 }, new Map()];
      export const read = () => [settings.rate, settings.limits.max, settings.tags, options.n, rates.get('EUR')];`,
    'main.mjs': `${START}import { given, options, read, settings } from './shop.mjs'; import * as shop from './shop.mjs';
      given.n = 5;
      sc.setup(() => { settings.rate = 2 });
      sc.setup(() => { settings.limits.max = 3; settings.tags.push(4) });
      sc.setup(() => { Object.assign(options, given); shop.rates.set('EUR', 6) });
      console.log(JSON.stringify(inTask(() => read())));`,
  }).node('main.mjs');
  assert.equal(stdout + stderr, '[2,3,[4],5,6]\n');
});

const MONEY = {
  'node_modules/money/package.json': '{ "type": "module", "main": "index.js" }',
  'node_modules/money/index.js': `let currency = 'EUR'; let made = 0;
    export class Defaults { static set currency(next) { currency = next } }
    export class Money {
      static digits = 2;
      constructor(n) { made++; this.constructor = Money; this.n = n }
      plus(other) { return new this.constructor(this.n + other.n) }
    }`,
};

test('a setting of a package that only the driver has changed is warned of', () => {
  const { stderr } = project({
    ...MONEY,
    'shop.mjs': "import { Money } from 'money'; export const price = n => new Money(n).n;",
    'main.mjs': `${START}import * as money from 'money'; import { price } from './shop.mjs';
      new money.Money(1); money.Money.digits = 7; money.Defaults.currency = 'NOK'; inTask(price);`,
  }).node('main.mjs');
  assert.deepEqual(stderr.match(/[\w.]+(?=" has another value)/g).sort(), ['Defaults.currency', 'Money.digits']);
});

test('an element may hold its class in a constructor field, as the numbers of decimal.js do', () => {
  const { stdout, stderr } = project({
    ...MONEY,
    'main.mjs': `${START}import { Money } from 'money'; import { isDeepStrictEqual } from 'node:util';
      const pairs = sc.range(0, 4, 1, 2).map(n => [n % 2, new Money(n)]).cache();
      const sums = pairs.reduceByKey((a, b) => a.plus(b)).sortByKey().values().collect();
      console.log(isDeepStrictEqual(sums, [new Money(2), new Money(4)]));`,
  }).node('main.mjs');
  assert.equal(stdout + stderr, 'true\n');
});

test('an object file keeps its class when the class moves from the entry file to a module', () => {
  const point = 'export class Point { norm() { return 5 } }\n';
  const { node } = project({
    'point.mjs': point,
    'write.mjs': `${START}${point}sc.parallelize([new Point()], 1).saveAsObjectFile('saved');`,
    'read.mjs': `${START}import { Point } from './point.mjs';
      console.log(sc.objectFile('saved').map(p => p instanceof Point && p.norm()).first());`,
  });
  node('write.mjs');
  assert.equal(node('read.mjs').stdout, '5\n');
});

test('an uncaught error shows the line of the program, and no frames of the engine', () => {
  const { status, stderr } = project({
    'main.mjs': `${START}await sc.textFile('missing').countAsync().catch(error => console.error(error));
      sc.range(1).map(n => n.a.b).count();`,
  }).node('main.mjs');
  assert.equal(status, 1);
  assert.match(stderr, /does not exist.*\n +at .*main\.mjs:4:[\s\S]*\n +at .*main\.mjs:5:/);
  assert.doesNotMatch(stderr, /at .*tsshell\.cjs/);
});
