import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { packageFile } from '../base/installation.ts';
import { STDOUT, writeFully } from '../base/output.ts';
import { UserError } from '../core/support/errors.ts';
import { LANGUAGES, type Language, language, setLanguage } from '../core/support/language.ts';
import { printable } from '../core/support/text.ts';
import { tourWords as words } from '../i18n/messages/tour.ts';
import type { Command } from '../shell/prompt/prompt.ts';
import { requireEmptyFolder, withoutSolutions, writeCourse } from '../tour/export.ts';
import { DEFAULT_MEBIBYTES } from '../tour/instruments.ts';
import { findLesson, listLessons } from '../tour/lessons/contents.ts';
import { type Course, loadCourse, loadTour } from '../tour/lessons/course.ts';
import type { Lesson } from '../tour/lessons/lesson.ts';
import { runTour, type TourOptions } from '../tour/tour.ts';
import { checkOwnFile, OWN_FILE } from '../tour/workshop.ts';
import { commandNamed, contextOptions, type EngineFlags, localeLanguage, WRONG_USAGE } from './options.ts';
import { fail, startContext } from './process.ts';
import { htmlOption, writeCoursePage } from './tour-page.ts';

/** Two executors on any machine, so that the lessons' partitions and tasks are the ones that they speak of. */
const MASTER = 'local[2]';
/** Our lessons speak of executors on two hosts, with less memory than their large file needs. */
const TOUR_SETTINGS = { 'spark.executor.memory': '64m', 'spark.tsshell.local.hosts': 'left,right' };
const MAX_MEBIBYTES = 65_536;

interface TourFlags extends EngineFlags {
  lang?: Language;
  list?: boolean;
  file?: string;
  size: number;
  export?: string;
  html?: string;
  solutions: boolean;
}

/** `tsshell tour`. `args` are those after that. */
export async function runTourCommand(args: readonly string[]): Promise<void> {
  const command = commandNamed('tsshell tour')
    .description(`Learn how Spark works by running it, on ${MASTER}. Without a terminal it plays straight through.`)
    .argument('[course]', 'lessons of your own: a .md file, or a folder of them with their data')
    .argument('[lesson]', 'a number or a name (default: where you left off)')
    .addOption(new Option('--lang <language>', "the lessons' language (default: the locale's)").choices(LANGUAGES))
    .option('--list', 'name the lessons')
    .option('--file <path>', 'run the lessons on a text of your own')
    .option('--size <MiB>', 'the size of the file that the lesson on memory generates', parseSize, DEFAULT_MEBIBYTES)
    .addOption(htmlOption())
    .option('--no-solutions', 'with --html, leave the solutions out of the page')
    .option('--export <folder>', 'write a course of your own to a new folder for students, without its solutions')
    .parse(args, { from: 'user' });
  const flags = command.opts<TourFlags>();
  const options = tourOptions(flags, command.args);
  if (flags.list)
    return writeFully(STDOUT, `${listLessons(options.course.lessons, new Set()).replace(/^ {3}/gm, '')}\n`);
  if (flags.export !== undefined)
    return exportCourse(options, flags.export, flags).catch(error => fail(error, WRONG_USAGE));
  if (flags.html !== undefined) {
    if (options.lesson) command.error('error: --html writes the whole course, so name no lesson');
    const context = contextOptions(engineFor(options.course, flags));
    return writeCoursePage(flags.html, options.course, context, flags).catch(error => fail(error, WRONG_USAGE));
  }
  if (!flags.solutions) command.error('error: --no-solutions goes with --html');
  const engine = engineFor(options.course, flags);
  process.exit(await runTour(startContext(engine), options, contextOptions({ ...engine, ui: undefined })));
}

async function exportCourse({ course, lesson }: TourOptions, folder: string, flags: EngineFlags): Promise<void> {
  if (!course.source || lesson) {
    throw new UserError('NO_SUCH_LESSON', '--export needs a course of your own, and writes all of it.', {
      hint: 'For example: tsshell tour my-course --export for-students',
    });
  }
  requireEmptyFolder(folder);
  const leftOut = writeCourse(await withoutSolutions(course, contextOptions(engineFor(course, flags))), folder);
  const lines = [words.exported(folder, readdirSync(folder).join(', '))];
  if (leftOut.length > 0) lines.push(words.leftOut(leftOut.join(', ')));
  writeFully(STDOUT, `${lines.map(printable).join('\n')}\n`);
}

export function engineFor({ source }: Course, flags: EngineFlags): EngineFlags {
  return { master: MASTER, ...flags, conf: { ...(source ? {} : TOUR_SETTINGS), ...flags.conf } };
}

/** `.tour` runs it in a process of its own, which leaves this prompt's variables, context and folder as they are. */
export const TOUR_COMMAND: Command = {
  usage: '[LESSON]',
  help: 'Learn how textFile works, step by step; --lang zh is in Chinese',
  async run(argument, { output }) {
    const words = argument.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    const args = [packageFile('bin', 'tsshell.js'), 'tour', ...words.map(word => word.replace(/^(["'])(.*)\1$/, '$2'))];
    const { error } = await output.screen.suspend(() => spawnSync(process.execPath, args, { stdio: 'inherit' }));
    if (error) throw error;
  },
};

/** The course and the lesson that `[COURSE] [LESSON]` name. The name of a lesson of ours beats that of a folder. */
export function chooseCourse(
  args: readonly string[],
  textFile?: string,
): { course: Course; lesson: Lesson | undefined } {
  const [first] = args;
  const ours = loadTour(language(), textFile);
  const isOurs = ours.lessons.some(({ number, name }) => first === String(number) || first?.toLowerCase() === name);
  const isOwn = first !== undefined && !isOurs && (existsSync(first) || /[./]/.test(first));
  const [course, wanted, extra] = isOwn ? [loadCourse(first), ...args.slice(1)] : [ours, ...args];
  if (extra !== undefined) throw new UserError('NO_SUCH_LESSON', 'Name one lesson at most.');
  return { course, lesson: wanted === undefined ? undefined : findLesson(course.lessons, wanted) };
}

function tourOptions({ lang, file, size }: TourFlags, args: readonly string[]): TourOptions {
  setLanguage(lang ?? localeLanguage(process.env));
  const quoted = (path: string): string =>
    printable(/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
  try {
    const { course, lesson } = chooseCourse(args, file === undefined ? undefined : OWN_FILE);
    if (file !== undefined && course.source) {
      throw new UserError('BAD_TOUR_FILE', 'Lessons of your own take no --file.', {
        hint: 'Put their data beside them.',
      });
    }
    const again = [
      'tsshell tour',
      course.source && quoted(args[0]),
      lang && `--lang ${lang}`,
      file && `--file ${quoted(file)}`,
    ];
    return {
      course,
      lesson,
      ownFile: file === undefined ? undefined : checkOwnFile(file),
      mebibytes: size,
      command: again.filter(Boolean).join(' '),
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
