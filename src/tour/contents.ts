import { UserError } from '../base/errors.ts';
import { preview } from '../base/text.ts';
import type { Lesson } from './lessons.ts';
import type { Words } from './words.ts';

/** By its number or its name. */
export function findLesson(lessons: readonly Lesson[], wanted: string, words: Words): Lesson {
  const lesson = lessons.find(({ number, name }) => wanted === String(number) || wanted.toLowerCase() === name);
  if (lesson) return lesson;
  throw new UserError('NO_SUCH_LESSON', words.noSuchLesson(preview(wanted)), {
    hint: words.lessonsAre(lessons.map(({ number, name }) => `${number} ${name}`).join(', ')),
  });
}

export function listLessons(lessons: readonly Lesson[], solved: ReadonlySet<string>, current?: Lesson): string {
  const width = Math.max(...lessons.map(({ name }) => name.length));
  const row = (lesson: Lesson): string => {
    const { number, name, title } = lesson;
    const marks = `${lesson === current ? '→' : ' '}${solved.has(name) ? '✓' : ' '}`;
    return `${marks} ${number}  ${name.padEnd(width)}  ${title.replaceAll('`', '')}`;
  };
  return lessons.map(row).join('\n');
}
