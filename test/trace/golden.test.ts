// Each file in golden/ has a command's code, flags and keys, then "---", then what it printed.
// After a change, run with UPDATE_GOLDEN=1 and read the diff.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../support/context.ts';
import { ROOT, TSSHELL } from '../support/terminal.ts';

const GOLDEN = join(ROOT, 'test', 'trace', 'golden');

/** Of the step view's source only the marked line is kept, so that an edit nearby changes no transcript. */
function withoutContext(output: string) {
  return output.replace(/^ [ \d]{3}\d( .*)?\n/gm, '').replace(/^▶ +\d+ +/gm, '▶ … ');
}

for (const name of readdirSync(GOLDEN)) {
  test(name, () => {
    const [head, expected] = readFileSync(join(GOLDEN, name), 'utf8').split(/^---\n/m);
    const field = (key: string) => new RegExp(`^${key}: (.*)`, 'm').exec(head)?.[1];
    const flags = field('flags')?.split(' ') ?? [];
    const { stdout, stderr } = spawnSync(
      TSSHELL[0],
      [TSSHELL[1], '--master', 'local[2]', ...flags, '-e', field('code')],
      {
        cwd: ROOT,
        env: { ...process.env, FOLDER: temporaryFolder() },
        input: field('keys')?.replaceAll('\\n', '\n'),
        encoding: 'utf8',
      },
    );
    const actual = withoutContext(stderr) + stdout;
    if (process.env.UPDATE_GOLDEN) writeFileSync(join(GOLDEN, name), `${head}---\n${actual}`);
    else assert.equal(actual, expected);
  });
}
