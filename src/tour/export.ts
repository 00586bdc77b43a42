// A course for students: no solutions, and generated checks that use values recorded from the solutions.
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { SparkContextOptions } from '../api/index.ts';
import { UserError } from '../core/support/errors.ts';
import { attempt } from '../io/file-errors.ts';
import { Grader } from './grading/grade.ts';
import { type Course, withTexts } from './lessons/course.ts';
import { exercisesOf } from './lessons/lesson.ts';
import { removeSolutions } from './lessons/remove-solutions.ts';
import { furnishForStudents } from './workshop.ts';

/** Throws if a solution fails its own checks. */
export async function verifySolutions(course: Course, context: SparkContextOptions): Promise<void> {
  const grader = new Grader(course, context);
  for (const lesson of course.lessons) {
    for (const exercise of exercisesOf(lesson)) await grader.recordAndVerify(exercise, lesson.file);
  }
}

/** The solutions of a teacher's course are verified on the way. */
export async function withoutSolutions(course: Course, context: SparkContextOptions): Promise<Course> {
  const grader = new Grader(course, context);
  const texts: string[] = [];
  for (const [index, lesson] of course.lessons.entries()) {
    const checks = [];
    for (const exercise of exercisesOf(lesson)) {
      const recording = course.source
        ? grader.recordAndVerify(exercise, lesson.file)
        : grader.record(exercise, lesson.file);
      checks.push(...(await recording).checks);
    }
    texts.push(removeSolutions(course.texts[index], lesson.file, checks));
  }
  return withTexts(course, texts);
}

export function requireEmptyFolder(folder: string): void {
  if (!existsSync(folder) || (statSync(folder).isDirectory() && readdirSync(folder).length === 0)) return;
  throw new UserError('PATH_EXISTS', `${folder} exists already.`, { hint: 'Export to a new or empty folder.' });
}

/** Writes a course that has no solutions, with the data that it names. Returns the names of what is left out. */
export function writeCourse(course: Course, folder: string): string[] {
  attempt('write', folder, () => {
    mkdirSync(folder, { recursive: true });
    furnishForStudents(folder, course);
    for (const [index, { file }] of course.lessons.entries()) {
      writeFileSync(join(folder, basename(file)), course.texts[index]);
    }
  });
  const { source } = course;
  const all = source && source.path === source.folder ? readdirSync(source.folder) : [];
  return all.filter(name => !name.startsWith('.') && !existsSync(join(folder, name)));
}
