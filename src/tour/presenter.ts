import type { Token } from 'marked';
import { paint } from '../shell/prompt/output.ts';
import type { Session } from '../shell/prompt/prompt.ts';
import { CONTINUATION } from '../shell/prompt/rows.ts';
import { PROMPT } from '../shell/prompt/session.ts';
import { checkAnswer } from './exercises.ts';
import type { Exercise, Lesson, Page, Step } from './lessons.ts';
import { render, renderCode, renderHeading, renderMarkdown } from './render.ts';
import type { Words } from './words.ts';

/** Puts the parts of a lesson on the screen, and runs its code. What comes when is up to the caller. */
export class Presenter {
  constructor(
    readonly session: Session,
    readonly lessons: readonly Lesson[],
    readonly words: Words,
  ) {}

  print(text: string): void {
    this.session.output.result(`${text}\n`);
  }

  say(markdown: string): void {
    this.print(renderMarkdown(markdown));
  }

  showText(text: readonly Token[]): void {
    if (text.length > 0) this.print(render(text));
  }

  showLessonTitle({ number, title }: Lesson): void {
    this.print(renderHeading(this.words.lesson(number, this.lessons.length, title), '═'));
  }

  showStepTitle(lesson: Lesson, step: Step): void {
    this.print(renderHeading(`${lesson.number}.${lesson.steps.indexOf(step) + 1} ${step.title}`, '─'));
  }

  showEntry(code: string): void {
    this.session.output.result(PROMPT + renderCode(code).replaceAll('\n', `\n${CONTINUATION}`));
  }

  /** Types a page's code at the prompt. False if something failed that the lesson does not show failing. */
  async runCode({ entries }: Pick<Page, 'entries'>): Promise<boolean> {
    const { session } = this;
    const { onResult } = session;
    let isAsShown = true;
    for (const { code, shown } of entries) {
      session.onResult = ({ failed }) => {
        isAsShown &&= !failed || shown.startsWith('Error');
      };
      this.showEntry(code);
      await session.run(code);
      if (!isAsShown || session.isOver) break;
    }
    session.onResult = onResult;
    if (entries.length > 0) session.output.result('');
    return isAsShown;
  }

  /** Checks `answer`, and says how that went. */
  async judge(exercise: Exercise): Promise<boolean> {
    const { session, words } = this;
    const failure = await session.output.screen.suspend(() => checkAnswer(exercise, words));
    if (!failure) this.print(paint.green(words.solved));
    else
      this.print([paint.red(words.notYet), renderCode(failure.code).replace(/^/gm, '    '), failure.reason].join('\n'));
    return !failure;
  }
}
