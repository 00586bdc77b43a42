import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { UserError } from '../../src/core/support/errors.ts';
import { evaluate, statementsFinished } from '../../src/shell/evaluate.ts';
import { Journal } from '../../src/shell/prompt/journal.ts';
import { codeFromStep, codeOfAnswer } from '../../src/tour/answer-code.ts';
import { writeCourse } from '../../src/tour/export.ts';
import { formatCsv, notesOn } from '../../src/tour/grading/gradebook.ts';
import { filesIn, readSubmission } from '../../src/tour/grading/submissions.ts';
import { formatHandIn, matchedTo, titlesOf } from '../../src/tour/hand-in.ts';
import { loadCourse } from '../../src/tour/lessons/course.ts';
import { exercisesOf } from '../../src/tour/lessons/lesson.ts';
import { parseLesson } from '../../src/tour/lessons/parse-lesson.ts';
import { removeSolutions } from '../../src/tour/lessons/remove-solutions.ts';
import { outlineOf } from '../../src/tour/outline.ts';
import { Progress } from '../../src/tour/progress.ts';
import { render, renderMarkdown } from '../../src/tour/render.ts';
import { saveHandIn } from '../../src/tour/save-hand-in.ts';
import { isAsShown } from '../../src/tour/shown-output.ts';
import { folderWith } from '../support/command.ts';
import { exercise, fenced, fold } from './markdown.ts';

test('shown output may differ in layout, times and ids, and in nothing else', () => {
  for (const [printed, shown, isSame] of [
    ['[ 5 ]', '[5]', true],
    ['5', 'res0: number = 5', true],
    ['Job 7 took 12 ms', 'Job 0 took 1.5 s', true],
    ['a\nb\nc', 'a\n…\nc', true],
    ['a\nb\nc', 'a\n…\nb', false],
    ['[ 5 ]', '[ 999 ]', false],
    ['{ id: 5 }', '{ id: 999 }', false],
  ] as const) {
    assert.equal(isAsShown(printed, shown), isSame, shown);
  }
});

test('the code that is kept of an answer is what it needs, without experiments and earlier tries', () => {
  const entries = [
    ['const lines = sc.textFile("mine.txt");', false],
    ['const scale = 1;', false],
    ['const answer = 0;', false],
    ['import { join } from "node:path";', true],
    ['const rates = new Map<string, number>();', true],
    ['const fill = () => rates.set("a", 2);', true],
    ['fill();', true],
    ['rates.get("a");', false],
    ['function rate(key: string) { return rates.get(join(key)) * scale }', true],
    ['const scale = 2;', true],
    ['const scale = scale * 2;', true],
    ['rate("a");', false],
    ['sc.setCheckpointDir("c");', true],
    ['const answer = lines => lines.map(rate);', true],
    ['answer(lines).count();', false],
  ] as const;
  const kept = codeOfAnswer(entries.map(([code]) => code)).replace(/\};/g, '}');
  assert.deepEqual(
    kept.split('\n'),
    entries.flatMap(([code, isKept]) => (isKept ? [code] : [])),
  );
});

test('the code that is kept of an answer gives what the answer gave at the prompt', async () => {
  const sessions = [
    ['const t = new Map()', 'const fill = m => m.set("a", 1)', 'fill(t)', 'const answer = () => t.get("a")'],
    ['const t = {}', 'const u = t', 'u.a = 1', 'const answer = () => t.a'],
    ['const t = {}', 'const u = { t }', 't.a = 1', 'const answer = () => u.t.a'],
    ['const t = [[]]', 'for (const row of t) row.push(1)', 'const answer = () => t[0][0]'],
    ['const t = [{}]', 't.forEach(row => { row.a = 1 })', 'const answer = () => t[0].a'],
    ['const t = {}', '(t["a"] ??= []).push(1)', 'const answer = () => t.a[0]'],
    ['const t = new Map([["a", []]])', 't.get("a").push(1)', 'const answer = () => t.get("a")[0]'],
    ['const t = {}', '[t.a] = [1]', 'const answer = () => t.a'],
    ['const t = {}', 'Object.defineProperty(t, "a", { value: 1 })', 'const answer = () => t.a'],
    ['class C { n = 0; raise() { this.n++ } }', 'const c = new C()', 'c.raise()', 'const answer = () => c.n'],
    ['class A { n = 1 }', 'class B extends A {}', 'const answer = () => new B().n'],
    ['const tools = { f: () => g() }', 'const g = () => 1', 'const answer = () => tools.f()'],
    ['function f() { return 3 }', 'const x = f()', 'function f() { return 2 }', 'const answer = () => x - f()'],
    ['const x = f(); function f() { return 1 }', 'const answer = () => x'],
    ['globalThis.one = 1', 'const answer = () => one'],
    ['if (true) { var v = 1 }', 'const answer = () => v'],
    ['Set.prototype.one = () => 1', 'const answer = () => new Set().one()'],
  ];
  for (const entries of sessions) {
    const kept = codeOfAnswer(entries);
    assert.equal(runInNewContext(`${kept.replace(/^(const|let) /gm, 'var ')}\nanswer()`), 1, kept);
  }
  const experiments = ['const add = (a, b) => { a.push(b); return a }', 'sc.textFile("mine.txt").fold([], add)'];
  const answer = 'const answer = rdd => rdd.fold([], add);';
  assert.equal(codeOfAnswer([...experiments, answer]), `${experiments[0]};\n${answer}`);
});

test('the gradebook points out damaged files, and names that differ only in how they are typed', () => {
  const file = (student: string) => formatHandIn({ student, answers: new Map([['a', 'const answer = 1']]) });
  const folder = folderWith({
    '1': file('Zoë Lee'),
    '2': file('zoe\u0308 lee'),
    '3': file('Cut').slice(0, -12),
    '4': file('One') + file('Two'),
    '5': file('Twice').replace('//// end', '//// exercise: a\n2\n//// end'),
    '7': file('Whole'),
  });
  writeFileSync(join(folder, '6'), Buffer.from(file('José'), 'latin1'));
  const all = filesIn(folder).map(readSubmission);
  const notes = all.map(each => notesOn(each, all, new Set(['a'])).join());
  const expected = [/same student/, /same student/, /cut short/, /joined/, /several answers.*: a/, /UTF-8/, /^$/];
  for (const [at, pattern] of expected.entries()) assert.match(notes[at], pattern);
});

test('a solution is removed wherever it stands among the other parts of an exercise', () => {
  const parts = [
    fold('hint', 'Try.'),
    fold('solution', `secret\n\n${fenced('const secret = 1')}`),
    fold('checks', fenced('1 // 1')),
  ];
  for (const separator of ['\n', '\n\n']) {
    for (let turn = 0; turn < 3; turn++) {
      parts.push(parts.shift());
      const text = removeSolutions(
        `# T\n\nSee [this][a].\n\n[a]: b\n\n${parts.join(separator)}\n\nEnd.\n`,
        'my.md',
        [],
      );
      const [{ hint, checks }] = exercisesOf(parseLesson(text, { file: 'my.md', name: 'my', number: 1 }));
      assert.deepEqual([hint.length, checks.length, /secret|solution/.test(text)], [1, 1, false]);
      assert.match(text, /\[a\]: b\n.*End\.\n$/s);
    }
  }
});

test('answers survive a second tour and a damaged file, and only their owner can read them', () => {
  const file = join(folderWith(), 'progress');
  const [first, second] = [new Progress(file).load(), new Progress(file).load()];
  first.keep('a', { code: 'right', passed: true, time: 1 });
  first.save();
  second.keep('a', { code: 'wrong', passed: false, time: 2 });
  second.keep('b', { code: 'other', passed: false, time: 3 });
  second.save();
  first.save();
  assert.deepEqual(
    [...new Progress(file).load().answers.values()].map(({ code }) => code),
    ['right', 'other'],
  );
  assert.equal(statSync(file).mode & 0o777, 0o600);
  const damaged = readFileSync(file, 'utf8').slice(0, -9);
  writeFileSync(file, damaged);
  assert.ok(new Progress(file).load().save());
  assert.equal(readFileSync(`${file}.damaged`, 'utf8'), damaged);
});

test('names stay text in a spreadsheet', () => {
  const rows = ['李雷', 'May 2', '1e5', '@x', 'A, "B"\n'].map(student => ({
    student,
    file: 'f',
    passed: true,
    total: 0,
    exercises: [],
    notes: [],
  }));
  assert.deepEqual(formatCsv(rows, []).split(',0,f,\n'), [
    '\ufeffstudent,total,file,notes\n李雷',
    "'May 2",
    "'1e5",
    `"'@x"`,
    '"A, ""B""\\n"',
    '',
  ]);
});

test("a teacher's comment may stand anywhere, and is neither shown nor exported", () => {
  const markdown = [
    '<!-- secret -->\n\n# Title\n\n<!-- secret -->\n\n## Step',
    '<!-- <details class="solution">secret</details> -->',
    'Text. <!-- secret\nsecret --> More `<!-- one -->`.',
    '- Item <!-- `secret` -->\n\n> Quoted <!-- secret -->',
    fenced('<!-- two -->', 'html'),
  ].join('\n\n');
  const { steps } = parseLesson(markdown, { file: 'a.md', name: 'a', number: 1 });
  assert.deepEqual(
    steps.map(({ title, exercise }) => [title, exercise]),
    [['Step', undefined]],
  );
  for (const text of [removeSolutions(markdown, 'a.md', []), render(steps[0].pages[0].text)]) {
    assert.doesNotMatch(text, /secret/);
    assert.match(text, /Text\..*More.*<!-- one -->.*Item.*Quoted.*<!-- two -->/s);
  }
});

test('an export has the images of its lessons, however their addresses are written', () => {
  const lesson = '# Title\n\n![](a%20b.png) ![](<c d.png>) ![][e]\n\n[e]: e.png\n';
  const folder = folderWith({ 'in/1.md': lesson, 'in/a b.png': '', 'in/c d.png': '', 'in/e.png': '', 'in/f.png': '' });
  assert.deepEqual(writeCourse(loadCourse(join(folder, 'in')), join(folder, 'out')), ['f.png']);
  assert.match(renderMarkdown('![](a%20b.png)'), /a\sb\.png/);
});

test('tables and images are drawn', () => {
  assert.match(renderMarkdown('| a | b |\n| - | -: |\n| **x** | 1 |'), /^┌.*│ a +│ +b │.*│ x +│ +1 │.*┘$/s);
  assert.equal(
    renderMarkdown('![Two stages](https://example.com/a.png)'),
    '[Image: Two stages] (https://example.com/a.png)',
  );
});

test('two courses with a lesson of the same name are handed in as two files, and a mix-up is pointed out', async () => {
  const folder = folderWith();
  const handIn = async (title, code) => {
    const course = folderWith({ '1-intro.md': `# ${title}\n\n${exercise('answer // 1')}` });
    const { lessons } = loadCourse(course);
    const progress = new Progress(join(course, 'progress'));
    progress.keep('intro', { code, passed: true, time: 1 });
    await saveHandIn('Ada', folder, lessons, progress, false, async () => undefined);
    return titlesOf(lessons, false);
  };
  await handIn('Weather', 'first');
  await handIn('Books', 'second');
  const titles = await handIn('Books', 'third');
  const [weather, books] = ['answers-Ada.txt', 'answers-Ada.2.txt'].map(name => readSubmission(join(folder, name)));
  assert.deepEqual(
    [...weather.handIn.answers, ...books.handIn.answers],
    [
      ['intro', 'first'],
      ['intro', 'third'],
    ],
  );
  assert.match(notesOn(weather, [], new Set(['intro']), titles).join(), /another course.*Weather/);
  assert.deepEqual(notesOn(books, [], new Set(['intro']), titles), []);
});

test('the code that is kept of an answer saves the files that the answer reads, once', () => {
  const answer = 'const answer = sc.textFile("./nums/part-*").count();';
  for (const saves of [
    ['sc.range(3).saveAsTextFile("nums");'],
    ['const save = r => r.saveAsTextFile("nums");', 'save(sc.range(3));'],
  ]) {
    const kept = codeOfAnswer([...saves, 'sc.range(3).saveAsTextFile("other")', answer]);
    assert.equal(kept, [...saves, answer].join('\n'));
    assert.equal(codeFromStep(saves, [answer]), saves.join('\n'));
    assert.equal(codeFromStep(saves, [kept]), '');
  }
  const named = ['const out = "nums";', 'sc.range(3).saveAsTextFile(out);', 'const answer = sc.textFile(out).count();'];
  assert.equal(codeOfAnswer(named), named.join('\n'));
});

test('an answer keeps the statements that ran before its entry failed, and none of those after', async () => {
  const journal = new Journal();
  const code = 'type N = number\nenum Size { S }\nlet half: N = 1; half++\nmissing(); half = 9\nfunction late() {}';
  await assert.rejects(evaluate(code), /missing/);
  journal.addFailure(code, statementsFinished());
  journal.add({ code: 'const answer = () => late() ?? half' });
  assert.equal(
    codeOfAnswer(journal.toStatements()),
    'let half: N = 1;\nhalf++;\nfunction late() {};\nconst answer = () => late() ?? half;',
  );
});

test('answers follow their exercises when a course is corrected, and those of removed exercises are pointed out', async () => {
  // `B2` is an exercise with the title B, whose answer is 2.
  const courseOf = steps => {
    const text = steps.split(' ').map(([title, value]) => `## ${title}\n\n${exercise(`answer // ${value}`)}`);
    return [parseLesson(['# T', ...text].join('\n\n'), { file: 'my.md', name: 'my', number: 1 })];
  };
  for (const [before, after, answers, unmatched = [], outdated = []] of [
    ['A1 B2', 'B2 A1', ['2', '1']],
    ['A1 B2', 'C3 A1 B2', [undefined, '1', '2']],
    ['A1 B2', 'B2', ['2'], ['my (A)']],
    ['A1 B2', 'C3 B2', [undefined, '2'], ['my (A)']],
    ['A1 B2', 'A3 B1 C2', [undefined, '1', '2']],
    ['A1 B2', 'B5 A1', ['2', '1'], [], ['1.1']],
    ['A1 A2', 'A2', ['2'], ['my (A)']],
    ['A1 A2', 'A3', [undefined], ['my (A)', "my (A)'"]],
  ] as const) {
    const [old, corrected, folder] = [courseOf(before), courseOf(after), folderWith()];
    const file = join(folder, 'progress');
    const first = new Progress(file, old);
    for (const [at, [id, { checks }]] of [...outlineOf(old)].entries()) {
      first.keep(id, { code: String(at + 1), passed: true, checks, time: 1 });
    }
    const ids = [...outlineOf(corrected).keys()];
    const handedIn = () => {
      const { answers } = matchedTo(readSubmission(join(folder, 'answers-Ada.txt')).handIn, outlineOf(corrected));
      return [ids.map(id => answers.get(id)), [...answers.keys()].filter(id => !ids.includes(id))];
    };
    await saveHandIn('Ada', folder, old, first, false, async () => undefined);
    assert.deepEqual(handedIn(), [answers, unmatched], after);

    const second = new Progress(file, corrected).load();
    const kept = ids.map(id => second.answers.get(id)?.code);
    assert.deepEqual([kept, second.unmatched, second.outdated], [answers, unmatched, outdated], after);
    assert.equal(second.stillSolved.size, 2 - outdated.length, after);
    await saveHandIn('Ada', folder, corrected, second, false, async () => undefined);
    assert.deepEqual(second.outdated, [], after);
    assert.deepEqual(handedIn(), [answers, unmatched], after);

    const restored = new Progress(file, old).load().answers;
    assert.deepEqual([restored.get('my').code, restored.get('my#2').code], ['1', '2'], after);
  }
});

test('an answer that passes is not replaced in the file by one that fails, and a broken lesson loses none', async () => {
  const folder = folderWith({ '1-intro.md': `# T\n\n${exercise('answer // 1')}` });
  const { lessons } = loadCourse(folder);
  const judge = async (_, code) => {
    if (code === 'untestable') throw new UserError('BAD_LESSON', 'The solution fails.');
    return code.startsWith('good') ? undefined : 'It is wrong.';
  };
  // Each answer is given on another machine.
  for (const [code, passed, inFile, note] of [
    ['bad', false, 'bad', /do not pass yet: 1\.1/],
    ['untestable', true, 'untestable', /could not be tested\. The solution fails/],
    ['good', true, 'good', /\.txt$/],
    ['worse', false, 'good', /\.txt$/],
    ['incomplete', true, 'good', /\.txt$/],
    ['good too', true, 'good too', /\.txt$/],
  ] as const) {
    const progress = new Progress(join(folder, code), lessons);
    progress.keep('intro', { code, passed, time: 1 });
    assert.match(await saveHandIn('Ada', folder, lessons, progress, false, judge), note);
    assert.equal(readSubmission(join(folder, 'answers-Ada.txt')).handIn.answers.get('intro'), inFile);
  }
});
