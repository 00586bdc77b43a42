// The walkthrough: lessons/ reads the Markdown, and guide.ts leads a learner through it, or play.ts plays it.

import { join } from 'node:path';
import { isatty } from 'node:tty';
import type { SparkContext, SparkContextOptions } from '../api/index.ts';
import { STDOUT, writeFully } from '../base/output.ts';
import { tourWords as words } from '../i18n/messages/tour.ts';
import { runPrompt, type Session } from '../shell/prompt/prompt.ts';
import { viewWidth } from '../terminal/layout.ts';
import { Grader } from './grading/grade.ts';
import { Guide } from './guide.ts';
import { DEFAULT_MEBIBYTES, INSTRUMENT_TYPES, installInstruments } from './instruments.ts';
import type { Course } from './lessons/course.ts';
import type { Lesson } from './lessons/lesson.ts';
import { Player } from './play.ts';
import { Presenter } from './presenter.ts';
import { Progress } from './progress.ts';
import { renderMarkdown } from './render.ts';
import { enterWorkshop, OWN_FILE } from './workshop.ts';

const LESSON_WIDTH = 80;

export interface TourOptions {
  readonly course: Course;
  /** Where to start. Without a terminal, it is the only lesson played. */
  readonly lesson: Lesson | undefined;
  /** The full path of the learner's text. */
  readonly ownFile: string | undefined;
  /** The size of the file that the lesson on memory generates. */
  readonly mebibytes: number;
  /** What the learner types to come back. */
  readonly command: string;
}

/** Gives the exit status. `.handin` tests each answer in a new context, which it makes with `grading`. */
export async function runTour(sc: SparkContext, options: TourOptions, grading: SparkContextOptions): Promise<number> {
  const { course, lesson, ownFile, mebibytes } = options;
  const { lessons, source } = course;
  const progress = source ? Progress.ofCourse(source.path, lessons) : new Progress();
  // The paths of the lessons are relative to the folder that we are about to leave.
  const grader = new Grader(course, grading);
  const startFolder = process.cwd();
  process.env.TSSHELL_HISTORY = join(enterWorkshop(course, ownFile), '.history');
  installInstruments(sc, mebibytes);
  sc.warmUp();

  let guide: Guide | undefined;
  const start = async (session: Session): Promise<void> => {
    session.saveFolder = startFolder;
    const presenter = new Presenter(session, lessons);
    if (session.isInteractive && isatty(STDOUT)) {
      presenter.say(source ? words.howToMove : `${words.welcome}\n\n${words.howToMove}`);
      if (ownFile) presenter.say(words.ownFile(OWN_FILE));
      guide = new Guide(presenter, progress.load(), !source, grader);
      return guide.start(lesson);
    }
    // The lessons show their output for the usual data, at the full width.
    const comparesOutput = !ownFile && mebibytes === DEFAULT_MEBIBYTES && viewWidth() >= LESSON_WIDTH;
    const worked = await new Player(presenter, comparesOutput).play(lesson ? [lesson] : lessons);
    // Some code fails on purpose. Only an interruption keeps the status that the session gave it.
    if (!session.isOver) session.status = worked ? 0 : 1;
    session.isOver = true;
  };
  const status = await runPrompt(sc, { start, alreadyRun: INSTRUMENT_TYPES });
  if (guide && !guide.isFinished) {
    const farewell = progress.save() ? words.goodbye(options.command) : words.notSaved(progress.file);
    writeFully(STDOUT, `${renderMarkdown(farewell)}\n`);
  }
  return status;
}
