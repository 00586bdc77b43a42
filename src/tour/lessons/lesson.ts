// A lesson, once it is read from its Markdown. docs/teaching.md says how one is written.
import type { Token } from 'marked';

/** What is typed at the prompt, and what the lesson shows as its output. */
export interface Entry {
  readonly code: string;
  readonly shown: string;
  readonly line: number;
}

/** What happens between two presses of Enter: some code runs, and some text follows. */
export interface Page {
  readonly entries: readonly Entry[];
  /** Whether the code waits for keys, so that it can only run on a terminal. */
  readonly needsKeys: boolean;
  readonly text: Token[];
  /** On the page that answers a question: for each wrong letter, the paragraph that says why it is wrong. */
  readonly explanations: Readonly<Record<string, Token>>;
}

export interface Check {
  /** It compares a value with a fixed one, states limits, or compares with the solution on generated inputs. */
  readonly kind: 'value' | 'limits' | 'generated';
  /** What must hold, in the teacher's words. */
  readonly title: string | undefined;
  /** The statements that prepare it, and then the one whose value counts. */
  readonly statements: readonly string[];
  /**
   * The code of the right value. For a generated check it is a list of `[seed, value]`, once those have been recorded
   * from the solution. A check that states limits has none.
   */
  readonly expected: string | undefined;
  /** The line on which it ends. */
  readonly line: number;
}

export interface Exercise {
  /**
   * Its name in progress files and hand-in files: `join` for the first exercise of that lesson, and `join#2` for the
   * second. outline.ts follows it when a teacher moves the exercise.
   */
  readonly id: string;
  readonly hint: Token[];
  /** A lesson that is handed to students may have none. */
  readonly solution: Entry | undefined;
  readonly checks: readonly Check[];
  /** The strings in its checks that its step's code does not have. The checks may save to any of them. */
  readonly ownPaths: readonly string[];
}

/** It uses no variable of an earlier step, so the tour can start at any. */
export interface Step {
  readonly title: string;
  readonly pages: readonly Page[];
  readonly exercise: Exercise | undefined;
}

export interface Lesson {
  readonly number: number;
  /** The same in every language: `splits` for `2-splits.md`. */
  readonly name: string;
  readonly file: string;
  readonly title: string;
  readonly steps: readonly Step[];
}

export function isShownFailing({ shown }: Entry): boolean {
  return /^\w*Error\b|错误：/m.test(shown);
}

export function exercisesOf({ steps }: Lesson): Exercise[] {
  return steps.flatMap(({ exercise }) => exercise ?? []);
}

export interface NumberedExercise {
  /** That of its step, such as `2.3`. */
  readonly number: string;
  readonly lesson: Lesson;
  readonly exercise: Exercise;
}

export function numberedExercises(lesson: Lesson): NumberedExercise[] {
  return lesson.steps.flatMap(({ exercise }, index) =>
    exercise ? [{ number: `${lesson.number}.${index + 1}`, lesson, exercise }] : [],
  );
}

/** Whether its right values have yet to be computed by the solution. */
export function needsSolution({ kind, expected }: Check): boolean {
  return kind === 'generated' && expected === undefined;
}

/** The letters among which the learner chooses, if the page ends in a question: a quotation with a list in it. */
export function choicesOf({ text }: Pick<Page, 'text'>): string[] {
  const last = text.at(-1);
  return last?.type === 'blockquote' ? (last.raw.match(/(?<=^> ?[-*] )[A-Z](?=\. )/gm) ?? []) : [];
}

/** The letter that the page gives, in its opening bold words, as the answer to the question before it. */
export function answerOf({ text }: Pick<Page, 'text'>): string | undefined {
  return /^\*\*[^*]+[:：] ?([A-Z])\.?\*\*/.exec(text.find(({ type }) => type !== 'code')?.raw ?? '')?.[1];
}
