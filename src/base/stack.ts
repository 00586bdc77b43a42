import { packageFile } from './installation.ts';

const MAX_FRAMES = 6;

/** The frames of a stack that are in the user's own code, as "at f (a.ts:3)". Compiling has shifted the columns. */
export function userFrames(stack = ''): string[] {
  const ours = ['dist', 'src', 'bin'].map(folder => packageFile(folder, '/'));
  return stack
    .split('\n')
    .filter(line => /^\s+at .*:\d+:\d+\)?$/.test(line) && !/[( ]node:|evalmachine/.test(line))
    .filter(line => !ours.some(folder => line.includes(folder)))
    .map(line =>
      line
        .trim()
        .replace(/:\d+(\)?)$/, '$1')
        .replace(`${process.cwd()}/`, ''),
    )
    .filter((line, index, lines) => line !== lines[index - 1])
    .slice(0, MAX_FRAMES);
}
