import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { Socket } from 'node:net';
import path, { extname } from 'node:path';
import { test } from 'node:test';
import { folderWith, tsshell } from '../support/command.ts';
import { testContext, withWarnings } from '../support/context.ts';
import { ROOT } from '../support/terminal.ts';

const sc = testContext({}, 'local');
const inTask = (f, element = 2) => sc.parallelize([element], 1).map(f).first();

test('outer variables are copied when the function is given', () => {
  let factor = 10;
  const scaled = sc.range(3).map(n => n * factor);
  factor = 0;
  assert.deepEqual(scaled.collect(), [0, 10, 20]);
});

test('a class travels while a constant beside it is still to be declared', () => {
  class Step {
    size = 3;
  }
  const early = inTask(n => n + new Step().size);
  const mapBeforeLet = () => {
    const sums = sc.range(1).map(n => n + offset);
    let offset = 1;
    offset++;
    return sums.collect();
  };
  assert.throws(mapBeforeLet, /uses "offset", whose declaration had not run/);
  const late = 1;
  assert.deepEqual([early, inTask(n => n + late)], [5, 3]);
});

test('a constant that is captured before its declaration is named, and a variable that is set later is not', () => {
  const add = n => n + late;
  let unset;
  const kept = sc.range(1).map(() => unset ?? 'unset');
  const mapEarly = () => {
    const sums = sc.range(1).map(n => n + early);
    const early = 1;
    return sums.collect();
  };
  assert.throws(mapEarly, /uses "early", whose declaration had not run/);
  const late = 1;
  unset = 1;
  assert.deepEqual([inTask(add), kept.collect()], [3, ['unset']]);
});

test('a function may call the named function expression around it', () => {
  const make = function outer(depth) {
    return depth === 0 ? 5 : n => n + outer(depth - 1);
  };
  assert.equal(inTask(make(1)), 7);
});

test('helpers may call each other, and data may share parts or contain itself', () => {
  const isEven = n => n === 0 || isOdd(n - 1);
  const isOdd = n => n !== 0 && isEven(n - 1);
  const red = {};
  const ring = { colours: new Set([red]), weights: new Map([[red, n => n + 1]]) };
  ring.next = ring;
  assert.deepEqual(
    inTask(n => [isEven(n), ring.next.next.colours.has(red), ring.weights.get(red)(n)]),
    [true, true, 3],
  );
});

test('a linked list of 100,000 nodes travels', () => {
  let list = null;
  for (let n = 0; n < 100_000; n++) list = { n, rest: list };
  const lengthOf = first => {
    let length = 0;
    for (let node = first; node; node = node.rest) length++;
    return length;
  };
  assert.equal(
    inTask(() => lengthOf(list)),
    100_000,
  );
});

test('methods, getters, symbols, generators and bound functions travel', () => {
  const hidden = Symbol('hidden');
  const object = {
    [hidden]: 5,
    get twice() {
      return 2 * this[hidden];
    },
    *[Symbol.iterator]() {
      yield this.twice;
    },
    add(a, b) {
      return this.twice + a + b;
    },
  };
  const bound = object.add.bind(object, 100);
  assert.deepEqual(
    inTask(n => [object.twice, [...object], bound(n)]),
    [10, [10], 112],
  );
});

test('built-ins and Node’s modules are the executor’s own, and a shadowed one is the user’s', () => {
  const { max } = Math;
  const performance = { now: () => 7 };
  assert.deepEqual(
    inTask(n => [max(n, 1), performance.now(), extname('a.b'), path.sep, createHash('md5').update('').digest().length]),
    [2, 7, '.b', '/', 16],
  );
  assert.deepEqual([inTask(parseInt, '10'), inTask(Buffer.byteLength, 'é'), inTask(structuredClone)], [10, 2, 2]);
});

test('a class keeps its parent, statics and identity, through a shuffle and back', () => {
  let made = 0;
  const nextId = () => ++made;
  class Shape {
    static id = nextId();
    describe() {
      return `${this.constructor.name} ${Shape.id} ${this instanceof Square}`;
    }
  }
  class Square extends Shape {
    side = 3;
  }
  const shuffled = sc
    .range(1)
    .map(() => new Square())
    .repartition(2);
  assert.deepEqual(shuffled.map(shape => shape.describe()).collect(), ['Square 1 true']);
  assert.deepEqual(shuffled.collect(), [new Square()]);
});

test('a class sees its outer variables as they were when each function was given', () => {
  let limit = 1;
  class Rule {
    allows(n) {
      return n <= limit;
    }
  }
  const allowed = () =>
    sc
      .range(9)
      .filter(n => new Rule().allows(n))
      .count();
  assert.equal(allowed(), 2);
  limit = 4;
  assert.equal(allowed(), 5);
});

test('a constructor function keeps its prototype', () => {
  function Point(x) {
    this.x = x;
  }
  Point.prototype.twice = function () {
    return 2 * this.x;
  };
  const origin = new Point(4);
  assert.deepEqual(
    inTask(n => [new Point(n).twice(), origin.twice(), origin instanceof Point]),
    [4, 8, true],
  );
});

test('of a plain object only what is read travels', () => {
  const job = { sc, limits: { socket: new Socket(), max: 5 } };
  assert.equal(
    inTask(n => n + job.limits.max),
    7,
  );
});

test('what cannot travel is refused by the path to it', () => {
  class Vault {
    #gold = 1;
    open() {
      return this.#gold;
    }
  }
  const other = sc.range(1);
  const job = { sc, lines: [new Socket()], vault: new Vault(), later: Promise.resolve() };
  let total = 0;
  const refusals = [
    [() => other.count(), /uses the RDD "other"/],
    [() => job.sc.range(1), /SparkContext "job.sc"/],
    [() => job.lines.length, /"job.lines\[…\]".* an open Socket/],
    [() => job.vault.open(), /"job.vault".*#private/],
    [() => job.later.then(), /"job.later".* a promise/],
    [() => total++, /assigns to the outer variable "total"/],
    [
      {
        make() {
          return () => this.x;
        },
      }.make(),
      /uses `this`/,
    ],
    [new Function('return n => n * arguments[0]')(2), /uses `arguments`/],
  ];
  for (const [f, message] of refusals) assert.throws(() => sc.range(1).map(f), message);
});

test('changing a captured collection is warned of', () => {
  const seen = [];
  const counts = {};
  assert.match(withWarnings(() => sc.range(3).foreach(n => seen.push(n))).warnings[0], /changes "seen"/);
  assert.match(withWarnings(() => sc.range(3).foreach(n => counts[n]++)).warnings[0], /changes "counts"/);
});

const LIBRARY = {
  'node_modules/money/package.json': '{ "type": "module", "exports": "./index.js" }',
  'node_modules/money/index.js': `let calls = 0;
    export const count = () => ++calls;
    export class Money { constructor(cents) { this.cents = cents } text() { return '$' + this.cents / 100 } }`,
  'node_modules/old/index.js': 'let calls = 0; exports.count = () => ++calls;',
};

test('packages and the user’s own files are imported again, not shipped as text', () => {
  const cwd = folderWith({
    ...LIBRARY,
    'label.ts': 'let calls = 0; export const label = (n: number): string => "n" + n + ++calls;',
    'main.ts': `import { count, Money } from 'money';
      import * as labels from './label.ts';
      const old = require('old');
      const made = sc.range(1).map(n => [count(), old.count(), labels.label(n), require('node:os').EOL, new Money(50)]).repartition(1);
      console.log(JSON.stringify(made.collect().map(([a, b, c, d, money]) => [a, b, c, d, money.text()])));`,
  });
  assert.deepEqual(tsshell(['main.ts'], { cwd }), { status: 0, stdout: '[[1,1,"n01","\\n","$0.5"]]\n', stderr: '' });
});

for (const type of ['module', 'commonjs']) {
  test(`a function in the user’s own ${type} may use a package`, () => {
    const cwd = folderWith({
      ...LIBRARY,
      'package.json': JSON.stringify({ type }),
      'jobs.ts': `import { count } from '${type === 'module' ? 'money' : 'old'}';
        export const run = (sc: any) => sc.range(0, 3, 1, 1).map(() => count()).collect();`,
    });
    assert.equal(tsshell(['--json', '-e', 'import { run } from "./jobs.ts"; run(sc)'], { cwd }).stdout, '[1,2,3]\n');
  });
}

test('a package whose exports have hidden state works', () => {
  const code =
    'import { Chalk } from "chalk"; import chalk from "chalk"; sc.range(1).map(n => chalk.red(new Chalk({ level: 1 }).bold(n)))';
  assert.equal(tsshell(['-e', code], { cwd: ROOT }).stdout, '\x1b[1m0\x1b[22m\n');
});
