import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../core/support/errors.ts';
import { printable } from '../core/support/text.ts';
import { tourWords as words } from '../i18n/messages/tour.ts';
import { attempt } from '../io/file-errors.ts';
import { replaceFile } from '../io/output/replace-file.ts';
import {
  foreignTitles,
  formatHandIn,
  type HandIn,
  handInFileName,
  isHandIn,
  matchedTo,
  parseHandIn,
  titlesOf,
} from './hand-in.ts';
import { type Lesson, type NumberedExercise, numberedExercises } from './lessons/lesson.ts';
import { hashOfChecks, outlineOf } from './outline.ts';
import type { Progress } from './progress.ts';

/** Tests code as `tsshell grade` would. Returns why it gets no mark, or undefined if it passes. */
export type AnswerTest = (exercise: NumberedExercise, code: string) => Promise<string | undefined>;

/** `.handin NAME` writes the learner's answers into `folder`. Returns what to tell them, as plain text. */
export async function saveHandIn(
  name: string,
  folder: string,
  lessons: readonly Lesson[],
  progress: Progress,
  isTour: boolean,
  test: AnswerTest,
): Promise<string> {
  const student = name
    .replace(/^(["'])(.*)\1$/, '$2')
    .replace(/\s+/g, ' ')
    .trim();
  if (student === '') return words.handIn.needsName;
  // This also reads the answers of any other tour that is open.
  progress.save();
  const ours = titlesOf(lessons, isTour);
  const [file, found] = chooseFile(folder, student, ours);
  const current = outlineOf(isTour ? [] : lessons);
  const earlier = found && matchedTo(found, current);
  const outline = new Map([...current, ...(earlier?.outline ?? []), ...progress.outline]);
  const titles = new Map([...(earlier?.titles ?? []), ...ours]);
  const exercises = lessons.flatMap(numberedExercises);
  const answers = new Map(earlier?.answers);
  for (const id of progress.unmatched) {
    const kept = progress.answers.get(id);
    if (kept) answers.set(id, kept.code);
  }
  const faults = new Map<string, string>();
  const untested: string[] = [];
  for (const each of exercises) {
    const { id } = each.exercise;
    const kept = progress.answers.get(id);
    const candidates = [...new Set([kept?.code, answers.get(id)])].filter(code => code !== undefined);
    if (candidates.length === 0) continue;
    const { code, fault, error } = await chooseAnswer(candidates, code => test(each, code));
    answers.set(id, code);
    if (error) untested.push(words.handIn.untested(each.number, error));
    else if (fault) faults.set(id, fault);
    else {
      const time = code === kept?.code ? kept.time : Date.now();
      progress.keep(id, { code, passed: true, checks: hashOfChecks(each.exercise), time });
    }
  }
  progress.save();
  const numbersWhere = (holds: (id: string) => boolean): string[] =>
    exercises.filter(({ exercise }) => holds(exercise.id)).map(({ number }) => number);
  const missing = numbersWhere(id => !answers.has(id));
  const { stillSolved } = progress;
  const failing = numbersWhere(id => faults.has(id) && !(stillSolved.has(id) && progress.answers.get(id)?.passed));
  const failingAlone = exercises.flatMap(({ number, exercise: { id } }) => {
    const fault = faults.get(id);
    return fault && !failing.includes(number) ? [`${number}: ${fault}`] : [];
  });
  const notKept = numbersWhere(id => progress.solved.has(id) && !answers.has(id));
  const hasAnswers = missing.length < exercises.length;
  if (hasAnswers) replaceFile(file, formatHandIn({ student, titles, outline, answers }));
  return [
    hasAnswers
      ? words.handIn.written(exercises.length - missing.length, exercises.length, printable(file))
      : words.handIn.nothing,
    failing.length > 0 && words.handIn.failing(failing.join(', ')),
    hasAnswers && missing.length > 0 && words.handIn.missing(missing.join(', ')),
    notKept.length > 0 && words.handIn.notKept(notKept.join(', ')),
    ...notesOnCorrections(progress),
    ...untested,
    ...(failingAlone.length > 0 ? [words.handIn.failingAlone, ...failingAlone] : []),
  ]
    .filter(Boolean)
    .join('\n');
}

/** The first of `candidates` that passes, or else the first. A test that cannot run must not prevent handing in. */
async function chooseAnswer(
  candidates: readonly string[],
  test: (code: string) => Promise<string | undefined>,
): Promise<{ code: string; fault?: string; error?: string }> {
  const faults: string[] = [];
  try {
    for (const code of candidates) {
      const fault = await test(code);
      if (fault === undefined) return { code };
      faults.push(fault);
    }
  } catch (error) {
    if (!(error instanceof Error) || error.name === 'AbortError') throw error;
    return { code: candidates[0], error: printable(error.message) };
  }
  return { code: candidates[0], fault: faults[0] };
}

/** What a corrected course means for the answers that the learner gave before. */
export function notesOnCorrections({ unmatched, outdated }: Progress): string[] {
  return [
    ...(unmatched.length > 0 ? [words.handIn.unmatched(printable(unmatched.join(', ')))] : []),
    ...(outdated.length > 0 ? [words.handIn.outdated(outdated.join(', '))] : []),
  ];
}

/**
 * The file to write, and what it holds now: answers may have been given on another machine, or in the page. A file
 * whose exercises would be taken for ours, although they belong to another course, is left as it is.
 */
function chooseFile(folder: string, student: string, titles: ReadonlyMap<string, string>): [string, HandIn?] {
  for (let copy = 1; ; copy++) {
    const file = resolve(folder, handInFileName(student, copy));
    if (!existsSync(file)) return [file];
    const bytes = attempt('read', file, () => readFileSync(file));
    const earlier = isHandIn(bytes) ? parseHandIn(bytes) : undefined;
    if (earlier?.student !== student) throw new UserError('FILE_EXISTS', words.handIn.inTheWay(file));
    if (foreignTitles(earlier, titles).length === 0) return [file, earlier];
  }
}
