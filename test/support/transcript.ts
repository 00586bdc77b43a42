import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ROOT, TSSHELL } from './terminal.ts';

export interface ReplayOptions {
  cwd?: string;
  /** For the command line; `--master local[2]` unless told. */
  args?: string[];
}

/** Typed after each entry. What it prints tells the output of one entry from that of the next. */
const MARK = '\u241e';
const PRINT_MARK = `.print ${MARK}`;

/**
 * Types the entries of a transcript into a fresh shell, through a pipe, and returns the transcript with what was
 * really printed, on stdout and stderr alike. An entry is a `ts> ` line and the `... ` lines right after it.
 */
export async function replay(text: string, options: ReplayOptions = {}): Promise<string> {
  const { cwd = ROOT, args = ['--master', 'local[2]'] } = options;
  const entries = text.match(/^ts> .*(?:\n\.\.\. (?!\d+ more ).*)*/gm) ?? [];
  const shell = spawn('sh', ['-c', 'exec "$@" 2>&1', 'sh', ...TSSHELL, ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined, COLUMNS: undefined, NODE_TEST_CONTEXT: undefined },
  });
  let printed = '';
  shell.stdout.setEncoding('utf8').on('data', chunk => {
    printed += chunk;
  });
  shell.stdin.on('error', () => {}); // An entry may end the shell.
  shell.stdin.end(entries.map(entry => `${entry.replace(/^.{4}/gm, '')}\n${PRINT_MARK}\n`).join(''));
  await once(shell, 'close');
  const outputs = printed.split(`${MARK}\n`);
  return (
    entries.map((entry, index) => `${entry}\n${outputs[index] ?? ''}`).join('') + outputs.slice(entries.length).join('')
  );
}
