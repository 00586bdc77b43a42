import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { folderWith } from '../support/command.ts';
import { grade, tour } from '../tour/play.ts';
import { launchChromium } from './browsers.ts';
import {
  check,
  codeIn,
  enter,
  exportCourse,
  goTo,
  outputAfter,
  PATIENCE,
  press,
  run,
  texts,
  until,
  write,
} from './course.ts';
import { assertAccessible, visit } from './pages.ts';

const MARKUP = '<img src=x onerror=alert(1)></script><b>bold</b>';
const FENCE = '```';
const SOLUTION = 'const answer = (rdd: RDD<number>) => rdd.map(secretName => secretName * 2).sum()';
const FIRST_LESSON = `# Fruit ${MARKUP}

## Prices

| Fruit | Price |
| ----- | ----: |
| fig   |     3 |

![A dot](pictures/a%20dot.svg) ![Far away](https://example.com/far.png)

Text with ${MARKUP}, &lt;entities&gt;, [a script](javascript:alert(1)), [the web](https://example.com/) and [more](2-more.md).

> How many lines are there?
> - A. One
> - B. Two

${FENCE}text
ts> const lines = sc.textFile("data/fruit.txt")
ts> lines.count()
2
${FENCE}

**Answer: B.** There is one for each fruit.

**Not A.** The last line counts too.

## Later

This step uses a variable of the first.

${FENCE}text
ts> console.log(lines.collect().join("\\n"))
${FENCE}

## Doubling

${FENCE}ts
const answer = (rdd: RDD<number>) => rdd.sum()
${FENCE}

<details class="solution"><summary>Solution</summary>

${FENCE}ts
${SOLUTION}
${FENCE}

</details>

<details class="checks"><summary>Checks</summary>

${FENCE}ts
// It doubles the sum.
answer(sc.range(4)) // 12
// It works on any numbers.
answer(sc.parallelize(random.array(20, () => random.int(1, 100)))) // same as the solution
${FENCE}

</details>
`;
const folder = join(
  folderWith({
    'fruit-101/1-fruit.md': FIRST_LESSON,
    'fruit-101/2-more.md': '# More\n\nNothing runs here.\n',
    'fruit-101/data/fruit.txt': `fig\n${MARKUP}\n`,
    'fruit-101/pictures/a dot.svg':
      '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>',
    'fruit-101/README.md': '# All about fruit\n',
    'fruit-101/marks.csv': 'private marks',
  }),
  'fruit-101',
);

const [ours, teachers] = await Promise.all([exportCourse(), exportCourse(folder, '--no-solutions')]);
const chromium = await launchChromium();
after(() => chromium.close());

/** Each test has a browser profile of its own, unless it passes one. */
async function open(t, { url }, address = '', context = undefined) {
  const profile = context ?? (await chromium.newContext({ offline: true, locale: 'en-US' }));
  profile.setDefaultTimeout(PATIENCE);
  const page = await visit(t, profile, url + address, url);
  await page.waitForSelector('h1');
  return page;
}

/** Everything that the file holds, with its compressed parts unpacked. */
function contentsOf({ file }) {
  return readFileSync(file, 'utf8').replace(/(?<=type="application\/gzip">)[\w+/=]+/g, packed =>
    gunzipSync(Buffer.from(packed, 'base64')).toString(),
  );
}

describe('the tour as a page', () => {
  test('is one file of under 5 MB, with the licences of its libraries', () => {
    assert.ok(statSync(ours.file).size < 5e6, `${statSync(ours.file).size} bytes`);
    const contents = contentsOf(ours);
    for (const name of ['preact', '@codemirror/view', '@dagrejs/dagre', 'acorn', 'sucrase']) {
      assert.match(contents, new RegExp(`${name} [\\d.]+ \\(MIT\\)`));
    }
  });

  test('runs, edits and resets an example by keyboard alone', async t => {
    const page = await open(t, ours);
    const tabTo = async selector => {
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press('Tab');
        if (await page.$(`${selector}:focus`)) return;
      }
      assert.fail(`Tab never reaches ${selector}`);
    };
    const original = await codeIn(page);
    await tabTo('.workbench > .editor .cm-content');
    const [top] = await outputAfter(page, () => page.keyboard.press('Shift+Enter'));
    assert.match(top, /\[ 'the', \d+ \]/);
    await page.keyboard.press('Control+a');
    await page.keyboard.type('sc.range(5).sum()');
    assert.deepEqual(await outputAfter(page, () => page.keyboard.press('Shift+Enter')), ['10']);

    await tabTo('.prompt-line .cm-content');
    await page.keyboard.type('6 *\n7');
    assert.deepEqual(await outputAfter(page, () => page.keyboard.press('Enter')), ['10', '42']);
    await page.keyboard.press('ArrowUp');
    assert.deepEqual(await texts(page, '.prompt-line .cm-line'), ['6 *', '  7']);

    await enter(page, 'void setTimeout(() => console.log("la" + "ter"), 100)');
    await page.waitForSelector('.printed:has-text("later")');

    await tabTo('.reset');
    await page.keyboard.press('Enter');
    assert.equal(await codeIn(page), original);
    await tabTo('.start');
    await page.keyboard.press('Enter');
    await until(page, 'document.title.startsWith("1.1")');
    await page.keyboard.press('ArrowRight');
    await until(page, 'document.title.startsWith("1.2")');
  });

  test('stops an endless loop, and keeps the code and the variables', async t => {
    const page = await open(t, ours, '#playground');
    await enter(page, 'const kept = sc.range(4)');
    for (const loop of ['sc.range(1).foreach(() => { while (true); })', 'while (true) console.log("again")']) {
      const code = `const before = 2\n${loop}`;
      await write(page, code);
      await outputAfter(page, async () => {
        await press(page, '.run');
        await page.waitForSelector('.entry.running:has-text("while")');
        await page.click('.stop');
      });
      assert.match((await texts(page, '.entry.stopped')).join(), /Stopped/);
      assert.equal(await codeIn(page), code);
      assert.equal(await enter(page, 'kept.sum() * before'), '12');
    }
  });

  test('reads a file that is dropped or chosen, also after a stop', async t => {
    const page = await open(t, ours, '#source/1');
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['city,people\nLagos,15\nParis,2\n'], 'cities [1].csv'));
      return transfer;
    });
    await page.dispatchEvent('.workbench.active .cm-content', 'drop', { dataTransfer });
    await page.waitForSelector('.own-file');
    const [read] = await texts(page, '.own-file code');
    assert.equal(await enter(page, `${read}.map(row => Number(row.people)).sum()`), '17');

    await page.setInputFiles('.drop input', {
      name: `${'<b>'}.txt`,
      mimeType: 'text/plain',
      buffer: Buffer.from(MARKUP),
    });
    await page.waitForSelector('.own-file:has-text("<b>.txt")');
    await write(page, 'while (true);');
    await outputAfter(page, () => press(page, '.run').then(() => page.click('.stop')));
    assert.equal(await enter(page, 'console.log(sc.textFile("<b>.txt").first())'), MARKUP);
  });

  test('opens the trace page in place', async t => {
    const page = await open(t, ours, '#playground');
    const frame = page.frameLocator('dialog.trace iframe');
    await run(page, 'sc.textFile("tiny.txt", 1).map(line => line.length).step()');
    await frame.locator('#forward').click();
    assert.equal(await frame.locator('#scrub').inputValue(), '1');
    assert.match(await frame.locator('.source-line.current').textContent(), /\w/);
    await page.keyboard.press('Escape');
    await page.waitForSelector('dialog', { state: 'detached' });

    await press(page, '#language');
    await run(page, 'sc.range(3).trace()');
    assert.equal(await page.locator('dialog').count(), 0);
    await page.click('.open-trace');
    assert.match(await frame.locator('#play').textContent(), /播放/);
  });

  test('colours the source, links to the original in Spark, and to nothing else', async t => {
    const page = await open(t, ours);
    await run(page, '.source RDD.iterator\nconsole.log("https://example.com/")');
    assert.ok((await texts(page, '.printed .ansi-cyan')).includes('return'));
    const links = await page.$$eval('.output a', all => all.map(link => link.href));
    assert.match(links.join(' '), /^https:\/\/github\.com\/apache\/spark\/\S+\/RDD\.scala\S*$/);
  });

  test('passes axe-core on every kind of view', async t => {
    const page = await open(t, ours);
    await run(page, 'sc.range(3).trace()\n.jobs last\n.source RDD.iterator\nmissing');
    await assertAccessible(page);
    await goTo(page, '#playground');
    await assertAccessible(page, 'upright', 'dark');
    await goTo(page, '#source/1');
    await assertAccessible(page, 'sideways');
    await outputAfter(page, () => press(page, '.choice:last-of-type'));
    await assertAccessible(page, 'projector', 'dark');
    await press(page, '#language');
    await assertAccessible(page, 'upright');
    for (const dialog of ['#contents', '#hand-in']) {
      await page.click(dialog);
      await assertAccessible(page, 'upright');
      await page.keyboard.press('Escape');
    }
  });

  test('works from a web server, and lets no code send anything', async t => {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      response.setHeader('Content-Type', 'text/html').end(readFileSync(ours.file));
    }).listen(0, '127.0.0.1');
    server.on('upgrade', (request, socket) => socket.destroy(void asked.push(request.url)));
    await once(server, 'listening');
    t.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/`;
    const page = await chromium.newPage();
    t.after(() => page.close());
    page.setDefaultTimeout(PATIENCE);
    await page.goto(url);
    assert.equal(await enter(page, 'sc.range(5).sum()'), '10');
    for (const attempt of [
      `fetch("${url}fetch")`,
      `Promise.resolve().then(() => importScripts("${url}script"))`,
      `new Promise((onopen, onerror) => Object.assign(new WebSocket("${url.replace('http', 'ws')}socket"), { onopen, onerror }))`,
    ]) {
      assert.equal(await enter(page, `await ${attempt}.then(() => "sent", () => "refused")`), "'refused'");
    }
    assert.equal(await page.evaluate(`fetch("${url}page").then(() => "sent", () => "refused")`), 'refused');
    assert.deepEqual(asked, ['/']);
  });
});

describe("a teacher's course as a page", () => {
  test('holds no solution, no path and no file that the lessons do not name', () => {
    assert.match(teachers.output, /lessons name: data\/, pictures\/\n/);
    const contents = contentsOf(teachers);
    assert.ok(contents.includes('It doubles the sum.'));
    for (const secret of ['secretName', 'private marks', folder]) assert.ok(!contents.includes(secret), secret);
  });

  test('is not written if the command or the course has a mistake', async () => {
    const broken = folderWith({ 'a.md': '# A\n\n![A chart](gone.png)\n' });
    const file = join(broken, 'a.html');
    for (const [args, message] of [
      [[broken, '--html', file], /gone\.png/],
      [[broken, '--html', join(broken, 'a.md')], /ends in \.html/],
      [['3', '--html', file], /the whole course/],
      [['--no-solutions'], /goes with --html/],
    ]) {
      const { status, output } = await tour(args);
      assert.equal(status, 2, output);
      assert.match(output, message);
    }
    assert.deepEqual(readdirSync(broken), ['a.md']);
  });

  test('draws tables and images, and keeps markup as text', async t => {
    const page = await open(t, teachers, '#fruit/1');
    assert.deepEqual(await texts(page, '.home'), ['All about fruit']);
    assert.deepEqual(await texts(page, 'td'), ['fig', '3']);
    assert.deepEqual(
      await page.$$eval('img[src]', all => Promise.all(all.map(img => img.decode().then(() => img.width)))),
      [9],
    );
    assert.deepEqual(await page.$$eval('article a', all => all.map(link => link.getAttribute('href'))), [
      'https://example.com/far.png',
      'https://example.com/',
      '#more/1',
    ]);
    const [article] = await texts(page, 'article');
    assert.ok(article.includes(`Fruit ${MARKUP}`) && article.includes(`Text with ${MARKUP}, <entities>, a script,`));
    await assertAccessible(page, 'upright');
  });

  test('explains a wrong guess, and shows the answer only then', async t => {
    const page = await open(t, teachers, '#fruit/1');
    assert.doesNotMatch((await texts(page, 'article')).join(), /Answer: B/);
    assert.equal((await outputAfter(page, () => page.click('.choice'))).at(-1), '2');
    assert.deepEqual(await texts(page, '.choice:is(.wrong, .right)'), ['A. One✗', 'B. Two✓']);
    assert.match((await texts(page, '.explanation')).join(), /The last line counts too/);
    assert.match((await texts(page, 'article')).join(), /Answer: B/);
  });

  test('gives the earlier variables to a learner who starts in the middle', async t => {
    const page = await open(t, teachers, '#fruit/2');
    assert.deepEqual(await run(page), [`fig\n${MARKUP}`]);
    assert.equal(await page.locator('img[src]').count(), 0);

    await goTo(page, '#fruit/1');
    await run(page, 'const lines = sc.parallelize(["plum"])');
    await write(page, 'while (true);');
    await goTo(page, '#fruit/2');
    await page.reload();
    await page.waitForSelector('h1');
    assert.deepEqual(await run(page), ['plum'], 'The earlier example is replayed as it last ran.');
  });

  test('keeps the work of two tabs over a reload, apart from other courses', async t => {
    const one = await open(t, teachers, '#fruit/2');
    const two = await open(t, teachers, '#fruit/3', one.context());
    await write(one, 'lines.first()');
    assert.ok(await check(two, SOLUTION));
    await goTo(one, '#fruit/3');
    await one.waitForSelector('article > .banner.element');
    await goTo(two, '#playground');
    await write(two, '"mine"');

    await two.goto(teachers.url);
    await two.reload();
    await two.click('.start');
    await two.waitForSelector('article > .banner.element');
    assert.equal(await codeIn(two), SOLUTION);
    await goTo(two, '#fruit/2');
    assert.deepEqual(await run(two), ["'fig'"]);
    assert.match(await codeIn(await open(t, ours, '#playground', one.context())), /poem/);
  });

  test('keeps apart two courses with the same file names, and follows one that is moved or retitled', async t => {
    const titled = title =>
      exportCourse(
        join(
          folderWith({
            'fruit-101/1-fruit.md': FIRST_LESSON.replace(/^# .*/, `# ${title}`),
            'fruit-101/pictures/a dot.svg': '<svg/>',
          }),
          'fruit-101',
        ),
      );
    const [first, other, moved] = await Promise.all(['Figs', 'Plums', 'Figs'].map(titled));
    const page = await open(t, first, '#playground');
    const codeAt = async course => codeIn(await open(t, course, '#playground', page.context()));
    await write(page, '"mine"');
    assert.notEqual(await codeAt(other), '"mine"');
    assert.equal(await codeAt(moved), '"mine"');
    copyFileSync(other.file, first.file);
    assert.equal(await codeAt(first), '"mine"');
  });

  test('checks and keeps an answer that is typed at the prompt', async t => {
    const page = await open(t, teachers, '#fruit/3');
    await enter(page, 'const answer = rdd => 2 * rdd.sum()');
    await page.click('#hand-in');
    assert.deepEqual(await texts(page, '.state'), ['✓ Passed']);
  });

  test('does not call an exercise solved once its checks have changed', async t => {
    const page = await open(t, teachers, '#fruit/3');
    await enter(page, 'const answer = rdd => 2 * rdd.sum()');
    await page.waitForSelector('text=You have solved this exercise');
    await page.evaluate(() => localStorage.setItem('tsshell-course/1/course/fruit-101/fruit/checks/fruit', 'other'));
    await page.reload();
    await page.waitForSelector('text=Check your answer again');
    assert.doesNotMatch(await page.innerText('main'), /You have solved/);
    await page.click('#hand-in');
    assert.deepEqual(await texts(page, '.state'), ['Check again']);
  });

  test('opens what format 1 stored', async t => {
    const page = await open(t, teachers);
    const stored = { place: '#fruit/3', 'code/exercise/fruit': 'const answer = 1', language: 'zh' };
    await page.evaluate(
      items => items.forEach(([key, value]) => void localStorage.setItem(`tsshell-course/1/${key}`, value)),
      Object.entries(stored).map(([item, value]) => [`course/fruit-101/fruit/${item}`, value]),
    );
    await page.reload();
    await page.click('.start');
    await page.waitForSelector('.run:has-text("检查")');
    assert.equal(await codeIn(page), 'const answer = 1');
  });

  test('says so when the browser stores nothing, and still works', async t => {
    const page = await open(t, teachers, '#fruit/3');
    await page.evaluate(
      'void (Storage.prototype.setItem = () => { throw new DOMException("", "QuotaExceededError"); })',
    );
    assert.ok(await check(page, SOLUTION));
    assert.match((await texts(page, '[role="alert"]')).join(), /not saving your work/);
  });

  test('checks an answer, and hands it in for grading', async t => {
    const page = await open(t, teachers, '#fruit/3');
    assert.equal(await page.locator('.solution').count(), 0);
    assert.equal(await check(page), false);
    assert.match((await texts(page, '.verdict.loss')).join(), /It doubles the sum\..*6.*12/s);
    await assertAccessible(page, 'projector', 'dark');
    assert.equal(await check(page, 'const answer = () => 12'), false);
    assert.ok(await check(page, 'const answer = rdd => 2 * rdd.sum()'));
    assert.equal(await check(page, 'const other = 1'), false, 'An answer from an earlier run does not count.');
    await enter(page, 'const twice = n => 2 * n');
    assert.ok(await check(page, 'const answer = rdd => twice(rdd.sum())'));

    await write(page, 'const answer = unfinished');

    await page.click('#hand-in');
    assert.deepEqual(await texts(page, '.state'), ['✓ Passed']);
    await page.fill('.hand-in input', 'Student 7');
    const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Enter')]);
    const handedIn = join(folder, '..', 'handed-in');
    mkdirSync(handedIn);
    await download.saveAs(join(handedIn, download.suggestedFilename()));
    const { status, output } = await grade([folder, handedIn, '--csv'], {});
    assert.equal(status, 0, output);
    assert.match(output, /^Student 7,.*1/m);
  });
});
