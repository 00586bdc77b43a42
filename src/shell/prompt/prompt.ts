import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { isatty } from 'node:tty';
import type { SparkContext } from '../../api/index.ts';
import { loadLibrary, packageFile } from '../../base/installation.ts';
import { STDERR, STDOUT, writeFully } from '../../base/output.ts';
import { redact } from '../../core/support/secrets.ts';
import { printable } from '../../core/support/text.ts';
import { noteInterrupt } from '../../driver/interrupts.ts';
import { errors } from '../../i18n/messages/errors.ts';
import { fitted } from '../../terminal/layout.ts';
import { BUILT_IN_COMMANDS } from './commands.ts';
import { Editor } from './editor.ts';
import { paint, useColourIfShown } from './output.ts';
import { CONTINUATION } from './rows.ts';
import { type Command, Session } from './session.ts';

export type { Command, Outcome, Session } from './session.ts';

const STDIN = 0;

interface PromptOptions {
  /** More dot commands, by name without the dot. */
  commands?: Record<string, Command>;
  /** Runs in place of the banner, before the first line is read. If it sets `session.isOver`, none is. */
  start?(session: Session): void | Promise<void>;
  /** Code that ran before the prompt did, so that the types of its names are known. */
  alreadyRun?: string;
}

/** Runs what is typed or piped in, until the input ends. Gives the exit status. */
export async function runPrompt(sc: SparkContext, options: PromptOptions = {}): Promise<number> {
  useColourIfShown();
  const session = new Session(sc, isatty(STDIN));
  const { help, exit, ...others } = BUILT_IN_COMMANDS;
  for (const each of Object.entries({ ...others, ...options.commands, help, exit })) session.commands.set(...each);
  if (options.alreadyRun) session.types.accept({ code: options.alreadyRun });
  sc.throwsOnInterrupt = true;
  // What a timer throws, or a promise that nobody awaits, is an error like any other.
  process.on('uncaughtException', error => session.fail(error));

  const canEdit = session.isInteractive && isatty(STDOUT) && process.env.TERM !== 'dumb';
  const editor = canEdit ? await openEditor(session) : undefined;
  if (options.start) await options.start(session);
  else if (session.isInteractive) session.output.result(banner(session));
  if (session.isInteractive) setImmediate(() => session.types.warmUp());

  if (editor) await readFromEditor(editor, session);
  else await readLines(session);
  await editor?.close();
  session.types.stop();
  return session.status;
}

function banner({ sc, commands }: Session): string {
  const { version } = loadLibrary<{ version: string }>(packageFile('package.json'));
  return [
    `${paint.bold(`tsshell ${version}`)}: Spark's RDDs in TypeScript. The context is sc, on ${printable(redact(sc.master))}.`,
    `Try sc.range(100).sum(), press Tab to complete, or type ${commands.has('tour') ? '.tour or ' : ''}.help.`,
  ]
    .map(fitted)
    .join('\n');
}

async function openEditor(session: Session): Promise<Editor> {
  const editor = new Editor({
    historyFile: process.env.TSSHELL_HISTORY ?? join(homedir(), '.tsshell_history'),
    isUnfinished: text => session.isUnfinished(text),
    complete: text => session.complete(text),
    interrupt() {
      const { jobs } = session.sc;
      if (jobs.active.size === 0) return false;
      jobs.cancelAndWait();
      session.output.result(errors.interrupted);
      return true;
    },
  });
  await editor.open();
  session.output.screen = editor;
  session.watchdog.onBusy = hasLasted => editor.releaseWhileBusy(hasLasted);
  return editor;
}

async function readFromEditor(editor: Editor, session: Session): Promise<void> {
  // A Ctrl-C that comes just as its job ends must not end the shell.
  process.on('SIGINT', noteInterrupt);
  while (!session.isOver) {
    const entry = await editor.read(session.prompt);
    if (entry === undefined) return;
    await session.run(entry);
  }
}

/** For a pipe, and for a terminal that cannot move its cursor, which at least gets prompts. */
async function readLines(session: Session): Promise<void> {
  if (session.isOver) return;
  const lines: string[] = [];
  const ask = (): void => {
    if (session.isInteractive) writeFully(STDERR, lines.length > 0 ? CONTINUATION : session.prompt);
  };
  ask();
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    lines.push(line);
    if (!session.isUnfinished(lines.join('\n'))) await session.run(lines.splice(0).join('\n'));
    if (session.isOver) return;
    ask();
  }
  if (lines.length > 0) await session.run(lines.join('\n'));
}
