// The whole way from a teacher's course to a gradebook. It starts many processes, so it is not part of `npm test`.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { formatHandIn } from '../../src/tour/hand-in.ts';
import { loadCourse } from '../../src/tour/lessons/course.ts';
import { outlineOf } from '../../src/tour/outline.ts';
import { folderWith } from '../support/command.ts';
import { KEYS, Terminal, TSSHELL } from '../support/terminal.ts';
import { exercise, fenced } from './markdown.ts';
import { grade, tour } from './play.ts';

const INLINE = ['--backend', 'inline'];
const QUESTION = `> Which?\n> - A. a\n> - B. b\n\n${fenced('ts> console.log(2 + 3)\n5', 'text')}\n\n**Answer: A.**\n\n**Not B.** Nope.`;
const SUM = exercise(
  `answer(sc.textFile("n.txt").map(Number)) // 3
atMost({ jobs: 1 })
// It works on generated numbers.
answer(sc.range(random.int(10, 1000))) // same as solution`,
  'const answer = secret => secret.sum()',
);
const SEEN = `${fenced('ts> const data = ["n.txt", "notes.txt"]', 'text')}\n\n${exercise('answer() // data')}`;
const COURSE = {
  'course/1-work.md': `# Sums\n\n## Guess\n\n${QUESTION}\n\n## Add\n\n<!-- secret -->\n\n${SUM}\n`,
  'course/n.txt': '1\n2\n',
};
const handIn = (student, answers, titles?, outline?) =>
  formatHandIn({ student, titles, outline, answers: new Map(Object.entries(answers)) });

describe('a class', { concurrency: 2 }, () => {
  test('gets a course without solutions, answers at the prompt, and hands in a file that passes', async () => {
    const cwd = folderWith({ ...COURSE, 'course/key.ts': 'secret' });
    const exported = await tour([join(cwd, 'course'), '--export', join(cwd, 'out'), ...INLINE]);
    assert.match(exported.output, /: 1-work\.md, n\.txt\nLeft out.*: key\.ts\n$/);
    assert.doesNotMatch(readFileSync(join(cwd, 'out/1-work.md'), 'utf8'), /secret|solution/);

    const env = { HOME: cwd, LC_ALL: 'C' };
    const terminal = new Terminal([...TSSHELL, 'tour', 'out', ...INLINE], { cwd, env });
    await terminal.run('');
    assert.match(await terminal.run('b.'), /You said B.*Nope\..*Answer: A/s);
    await terminal.run('');
    assert.match(await terminal.run('const answer = () => 3'), /Not yet.*generated numbers/);
    await terminal.run('const sums = []');
    await terminal.run('for (const sum of [rdd => rdd.sum()]) { sums.push(sum); throw new Error("stop") }');
    assert.match(await terminal.run('answer = rdd => sums[0](rdd)'), /✓ Correct/);
    assert.match(await terminal.run('.handin Ada L'), /fail\s+on\s+their\s+own.*1\.2: .*not\s+a\s+function/s);
    await terminal.run('const add = (a, b) => a + b; const unused = 1');
    assert.match(await terminal.run('answer = rdd => rdd.reduce(add)'), /✓ Correct/);
    assert.match(await terminal.run('answer = () => 0'), /Not yet/);
    const handedIn = await terminal.run('.handin Ada L');
    assert.match(handedIn, /answered 1 of 1 .*answers-Ada-L\.txt/s);
    assert.doesNotMatch(handedIn, /fail|not pass/);
    terminal.type(KEYS.ctrlD);
    await terminal.exited;
    const code = 'const add = (a, b) => a + b;\nconst answer = rdd => rdd.reduce(add);';
    assert.equal(
      readFileSync(join(cwd, 'answers-Ada-L.txt'), 'utf8'),
      handIn('Ada L', { work: code }, new Map([['work', 'Sums']]), outlineOf(loadCourse(join(cwd, 'course')).lessons)),
    );
    assert.deepEqual(await grade(['course', 'answers-Ada-L.txt', ...INLINE], {}, cwd), {
      status: 0,
      output: '✓ Ada L  1/1  answers-Ada-L.txt\n\n1 of 1 passed.\n',
    });
  });

  test('gets no course whose solution fails a fixed check', async () => {
    const cwd = folderWith({ 'my.md': `# T\n\n${exercise('answer(2) // 5', 'const answer = n => 2 * n')}` });
    for (const flags of [
      ['--export', join(cwd, 'out'), ...INLINE],
      ['--html', join(cwd, 'out.html')],
    ]) {
      const { status, output } = await tour([join(cwd, 'my.md'), ...flags]);
      assert.equal(status, 2);
      assert.match(output, /my\.md:16: This check fails on the solution.*That gave 4/s);
    }
    assert.deepEqual(readdirSync(cwd), ['my.md']);
  });

  test('is graded into a gradebook, where a bad answer or file fails alone', async () => {
    const files = 'const answer = () => fs.readdirSync(".", { recursive: true }).filter(f => /\\./.test(f)).sort()';
    const cwd = folderWith({
      ...COURSE,
      'course/2-work.md': `# Files\n\n${SEEN}\n`,
      'course/notes.txt': '',
      'course/in/a.txt': handIn('=Ann', { work: 'const answer = () => 3', '2-work': 'process.exit(7)' }),
      'course/in/b/c.txt': `\ufeff${handIn('007', { work: 'const answer = (', '2-work': files })}`.replaceAll(
        '\n',
        '\r\n',
      ),
      'course/in/d.txt': handIn('=Ann', { work: 'const answer = r => r.sum(); answer(sc.range(3))', other: '1' }),
      'course/in/e.txt': '',
    });
    const { status, output } = await grade(['course', 'course/in', '--csv', ...INLINE], {}, cwd);
    assert.equal(status, 1);
    const rows = [
      /^student,1\.2 work,2\.1 2-work,total,file,notes$/,
      /^"'=Ann",0,0,0,course\/in\/a\.txt,.*same student's name.*generated numbers.*2\.1 2-work: .*status 7/,
      /^'007,0,1,1,course\/in\/b\/c\.txt,.*1\.2 work: SyntaxError/,
      /^"'=Ann",1,,1,course\/in\/d\.txt,.*does not have: other/,
      /^e,,,0,course\/in\/e\.txt,.*not a file of answers/,
      /^$/,
    ];
    assert.equal(output.split('\n').length, rows.length, output);
    for (const [index, line] of output.split('\n').entries()) assert.match(line, rows[index]);
  });

  test('has a lesson whose shown output is compared when it is played through', async () => {
    const cwd = folderWith({ 'my.md': `# T\n\n${QUESTION}\n\n${fenced('ts> sc.range(5).count()\n999', 'text')}` });
    const { status, output } = await tour([join(cwd, 'my.md'), ...INLINE]);
    assert.equal(status, 1);
    assert.deepEqual(output.match(/my\.md:\d+: This code prints/g), ['my.md:17: This code prints']);
  });
});
