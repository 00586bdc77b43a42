import type { Lesson } from './lessons.ts';
import type { Presenter } from './presenter.ts';

/** Plays lessons straight through, with the exercises' own solutions. False if some code did not work. */
export async function playThrough(presenter: Presenter, lessons: readonly Lesson[]): Promise<boolean> {
  let worked = true;
  for (const lesson of lessons) {
    presenter.showLessonTitle(lesson);
    for (const step of lesson.steps) {
      presenter.showStepTitle(lesson, step);
      for (const page of step.pages) {
        if (page.needsKeys) {
          for (const { code } of page.entries) presenter.showEntry(code);
          presenter.say(presenter.words.needsKeys);
        } else if (!(await presenter.runCode(page))) worked = false;
        if (presenter.session.isOver) return false;
        presenter.showText(page.text);
      }
      if (!step.exercise) continue;
      await presenter.runCode({ entries: [{ code: step.exercise.solution, shown: '' }] });
      if (!(await presenter.judge(step.exercise))) worked = false;
    }
  }
  return worked;
}
