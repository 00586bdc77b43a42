import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { testContext, until } from '../support/context.ts';
import { folderWith } from '../support/input.ts';

const sc = testContext();
const sh = line => ['sh', '-c', line];
const one = (...elements) => sc.parallelize(elements, 1);

test('a command runs once per partition, also for an empty one', () => {
  const counts = sc
    .parallelize([10, 20, 30], 5)
    .pipe('wc -l')
    .map(text => Number(text));
  assert.deepEqual(counts.collect(), [0, 1, 0, 1, 1]);
});

test('strings go as they are and other values as JSON', () => {
  assert.deepEqual(one('é', 1, ['a', 2], { b: null }).pipe('cat').collect(), ['é', '1', '["a",2]', '{"b":null}']);
});

test('output lines end at LF, CRLF or CR, and the last needs no ending', () => {
  const lines = one().pipe(sh("printf 'a\\r'; sleep 0.05; printf '\\nb\\rc\\n\\n\\303'; sleep 0.05; printf '\\251'"));
  assert.deepEqual(lines.collect(), ['a', 'b', 'c', '', 'é']);
});

test('a string is no shell line', () => {
  assert.deepEqual(one().pipe("echo 'a   b' | cat").collect(), ["'a b' | cat"]);
});

test('more than any buffer holds goes through, whether the command answers at once or at the end', () => {
  const numbers = sc.range(0, 300_000, 1, 1);
  assert.equal(
    numbers
      .pipe('cat')
      .map(text => Number(text))
      .sum(),
    (300_000 * 299_999) / 2,
  );
  assert.equal(numbers.pipe('sort -rn').first(), '299999');
});

test('input is made only as fast as the command takes it', () => {
  const endless = sc.range(0, 1e15, 1, 1);
  assert.deepEqual(endless.pipe('cat').take(2), ['0', '1']);
  assert.deepEqual(endless.pipe('head -n 1').collect(), ['0']);
});

test('a task that stops early ends its command', async () => {
  const pid = Number(one().pipe(sh('echo $$; exec sleep 600')).first());
  await until(() => {
    try {
      return !process.kill(pid, 0);
    } catch {
      return true;
    }
  });
});

test('variables, the header and the printing of elements can be chosen', () => {
  const piped = one(['a', [1, 2]]).pipe(
    sh('echo $GREETING; cat'),
    { GREETING: 'hello' },
    {
      printPipeContext: print => print('head'),
      printRDDElement: ([key, values], print) => {
        for (const value of values) print(`${key}=${value}`);
      },
    },
  );
  assert.deepEqual(piped.collect(), ['hello', 'head', 'a=1', 'a=2']);
});

test('the command is told which file it reads', () => {
  const folder = folderWith({ 'a.txt': 'x\n' });
  assert.deepEqual(sc.textFile(folder, 1).pipe('printenv mapreduce_map_input_file').collect(), [
    `file:${folder}/a.txt`,
  ]);
});

test('an encoding applies in both directions', () => {
  const bytes = one('中')
    .pipe('wc -c', {}, { encoding: 'gbk' })
    .map(text => Number(text));
  assert.deepEqual(bytes.collect(), [3]);
  for (const encoding of ['gbk', 'utf-16le', 'utf-16be', 'shift_jis']) {
    assert.deepEqual(one('中', 'b').pipe('cat', {}, { encoding }).collect(), ['中', 'b']);
  }
});

test('a separate working folder sees our files, and is gone afterwards', () => {
  const [folder, size] = one().pipe(sh('pwd; wc -c < package.json'), {}, { separateWorkingDir: true }).collect();
  assert.equal(Number(size), readFileSync(join(process.cwd(), 'package.json')).length);
  assert.equal(existsSync(folder), false);
});

test('a failure names the command and the reason', () => {
  assert.throws(() => one('a').pipe('grep zzz').collect(), /grep zzz exited with status 1/);
  assert.throws(() => one().pipe(sh('kill -9 $$')).collect(), /was ended by SIGKILL/);
  assert.throws(() => one().pipe('./missing').collect(), /missing cannot be started: there is no such program/);
  const failing = one(1).map(() => JSON.parse('{'));
  assert.throws(() => failing.pipe('cat').collect(), /JSON/);
});

test('wrong arguments are refused at the call', () => {
  assert.throws(() => one().pipe(' '), /must be a string, or an array/);
  assert.throws(() => one().pipe('cat', { encoding: 'gbk' }), /environment variables/);
  assert.throws(() => one().pipe('cat', {}, { shell: true } as never), /no option 'shell'/);
});
