import { Chalk } from 'chalk';
import { STDERR, STDOUT, showsColours, writeFully } from '../../base/output.ts';
import { printable } from '../../core/support/text.ts';
import { errors } from '../../i18n/messages/errors.ts';
import { STORY } from '../../i18n/messages/trace.ts';
import { fitted } from '../../terminal/layout.ts';
import { Trace } from '../../trace/trace.ts';
import { describeError } from '../errors.ts';

export const paint = new Chalk({ level: 0 });

export function useColourIfShown(): void {
  if (showsColours(STDOUT) && showsColours(STDERR)) paint.level = 1;
}

/** How running entries share the terminal with the line editor. */
interface Screen {
  /** Runs `body`, which may print and may be interrupted. */
  suspend<Result>(body: () => Result | Promise<Result>): Promise<Result>;
  /** Lets `print` write whole lines, above whatever is being typed. */
  printAbove(print: () => void): void;
}

/** Results go to stdout, and hints and errors to stderr. */
export class Output {
  /** Without a line editor, output can be written directly. */
  screen: Screen = { suspend: async body => body(), printAbove: print => print() };

  result(text: string): void {
    this.screen.printAbove(() => writeFully(STDOUT, `${text}\n`));
  }

  hint(text: string, labelled = errors.hint): void {
    this.remark(paint.yellow(fitted(labelled(printable(text)))));
  }

  error(error: unknown): void {
    const [first, ...rest] = describeError(error).split('\n').map(fitted);
    this.remark([paint.red(first), ...rest].join('\n'));
    // As at Node's own prompt.
    Reflect.defineProperty(globalThis, '_error', { value: error, configurable: true, writable: true });
    if (error instanceof Error && Reflect.get(error, 'trace') instanceof Trace) this.hint(STORY.keptInError);
  }

  private remark(text: string): void {
    this.screen.printAbove(() => writeFully(STDERR, `${text}\n`));
  }
}
