// Grades each answer in a process and a folder of its own. That keeps accidents apart; it is no sandbox.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { SparkContextOptions } from '../../api/index.ts';
import { now } from '../../base/clock.ts';
import { packageFile } from '../../base/installation.ts';
import { ScratchDirectory } from '../../base/scratch.ts';
import { assert, UserError } from '../../core/support/errors.ts';
import { language } from '../../core/support/language.ts';
import { formatBytes } from '../../core/support/text.ts';
import { tourWords as words } from '../../i18n/messages/tour.ts';
import { titleOf, type Verdict } from '../checks/run-checks.ts';
import type { Course } from '../lessons/course.ts';
import { type Exercise, isShownFailing, needsSolution } from '../lessons/lesson.ts';
import { mistake } from '../lessons/mistakes.ts';
import { furnish, holdsAnswers } from '../workshop.ts';
import { killTree, processTree } from './process-tree.ts';
import { type Answer, type Assignment, REPORT_FD, type Report, type Work } from './protocol.ts';

export interface Grade {
  readonly passed: boolean;
  readonly checks: readonly Verdict[];
  /** Why the checks did not all run. */
  readonly error?: string;
}

export interface Allowance {
  readonly seconds: number;
  /** For the driver and its executors together. */
  readonly bytes: number;
}

export const DEFAULT_ALLOWANCE: Allowance = { seconds: 30, bytes: 2 ** 30 };
const MILLISECONDS_PER_LOOK = 100;
/** A short limit is meant for the students' answers. A solution runs several times in one process. */
const SOLUTION_SECONDS = 120;

export class Grader {
  /** The files that no answer's folder gets a copy of. */
  private readonly privateFiles: Set<string>;

  /** `handedIn` are the students' files, which may lie in the course's folder. */
  constructor(
    private readonly course: Course,
    private readonly context: SparkContextOptions,
    private readonly allowance = DEFAULT_ALLOWANCE,
    handedIn: readonly string[] = [],
  ) {
    const files = [...course.lessons.map(({ file }) => file), ...handedIn];
    // A file that a lesson names is data, even if it is a lesson or lies among the answers.
    const unnamed = files.filter(file => existsSync(file) && !course.source?.strings.includes(basename(file)));
    this.privateFiles = new Set(unnamed.map(file => realpathSync(file)));
  }

  /** Runs the solution on new inputs, and returns the exercise with the right values in place of the solution. */
  async record(exercise: Exercise, lessonFile: string): Promise<Exercise> {
    const check = exercise.checks.find(needsSolution);
    if (!check) return { ...exercise, solution: undefined };
    const { reports, ending } = await this.run({ lessonFile }, exercise, this.solutionAllowance);
    const [{ recorded, error } = {}] = reports;
    if (recorded) return recorded;
    if (error) throw new UserError('BAD_LESSON', error.replace(/^(Error: |错误：)/, ''));
    throw mistake(lessonFile, check.line, `This check fails on the solution. ${ending}`);
  }

  /** Like `record`, but it also throws if the solution fails any of the checks, as no student could then pass. */
  async recordAndVerify(exercise: Exercise, lessonFile: string): Promise<Exercise> {
    const recorded = await this.record(exercise, lessonFile);
    if (!exercise.solution) return recorded;
    const { checks } = await this.check(recorded, { code: exercise.solution.code }, this.solutionAllowance);
    const failed = checks.findIndex(({ passed }) => !passed);
    if (failed < 0) return recorded;
    throw mistake(
      lessonFile,
      exercise.checks[failed].line,
      `This check fails on the solution. ${checks[failed].reason}`,
    );
  }

  /** `exercise` is one that `record` has returned. */
  async check(exercise: Exercise, answer: Answer, allowance = this.allowance): Promise<Grade> {
    assert(!exercise.solution, "A solution never enters a student's process.");
    const { reports, ending } = await this.run({ answer }, exercise, allowance);
    const verdicts = reports.flatMap(({ verdict }) => verdict ?? []);
    const cause = answer.file ? ending.replaceAll(answer.file, relative('', answer.file)) : ending;
    return gradeOf(exercise, verdicts, cause);
  }

  private get solutionAllowance(): Allowance {
    const { seconds, bytes } = this.allowance;
    return { seconds: Math.max(seconds, SOLUTION_SECONDS), bytes: Math.max(bytes, DEFAULT_ALLOWANCE.bytes) };
  }

  private async run(work: Work, exercise: Exercise, allowance: Allowance): ReturnType<typeof supervise> {
    const scratch = new ScratchDirectory();
    const removeScratch = (): void => scratch.remove();
    process.on('exit', removeScratch);
    try {
      const folder = join(scratch.path, 'work');
      mkdirSync(folder);
      furnish(folder, this.course, path => this.privateFiles.has(realpathSync(path)) || holdsAnswers(path));
      const assignment = {
        ...work,
        exercise,
        stepEntries: this.entriesOf(exercise),
        context: this.context,
        language: language(),
      };
      return await supervise(assignment, scratch.path, allowance);
    } finally {
      process.off('exit', removeScratch);
      removeScratch();
    }
  }

  private entriesOf({ id }: Exercise): string[] {
    const step = this.course.lessons.flatMap(({ steps }) => steps).find(({ exercise }) => exercise?.id === id);
    const entries = step?.pages.flatMap(({ entries, needsKeys }) => (needsKeys ? [] : entries)) ?? [];
    return entries.filter(entry => !isShownFailing(entry)).map(({ code }) => code);
  }
}

/** The checks that have no verdict fail, for the given cause. */
export function gradeOf({ checks }: Exercise, verdicts: readonly Verdict[], cause: string | undefined): Grade {
  const error = verdicts.length < checks.length ? cause : undefined;
  const all = checks.map(
    (_, index): Verdict => verdicts[index] ?? { title: titleOf(checks, index), passed: false, reason: error },
  );
  return { passed: all.every(({ passed }) => passed), checks: all, error };
}

/** Runs the grader to its end, or to that of its allowance. */
async function supervise(
  assignment: Assignment,
  scratch: string,
  { seconds, bytes }: Allowance,
): Promise<{ reports: Report[]; ending: string }> {
  const grader = spawn(process.execPath, [packageFile('dist', 'grader.cjs')], {
    cwd: join(scratch, 'work'),
    env: { ...process.env, TMPDIR: scratch },
    stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
  });
  await once(grader, 'spawn');
  const pid = grader.pid as number;
  grader.stdin?.on('error', () => {}).end(JSON.stringify(assignment));
  const said: Buffer[] = [];
  const channel = (grader.stdio[REPORT_FD] as Readable).on('data', chunk => said.push(chunk));

  let excess: string | undefined;
  const deadline = now() + seconds * 1000;
  const stop = (): void => killTree(pid);
  const watch = setInterval(() => {
    const used = processTree(pid).reduce((sum, { residentBytes }) => sum + residentBytes, 0);
    if (used > bytes) excess ??= words.grading.outOfMemory(formatBytes(bytes));
    if (now() > deadline) excess ??= words.grading.outOfTime(seconds);
    if (excess) stop();
  }, MILLISECONDS_PER_LOOK);
  process.prependListener('exit', stop);
  // Not 'close': a process that the file started may hold the pipe for ever. One turn reads what is in it.
  const [status, signal] = await once(grader, 'exit');
  await setImmediate();
  channel.destroy();
  clearInterval(watch);
  process.off('exit', stop);

  const reports = Buffer.concat(said).toString().split('\n').flatMap(parseReport);
  const error = reports.find(report => report.error)?.error;
  return {
    reports,
    ending: excess ?? error ?? (signal ? words.grading.crashed(signal) : words.grading.endedEarly(status)),
  };
}

/** A line may be cut short by a crash, or come from an answer that wrote to the wrong descriptor. */
function parseReport(line: string): Report[] {
  try {
    return /^\{"(verdict|recorded|error)":/.test(line) ? [JSON.parse(line)] : [];
  } catch {
    return [];
  }
}
