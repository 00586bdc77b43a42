// The walkthrough: lessons.ts reads the Markdown, and guide.ts leads a learner through it, or play.ts plays it.
import { join } from 'node:path';
import { isatty } from 'node:tty';
import type { RDD, SparkContext } from '../api/index.ts';
import { STDOUT, writeFully } from '../base/output.ts';
import { defineGlobal } from '../shell/globals.ts';
import { runPrompt, type Session } from '../shell/prompt/prompt.ts';
import { Guide } from './guide.ts';
import { shuffleWritten, watchMemory } from './instruments.ts';
import type { Lesson } from './lessons.ts';
import { playThrough } from './play.ts';
import { Presenter } from './presenter.ts';
import { Progress } from './progress.ts';
import { renderMarkdown } from './render.ts';
import type { Words } from './words.ts';
import { enterWorkshop, makeBigFile, OWN_FILE } from './workshop.ts';

export interface TourOptions {
  readonly lessons: readonly Lesson[];
  readonly words: Words;
  /** Where to start. Without a terminal, it is the only lesson played. */
  readonly lesson: Lesson | undefined;
  /** The full path of the learner's text. */
  readonly ownFile: string | undefined;
  /** The size of the file that the lesson on memory generates. */
  readonly mebibytes: number;
  /** What the learner types to come back. */
  readonly command: string;
}

/** Tells the prompt's type service of the tour's own globals. */
const DECLARATIONS = `
declare function makeBigFile(path: string): string;
declare function watchMemory(rdd: RDD<any>): string;
declare function shuffleWritten(): { records: number; bytes: number };`;

/** Gives the exit status. */
export async function runTour(sc: SparkContext, options: TourOptions): Promise<number> {
  const { lessons, words, lesson, ownFile, mebibytes } = options;
  const progress = new Progress();
  process.env.TSSHELL_HISTORY = join(enterWorkshop(ownFile), '.history');
  defineGlobal('makeBigFile', (path: string) => makeBigFile(path, mebibytes));
  defineGlobal('watchMemory', (rdd: RDD<unknown>) => watchMemory(rdd, mebibytes));
  defineGlobal('shuffleWritten', () => shuffleWritten(sc));
  sc.warmUp();

  let guide: Guide | undefined;
  const start = async (session: Session): Promise<void> => {
    const presenter = new Presenter(session, lessons, words);
    if (session.isInteractive && isatty(STDOUT)) {
      presenter.say(words.welcome);
      if (ownFile) presenter.say(words.ownFile(OWN_FILE));
      guide = new Guide(presenter, progress.load());
      return guide.start(lesson);
    }
    const worked = await playThrough(presenter, lesson ? [lesson] : lessons);
    // Some code fails on purpose. Only an interruption keeps the status that the session gave it.
    if (!session.isOver) session.status = worked ? 0 : 1;
    session.isOver = true;
  };
  const status = await runPrompt(sc, { start, alreadyRun: DECLARATIONS });
  if (guide && !guide.isFinished) {
    const farewell = progress.save() ? words.goodbye(options.command) : words.notSaved(progress.file);
    writeFully(STDOUT, `${renderMarkdown(farewell)}\n`);
  }
  return status;
}
