import { packageFile } from '../base/installation.ts';
import { printableLines } from '../core/support/text.ts';
import { tourWords as words } from '../i18n/messages/tour.ts';
import { among } from '../shell/prompt/completion.ts';
import { paint } from '../shell/prompt/output.ts';
import type { Command, Outcome } from '../shell/prompt/prompt.ts';
import { PROMPT } from '../shell/prompt/session.ts';
import { untilInterrupted } from '../shell/prompt/waiting.ts';
import { codeOfAnswer } from './answer-code.ts';
import { asDeclaration, definesAnswer } from './checks/run-checks.ts';
import type { Grader } from './grading/grade.ts';
import { findLesson, listLessons } from './lessons/contents.ts';
import {
  answerOf,
  choicesOf,
  type Exercise,
  exercisesOf,
  type Lesson,
  type Page,
  type Step,
} from './lessons/lesson.ts';
import { hashOfChecks } from './outline.ts';
import type { Presenter } from './presenter.ts';
import type { Progress } from './progress.ts';
import { renderCode, renderPlain } from './render.ts';
import { notesOnCorrections, saveHandIn } from './save-hand-in.ts';
import { screensOf } from './screens.ts';

interface Stop {
  readonly lesson: Lesson;
  readonly step: Step;
}

/** Leads a learner through the steps, at the prompt. It acts on an empty line, on a letter and on its commands. */
export class Guide {
  private readonly stops: Stop[];
  /** The step, or `stops.length` at the end, and its latest page. */
  private at = 0;
  private page = 0;
  /** The step's pages, cut to the screen. */
  private pages: readonly Page[] = [];
  /** It waits for the page that has the answer. */
  private guess: string | undefined;
  private hasSolved = false;
  private hasAskedBefore = false;

  constructor(
    private readonly presenter: Presenter,
    private readonly progress: Progress,
    private readonly isTour: boolean,
    private readonly grader: Grader,
  ) {
    this.stops = presenter.lessons.flatMap(lesson => lesson.steps.map(step => ({ lesson, step })));
  }

  get isFinished(): boolean {
    return this.at === this.stops.length;
  }

  /** Starts at `lesson`, or else where the learner left off. */
  start(lesson: Lesson | undefined): void {
    const { presenter, progress, stops } = this;
    const { session } = presenter;
    const { place } = progress;
    const saved = stops.findIndex(
      ({ lesson, step }) => lesson.name === place?.lesson && lesson.steps[place.step] === step,
    );
    if (!lesson && saved > 0) presenter.say(words.resumed);
    for (const note of notesOnCorrections(progress)) presenter.print(renderPlain(note));
    session.onEmptyLine = () => this.goOn();
    session.onResult = outcome => this.hear(outcome);
    session.claim = text => this.claimGuess(text) ?? this.claimAssignment(text);
    for (const each of Object.entries(this.commands())) session.commands.set(...each);
    // The welcome has the screen to itself until the first Enter.
    this.at = lesson ? this.startOf(lesson) : Math.max(saved, 0);
    this.page = -1;
    this.setPrompt(words.prompts.next);
  }

  private get stop(): Stop | undefined {
    return this.stops[this.at];
  }

  private get choices(): string[] {
    const page = this.stop && this.pages[this.page];
    return page ? choicesOf(page) : [];
  }

  private get exercise(): Exercise | undefined {
    return this.page >= 0 ? this.stop?.step.exercise : undefined;
  }

  private commands(): Record<string, Command> {
    const { presenter, progress } = this;
    const { lessons } = presenter;
    const withExercise = (show: (exercise: Exercise) => void) => (): void =>
      this.exercise ? show(this.exercise) : presenter.say(words.noExercise);
    return {
      next: { help: words.help.next, run: () => this.open(this.page < 0 ? this.at : this.at + 1) },
      back: { help: words.help.back, run: () => (this.at > 0 ? this.open(this.at - 1) : presenter.say(words.atStart)) },
      again: { help: words.help.again, run: () => this.open(this.at) },
      lesson: {
        usage: '[N]',
        help: words.help.lesson,
        run: name => {
          if (name !== '') return this.open(this.startOf(findLesson(lessons, name)));
          presenter.print(listLessons(lessons, progress.stillSolved, this.stop?.lesson));
          return presenter.say(words.pickLesson);
        },
        complete: typed =>
          among(
            lessons.map(({ name }) => name),
            typed,
          ),
      },
      hint: {
        help: words.help.hint,
        run: withExercise(({ hint }) => (hint.length > 0 ? presenter.showText(hint) : presenter.say(words.noHint))),
      },
      handin: {
        usage: 'NAME',
        help: words.help.handIn,
        run: name => this.handIn(name),
      },
      solution: {
        help: words.help.solution,
        run: withExercise(({ solution }) => {
          presenter.say(solution ? words.solution : words.noSolution);
          if (solution) presenter.print(renderCode(solution.code));
        }),
      },
    };
  }

  /** The code of an answer is picked from the prompt's history and may lack something, so it is tested on its own. */
  private async handIn(name: string): Promise<void> {
    const { presenter, progress, grader, isTour } = this;
    const { output, saveFolder = '' } = presenter.session;
    const save = (signal: AbortSignal): Promise<string> =>
      saveHandIn(name, saveFolder, presenter.lessons, progress, isTour, async ({ number, lesson, exercise }, code) => {
        output.result(words.handIn.testing(number));
        const recorded = await grader.record(exercise, lesson.file).finally(() => signal.throwIfAborted());
        const { checks } = await grader.check(recorded, { code });
        signal.throwIfAborted();
        const failed = checks.find(({ passed }) => !passed);
        return failed && printableLines(`${failed.title}\n${failed.reason ?? ''}`);
      });
    // Ctrl-C reaches the grader's process too, so there is nothing to cancel here.
    presenter.print(renderPlain(await output.screen.suspend(() => untilInterrupted(save, () => {}))));
  }

  private explain({ hint, solution }: Exercise): void {
    this.presenter.say(words.exercise(hint.length > 0, solution !== undefined));
  }

  private startOf(lesson: Lesson): number {
    return this.stops.findIndex(stop => stop.lesson === lesson);
  }

  private async goOn(): Promise<void> {
    const { stop } = this;
    if (!stop || this.page < 0) return this.open(this.at);
    if (this.page + 1 < this.pages.length) return this.turnPage(stop.step);
    if (this.exercise && !this.hasSolved) return this.explain(this.exercise);
    return this.open(this.at + 1);
  }

  private async open(index: number): Promise<void> {
    const { presenter, progress, stops } = this;
    const before = this.page < 0 ? undefined : this.stop?.lesson;
    this.at = Math.min(index, stops.length);
    this.page = -1;
    this.hasSolved = false;
    const { stop } = this;
    progress.place = stop && { lesson: stop.lesson.name, step: stop.lesson.steps.indexOf(stop.step) };
    progress.save();
    presenter.session.output.result('');
    if (!stop) {
      const { lessons } = presenter;
      const exercises = lessons.flatMap(exercisesOf);
      const { stillSolved } = progress;
      const solved = exercises.filter(({ id }) => stillSolved.has(id));
      presenter.say(words.end(solved.length, exercises.length, packageFile('samples')));
      return this.setPrompt(words.prompts.end);
    }
    if (stop.lesson !== before) presenter.showLessonTitle(stop.lesson);
    presenter.showStepTitle(stop.lesson, stop.step);
    this.pages = screensOf(stop.step, process.stdout.rows || Infinity);
    this.guess = undefined;
    presenter.checker.expectAnswer();
    await this.turnPage(stop.step);
  }

  private async turnPage(step: Step): Promise<void> {
    const { presenter, pages, guess } = this;
    const page = pages[this.page + 1];
    // After a failure or a Ctrl-C the page stays unturned, since its text would speak of output that is not there.
    if (await presenter.runUpToFailure(page.entries)) return presenter.say(words.stepFailed);
    this.page++;
    if (guess && answerOf(page)) {
      this.guess = undefined;
      const isRight = guess === answerOf(page);
      presenter.print(isRight ? paint.green(words.guessedRight(guess)) : paint.yellow(words.guessedWrong(guess)));
      if (page.explanations[guess]) presenter.showText([page.explanations[guess]]);
    }
    presenter.showText(page.text);

    const isLast = this.page + 1 === pages.length;
    if (this.choices.length > 0) {
      if (!this.hasAskedBefore) presenter.say(words.guessing);
      this.hasAskedBefore = true;
      this.setPrompt(this.choices.join('/'));
    } else if (isLast && step.exercise) {
      this.explain(step.exercise);
      this.setPrompt(words.prompts.exercise);
    } else this.setPrompt(pages[this.page + 1]?.entries.length ? words.prompts.run : words.prompts.next);
  }

  /** While a question is open, a lone letter is a guess and not code. A Chinese keyboard may give it full width. */
  private claimGuess(text: string): (() => void | Promise<void>) | undefined {
    const { choices, presenter } = this;
    const letter = /^([A-Z])[.。)]?$/.exec(text.trim().normalize('NFKC').toUpperCase())?.[1];
    if (!letter || choices.length === 0) return undefined;
    if (!choices.includes(letter)) return () => presenter.say(words.pickOne(choices.join('/')));
    return () => {
      this.guess = letter;
      return this.goOn();
    };
  }

  private claimAssignment(text: string): (() => Promise<void>) | undefined {
    const code = this.exercise ? asDeclaration(text) : text;
    return code === text ? undefined : () => this.presenter.session.runCode(code);
  }

  private async hear(outcome: Outcome): Promise<void> {
    try {
      if (this.exercise && definesAnswer(outcome)) await this.judge(this.exercise);
    } finally {
      this.presenter.checker.expectAnswer();
    }
  }

  private async judge(exercise: Exercise): Promise<void> {
    const { presenter, progress } = this;
    const code = codeOfAnswer(presenter.session.journal.toStatements());
    const keep = (passed: boolean): void => {
      progress.keep(exercise.id, { code, passed, checks: hashOfChecks(exercise), time: Date.now() });
      progress.save();
    };
    // It is saved first, in case its checks never end.
    keep(false);
    if (!(await presenter.judge(exercise))) return presenter.say(words.tryAgain(exercise.hint.length > 0));
    keep(true);
    this.hasSolved = true;
    this.setPrompt(words.prompts.next);
  }

  private setPrompt(label: string): void {
    this.presenter.session.prompt = `[${label}] ${PROMPT}`;
  }
}
