import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { STDERR, STDOUT, writeFully } from '../base/output.ts';
import { Configuration } from '../core/support/configuration.ts';
import { UserError } from '../core/support/errors.ts';
import { LANGUAGES, type Language, setLanguage } from '../core/support/language.ts';
import { tourWords as words } from '../i18n/messages/tour.ts';
import { DEFAULT_ALLOWANCE, type Grade, Grader, gradeOf } from '../tour/grading/grade.ts';
import {
  describeGrade,
  describeRow,
  formatCsv,
  gradeSubmission,
  notesOn,
  type Row,
} from '../tour/grading/gradebook.ts';
import { filesIn, isFolder, isSourceFile, readSubmission, type Submission } from '../tour/grading/submissions.ts';
import { matchedTo, titlesOf } from '../tour/hand-in.ts';
import type { Course } from '../tour/lessons/course.ts';
import { type Exercise, exercisesOf, type NumberedExercise, numberedExercises } from '../tour/lessons/lesson.ts';
import { outlineOf } from '../tour/outline.ts';
import { commandNamed, contextOptions, type EngineFlags, localeLanguage, WRONG_USAGE } from './options.ts';
import { fail, startContext } from './process.ts';
import { chooseCourse, engineFor } from './tour.ts';

interface GradeFlags extends EngineFlags {
  lang?: Language;
  json?: boolean;
  csv?: boolean;
  exercise?: string;
  timeout: number;
  memory: number;
}

/** `tsshell grade`. `args` are those after that. */
export async function runGradeCommand(args: readonly string[]): Promise<void> {
  const { seconds, bytes } = DEFAULT_ALLOWANCE;
  const command = commandNamed('tsshell grade')
    .description("Check students' answers, each in a process of its own, and print the marks. This is no sandbox.")
    .argument('<course>', 'a folder of lessons, a .md file, "tour", or the number or name of a lesson of the tour')
    .argument(
      '<answers...>',
      'the files that students handed in, or a folder of them, or .ts files with one answer each',
    )
    .option('--exercise <which>', 'grade only this lesson (a number or a name) or step (such as 2.3)')
    .option('--timeout <seconds>', 'the time for each answer', parseSeconds, seconds)
    .addOption(new Option('--memory <size>', 'the memory for each answer').argParser(parseMemory).default(bytes, '1g'))
    .addOption(new Option('--csv', 'print a row for each student and a column for each exercise').conflicts('json'))
    .option('--json', 'print the result of every check')
    .addOption(new Option('--lang <language>', "the verdicts' language (default: the locale's)").choices(LANGUAGES))
    .addHelpText('after', '\nExit status: 0 all passed, 1 some failed, 2 wrong usage or a mistake in the lesson.')
    .parse(args, { from: 'user' });
  const flags = command.opts<GradeFlags>();
  const [wanted, ...paths] = command.args;
  setLanguage(flags.lang ?? localeLanguage(process.env));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));
  const results = await gradeAll(wanted, paths, flags).catch(error => fail(error, WRONG_USAGE));
  const passed = results.filter(each => each.passed).length;
  if (flags.json) print(JSON.stringify(results, null, 2));
  else if (!flags.csv) print(`\n${words.grading.total(passed, results.length)}`);
  process.exit(passed === results.length ? 0 : 1);
}

async function gradeAll(wanted: string, paths: readonly string[], flags: GradeFlags): Promise<{ passed: boolean }[]> {
  // Every file is read before any answer runs.
  const files = [...new Set(paths.flatMap(filesIn))];
  const submissions = files.map(readSubmission);
  if (files.length === 0) throw new UserError('NO_ANSWERS', `There is no file in ${paths.join(', ')}.`);
  const isGradebook = flags.csv || paths.some(isFolder) || submissions.some(({ handIn }) => handIn);
  const { course, chosen } = chooseExercises(wanted, flags.exercise, !isGradebook || submissions.every(isSourceFile));

  const engine = engineFor(course, flags);
  // A setting that makes no sense is the teacher's mistake, and must not fail the students.
  startContext(engine).stop();
  const grader = new Grader(course, contextOptions(engine), { seconds: flags.timeout, bytes: flags.memory }, files);
  const columns = await recordAll(grader, chosen);
  if (!isGradebook) return gradePrograms(grader, submissions, columns[0].exercise, flags);

  const known = new Set(course.lessons.flatMap(exercisesOf).map(({ id }) => id));
  const titles = titlesOf(course.lessons, !course.source);
  const rows: Row[] = [];
  const outline = outlineOf(course.lessons);
  const matched = submissions.map(each => ({ ...each, handIn: each.handIn && matchedTo(each.handIn, outline) }));
  for (const submission of matched) {
    const row = await gradeSubmission(grader, submission, columns, notesOn(submission, matched, known, titles));
    if (!flags.json && !flags.csv) print(describeRow(row));
    rows.push(row);
  }
  if (flags.csv) writeFully(STDOUT, formatCsv(rows, columns));
  return rows;
}

/** The inputs are new for each run, and the same for all students. */
async function recordAll(grader: Grader, chosen: readonly NumberedExercise[]): Promise<NumberedExercise[]> {
  const exported = chosen.filter(({ exercise }) =>
    exercise.checks.some(({ kind, expected }) => kind === 'generated' && expected !== undefined),
  );
  if (exported.length > 0) {
    writeFully(STDERR, `${words.grading.recordedInputs(exported.map(({ number }) => number).join(', '))}\n`);
  }
  const columns: NumberedExercise[] = [];
  for (const each of chosen) columns.push({ ...each, exercise: await grader.record(each.exercise, each.lesson.file) });
  return columns;
}

async function gradePrograms(
  grader: Grader,
  submissions: readonly Submission[],
  exercise: Exercise,
  { json }: GradeFlags,
): Promise<(Grade & { file: string })[]> {
  const grades = [];
  for (const { file, program, error } of submissions) {
    const grade = program ? await grader.check(exercise, program) : gradeOf(exercise, [], error);
    if (!json) print(describeGrade(file, grade));
    grades.push({ file, ...grade });
  }
  return grades;
}

function chooseExercises(
  wanted: string,
  which: string | undefined,
  needsOne: boolean,
): { course: Course; chosen: NumberedExercise[] } {
  const { course, lesson } = chooseCourse(wanted === 'tour' && !existsSync(wanted) ? [] : [wanted]);
  const all = (lesson ? [lesson] : course.lessons).flatMap(numberedExercises);
  const chosen = all.filter(
    ({ number, lesson }) =>
      which === undefined || [number, lesson.name, String(lesson.number)].includes(which.toLowerCase()),
  );
  if (chosen.length === 1 || (chosen.length > 1 && !needsOne)) return { course, chosen };
  if (all.length === 0) throw new UserError('NO_SUCH_EXERCISE', `${wanted} has no exercise.`);
  const problem =
    chosen.length === 0 ? `has no exercise ${which}` : 'has several exercises, and no file was written by .handin';
  throw new UserError('NO_SUCH_EXERCISE', `${wanted} ${problem}.`, {
    hint: `Choose one with --exercise: ${all.map(({ number, lesson }) => `${number} (${lesson.name})`).join(', ')}.`,
  });
}

function print(text: string): void {
  writeFully(STDOUT, `${text}\n`);
}

function parseSeconds(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds.');
}

function parseMemory(size: string): number {
  try {
    return new Configuration({ size }).getBytes('size', 0, 2 ** 20);
  } catch {
    throw new InvalidArgumentError('Give a size, such as 512m or 2g.');
  }
}
