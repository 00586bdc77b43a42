// What the learner has done, kept in the browser's local storage. Each fact is an item of its own, so two tabs
// never overwrite each other's work, unless both edit the same piece of code.
import type { PageCourse } from '../../course-page/page-course.ts';
import { changed } from './changes.ts';

const FORMAT = 1;

/**
 * `code` is the text of an editor, `guess` the letter chosen for a question. An example that has been run has `ran`,
 * which is its last code that worked. `solved` is the last code that passed an exercise's checks. The others belong
 * to the course as a whole.
 */
type Item = `${'code' | 'guess' | 'ran' | 'solved'}/${string}` | 'place' | 'language' | 'student' | 'history';

export class Progress {
  private readonly prefix: string;
  /** What the browser refused to store, because its storage is full or turned off. It lasts until the tab is closed. */
  private readonly unsaved = new Map<Item, string | undefined>();

  constructor(course: PageCourse) {
    this.prefix = prefixOf(course);
    addEventListener('storage', changed);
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
