import type { SparkContext } from '../../api/index.ts';
import { RDD } from '../../core/rdd/rdd.ts';
import { formatCount, preview } from '../../core/support/text.ts';
import { tourWords as words } from '../../i18n/messages/tour.ts';
import { isBeingDeclared } from '../../shell/constants.ts';
import { describeError, isInterruption } from '../../shell/errors.ts';
import type { Outcome } from '../../shell/prompt/prompt.ts';
import { statementsOf } from '../../shell/prompt/syntax.ts';
import type { Check, Exercise } from '../lessons/lesson.ts';
import { type Costs, MEASURES, Tally } from './limits.ts';
import { recordTrials, runTrial, type Trial } from './record.ts';
import { Saves } from './saves.ts';
import { Scope } from './scope.ts';
import { describeDifference, sameValue } from './values.ts';

export interface Verdict {
  /** What must hold. */
  readonly title: string;
  readonly passed: boolean;
  /** Why it does not. */
  readonly reason?: string;
}

export function definesAnswer({ failed, names }: Outcome): boolean {
  return !failed && names.includes('answer');
}

/** Turns `answer = …` into a declaration. After a first try `answer` is a constant, so assigning to it would fail. */
export function asDeclaration(code: string): string {
  if (!/\banswer\s*=/.test(code)) return code;
  return statementsOf(code)
    .filter(({ start }) => /^answer\s*=(?![=>])/.test(code.slice(start)))
    .reduceRight((text, { start }) => `${text.slice(0, start)}const ${text.slice(start)}`, code);
}

export function titleOf(checks: readonly Check[], index: number): string {
  return checks[index].title ?? words.checks.untitled(index + 1, checks.length);
}

/** Runs the global `answer` through an exercise's checks. */
export class Checker {
  private readonly tally = new Tally(() => this.isCounting || this.isDeclaringAnswer());
  private isCounting = false;
  private previousAnswer: unknown;
  private readonly saves = new Saves();

  constructor(private readonly sc: SparkContext) {
    sc.jobs.bus.add(this.tally);
  }

  /** Call this before the learner's code runs. An answer that is a value does its work while it is declared. */
  expectAnswer(): void {
    this.tally.restart();
    this.previousAnswer = currentAnswer();
  }

  async *run(exercise: Exercise): AsyncGenerator<Verdict> {
    const { checks } = exercise;
    const isFunction = typeof currentAnswer() === 'function';
    if (isFunction) this.tally.restart();
    // An answer that is a value has saved what it saves by now, and the checks need to find that.
    const paths = isFunction ? exercise.ownPaths : [];
    const scope = new Scope();
    const restoreSaves = this.saves.setAside(paths);
    try {
      for (const [index, check] of checks.entries()) {
        const fault =
          check.kind === 'generated'
            ? faultOnTrials({ ...exercise, ownPaths: paths }, check, this.saves)
            : this.faultOf(check, scope);
        const reason = await fault.catch(error => words.checks.threw(describeFailure(error)));
        yield { title: titleOf(checks, index), passed: reason === undefined, reason };
      }
    } finally {
      scope.close();
      restoreSaves();
    }
  }

  private isDeclaringAnswer(): boolean {
    return isBeingDeclared('answer') && currentAnswer() === this.previousAnswer;
  }

  private async faultOf(check: Check, scope: Scope): Promise<string | undefined> {
    const excesses: string[] = [];
    scope.define('atMost', (limits: Partial<Costs>): void => void excesses.push(...this.excessesOver(limits)));
    let value: unknown;
    this.isCounting = true;
    try {
      for (const statement of check.statements) ({ value } = await scope.evaluate(statement));
    } finally {
      this.isCounting = false;
    }
    if (check.kind === 'limits') return excesses.join(' ') || undefined;
    const { value: right } = await scope.evaluate(`(${check.expected})`);
    return sameValue(value, right) ? undefined : describeMismatch(check, value, right);
  }

  private excessesOver(limits: Partial<Costs>): string[] {
    const { checks } = words;
    if (Reflect.get(globalThis, 'sc') !== this.sc) return [checks.otherContext];
    const costs = this.tally.costs();
    return MEASURES.filter(measure => costs[measure] > (limits[measure] ?? Infinity)).map(measure =>
      checks.overLimit[measure](formatCount(costs[measure]), formatCount(limits[measure] as number)),
    );
  }
}

function currentAnswer(): unknown {
  return Reflect.get(globalThis, 'answer');
}

/** Its jobs are not counted, since what they cost varies with the inputs. */
async function faultOnTrials(exercise: Exercise, check: Check, saves: Saves): Promise<string | undefined> {
  let recorded: string;
  try {
    recorded = check.expected ?? (await recordTrials(exercise, check, saves));
  } catch (error) {
    return words.checks.solutionFailed(describeFailure(error));
  }
  for (const [seed, right] of (await new Scope().evaluate(`(${recorded})`)).value as Trial[]) {
    const restoreSaves = saves.setAside(exercise.ownPaths);
    const { value, inputs } = await runTrial(check.statements, seed).finally(restoreSaves);
    if (sameValue(value, right)) continue;
    const data = inputs.filter(([, input]) => typeof input !== 'function' && !(input instanceof RDD));
    const shown = data.map(([name, input]) => words.checks.generated(name, preview(input)));
    return [...shown, describeMismatch(check, value, right)].join('\n');
  }
  return undefined;
}

function describeMismatch({ statements }: Check, value: unknown, right: unknown): string {
  const code = statements[statements.length - 1].replace(/\n\s*(?=\.)|;$/g, '').replace(/\n\s*/g, ' ');
  return `${words.checks.ran(code)}\n${describeDifference(value, right)}`;
}

/** Ctrl-C is not a failure of the answer, so it is thrown on. */
function describeFailure(error: unknown): string {
  if (isInterruption(error)) throw error;
  return describeError(error).replace(/\n +at .*<console>.*/g, '');
}
