// The file in which a student hands in all their answers. It is plain text, so that a teacher can read it, and so that
// damage to one answer leaves the others whole:
//
//   //// tsshell answers, format 1
//   //// student: student-1
//   //// lesson: counting / Counting readers
//   //// step: counting / counting / 1x9k2f / Exercise
//
//   //// exercise: counting
//   const answer = …
//
//   //// end
//
// A line of code that starts with four slashes is written with a backslash before it.
import { UserError } from '../core/support/errors.ts';
import { tourWords as words } from '../i18n/messages/tour.ts';
import type { Lesson } from './lessons/lesson.ts';
import { matchOutlines, type Outline } from './outline.ts';

export interface HandIn {
  readonly student: string;
  /** The title of each lesson, by its name. It tells apart two courses that have a lesson of the same name. */
  readonly titles?: ReadonlyMap<string, string>;
  /** The course's exercises when the file was written. */
  readonly outline?: Outline;
  /** By the exercise's id, all the code that the answer needs. */
  readonly answers: ReadonlyMap<string, string>;
}

export const MAX_HAND_IN_BYTES = 10 * 2 ** 20;
const VERSION = '1';
const HEADER = /^[ \t]*\/{4} tsshell answers, format (\S+)/m;
const EXERCISE = /^[ \t]*\/{4} exercise:(.*)$/gm;
const LESSON = /^[ \t]*\/{4} lesson: ([^/\n]*) \/(.*)$/gm;
const STEP = /^[ \t]*\/{4} step: ([^/\n]*) \/ ([^/\n]*) \/ (\w+) \/(.*)$/gm;
const END = /^[ \t]*\/{4} end\b/m;

/** The tour's own titles depend on the language, so each of its lessons is called `tour`. */
export function titlesOf(lessons: readonly Lesson[], isTour: boolean): Map<string, string> {
  return new Map(lessons.map(({ name, title }) => [name, isTour ? 'tour' : title.replace(/\s+/g, ' ').trim()]));
}

/** The titles in the file of those lessons that have the name of one of ours, and another title. */
export function foreignTitles({ titles = new Map() }: HandIn, ours: ReadonlyMap<string, string>): string[] {
  return [...titles].filter(([name, title]) => (ours.get(name) ?? title) !== title).map(([, title]) => title);
}

/** The same answers, by the ids that their exercises have in the `current` course. */
export function matchedTo(handIn: HandIn, current: Outline): HandIn {
  const { idOf, gone } = matchOutlines(handIn.outline ?? new Map(), current);
  const answers = new Map([...handIn.answers].map(([id, code]) => [idOf(id), code]));
  return { ...handIn, outline: new Map([...current, ...gone]), answers };
}

export function formatHandIn({ student, titles = new Map(), outline = new Map(), answers }: HandIn): string {
  const sections = [...answers].map(
    ([id, code]) => `//// exercise: ${id}\n${code.trim().replace(/^(?=\\*[ \t]*\/{4})/gm, '\\')}\n`,
  );
  const name = student.replace(/\s+/g, ' ').trim();
  const lessons = [...titles].map(([lesson, title]) => `//// lesson: ${lesson} / ${title}\n`).join('');
  const steps = [...outline]
    .map(([id, { lesson, checks, title }]) => `//// step: ${id} / ${lesson} / ${checks} / ${title}\n`)
    .join('');
  return [
    `//// tsshell answers, format ${VERSION}\n//// student: ${name}\n${lessons}${steps}`,
    ...sections,
    '//// end\n',
  ].join('\n');
}

export function isHandIn(bytes: Uint8Array): boolean {
  return HEADER.test(decodeText(bytes));
}

export function parseHandIn(bytes: Uint8Array): HandIn {
  const text = decodeText(bytes);
  const version = HEADER.exec(text)?.[1];
  if (version !== VERSION) {
    throw new UserError('BAD_HAND_IN', version ? words.handIn.newer(version) : words.handIn.notHandIn);
  }
  // What follows the end may be the signature of an email.
  const [body] = text.split(END);
  const [head, ...sections] = body.split(EXERCISE);
  const answers = new Map<string, string>();
  for (let at = 0; at < sections.length; at += 2) {
    answers.set(sections[at].trim().normalize(), sections[at + 1].replace(/^\\(?=\\*[ \t]*\/{4})/gm, '').trim());
  }
  const titles = new Map([...head.matchAll(LESSON)].map(([, name, title]) => [name.normalize(), title.trim()]));
  const steps = [...head.normalize().matchAll(STEP)];
  const outline = new Map(steps.map(([, id, lesson, checks, title]) => [id, { lesson, checks, title: title.trim() }]));
  return {
    student: /^[ \t]*\/{4} student:(.*)$/m.exec(head)?.[1].trim() ?? '',
    titles,
    ...(outline.size > 0 && { outline }),
    answers,
  };
}

/** What has happened to a file of answers that can still be read. Its marks may be too low, or its name wrong. */
export function damageIn(bytes: Uint8Array): string[] {
  const text = decodeText(bytes);
  const [body, ...afterEnd] = text.split(END);
  const ids = [...body.matchAll(EXERCISE)].map(([, id]) => id.trim());
  const repeated = new Set(ids.filter((id, at) => ids.lastIndexOf(id) > at));
  return [
    afterEnd.length === 0 && words.handIn.cutShort,
    afterEnd.some(rest => HEADER.test(rest)) && words.handIn.joined,
    repeated.size > 0 && words.handIn.repeated([...repeated].join(', ')),
    body.includes('\ufffd') && words.handIn.notUnicode,
  ].filter(note => note !== false);
}

/** It ends in `.txt` because mail programs refuse attachments that look like programs. */
export function handInFileName(student: string, copy = 1): string {
  const name = student.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return `${[...['answers', ...name].join('-')].slice(0, 60).join('')}${copy > 1 ? `.${copy}` : ''}.txt`;
}

/** Editors and mail programs add a byte-order mark, change the line ends and spaces, or save as UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  const mark = (bytes[0] << 8) | bytes[1];
  const encoding = mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r+\n|\r/g, '\n');
  // If the header has no-break spaces, they have replaced plain ones throughout.
  const plain = text.replaceAll('\u00a0', ' ');
  return HEADER.test(plain) && !HEADER.test(text) ? plain : text;
}
