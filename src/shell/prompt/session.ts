import type { SparkContext } from '../../api/index.ts';
import { CLOSED_PIPE, errorCode } from '../../core/support/errors.ts';
import { errors } from '../../i18n/messages/errors.ts';
import { recentInference } from '../../io/csv/recent-inferences.ts';
import { exitStatusFor, isInterruption } from '../errors.ts';
import { CONSOLE, evaluate, statementsFinished } from '../evaluate.ts';
import { defineGlobal } from '../globals.ts';
import { among, type Completions, completeCode } from './completion.ts';
import { formatBinding, formatValue, isPrimitive, typeAtRunTime } from './echo.ts';
import { pointersAfterFailure, pointersAfterSuccess, unknownCommand, withAdvice } from './habits.ts';
import { Journal } from './journal.ts';
import { Output } from './output.ts';
import { CONTINUATION } from './rows.ts';
import { importedNames, isBlank, isUnfinished, startsWithDot } from './syntax.ts';
import { withRowTypes } from './types/row-types.ts';
import { TypeService } from './types/type-service.ts';
import { untilInterrupted, within } from './waiting.ts';
import { Watchdog } from './watchdog.ts';

export const PROMPT = 'ts> ';

/** On a terminal, how long a result waits for its type, and the next prompt for type hints. Later hints still show. */
const TYPE_MILLISECONDS = 10_000;
const HINT_MILLISECONDS = 150;
const MAX_HINTS = 3;

export interface Command {
  /** What follows its name in `.help`, such as `FILE`. */
  readonly usage?: string;
  readonly help: string;
  /** What it throws is printed as any error is. */
  run(argument: string, session: Session): void | Promise<void>;
  complete?(argument: string, session: Session): Completions | Promise<Completions>;
}

/** The outcome of running an entry. */
export interface Outcome {
  readonly code: string;
  readonly failed: boolean;
  /** What was thrown, if it failed. */
  readonly error?: unknown;
  /** The value of its last expression. */
  readonly value?: unknown;
  /** The globals that it declared. */
  readonly names: readonly string[];
}

/** A session at the prompt. It runs entries and commands, and prints their results. */
export class Session {
  /** The prompt text that is shown before the cursor. */
  prompt = PROMPT;
  /** By name, without the dot. They can be added and removed at any time. */
  readonly commands = new Map<string, Command>();
  /** Called for each entry of code, after its result is printed. */
  onResult: ((outcome: Outcome) => void | Promise<void>) | undefined;
  /** Called when Enter is pressed on an empty line. */
  onEmptyLine: (() => void | Promise<void>) | undefined;
  /** Sees each entry first. If it returns a function, the entry is complete, and that function runs in its place. */
  claim: ((text: string) => (() => void | Promise<void>) | undefined) | undefined;
  readonly output = new Output();
  readonly types = new TypeService(code => withRowTypes(code, this.sc.hadoopConfiguration, recentInference));
  readonly journal = new Journal();
  readonly watchdog: Watchdog;
  /** The exit status so far. A failure changes it only in a session that is not interactive. */
  status = 0;
  isOver = false;
  /** Where `.save` writes, if the working folder is a temporary one. */
  saveFolder: string | undefined;

  constructor(
    readonly sc: SparkContext,
    /** Whether the session is interactive, rather than fed by a pipe. */
    readonly isInteractive: boolean,
  ) {
    this.watchdog = new Watchdog(isInteractive);
  }

  /** Runs what was typed or pasted: code, a command, or several of each. */
  async run(text: string): Promise<void> {
    if (text.trim() === '') return this.attempt(() => this.onEmptyLine?.());
    for (const part of this.split(text)) {
      const [command, argument] = this.commandIn(part) ?? [];
      if (this.isOver) return;
      await this.attempt(async () => {
        if (command) await command.run(argument ?? '', this);
        else if (!isBlank(part)) await (this.claim?.(part) ?? (() => this.runCode(part)))();
      });
    }
  }

  /** Shows `text` after the prompt and runs it, as if it had been typed. */
  async type(text: string): Promise<void> {
    this.output.result(this.prompt + text.replaceAll('\n', `\n${CONTINUATION}`));
    await this.run(text);
  }

  async runCode(typed: string, filename = CONSOLE): Promise<void> {
    const code = startsWithDot(typed) ? this.continued(typed) : typed;
    // The check runs on its own thread, beside the code.
    const checked = this.isInteractive ? this.types.ask('hints', code) : undefined;
    const outcome = await this.evaluate(code, filename);
    const pointers = outcome.failed ? this.reportFailure(outcome) : await this.reportSuccess(outcome);
    for (const pointer of pointers) this.output.hint(pointer);
    if (checked && pointers.length === 0) {
      const shown = checked.then((hints = []) => {
        for (const hint of [...new Set(hints)].slice(0, MAX_HINTS)) this.output.hint(withAdvice(hint), errors.typeHint);
      });
      await within(HINT_MILLISECONDS, shown);
    }
    await this.onResult?.(outcome);
  }

  /** Prints an error. In an interactive session it does not affect the exit status. */
  fail(error: unknown): void {
    const isClosed = errorCode(error) === CLOSED_PIPE;
    this.output.error(error);
    if (this.isInteractive) return;
    this.status = Math.max(this.status, exitStatusFor(error));
    this.isOver ||= isClosed || isInterruption(error);
  }

  isUnfinished(text: string): boolean {
    const last = this.split(text).at(-1) ?? '';
    return !this.commandIn(last) && !this.claim?.(last) && isUnfinished(last);
  }

  async complete(text: string): Promise<Completions> {
    const [command, argument = ''] = this.commandIn(text) ?? [];
    if (command && /\s/.test(text.trimStart())) return command.complete?.(argument, this) ?? among([], '');
    if (!startsWithDot(text)) return completeCode(text, this.types);
    const members = await completeCode(`${this.journal.openEnd()?.name ?? ''}${text.trimStart()}`, this.types);
    const names = /^\s*\.\w*$/.test(text) ? this.commands.keys() : [];
    return among([...members.candidates, ...names], members.typed);
  }

  private async attempt(body: () => void | Promise<void>): Promise<void> {
    try {
      await body();
    } catch (error) {
      this.fail(error);
    }
  }

  /** `.trace on` is a command. `.trace()` and `.count` continue from the last value. */
  protected commandIn(text: string): [Command, string] | undefined {
    const [, name, argument = ''] = /^\s*\.([\w-]+)(?:[ \t]+(.*?))?\s*$/.exec(text) ?? [];
    const command = this.commands.get(name);
    return command && [command, argument];
  }

  /** Commands are parts of their own, except in the middle of an expression. The code between them stays whole. */
  private split(text: string): string[] {
    const parts: string[][] = [[]];
    for (const line of text.split('\n')) {
      const code = parts[parts.length - 1];
      if (this.commandIn(line) && !isUnfinished(code.join('\n'))) parts.push([line], []);
      else code.push(line);
    }
    return parts.filter(lines => lines.length > 0).map(lines => lines.join('\n'));
  }

  private continued(code: string): string {
    const [, word] = /^\s*\.(\w+)(?:[ \t]+[^\s(.].*)?\s*$/.exec(code) ?? [];
    const name = this.journal.openEnd()?.name;
    const isMember = name !== undefined && word in Object(Reflect.get(globalThis, name));
    if (word !== undefined && !isMember) throw unknownCommand(word, [...this.commands.keys()]);
    return this.journal.continued(code);
  }

  private async evaluate(code: string, filename: string): Promise<Outcome> {
    // For a script that is piped in, the thread starts only if the script may need it.
    if (this.isInteractive || /\b(await|then)\b/.test(code)) this.watchdog.start();
    try {
      const { value, names } = await this.output.screen.suspend(() =>
        untilInterrupted(
          signal => evaluate(code, filename, signal),
          () => this.sc.jobs.cancelAndWait(),
        ),
      );
      return { code, failed: false, value, names };
    } catch (error) {
      return { code, failed: true, error, names: [] };
    }
  }

  private reportFailure({ code, error }: Outcome): string[] {
    this.journal.addFailure(code, statementsFinished());
    this.fail(error);
    return isInterruption(error) ? [] : pointersAfterFailure(code);
  }

  private async reportSuccess({ code, value, names }: Outcome): Promise<string[]> {
    const resultName = value === undefined ? undefined : this.journal.newResultName();
    if (resultName) defineGlobal(resultName, value);
    this.journal.add({ code, resultName });
    this.types.accept({ code, resultName });

    const imported = importedNames(code);
    const declared = names.filter(name => !imported.includes(name));
    for (const name of declared) await this.echo(name, true);
    if (resultName && this.isInteractive) await this.echo(resultName, false);
    else if (resultName) this.output.result(formatValue(value, { whole: true }));
    return pointersAfterSuccess(code, [value, ...declared.map(name => Reflect.get(globalThis, name))]);
  }

  private async echo(name: string, isDeclared: boolean): Promise<void> {
    const value = Reflect.get(globalThis, name);
    const asked = isPrimitive(value) ? undefined : this.types.ask('typeOf', name);
    const type = await (asked && this.isInteractive ? within(TYPE_MILLISECONDS, asked) : asked);
    this.output.result(formatBinding(name, type && type !== 'any' ? type : typeAtRunTime(value), value, isDeclared));
  }
}
