import { createInterface } from 'node:readline';
import type { SparkContext } from '../../api/index.ts';
import { describeError } from '../errors.ts';
import { evaluate } from '../evaluate.ts';

/** Runs standard input line by line, and gives the exit status. */
export async function runPrompt(_sc: SparkContext): Promise<number> {
  let status = 0;
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      const { value } = await evaluate(line);
      if (value !== undefined) console.log(value);
    } catch (error) {
      console.error(describeError(error));
      status = 1;
    }
  }
  return status;
}
