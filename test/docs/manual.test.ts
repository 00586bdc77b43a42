// Runs the commands, transcripts and programs of the README and the manual, and holds them to the output shown.
// There, `…` stands for any text, and a line of nothing else for any lines.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { PLAIN_ENV } from '../support/command.ts';
import { temporaryFolder } from '../support/context.ts';
import { ROOT } from '../support/terminal.ts';
import { replay } from '../support/transcript.ts';

const pages = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter(name => name.endsWith('.md'))
    .map(name => `docs/${name}`),
];

/** Looks like the root of the repository, with `tsshell` on the path and installed as a package. */
function workplace() {
  const folder = temporaryFolder();
  cpSync(join(ROOT, 'samples'), join(folder, 'samples'), { recursive: true });
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/tsshell'));
  const script = `#!/bin/sh\nexec "${process.execPath}" "${join(ROOT, 'bin/tsshell.js')}" --master 'local[2]' "$@"\n`;
  writeFileSync(join(folder, 'node_modules/.bin/tsshell'), script, { mode: 0o755 });
  return folder;
}

function shell(command, cwd) {
  const env = { ...PLAIN_ENV, PATH: `${join(cwd, 'node_modules/.bin')}:${process.env.PATH}` };
  return new Promise(resolve => {
    const done = (error, output) => resolve({ failed: Boolean(error), output });
    execFile('bash', ['-c', `exec 2>&1 </dev/null\n${command}`], { cwd, env }, done);
  });
}

function assertShown(actual, shown) {
  const lines = text =>
    text
      .trimEnd()
      .split('\n')
      .map(line => line.trimEnd());
  const literal = text => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pattern = lines(shown).map(line =>
    line.trim() === '…' ? '(?:.*\\n)*?' : `${literal(line).replaceAll('…', '.*')}\\n`,
  );
  if (!new RegExp(`^${pattern.join('')}$`).test(`${lines(actual).join('\n')}\n`)) assert.equal(actual, shown);
}

describe('the manual', { concurrency: 2 }, () => {
  for (const page of pages) {
    const text = readFileSync(join(ROOT, page), 'utf8');

    test(`${page} shows what really happens`, async () => {
      const cwd = workplace();
      for (const [, language, block] of text.matchAll(/^```(\w*)\n(.*?)^```$/gms)) {
        if (language === 'text' && block.startsWith('ts> ')) assertShown(await replay(block, { cwd }), block);
        if (language === 'ts') {
          writeFileSync(join(cwd, 'example.ts'), block);
          const { failed, output } = await shell('tsshell example.ts', cwd);
          assert.ok(!failed, output);
        }
        for (const [, command, shown] of language === 'console'
          ? block.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)
          : []) {
          assertShown((await shell(command, cwd)).output, shown);
        }
      }
    });

    test(`${page} links to files that exist`, () => {
      const links = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(ROOT, dirname(page), link));
      const sources = [...text.matchAll(/`((?:src|test)\/[\w/.-]+)`/g)].map(([, file]) => join(ROOT, file));
      assert.deepEqual(
        [...links, ...sources].filter(file => !existsSync(file)),
        [],
      );
    });
  }
});
