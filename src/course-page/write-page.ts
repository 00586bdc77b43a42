// `tsshell tour --html`: one file with the lessons, their data, the page of src/pages/course and the engine.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import { packageFile } from '../base/installation.ts';
import { ScratchDirectory } from '../base/scratch.ts';
import { UserError } from '../core/support/errors.ts';
import { formatBytes } from '../core/support/text.ts';
import type { Course } from '../tour/lessons/course.ts';
import type { Lesson } from '../tour/lessons/lesson.ts';
import { furnishForStudents } from '../tour/workshop.ts';
import { compressedElement, hashOf, page } from '../trace/html.ts';
import { imagesOf } from './images.ts';
import type { PageCourse } from './page-course.ts';
import { workerScript } from './worker-script.ts';

/** A browser holds several copies of the data in memory. */
const MAX_DATA_BYTES = 50 * 2 ** 20;

interface PageOptions extends Pick<PageCourse, 'language' | 'conf'> {
  readonly course: Course;
  /** The Chinese version of the tour. */
  readonly translation?: Course;
}

/** The page's HTML, and the paths of the data files in it. */
export function coursePage({ course, translation, language, conf }: PageOptions): { html: string; files: string[] } {
  const data = dataOf(course);
  const { source, lessons } = course;
  const [first] = lessons;
  const stored: PageCourse = {
    // It stays the same when a teacher edits or adds lessons, or moves the course's folder.
    id: source ? `course/${parse(source.path).name}/${first.name}` : 'tour',
    title: source && (lessons.length === 1 ? first.title : titleOfFolder(source.folder)),
    lessons: { en: withoutFolders(lessons), zh: translation && withoutFolders(translation.lessons) },
    language,
    conf,
    images: imagesOf([...lessons, ...(translation?.lessons ?? [])]),
    files: [...data.keys()],
  };
  const elements = [
    `<!-- The licences of the libraries in the engine.\n\n${readFileSync(packageFile('dist', 'browser', 'LICENSES.txt'))}\n-->\n`,
    compressedElement('course', JSON.stringify(stored)),
    compressedElement('worker', workerScript()),
    compressedElement('trace-page', page('trace', {})),
    ...[...data.values()].map((bytes, index) => compressedElement(`file-${index}`, bytes)),
  ];
  // The worker and the trace page's frame inherit this policy. Nothing in it allows a connection.
  const policy = {
    'script-src': `${hashOf('course.js')} ${hashOf('trace.js')} 'unsafe-eval'`,
    'worker-src': 'blob:',
    // The editor writes its own style sheet.
    'style-src': "'unsafe-inline'",
    'form-action': "'none'",
    'base-uri': "'none'",
  };
  return { html: page('course', policy, elements.join('')), files: [...data.keys()] };
}

/** The page is published, so it must not say where the lessons lie on the teacher's machine. */
function withoutFolders(lessons: readonly Lesson[]): Lesson[] {
  return lessons.map(lesson => ({ ...lesson, file: basename(lesson.file) }));
}

/** The title of the folder's README, or else `Big data 101` for a folder called `big-data-101`. */
function titleOfFolder(folder: string): string {
  const readme = readdirSync(folder).find(name => /^readme\.md$/i.test(name));
  const heading = readme && /^\ufeff?# +(.*\S)/m.exec(readFileSync(join(folder, readme), 'utf8'))?.[1];
  return (
    heading ||
    basename(folder)
      .replace(/[-_]+/g, ' ')
      .replace(/^./, letter => letter.toUpperCase())
  );
}

/** The files that the lessons can read, by their paths. */
function dataOf(course: Course): Map<string, Buffer> {
  const scratch = new ScratchDirectory();
  try {
    furnishForStudents(scratch.path, course);
    const status = (path: string) => statSync(join(scratch.path, path));
    const paths = readdirSync(scratch.path, { recursive: true, encoding: 'utf8' }).filter(path =>
      status(path).isFile(),
    );
    const bytes = paths.reduce((sum, path) => sum + status(path).size, 0);
    if (bytes > MAX_DATA_BYTES) {
      const problem = `The course has ${formatBytes(bytes)} of data, and a page can hold ${formatBytes(MAX_DATA_BYTES)}.`;
      throw new UserError('COURSE_TOO_LARGE', problem, {
        hint: 'Use a sample of the data, or generate it in the lessons.',
      });
    }
    return new Map(paths.sort().map(path => [path, readFileSync(join(scratch.path, path))]));
  } finally {
    scratch.remove();
  }
}
