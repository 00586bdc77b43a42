// What the learner has done, kept in the browser's local storage. Each fact is an item of its own, so two tabs
// never overwrite each other's work, unless both edit the same piece of code.
import type { PageCourse } from '../../course-page/page-course.ts';
import type { Exercise } from '../../tour/lessons/lesson.ts';
import { hashOfChecks, matchOutlines, type Outline, outlineOf } from '../../tour/outline.ts';
import { changed } from './changes.ts';

const FORMAT = 1;

/**
 * `code` is the text of an editor, `guess` the letter chosen for a question. An example that has been run has `ran`,
 * which is its last code that worked. `solved` is the last code that passed an exercise's checks, and `checks` is
 * their hash at that time. The others belong to the course as a whole.
 */
type Item =
  | `${'code' | 'guess' | 'ran' | 'solved' | 'checks'}/${string}`
  | 'outline'
  | 'place'
  | 'language'
  | 'student'
  | 'history';

/** The items that go by an exercise's id. */
const OF_EXERCISE = ['code/exercise', 'ran/exercise', 'solved', 'checks'] as const;

export class Progress {
  /** The exercises that a corrected course no longer has. Their answers are kept. */
  readonly gone: Outline = new Map();
  private readonly prefix: string;
  private readonly isTour: boolean;
  /** What the browser refused to store, because its storage is full or turned off. It lasts until the tab is closed. */
  private readonly unsaved = new Map<Item, string | undefined>();

  constructor(course: PageCourse) {
    this.prefix = prefixOf(course);
    addEventListener('storage', changed);
    this.isTour = course.title === undefined;
    if (!this.isTour) this.gone = this.moveAnswers(outlineOf(course.lessons.en));
  }

  /** Moves the stored answers to the ids that their exercises have now. Returns the exercises that are gone. */
  private moveAnswers(current: Outline): Outline {
    const old: Outline = new Map(JSON.parse(this.get('outline') ?? '[]'));
    const { idOf, gone } = matchOutlines(old, current);
    const moves = [...old.keys()]
      .filter(id => idOf(id) !== id)
      .flatMap(id => OF_EXERCISE.map(kind => ({ kind, id, value: this.get(`${kind}/${id}`) })));
    for (const { kind, id } of moves) this.set(`${kind}/${id}`, undefined);
    for (const { kind, id, value } of moves) this.set(`${kind}/${idOf(id)}`, value);
    this.set('outline', JSON.stringify([...current, ...gone]));
    // If the browser stores nothing, the learner still has no work to lose.
    this.unsaved.delete('outline');
    return gone;
  }

  solve(exercise: Exercise, code: string): void {
    this.set(`solved/${exercise.id}`, code);
    this.set(`checks/${exercise.id}`, hashOfChecks(exercise));
  }

  /** An answer is outdated if the checks have changed since it passed. The tour's checks vary with the language. */
  stateOf(exercise: Exercise): 'passed' | 'outdated' | undefined {
    if (!this.get(`solved/${exercise.id}`)) return undefined;
    const checks = this.get(`checks/${exercise.id}`);
    return this.isTour || checks === undefined || checks === hashOfChecks(exercise) ? 'passed' : 'outdated';
  }

  get hasUnsavedWork(): boolean {
    return this.unsaved.size > 0;
  }

  get(item: Item): string | undefined {
    if (this.unsaved.has(item)) return this.unsaved.get(item);
    try {
      return localStorage.getItem(this.prefix + item) ?? undefined;
    } catch {
      return undefined;
    }
  }

  set(item: Item, value: string | undefined): void {
    try {
      if (value === undefined) localStorage.removeItem(this.prefix + item);
      else localStorage.setItem(this.prefix + item, value);
      this.unsaved.delete(item);
    } catch {
      this.unsaved.set(item, value);
    }
    changed();
  }
}

/**
 * Two courses may have the same id, since names such as `course` and `intro` are common, so their titles tell them
 * apart. A page goes by the titles that it first had at its address, so that a teacher can still change them.
 */
function prefixOf({ id, title, lessons }: PageCourse): string {
  const prefix = `tsshell-course/${FORMAT}/${id}/`;
  if (title === undefined) return prefix;
  const titles = firstValue(`${prefix}titles-at/${location.pathname}`, JSON.stringify([title, lessons.en[0].title]));
  return titles === firstValue(`${prefix}titles`, titles) ? prefix : `${prefix}${titles}/`;
}

/** What is stored under `key`. If nothing is, this stores `value`. */
function firstValue(key: string, value: string): string {
  try {
    const stored = localStorage.getItem(key);
    if (stored === null) localStorage.setItem(key, value);
    return stored ?? value;
  } catch {
    return value;
  }
}
