import { InvalidArgumentError, Option } from 'commander';
import { loadLibrary, packageFile } from '../base/installation.ts';
import { STDOUT, writeFully } from '../base/output.ts';
import { printable } from '../base/text.ts';
import type { Command } from '../shell/prompt/prompt.ts';
import { findLesson, listLessons } from '../tour/contents.ts';
import { loadLessons } from '../tour/lessons.ts';
import { runTour, type TourOptions } from '../tour/tour.ts';
import { LANGUAGES, type Language, languageOf, WORDS } from '../tour/words.ts';
import { checkOwnFile, OWN_FILE } from '../tour/workshop.ts';
import { commandNamed, type EngineFlags, WRONG_USAGE } from './options.ts';
import { fail, startContext } from './process.ts';

/** Two executors on any machine, so that the lessons' partitions and tasks are the ones that they speak of. */
const MASTER = 'local[2]';
const DEFAULT_MEBIBYTES = 128;
const MAX_MEBIBYTES = 65_536;

interface TourFlags extends EngineFlags {
  lang?: Language;
  list?: boolean;
  file?: string;
  size: number;
}

/** `tsshell tour`. `args` are those after that. */
export async function runTourCommand(args: readonly string[]): Promise<void> {
  const command = commandNamed('tsshell tour')
    .description(`Learn how textFile works by running it, on ${MASTER}. Without a terminal it plays straight through.`)
    .argument('[lesson]', 'a number or a name (default: where you left off)')
    .addOption(new Option('--lang <language>', "the lessons' language (default: the locale's)").choices(LANGUAGES))
    .option('--list', 'name the lessons')
    .option('--file <path>', 'run the lessons on a text of your own')
    .option('--size <MiB>', 'the size of the file that the lesson on memory generates', parseSize, DEFAULT_MEBIBYTES)
    .parse(args, { from: 'user' });
  const flags = command.opts<TourFlags>();
  const options = tourOptions(flags, command.args[0]);
  if (flags.list) return writeFully(STDOUT, `${listLessons(options.lessons, new Set()).replace(/^ +/gm, '')}\n`);
  process.exit(await runTour(startContext({ master: MASTER, ...flags }), options));
}

/** `.tour` runs it in a process of its own, which leaves this prompt's variables, context and folder as they are. */
export const TOUR_COMMAND: Command = {
  usage: '[LESSON]',
  help: 'Learn how textFile works, step by step; --lang zh is in Chinese',
  async run(argument, { output }) {
    const { spawnSync } = loadLibrary<typeof import('node:child_process')>('node:child_process');
    const words = argument.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    const args = [packageFile('bin', 'tsshell.js'), 'tour', ...words.map(word => word.replace(/^(["'])(.*)\1$/, '$2'))];
    const { error } = await output.screen.suspend(() => spawnSync(process.execPath, args, { stdio: 'inherit' }));
    if (error) throw error;
  },
};

function tourOptions({ lang, file, size }: TourFlags, wanted: string | undefined): TourOptions {
  const language = lang ?? languageOf(process.env);
  const words = WORDS[language];
  const lessons = loadLessons(language, file === undefined ? undefined : OWN_FILE);
  const quoted = (path: string): string => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
  try {
    return {
      lessons,
      words,
      lesson: wanted === undefined ? undefined : findLesson(lessons, wanted, words),
      ownFile: file === undefined ? undefined : checkOwnFile(file),
      mebibytes: size,
      command: `tsshell tour${lang ? ` --lang ${lang}` : ''}${file ? ` --file ${printable(quoted(file))}` : ''}`,
    };
  } catch (error) {
    return fail(error, WRONG_USAGE);
  }
}

function parseSize(text: string): number {
  const size = Number(text);
  if (Number.isInteger(size) && size >= 1 && size <= MAX_MEBIBYTES) return size;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_MEBIBYTES}.`);
}
