// An exercise's id is its position in its lesson, which changes when a teacher inserts, removes or reorders exercises.
// So answers are stored with an outline of the course as it was, and are matched to the course as it is now.
import { spreadKey } from '../core/support/keys.ts';
import type { Exercise, Lesson } from './lessons/lesson.ts';

export interface Signature {
  /** The lesson's name. */
  readonly lesson: string;
  /** A hash of the checks. */
  readonly checks: string;
  /** The step's title, on one line and without slashes. */
  readonly title: string;
}

/** By the exercise's id, in the course's order. The tour has none, because its exercises do not move. */
export type Outline = ReadonlyMap<string, Signature>;

/** From the strongest evidence to the weakest. Checks come before titles, which may be numbered. */
const EVIDENCE = [['checks', 'title'], ['checks'], ['title']] as const;

export function outlineOf(lessons: readonly Lesson[]): Outline {
  const outline = new Map<string, Signature>();
  for (const { name, steps } of lessons) {
    for (const { title, exercise } of steps) {
      if (!exercise) continue;
      const plainTitle = title.replace(/[\s/]+/g, ' ').trim();
      outline.set(exercise.id, { lesson: name, checks: hashOfChecks(exercise), title: plainTitle.normalize() });
    }
  }
  return outline;
}

/** The values that an export records for generated checks are left out, since they are new each time. */
export function hashOfChecks({ checks }: Exercise): string {
  const texts = checks.flatMap(({ kind, statements, expected }) => [...statements, kind === 'value' ? expected : '']);
  return (spreadKey(texts.join('').replace(/[\s;]/g, '')) >>> 0).toString(36);
}

export interface Matching {
  /** The id that an exercise has now. One that is gone gets an id that no exercise has, so its answer is not lost. */
  idOf(oldId: string): string;
  /** The exercises that are gone, by those ids. They are matched again if they come back. */
  readonly gone: Outline;
}

export function matchOutlines(old: Outline, current: Outline): Matching {
  const ids = new Map<string, string>();
  const [unmatched, free] = [new Map(old), new Map(current)];
  for (const fields of EVIDENCE) {
    for (const signature of [...unmatched.values()]) {
      const alike = (outline: Outline): string[] =>
        [...outline]
          .filter(([, other]) => other.lesson === signature.lesson && fields.every(at => other[at] === signature[at]))
          .map(([id]) => id);
      const [from, to] = [alike(unmatched), alike(free)];
      // Exercises that look alike are paired in order, unless their number has changed.
      if (from.length !== to.length) continue;
      for (const [index, id] of from.entries()) {
        ids.set(id, to[index]);
        unmatched.delete(id);
        free.delete(to[index]);
      }
    }
  }
  const gone = new Map<string, Signature>();
  for (const [id, signature] of unmatched) {
    let goneId = `${signature.lesson} (${signature.title})`;
    while (gone.has(goneId)) goneId += "'";
    ids.set(id, goneId);
    gone.set(goneId, signature);
  }
  return { idOf: id => ids.get(id) ?? id, gone };
}
