import { inspect } from 'node:util';
import { CLOSED_PIPE, errorCode, INTERRUPTED, UserError } from '../base/errors.ts';
import { packageFile } from '../base/installation.ts';
import { redact } from '../base/secrets.ts';
import { printableLines } from '../base/text.ts';
import { SYNTAX_ERROR } from './parse.ts';

const MAX_FRAMES = 6;

export function isInterruption(error: unknown): boolean {
  return errorCode(error) === INTERRUPTED || errorCode(error) === 'ERR_SCRIPT_EXECUTION_INTERRUPTED';
}

/** The status with which the command ends after an error. */
export function exitStatusFor(error: unknown): number {
  if (errorCode(error) === CLOSED_PIPE) return 0;
  return isInterruption(error) ? 130 : 1;
}

/** Whatever was thrown, in a few lines that are safe to print. Of a stack, only the user's own frames are kept. */
export function describeError(error: unknown): string {
  return printableLines(redact(describe(error)));
}

function describe(error: unknown): string {
  if (isInterruption(error)) return 'Interrupted.';
  if (!(error instanceof Error)) return `Uncaught ${inspect(error)}`;
  const frames = userFrames(error);
  if (!(error instanceof UserError)) return [`${error.name}: ${error.message}`, ...frames].join('\n');
  if (error.code === SYNTAX_ERROR) return [error.message, error.hint].filter(Boolean).join('\n');
  const place = frames.slice(0, 1).filter(frame => !frame.includes('<console>') && !error.message.includes('\n'));
  return [`Error: ${error.message}`, ...place, ...(error.hint ? [`Hint: ${error.hint}`] : [])].join('\n');
}

/** Without columns, which compiling has shifted. */
function userFrames({ stack = '' }: Error): string[] {
  const ours = ['dist', 'src', 'bin'].map(folder => packageFile(folder, '/'));
  return stack
    .split('\n')
    .filter(line => /^\s+at .*:\d+:\d+\)?$/.test(line) && !/[( ]node:|evalmachine/.test(line))
    .filter(line => !ours.some(folder => line.includes(folder)))
    .map(
      line =>
        `  ${line
          .trim()
          .replace(/:\d+(\)?)$/, '$1')
          .replace(`${process.cwd()}/`, '')}`,
    )
    .filter((line, index, lines) => line !== lines[index - 1])
    .slice(0, MAX_FRAMES);
}
