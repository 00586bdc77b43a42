// Plays the lessons, and holds them to the output that their Markdown shows. UPDATE_GOLDEN=1 rewrites what is stale.
// LESSONS=3,7 picks some of them. Run `npm run prepare` first.
//
// When you edit a lesson in docs/tour, keep its two languages in step. Do not add or remove a step in a released lesson,
// because stored progress counts steps. In a Scala block, a comment `// => value` states what Spark gives, which
// test/long/lessons-scala.long.ts checks.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { loadTour } from '../../src/tour/lessons/course.ts';
import { answerOf, choicesOf, type Lesson } from '../../src/tour/lessons/lesson.ts';
import { render } from '../../src/tour/render.ts';
import { heightOfEntry } from '../../src/tour/screens.ts';
import { MEMORY_ROW, steady } from '../../src/tour/shown-output.ts';
import { tour } from './play.ts';
import { scalaBlocksOf } from './scala.ts';

const TRANSCRIPT = /(?<=^```text\n)ts> .*?(?=\n```$)/gms;
/** What the player adds after an entry whose output is stale. */
const COMPLAINT = /^.*\.md:\d+: This code prints .*\n.*\n/gm;

const typed = (code: string) => `ts> ${code.replaceAll('\n', '\n... ')}`;
const pagesOf = (lesson: Lesson) => lesson.steps.flatMap(step => step.pages);
const playedPages = (lesson: Lesson) =>
  pagesOf(lesson).filter(({ entries, needsKeys }) => entries.length > 0 && !needsKeys);

/** What each entry printed, page by page. An entry's output ends at the next entry, or at the page's text. */
function printedBy(lesson: Lesson, output: string): string[][] {
  let rest = output
    .slice(output.indexOf(`── ${lesson.number}.1 `))
    .replace(/file:\S*\/tsshell-[^/\s]+/g, 'file:/tmp/tour');
  const upTo = (mark: string) => {
    const at = rest.indexOf(mark);
    assert.ok(at >= 0, `Lesson ${lesson.number} never printed:\n${mark}\n\n${rest.slice(0, 3000)}`);
    const before = rest.slice(0, at);
    rest = rest.slice(at + mark.length - 1);
    return before.slice(1).trimEnd();
  };
  return playedPages(lesson).map(({ entries, text }) => {
    const prose = stripVTControlCharacters(render(text.slice(0, 1), 80));
    const marks = [...entries.map(({ code }) => typed(code)), prose];
    return marks.map(mark => upTo(`\n${mark}\n`)).slice(1);
  });
}

/** The lesson's Markdown, with what it printed in place of what is stale. */
function updated(lesson: Lesson, output: string): string {
  const printed = printedBy(lesson, output);
  const transcripts = playedPages(lesson).map(({ entries }, page) =>
    entries
      .map(({ code, shown }, entry) => {
        const actual = printed[page][entry];
        return `${typed(code)}\n${steady(actual) === steady(shown) ? shown : actual}`.trimEnd();
      })
      .join('\n'),
  );
  return readFileSync(lesson.file, 'utf8').replace(TRANSCRIPT, () => transcripts.shift());
}

const [english, chinese] = [loadTour('en').lessons, loadTour('zh').lessons];

describe('the lessons', { concurrency: 2 }, () => {
  for (const [language, lessons, solved] of [
    ['en', english, '✓ Correct.'],
    ['zh', chinese, '✓ 答对了。'],
  ]) {
    test(`show what really happens, in ${language}`, async () => {
      // Played alone, a lesson has the small ids that a learner who starts there would see.
      if (process.env.UPDATE_GOLDEN) {
        const wanted = lessons.filter(({ number }) => process.env.LESSONS?.split(',').includes(`${number}`) ?? true);
        for (const lesson of wanted) {
          const { output } = await tour([lesson.name, '--lang', language]);
          writeFileSync(lesson.file, updated(lesson, output.replace(COMPLAINT, '')));
          assert.ok(output.includes(solved), output.slice(-2000));
        }
        return;
      }
      const { status, output } = await tour([], { LC_ALL: language });
      assert.equal(status, 0, output);
      assert.equal(output.split(solved).length - 1, lessons.length);
      assert.doesNotMatch(output, /\*\*\p{sc=Han}|\p{sc=Han}\*\*/u, 'Markdown that was not understood');
      for (const lesson of lessons) assert.equal(readFileSync(lesson.file, 'utf8'), updated(lesson, output));

      const [streamed, cached, onDisk, inTable] = printedBy(lessons[6], output).map(outputs =>
        Math.max(...[...outputs.join('\n').matchAll(MEMORY_ROW)].map(([, mebibytes]) => Number(mebibytes))),
      );
      const isAsTold = [cached, inTable].every(held => held > streamed + 8 && held < 64) && onDisk < streamed + 8;
      assert.ok(isAsTold, `The executor held ${[streamed, cached, onDisk, inTable]} MiB.`);
    });
  }

  test('have no entry that would scroll off a screen of 30 rows, except for .source, which has a pager', () => {
    const entries = [...english, ...chinese].flatMap(pagesOf).flatMap(page => page.entries);
    assert.deepEqual(
      entries.filter(entry => heightOfEntry(entry) > 28 && !entry.code.startsWith('.source')).map(({ code }) => code),
      [],
    );
  });

  test('have the same steps, answers and exercises in both languages', () => {
    const outline = ({ name, steps }: Lesson) => ({
      name,
      steps: steps.map(({ pages, exercise }) => ({
        pages: pages.map(page => [page.entries.map(({ code }) => code), choicesOf(page), answerOf(page)]),
        exercise: [
          exercise?.solution.code,
          exercise?.checks.map(check => [check.statements, check.expected]),
          exercise?.hint.length,
        ],
      })),
    });
    assert.equal(english.length, 16);
    assert.deepEqual(chinese.map(outline), english.map(outline));
    assert.deepEqual(chinese.map(scalaBlocksOf), english.map(scalaBlocksOf));
  });

  test('answer each question, explain each wrong choice, and end with an exercise on generated inputs', () => {
    for (const lesson of [...english, ...chinese]) {
      const pages = pagesOf(lesson);
      for (const [index, page] of pages.entries()) {
        const choices = choicesOf(page);
        if (choices.length === 0) continue;
        const explained = [answerOf(pages[index + 1]), ...Object.keys(pages[index + 1].explanations)];
        assert.deepEqual(explained.sort(), choices, page.text.at(-1).raw);
      }
      const { hint, checks } = lesson.steps.at(-1).exercise;
      assert.ok(hint.length > 0 && checks.every(({ title }) => title), lesson.name);
      assert.ok(
        checks.some(({ kind }) => kind === 'generated'),
        lesson.name,
      );
    }
  });

  // Stored progress names a lesson and counts its steps. So steps must not be added to these lessons, or removed.
  test('keep the names and the numbers of steps that released versions have stored', () => {
    const released =
      'source:4 splits:5 lazy:6 jobs:4 iterator:6 reader:6 memory:4 shuffle:4 dependencies:4 combine:4 skew:3 caching:3 failure:5 closures:4 own-rdd:4';
    assert.equal(
      english
        .slice(0, 15)
        .map(({ name, steps }) => `${name}:${steps.length}`)
        .join(' '),
      released,
    );
    for (const { name, steps } of english) assert.equal(steps.at(-1).exercise.id, name);
  });

  test('use no variable of another step, so that the tour can resume at any', () => {
    const steps = english.flatMap(lesson => lesson.steps);
    const codeOf = step => step.pages.flatMap(page => page.entries.map(({ code }) => code)).join('\n');
    const declared = code => [...code.matchAll(/^(?:const|let|function\*?) (\w+)/gm)].map(([, name]) => name);
    const names = steps.flatMap(step => declared(codeOf(step)));
    for (const step of steps) {
      const code = codeOf(step).replace(/"[^"]*"/g, '');
      const isUsed = name => new RegExp(`(?<![.\\w])${name}\\b`).test(code);
      const isOwn = name =>
        new RegExp(`\\b(const|let|function\\*?) ${name}\\b|\\b${name}(:|( ?[,\\]}][^\\n(]*\\))? =>)`).test(code);
      assert.deepEqual(
        names.filter(name => isUsed(name) && !isOwn(name)),
        [],
        step.title,
      );
    }
  });
});
