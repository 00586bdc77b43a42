import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { errorCode } from '../core/support/errors.ts';
import { replaceFile } from '../io/output/replace-file.ts';
import { type Lesson, type NumberedExercise, numberedExercises } from './lessons/lesson.ts';
import { hashOfChecks, matchOutlines, type Outline, outlineOf } from './outline.ts';

/** Format 2 added the answers. A release that knows only format 1 leaves such a file as it is. */
const HEADER = 'tsshell tour progress, format 2\n';
const READABLE_HEADER = /^tsshell tour progress, format ([12])\r?\n/;

interface KeptAnswer {
  readonly code: string;
  readonly passed: boolean;
  /** The hash of the checks that it was put through. */
  readonly checks?: string;
  /** In milliseconds since 1970. */
  readonly time: number;
}

/** Where the learner is, and their answers. Lessons go by name, so it holds in every language. */
export class Progress {
  place: { lesson: string; step: number } | undefined;
  readonly solved = new Set<string>();
  /** By the exercise's id. An exercise that was solved under format 1 has none. */
  readonly answers = new Map<string, KeptAnswer>();
  /** The exercises that a corrected course no longer has. Their answers are kept. */
  private gone: Outline = new Map();
  /** A foreign file is a later version's, or not ours at all. It is left as it is. */
  private state: 'usable' | 'damaged' | 'foreign' = 'usable';

  constructor(
    readonly file = join(homedir(), '.tsshell_tour'),
    private readonly lessons: readonly Lesson[] = [],
  ) {}

  /** A teacher's course has a file of its own, so that its lessons may have any names. */
  static ofCourse(path: string, lessons: readonly Lesson[]): Progress {
    return new Progress(
      join(homedir(), '.tsshell_courses', createHash('sha256').update(path).digest('hex').slice(0, 16)),
      lessons,
    );
  }

  get outline(): Outline {
    return new Map([...outlineOf(this.lessons), ...this.gone]);
  }

  /** The ids of the answers whose exercises are no longer in the course. */
  get unmatched(): string[] {
    return [...this.gone.keys()].filter(id => this.answers.has(id));
  }

  /** The numbers of the exercises whose checks have been corrected since their answers passed. */
  get outdated(): string[] {
    return this.outdatedExercises().map(({ number }) => number);
  }

  /** The ids of the solved exercises, without the outdated ones. */
  get stillSolved(): Set<string> {
    const ids = new Set(this.solved);
    for (const { exercise } of this.outdatedExercises()) ids.delete(exercise.id);
    return ids;
  }

  private outdatedExercises(): NumberedExercise[] {
    return this.lessons.flatMap(numberedExercises).filter(({ exercise }) => {
      const { passed, checks } = this.answers.get(exercise.id) ?? {};
      return passed && checks !== undefined && checks !== hashOfChecks(exercise);
    });
  }

  /** Keeps the latest answer, except that one that fails never replaces one that passed. */
  keep(id: string, answer: KeptAnswer): void {
    const old = this.answers.get(id);
    if (!old || (old.passed === answer.passed ? answer.time >= old.time : answer.passed)) this.answers.set(id, answer);
    if (answer.passed) this.solved.add(id);
  }

  load(): this {
    try {
      const text = readFileSync(this.file, 'utf8');
      const format = READABLE_HEADER.exec(text)?.[1];
      if (format) {
        const { place, solved, answers = [], outline = [] } = JSON.parse(text.replace(READABLE_HEADER, ''));
        this.place = place;
        const renamed = idsOfFormat1(format === '1' ? this.lessons : []);
        const { idOf, gone } = matchOutlines(new Map(outline), outlineOf(this.lessons));
        this.gone = gone;
        for (const id of solved) this.solved.add(renamed.get(id) ?? idOf(id));
        for (const [id, answer] of answers) this.keep(idOf(id), answer);
      } else if (text !== '') this.state = 'foreign';
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') this.state = errorCode(error) === undefined ? 'damaged' : 'foreign';
    }
    return this;
  }

  /** Says whether it worked. The tour goes on either way. What another tour has done meanwhile is kept. */
  save(): boolean {
    const stored = new Progress(this.file, this.lessons).load();
    if (stored.state === 'foreign') return false;
    for (const id of stored.solved) this.solved.add(id);
    for (const [id, answer] of stored.answers) if (answer.time !== this.answers.get(id)?.time) this.keep(id, answer);
    this.gone = new Map([...this.gone, ...stored.gone]);
    const contents = JSON.stringify({
      place: this.place,
      solved: [...this.solved],
      answers: [...this.answers],
      outline: [...this.outline],
    });
    try {
      mkdirSync(dirname(this.file), { recursive: true });
      if (stored.state === 'damaged') copyFileSync(this.file, `${this.file}.damaged`);
      // Other users of the machine must not read the answers. Replacing a file keeps its permissions.
      writeFileSync(this.file, '', { flag: 'a' });
      chmodSync(this.file, 0o600);
      replaceFile(resolve(this.file), `${HEADER}${contents}\n`);
      return true;
    } catch {
      return false;
    }
  }
}

/** Format 1 named a lesson's last exercise after the lesson, and the others by their steps. This gives their ids. */
function idsOfFormat1(lessons: readonly Lesson[]): Map<string, string> {
  const ids = new Map<string, string>();
  for (const { name, steps } of lessons) {
    const last = steps.findLastIndex(({ exercise }) => exercise);
    for (const [index, { exercise }] of steps.entries()) {
      if (exercise) ids.set(index === last ? name : `${name}/${index}`, exercise.id);
    }
  }
  return ids;
}
