import { isDeepStrictEqual } from 'node:util';
import { preview } from '../base/text.ts';
import { describeError } from '../shell/errors.ts';
import { evaluate } from '../shell/evaluate.ts';
import type { Outcome } from '../shell/prompt/prompt.ts';
import type { Exercise } from './lessons.ts';
import type { Words } from './words.ts';

export interface Failure {
  /** The check that failed, after the lines that prepare it. */
  readonly code: string;
  readonly reason: string;
}

/** A line that starts with a dot may have gone on from `const answer = …`; the outcome has the whole statement. */
export function definesAnswer({ code, failed, names }: Outcome): boolean {
  return !failed && (names.includes('answer') || /^\s*answer\s*=(?!=)/m.test(code));
}

/** Runs the learner's `answer` through the checks, up to the first that fails. */
export async function checkAnswer({ checks }: Exercise, words: Words): Promise<Failure | undefined> {
  const lines: string[] = [];
  for (const check of checks) {
    const [code, wanted] = check.split(' // ');
    lines.push(code);
    try {
      const { value } = await evaluate(code);
      if (wanted === undefined) continue;
      const { value: expected } = await evaluate(`(${wanted})`);
      if (!isDeepStrictEqual(value, expected)) {
        return { code: lines.join('\n'), reason: words.mismatch(preview(value, 200), preview(expected, 200)) };
      }
      lines.length = 0;
    } catch (error) {
      return { code: lines.join('\n'), reason: describeError(error) };
    }
  }
  return undefined;
}
