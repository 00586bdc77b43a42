// The marks of a class: a row for each file, and a column for each exercise.
import { printable, printableLines } from '../../core/support/text.ts';
import { tourWords as words } from '../../i18n/messages/tour.ts';
import { CsvCells } from '../../io/output/csv-cells.ts';
import { foreignTitles } from '../hand-in.ts';
import type { NumberedExercise } from '../lessons/lesson.ts';
import type { Grade, Grader } from './grade.ts';
import { isSourceFile, type Submission } from './submissions.ts';

export interface Mark extends Grade {
  /** The heading of its column, such as `2.3 joining`. */
  readonly exercise: string;
  readonly answered: boolean;
}

export interface Row {
  readonly student: string;
  readonly file: string;
  /** Whether every exercise passed. */
  readonly passed: boolean;
  /** How many did. */
  readonly total: number;
  readonly exercises: readonly Mark[];
  /** What the teacher should know about the file as a whole. */
  readonly notes: readonly string[];
}

/** A spreadsheet would turn such a name into a number, a date or a truth value, and drop its leading zeros. */
const LOOKS_LIKE_VALUE =
  /^([\d\s.,:/()%$-]+|[\d.]+e[+-]?\d+|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ -]?\d{1,4})$/i;

function headingOf({ number, lesson }: NumberedExercise): string {
  return `${number} ${lesson.name}`;
}

/** Problems with a file that are no answer's fault. `known` are the ids of all the course's exercises. */
export function notesOn(
  submission: Submission,
  all: readonly Submission[],
  known: ReadonlySet<string>,
  titles: ReadonlyMap<string, string> = new Map(),
): string[] {
  const { student, handIn, damage = [] } = submission;
  const namesakes = all.filter(
    other => other !== submission && other.handIn && nameKey(other.student) === nameKey(student),
  );
  const unknown = [...(handIn?.answers.keys() ?? [])].filter(id => !known.has(id));
  const foreign = handIn ? [...new Set(foreignTitles(handIn, titles))] : [];
  return [
    ...damage,
    ...(foreign.length > 0 ? [words.grading.otherCourse(foreign.join(', '))] : []),
    ...(handIn && namesakes.length > 0 ? [words.grading.sameName(namesakes.map(({ file }) => file).join(', '))] : []),
    ...(unknown.length > 0 ? [words.grading.unknownExercises(unknown.join(', '))] : []),
  ];
}

/** A student may type their name in another way for a second file. */
function nameKey(name: string): string {
  return name.normalize('NFKC').toLowerCase().replace(/\s/g, '');
}

export async function gradeSubmission(
  grader: Grader,
  submission: Submission,
  columns: readonly NumberedExercise[],
  notes: readonly string[],
): Promise<Row> {
  const { student, file, handIn, program, error } = submission;
  const onlyAnswer = columns.length === 1 && isSourceFile(submission) ? program : undefined;
  const exercises: Mark[] = [];
  for (const column of columns) {
    const code = handIn?.answers.get(column.exercise.id);
    const answer = code ? { code } : onlyAnswer;
    const grade = answer ? await grader.check(column.exercise, answer) : { passed: false, checks: [] };
    exercises.push({ exercise: headingOf(column), answered: answer !== undefined, ...grade });
  }
  const total = exercises.filter(({ passed }) => passed).length;
  const unread = handIn || onlyAnswer ? [] : [error ?? words.handIn.notHandIn];
  return { student, file, passed: total === columns.length, total, exercises, notes: [...unread, ...notes] };
}

export function describeRow({ student, file, passed, total, exercises, notes }: Row): string {
  const unanswered = exercises.filter(({ answered }) => !answered).map(({ exercise }) => exercise.split(' ')[0]);
  return [
    `${passed ? '✓' : '✗'} ${printable(student)}  ${total}/${exercises.length}  ${printable(file)}`,
    ...notes.map(indented),
    ...exercises
      .filter(mark => mark.answered && !mark.passed)
      .map(mark => indented(describeGrade(mark.exercise, mark))),
    ...(unanswered.length > 0 ? [indented(words.handIn.missing(unanswered.join(', ')))] : []),
  ].join('\n');
}

export function describeGrade(name: string, { passed, checks, error }: Grade): string {
  const failed = checks.filter(check => !check.passed);
  const faults = failed
    .filter(({ reason }) => reason !== error)
    .map(({ title, reason }) => `${title}\n  ${reason?.replaceAll('\n', '\n  ')}`);
  return [
    `${passed ? '✓' : '✗'} ${printable(name)}  ${checks.length - failed.length}/${checks.length}`,
    ...[...faults, ...(error ? [error] : [])].map(indented),
  ].join('\n');
}

/** A mark is 1 or 0, and empty if there was no answer. */
export function formatCsv(rows: readonly Row[], columns: readonly NumberedExercise[]): string {
  const cells = new CsvCells(',', true);
  const text = (value: string): string => cells.text(printable(value));
  const name = (value: string): string => text(LOOKS_LIKE_VALUE.test(value) ? `'${value}` : value);
  const lines = rows.map(({ student, file, total, exercises, notes }) => [
    name(student),
    ...exercises.map(({ answered, passed }) => (answered ? String(Number(passed)) : '')),
    String(total),
    name(file),
    text([...notes, ...exercises.flatMap(causeOf)].join(' | ')),
  ]);
  const head = ['student', ...columns.map(headingOf), 'total', 'file', 'notes'].map(text);
  const csv = [head, ...lines].map(line => cells.line(line)).join('');
  // Without a byte-order mark, Excel reads names such as 李雷 in a legacy encoding.
  return /\P{ASCII}/u.test(csv) ? `\ufeff${csv}` : csv;
}

function causeOf({ exercise, checks, error }: Mark): string[] {
  const failed = checks.find(({ passed }) => !passed);
  if (!failed) return [];
  const cause = failed.reason === error ? error : words.grading.failedCheck(failed.title);
  return [`${exercise}: ${cause?.split('\n')[0]}`];
}

function indented(text: string): string {
  return printableLines(text).replace(/^/gm, '    ');
}
