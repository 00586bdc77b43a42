import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../../src/shell/evaluate.ts';
import { installGlobals } from '../../src/shell/globals.ts';
import { codeOfAnswer } from '../../src/tour/answer-code.ts';
import { Inputs } from '../../src/tour/checks/inputs.ts';
import { asDeclaration, Checker } from '../../src/tour/checks/run-checks.ts';
import { literalOf, sameValue } from '../../src/tour/checks/values.ts';
import { formatHandIn, handInFileName, parseHandIn } from '../../src/tour/hand-in.ts';
import { exercisesOf } from '../../src/tour/lessons/lesson.ts';
import { parseLesson } from '../../src/tour/lessons/parse-lesson.ts';
import { Progress } from '../../src/tour/progress.ts';
import { folderWith } from '../support/command.ts';
import { testContext } from '../support/context.ts';
import { exercise, fenced } from './markdown.ts';

const sc = testContext({ 'spark.tsshell.backend': 'inline' });
process.chdir(folderWith());
installGlobals(sc);
const checker = new Checker(sc);
const stepOf = markdown => parseLesson(`# T\n\n${markdown}`, { file: 'my.md', name: 'my', number: 1 }).steps[0];

async function faultsOf(code, checks, solution?) {
  checker.expectAnswer();
  await evaluate(asDeclaration(code));
  const faults = [];
  for await (const { passed, reason } of checker.run(stepOf(exercise(checks, solution)).exercise)) {
    if (!passed) faults.push(reason);
  }
  return faults.join('\n');
}

test('generated inputs refuse a list of the expected values, and accept another right answer', async () => {
  const solution = 'const add = (a, b) => a + b\nconst answer = (rdd: RDD<number>) => rdd.reduce(add)';
  const checks = `answer(sc.parallelize([1, 2])) // 3
const numbers = random.array(50, () => random.int(1, 999) / 7)
answer(sc.textFile(random.file(numbers.map(String))).map(Number)) // same as solution`;
  assert.match(await faultsOf('const answer = () => 3', checks, solution), /numbers = \[.*\n.*ran: .*\nThat gave 3,/);
  assert.equal(await faultsOf('answer = rdd => rdd.collect().sort().reduce((a, b) => a + b)', checks, solution), '');
  assert.equal(Reflect.get(globalThis, 'add'), undefined);
});

test('the checks, the solution and the learner keep their own variables', async () => {
  const mine = 'const step = 2, random = 5; function twice(n) { return n * step }\nconst answer = r => r.map(twice)';
  const solution = 'const step = 1; function twice(n) { return n + n * step }\nconst answer = r => r.map(twice)';
  const checks = `const step = 10
const { twice = 3 } = { step }
answer(sc.parallelize([{ step }.step, twice])).collect() // [20, 6]
answer(sc.range(random.int(1, 20))).collect() // same as solution`;
  assert.equal(await faultsOf(mine, checks, solution), '');
  assert.deepEqual((await evaluate('[step, random, twice(4)]')).value, [2, 5, 8]);
});

test("a learner's test calls are not counted, and the work of declaring a value is", async () => {
  const calls = 'const answer = r => r.count(); answer(sc.range(3)); answer(sc.range(4))';
  assert.equal(await faultsOf(calls, 'answer(sc.range(5)) // 5\natMost({ jobs: 1 })'), '');
  const checks = 'answer.count() // 5\natMost({ jobs: 1 })';
  for (const keyword of ['const', 'let']) {
    assert.equal(await faultsOf(`sc.range(9).count(); ${keyword} answer = sc.range(5); answer.count()`, checks), '');
    assert.match(await faultsOf(`${keyword} answer = sc.parallelize(sc.range(5).collect())`, checks), /ran: 2\./);
  }
});

test('atMost limits what is collected', async () => {
  const checks = 'answer(sc.range(0, 1000, 1, 2)) // 1000\natMost({ recordsCollected: 2, bytesCollected: 100 })';
  assert.equal(await faultsOf('const answer = r => r.count()', checks), '');
  for (const all of ['r.collect()', '[...r.toLocalIterator()]']) {
    assert.match(await faultsOf(`const answer = r => ${all}.length`, checks), /^Records .* driver: 1,000\./);
  }
  assert.match(await faultsOf('const answer = r => r.glom().collect().flat().length', checks), /^Bytes /);
});

test('a recorded value reads back the same, and other values differ', async () => {
  const value = [1n, NaN, undefined, 'a\u2028\u202e\n"', new Map([[[1], { x: 0.3 }]]), new Set([1]), new Date(5)];
  assert.deepEqual((await evaluate(literalOf(value))).value, value);
  assert.ok(sameValue(new Map([[[1], { x: 0.1 + 0.2 }]]), value[4]));
  for (const [a, b] of [
    [1e12, 1e12 + 1],
    [Infinity, 0.5],
    [0.5, 0.5001],
    [1, '1'],
    [{ a: undefined }, { b: 1 }],
  ]) {
    assert.equal(sameValue(a, b), false);
  }
  assert.throws(() => literalOf(sc.range(1)), /must give|compares with the solution/);
});

test('a seed draws what it drew when a course was exported', () => {
  const random = new Inputs(7);
  assert.deepEqual(
    [random.int(1, 1000), random.pick('abc'), random.word(), random.shuffle([1, 2, 3, 4])],
    [62, 'b', 'mkqmw', [1, 4, 3, 2]],
  );
});

test('the explanations of wrong choices are kept apart from the text', () => {
  const question = `> Which?\n> - A. a\n> - B. b\n> - C. c\n\n${fenced('ts> 1\n1')}\n\n**Answer: A.** So.\n\n`;
  const [, { text, explanations }] = stepOf(`${question}**Not B.** No.\n\n**不是 C。** 不对。\n\nMore.`).pages;
  assert.deepEqual([text.length, Object.keys(explanations)], [2, ['B', 'C']]);
  assert.throws(() => stepOf(`${question}**Not A.** No.`), /my\.md:15: A is not one of the wrong choices/);
});

test('a file of answers reads the same however it was saved', () => {
  const answers = new Map([
    ['a/1', 'const answer = `\n//// exercise: b\n\\//// x`'],
    ['b', 'const answer = "词"'],
  ]);
  const titles = new Map([['a b', 'Reading / 写']]);
  const text = formatHandIn({ student: '李 雷', titles, answers });
  const marked = `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const saved = [
    text,
    marked,
    text.replaceAll(' ', '\u00a0'),
    `Dear teacher,\n\n${text}\n-- \nRegards`,
    text.replaceAll('\n', '\r'),
  ].map(each => Buffer.from(each));
  for (const bytes of [...saved, Buffer.from(marked, 'utf16le'), Buffer.from(marked, 'utf16le').swap16()]) {
    assert.deepEqual(parseHandIn(bytes), { student: '李 雷', titles, answers });
  }
  assert.throws(() => parseHandIn(Buffer.from(text.replace('format 1', 'format 2'))), /newer tsshell/);
  assert.equal(handInFileName('../Ada L.'), 'answers-Ada-L.txt');
});

test("what the checks save is removed before the next try, and the learner's own saves stay", async () => {
  const checks = `answer(sc.parallelize(['a']), 'out/upper')
sc.textFile('out/upper').collect() // ['A']`;
  await evaluate("sc.range(3).saveAsTextFile('out/mine')");
  assert.match(await faultsOf('const answer = (rdd, to) => rdd.saveAsTextFile(to)', checks), /That gave \[ 'a' \]/);
  assert.equal(await faultsOf('answer = (rdd, to) => rdd.map(s => s.toUpperCase()).saveAsTextFile(to)', checks), '');
  assert.equal(sc.textFile('out/mine').count(), 3);
});

test("checks can save where the learner's own test has, and each generated trial can save to the same folder", async () => {
  const right = 'const answer = (rdd, to) => rdd.saveAsTextFile(to)';
  const checks = `answer(sc.parallelize(['a']), './taken')
sc.textFile('./taken/part-*').collect() // ['a']
answer(sc.parallelize([random.word()]), 'taken')
sc.textFile('taken').collect() // same as solution
sc.textFile('taken').collect() // ['a']`;
  await evaluate("sc.parallelize(['mine']).saveAsTextFile('taken')");
  assert.equal(await faultsOf(right, checks, right), '');
  assert.match(await faultsOf('answer = () => {}', checks, right), /does not exist/);
  assert.deepEqual(sc.textFile('taken').collect(), ['mine']);
});

test('checks find what the step has saved, and what an answer saves as it is declared', async () => {
  const checks = "sc.textFile('given').count() // 3";
  assert.equal(await faultsOf("const answer = [sc.range(3).saveAsTextFile('given')]", checks), '');
  const step = stepOf(`${fenced("ts> sc.range(3).saveAsTextFile('given')", 'text')}\n\n${exercise(checks)}`);
  assert.deepEqual(step.exercise.ownPaths, []);
});

test('the records that filled a cache count as read, even if an earlier try filled it', async () => {
  await evaluate("sc.range(4).saveAsTextFile('four'); const warm = sc.textFile('four').cache(); warm.count()");
  const checks = 'answer() // 8\natMost({ recordsRead: 4 })';
  const twice = "const answer = () => warm.count() + sc.textFile('fo' + 'ur').count()";
  assert.match(await faultsOf(twice, checks), /from files: 8\./);
  assert.equal(await faultsOf('const answer = () => warm.count() + warm.count()', checks), '');
});

test('an exercise keeps its id when text or later exercises are added, and progress of format 1 finds it', () => {
  const [note, task] = ['## Note\n\nText.', `## Do\n\n${exercise('answer // 1')}`];
  const lessonOf = (...steps) => parseLesson(['# T', ...steps].join('\n\n'), { file: 'my.md', name: 'my', number: 1 });
  const idsOf = lesson => exercisesOf(lesson).map(({ id }) => id);
  assert.deepEqual(idsOf(lessonOf(task, task)), ['my', 'my#2']);
  assert.deepEqual(idsOf(lessonOf(note, task, note, task, task)), ['my', 'my#2', 'my#3']);
  const folder = folderWith({ old: 'tsshell tour progress, format 1\n{"solved":["my/1","my"]}' });
  const { solved } = new Progress(`${folder}/old`, [lessonOf(note, task, task, task)]).load();
  assert.deepEqual([...solved], ['my', 'my#3']);
});

test('an answer is handed in with the reset of an accumulator that it uses', () => {
  const entries = ['const sum = sc.longAccumulator();', 'sum.add(1);', 'sum.reset();', 'const answer = sum.value;'];
  assert.equal(codeOfAnswer(entries), entries.join('\n'));
});
