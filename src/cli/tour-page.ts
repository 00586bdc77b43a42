import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { SparkContextOptions } from '../api/index.ts';
import { STDOUT, writeFully } from '../base/output.ts';
import type { Language } from '../core/support/language.ts';
import { redactSettings } from '../core/support/secrets.ts';
import { formatBytes, printable } from '../core/support/text.ts';
import { topNames } from '../course-page/page-course.ts';
import { coursePage } from '../course-page/write-page.ts';
import { COURSE } from '../i18n/messages/course-page.ts';
import { replaceFile } from '../io/output/replace-file.ts';
import { verifySolutions, withoutSolutions } from '../tour/export.ts';
import { type Course, loadTour } from '../tour/lessons/course.ts';
import { exercisesOf } from '../tour/lessons/lesson.ts';

export function htmlOption(): Option {
  return new Option('--html <file>', 'write the lessons as one page that runs in a browser')
    .conflicts(['list', 'file', 'size', 'export', 'backend'])
    .argParser(path => {
      if (/\.html?$/i.test(path)) return path;
      throw new InvalidArgumentError('Give a name that ends in .html.');
    });
}

/** `tsshell tour --html`. It says what is in a teacher's page, since whoever gets the page can read that. */
export async function writeCoursePage(
  path: string,
  given: Course,
  context: SparkContextOptions,
  flags: { lang?: Language; solutions: boolean },
): Promise<void> {
  const versions = given.source ? [given] : [loadTour('en'), loadTour('zh')];
  if (given.source && flags.solutions) await verifySolutions(given, context);
  const [course, translation] = flags.solutions
    ? versions
    : await Promise.all(versions.map(version => withoutSolutions(version, context)));
  // The page is published, so a password among the settings must stay out of it.
  const settings = Object.entries({ ...context.conf, 'spark.master': context.master });
  const conf = redactSettings(Object.fromEntries(settings.map(([key, value]) => [key, String(value)])));
  const { html, files } = coursePage({ course, translation, language: flags.lang, conf });
  replaceFile(resolve(path), html);

  const lines = [COURSE.written(path, formatBytes(Buffer.byteLength(html)))];
  if (course.source) {
    if (files.length > 0) lines.push(COURSE.holdsData(topNames(files).join(', ')));
    if (course.lessons.flatMap(exercisesOf).some(({ solution }) => solution)) lines.push(COURSE.holdsSolutions);
  }
  writeFully(STDOUT, `${lines.map(printable).join('\n')}\n`);
}
