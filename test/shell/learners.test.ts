// The slips that learners make, and what they are told.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseTypeScript } from '../../src/shell/parse.ts';
import { textWidth } from '../../src/terminal/table.ts';
import { tsshell } from '../support/command.ts';
import { Terminal, TSSHELL } from '../support/terminal.ts';

test('full-width punctuation in code gets a hint about the input method, and in a string none', () => {
  const hinted = { 'f（"a"）': '( there', 'f(1，2)': ', there', 'f("a”)': '" there', 'rdd。count()': '. there' };
  for (const [code, plain] of Object.entries(hinted)) {
    assert.throws(
      () => parseTypeScript(code, 'a.ts'),
      ({ hint }) => hint.includes(plain) && hint.includes('input method'),
    );
  }
  assert.throws(() => parseTypeScript('f("，"))', 'a.ts'), { hint: undefined });
});

test('errors are in Chinese on request, and stay within a narrow terminal', async () => {
  const terminal = new Terminal([...TSSHELL, '--master', 'local[1]', '--lang', 'zh'], { columns: 50 });
  const failure = await terminal.run('sc.parallelize(["word ".repeat(30)]).map(x => x.a.b).count()');
  assert.match(failure, /^错误：任务失败.*\n {2}元素： {3}'word word.*\n {11}word/s);
  const syntax = await terminal.run(`f("${'汉字'.repeat(30)}"，1)`);
  assert.match(syntax, /输入法/);
  const [excerpt, caret] = syntax.split('\n').filter(line => line.startsWith('  '));
  assert.equal(textWidth(excerpt.slice(0, excerpt.indexOf('，'))), caret.indexOf('^'));
  for (const line of `${failure}\n${syntax}`.split('\n')) assert.ok(textWidth(line) <= 50, line);

  assert.match(await terminal.run('sc.range(2).map((n, i) => i).count()'), /^警告：map\(\).*zipWithIndex/s);
  assert.doesNotMatch(await terminal.run('sc.parallelize(["7"]).map(parseInt).count()'), /警告/);
});

test('the caret of a syntax error is under the mistake, with or without types before it', () => {
  for (const [code, mistake] of [
    ['f(…)', '…'],
    ['const f = (folder: string) => g(…)', '…'],
    ['const n: number = 1 2', '2'],
  ]) {
    assert.throws(
      () => parseTypeScript(code, 'a.ts'),
      ({ message }) => message.endsWith(`\n  ${code}\n  ${' '.repeat(code.indexOf(mistake))}^`),
    );
  }
});

test('a name that the shell needs is refused, and the session goes on', () => {
  const input = `const kept = 7
const process = n => n + 1
function process() {}
class Map {}
import process from 'node:process'
const { Buffer } = require('buffer')
const URL = 'package.json'
import { join } from 'node:path'
sc.textFile(join('.', URL)).map(() => [kept, URL, typeof process.pid].join()).first()
`;
  const { stdout, stderr } = tsshell(['--backend', 'inline'], { input });
  assert.deepEqual(stderr.match(/\w+(?=" is a built-in that tsshell needs)/g), ['process', 'process', 'Map']);
  assert.match(stdout, /7,package\.json,number/);
});
