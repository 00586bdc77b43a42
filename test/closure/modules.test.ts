import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderWith, tsshell } from '../support/command.ts';

const atPrompt = (files, lines) => tsshell(['--master', 'local'], { cwd: folderWith(files), input: lines.join('\n') });
const printed = ({ stdout }) => stdout.match(/(?<=^> ).*/gm);

test('.reload reaches modules of each kind and what they import, and keeps the cache', () => {
  const files = {
    'esm.mjs': 'import { v } from "./esm-inner.mjs"; export const esm = () => v;',
    'esm-inner.mjs': 'export const v = 1;',
    'cjs.cjs': 'const { v } = require("./cjs-inner.cjs"); exports.read = () => v;',
    'cjs-inner.cjs': 'exports.v = 1;',
    'plain.ts': 'import { v } from "./plain-inner"; export class Row { read(): number { return v } }',
    'plain-inner.ts': 'export const v: number = 1;',
    'lib/package.json': '{ "type": "module" }',
    'lib/typed.ts':
      'import { v } from "./inner.js"; let base = 0; export const setBase = (n: number) => { base = n }; export const typed = () => base + v;',
    'lib/inner.ts': 'export const v: number = 1;',
  };
  const run = atPrompt(files, [
    'import { esm } from "./esm.mjs"; import { Row } from "./plain.ts"; import * as lib from "./lib/typed.ts"',
    'void (globalThis.show = value => console.log(">", JSON.stringify(value))); const cjs = require("./cjs.cjs")',
    'sc.setup(() => lib.setBase(10))',
    'void (all = () => [esm(), cjs.read(), new Row().read(), lib.typed(), require("./cjs.cjs").read()])',
    'void (rows = sc.range(1).map(() => [Math.random(), new Row()]).cache(), drawn = rows.keys().first())',
    'void (old = sc.range(1).map(() => esm())); show(sc.range(1).map(all).first())',
    'for (const f of ["esm-inner.mjs", "cjs-inner.cjs", "plain-inner.ts", "lib/inner.ts"]) fs.writeFileSync(f, fs.readFileSync(f, "utf8").replace("1", "2"))',
    'show([all(), sc.range(1).map(all).first()])',
    '.reload',
    'show([all(), sc.range(1).map(all).first()])',
    'show([old.first(), rows.keys().first() === drawn, rows.values().map(row => row instanceof Row && row.read()).first()])',
  ]);
  assert.deepEqual(
    printed(run),
    ['[1,1,1,11,1]', '[[1,1,1,11,1],[1,1,1,11,1]]', '[[2,2,2,12,2],[2,2,2,12,2]]', '[1,true,2]'],
    run.stderr,
  );
  assert.match(run.stdout, /Reloaded esm, Row, lib, cjs\. Edited: esm-inner\.mjs, /);
  assert.doesNotMatch(run.stderr, /Warning|Error/);
});

test('tasks run the version that the driver has loaded, or say which file has changed', () => {
  const files = {
    'a.cjs': 'exports.f = () => 1;',
    'b.mjs': 'export const f = () => 1;',
    'c.cjs': 'exports.f = () => require("./d.cjs");',
    'd.cjs': 'module.exports = 1;',
  };
  const run = atPrompt(files, [
    'void (show = f => console.log(">", f(), sc.range(1).map(() => f()).first()))',
    'void (a = require("./a.cjs"), b = await import("./b.mjs"), c = require("./c.cjs"), c.f()); show(a.f); show(b.f)',
    'for (const f of ["a.cjs", "b.mjs", "d.cjs"]) fs.writeFileSync(f, fs.readFileSync(f, "utf8").replace("1", "2"))',
    'delete require.cache[require.resolve("./a.cjs")]; show(require("./a.cjs").f); show(a.f)',
    'show((await import("./b.mjs?again")).f)',
    'show(c.f)',
  ]);
  assert.deepEqual(printed(run), ['1 1', '1 1', '2 2', '1 1', '2 2'], run.stderr);
  assert.match(run.stderr, /d\.cjs has changed since the driver loaded it[\s\S]*\.reload/);
});

const LIBRARY = {
  'node_modules/dates/index.js': `let order = "md"; const dates = module.exports = text => order + text;
    dates.order = next => { order = next }; dates.extend = plugin => plugin(dates); dates.check = text => text.length;`,
  'node_modules/dates/german.js': 'require("./index.js").order("dm");',
  'shop.mjs': `let rate = 1, calls = 0; const memo = new Map(); export const config = { tax: 0 };
    export const setRate = next => { rate = next }; export const price = n => n * rate + config.tax;
    export const tick = () => { calls++ }; export const say = () => {};
    export const slow = n => memo.get(n) ?? memo.set(n, n).get(n);`,
  'tools.mjs': `import util from "node:util"; export const dump = value => util.inspect(value);
    export const check = value => void util.isDeepStrictEqual(value, []);`,
  'plugins.mjs': 'import dates from "dates";\ndates.order("dm");',
};
const IMPORTS =
  'import dates from "dates"; import { check, dump } from "./tools.mjs"; import { config, price, say, setRate, slow, tick } from "./shop.mjs";\n';
const runProgram = code =>
  tsshell(['--master', 'local', 'main.ts'], { cwd: folderWith({ ...LIBRARY, 'main.ts': IMPORTS + code }) });

test('a reload that fails changes no name, and the next one tells of the edit', () => {
  const run = atPrompt({ 'm.ts': 'export const f = () => 1' }, [
    'import { f } from "./m.ts"',
    'fs.writeFileSync("m.ts", "export const f = () =>")',
    '.reload',
    'fs.writeFileSync("m.ts", "export const f = () => 2"); console.log(">", f())',
    '.reload',
    'console.log(">", sc.range(1).map(f).first())',
  ]);
  assert.deepEqual(printed(run), ['1', '2'], run.stderr);
  assert.match(run.stderr, /no name has changed[\s\S]*m\.ts:1/);
  assert.doesNotMatch(run.stderr, /esbuild/);
  assert.match(run.stdout, /Reloaded f\. Edited: m\.ts/);
});

test('what a program does to a module on the driver alone is warned of, once', () => {
  const { stderr } = runProgram(`import "dates/german.js"; import "./plugins.mjs";
    function main() { setRate(7); }
    main(); config.tax = 1;
    dates.extend(d => { d.extra = 1 });
    for (const _ of [1, 2]) sc.range(1).map(n => dates(price(n))).count();
    sc.setup(() => { setRate(8) });`);
  assert.deepEqual(stderr.match(/(?<=^Warning: ).*?, at \S+/gm).sort(), [
    'dates.extend(d => { d.extra = 1 }), at main.ts:5,',
    'dates.order("dm"), at plugins.mjs:2,',
    'import "dates/german.js", at main.ts:2,',
    'setRate(7), at main.ts:3,',
  ]);
  assert.match(stderr, /sees the values that it has changed.* write sc\.setup\(\(\) => \{ setRate\(7\) \}\)/);
});

test('ordinary uses of a module are not warned of, nor what a setup does', () => {
  const run = runProgram(`say(); tick(); dates.check("a"); console.log(slow(1));
    check([]); sc.range(1).map(n => dump(n)).count();
    sc.setup(() => { dates.order("ymd"); setRate(2); });
    await sc.setup(() => import("dates/german.js"));
    config.tax = 5;
    sc.range(1).foreach(n => { slow(n + config.tax); say(); });
    config.tax = 0;
    console.log(sc.range(1, 2).map(n => dates(price(n))).first());
    setRate(3);`);
  assert.deepEqual(run, { status: 0, stdout: '1\ndm2\n', stderr: '' });
});

test('a constant of the prompt cannot be assigned to, but can be declared again', () => {
  const run = atPrompt({}, [
    'const n = 1, { m } = { m: 2 }; import { sep } from "node:path"',
    'n = 2',
    'm++',
    'sep = ""',
    '[0].forEach(() => { n = 3 })',
    'const n = JSON.parse("{")',
    'n = 4',
    'const n = n + 10; console.log(">", n, m, sc.range(1).map(() => n).first())',
    'let n = 0; n++; class m {}; m = 5; console.log(">", n, m)',
    'const f = 1',
    'function f() { return 2 }; console.log(">", f())',
    'const g = 1',
    'await 0; function g() { return 3 }; console.log(">", g())',
  ]);
  assert.deepEqual(printed(run), ['11 2 11', '1 5', '2', '3'], run.stderr);
  assert.deepEqual(run.stderr.match(/(?<=Assignment to constant variable ")\w+/g), ['n', 'm', 'sep', 'n', 'n']);
});

test('--format is refused where there is no value to print', () => {
  const { status, stderr } = tsshell(['--format', 'csv', 'main.ts'], { cwd: folderWith({ 'main.ts': '' }) });
  assert.equal(status, 2);
  assert.match(stderr, /--format says how the value of -e is printed/);
});
