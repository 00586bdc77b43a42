// The right values of a generated check come from running it on the exercise's solution.
import { randomSeed } from '../../base/random.ts';
import { assert } from '../../core/support/errors.ts';
import { describeError, isInterruption } from '../../shell/errors.ts';
import { type Check, type Exercise, needsSolution } from '../lessons/lesson.ts';
import { mistake } from '../lessons/mistakes.ts';
import { Inputs } from './inputs.ts';
import { Saves } from './saves.ts';
import { Scope } from './scope.ts';
import { literalOf } from './values.ts';

const TRIALS = 3;

/** A seed for the inputs, and the value that the solution gave on them. */
export type Trial = [seed: number, value: unknown];

/** The exercise with new right values for its generated checks, and without its solution. `file` is its lesson's. */
export async function recordExercise(exercise: Exercise, file: string): Promise<Exercise> {
  const checks: Check[] = [];
  const saves = new Saves();
  for (const check of exercise.checks) {
    try {
      checks.push(needsSolution(check) ? { ...check, expected: await recordTrials(exercise, check, saves) } : check);
    } catch (error) {
      if (isInterruption(error)) throw error;
      throw mistake(file, check.line, `This check fails on the solution. ${describeError(error)}`);
    }
  }
  return { ...exercise, solution: undefined, checks };
}

/** Runs a generated check on the solution with new seeds. Returns the code of the list of trials. */
export async function recordTrials(
  { solution, ownPaths }: Exercise,
  { statements }: Check,
  saves: Saves,
): Promise<string> {
  assert(solution, 'A check that has no recorded values has a solution.');
  const trials: Trial[] = [];
  const solutionScope = new Scope();
  try {
    await solutionScope.evaluate(solution.code);
    while (trials.length < TRIALS) {
      const seed = randomSeed();
      const restoreSaves = saves.setAside(ownPaths);
      const { value } = await runTrial(statements, seed, solutionScope).finally(restoreSaves);
      trials.push([seed, value]);
    }
  } finally {
    solutionScope.close();
  }
  return literalOf(trials);
}

/** Runs a generated check on the `answer` of `outer`, or else on the learner's. `inputs` are the check's variables. */
export async function runTrial(
  statements: readonly string[],
  seed: number,
  outer?: Scope,
): Promise<{ value: unknown; inputs: [name: string, value: unknown][] }> {
  const scope = new Scope(outer);
  try {
    scope.define('random', new Inputs(seed));
    let value: unknown;
    const names = new Set<string>();
    for (const statement of statements) {
      const result = await scope.evaluate(statement);
      value = result.value;
      for (const name of result.names) names.add(name);
    }
    return { value, inputs: [...names].map(name => [name, scope.get(name)]) };
  } finally {
    scope.close();
  }
}
