import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { temporaryFolder } from './context.ts';
import { TSSHELL } from './terminal.ts';

export const PLAIN_ENV = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined, NODE_TEST_CONTEXT: undefined };

/** A temporary folder that holds these files. */
export function folderWith(files = {}) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs the command to its end. */
export function tsshell(args, options = {}) {
  const [node, ...rest] = TSSHELL;
  const all = [...rest, '--master', 'local[2]', ...args];
  const { status, stdout, stderr } = spawnSync(node, all, { encoding: 'utf8', env: PLAIN_ENV, ...options });
  return { status, stdout, stderr };
}
