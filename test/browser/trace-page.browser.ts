import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { temporaryFolder, testContext } from '../support/context.ts';
import { launchChromium } from './chromium.ts';

const sc = testContext();
const folder = temporaryFolder();
const browser = await launchChromium();
after(() => browser.close());

const counts = sc
  .textFile('samples/data/poem.txt')
  .flatMap(line => line.split(' '))
  .map(word => [word, 1])
  .reduceByKey((a, b) => a + b)
  .trace({ action: rdd => rdd.collect(), limit: 2 });

/** Opens a saved trace. When the test ends, the page must have had no error and have asked for nothing else. */
async function open(t, trace, viewport = { width: 1280, height: 720 }) {
  const url = pathToFileURL(trace.save(join(folder, 'trace.html'))).href;
  const page = await browser.newPage({ viewport, offline: true, reducedMotion: 'reduce' });
  const troubles = [];
  page.on('pageerror', error => troubles.push(error.message));
  page.on('console', message => troubles.push(message.text()));
  page.on('request', request => request.url() === url || troubles.push(request.url()));
  t.after(() => assert.deepEqual(troubles, []));
  await page.goto(url);
  return page;
}

const position = async page => Number(await page.inputValue('#scrub'));

test('the stages, the RDDs and the splits are drawn', async t => {
  const page = await open(t, counts);
  const names = await page.locator('.rdd-box .name').allTextContents();
  assert.deepEqual(names.sort(), ['[0] reader', '[1] map', '[2] flatMap', '[3] map', '[4] reduceByKey']);
  assert.deepEqual(await page.locator('.stage > text').allTextContents(), ['Stage 0: 2 tasks', 'Stage 1: 2 tasks']);
  assert.deepEqual(await page.locator('.split').allTextContents(), ['split 0: 0–127', 'split 1: 128–256']);
  assert.equal(await page.locator('.shuffled').count(), 1);
});

test('the keyboard moves an element along the graph, and back', async t => {
  const page = await open(t, counts);
  const first = counts.events.findIndex(({ kind }) => kind === 'element');
  const tokenAfter = async key => {
    await page.keyboard.press(key);
    const { x, width } = await page.locator('#token').boundingBox();
    return { text: await page.textContent('#token'), middle: x + width / 2 };
  };
  await page.fill('#scrub', String(first + 1));
  const [word, pair, back] = [
    await tokenAfter('ArrowRight'),
    await tokenAfter('ArrowRight'),
    await tokenAfter('ArrowLeft'),
  ];
  assert.deepEqual([word.text, pair.text], ["'the'", "[ 'the', 1 ]"]);
  assert.ok(pair.middle > word.middle);
  assert.deepEqual(back, word);

  await page.keyboard.press('PageDown');
  assert.match(await page.textContent('#caption'), /^Stage 0, partition 1.*taskStart/);
  await page.keyboard.press('End');
  assert.equal(await position(page), counts.events.length - 1);
  await page.keyboard.press('Home');
  assert.equal(await position(page), 0);
});

test('the mouse steps, scrubs and picks', async t => {
  const page = await open(t, counts);
  await page.dblclick('#forward');
  await page.click('#back');
  assert.equal(await position(page), 1);
  await page.click('#scrub');
  assert.ok(Math.abs((await position(page)) - counts.events.length / 2) < 3);
  await page.getByText('split 1:').click();
  assert.match(await page.textContent('#caption'), /open .*bytes 128–256/);
  await page.locator('#log li', { hasText: 'element' }).first().click();
  assert.match(await page.textContent('#files'), /record at byte 160/);
  await page.getByText('[4] reduceByKey').click();
  assert.match(await page.textContent('#caption'), /^Stage 1.*ShuffledRDD\[4\]/);
});

test('it plays, pauses, and stops at the end', async t => {
  const page = await open(t, counts);
  await page.clock.install();
  await page.keyboard.press('Space');
  await page.clock.runFor(3000);
  await page.click('#play');
  const paused = await position(page);
  await page.clock.runFor(3000);
  assert.ok(paused >= 4);
  assert.equal(await position(page), paused);
  await page.selectOption('#speed', 'Fast');
  await page.click('#play');
  await page.clock.runFor(200 * counts.events.length);
  assert.deepEqual([await position(page), await page.textContent('#play')], [counts.events.length - 1, 'Play']);
});

test('markup in data and in names stays text', async t => {
  const markup = '</script><img src=x onerror=console.log(1)><!--';
  const path = join(folder, '<img src=y>.txt');
  writeFileSync(path, markup);
  const page = await open(t, sc.textFile([path], 1).setName(markup).trace());
  await page.locator('#log li', { hasText: "element '" }).click();
  assert.equal(await page.textContent('#caption code'), `'${markup}'`);
  assert.ok((await page.textContent('#files')).includes('<img src=y>.txt'));
  assert.equal(await page.locator('img').count(), 0);
});

test('no two boxes of a branching lineage overlap, and a phone need not scroll sideways', async t => {
  const pairs = sc.range(0, 4, 1, 1).keyBy(n => n % 2);
  const sums = pairs.reduceByKey((a, b) => a + b);
  const page = await open(t, sums.join(pairs).union(sums).trace(), { width: 390, height: 800 });
  const corners = await page.locator('.box').evaluateAll(boxes => boxes.map(box => box.getAttribute('transform')));
  assert.equal(new Set(corners).size, corners.length);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 390);
});

test('an empty trace says so', async t => {
  const page = await open(t, sc.emptyRDD().trace());
  await page.keyboard.press('ArrowRight');
  assert.equal(await page.textContent('#caption'), 'No task ran.');
});
