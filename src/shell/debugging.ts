// What a script of the user's needs under --inspect, so that a debugger shows the TypeScript that it was made from.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { SourceMapSegment } from '@jridgewell/sourcemap-codec';
import { isDebugging, sourceMapComment } from '../closure/debug-scripts.ts';

/** Aligning two lines takes quadratic time, so the rest of a longer line is left unmapped. */
const MAX_TOKENS = 1000;

let pausesAtStart = false;
let typedEntries = 0;

/** Makes the next script stop before its first statement. */
export function pauseAtStart(): void {
  pausesAtStart = true;
}

/** What goes before the first statement of a script. */
export function firstPause(): string {
  const statement = pausesAtStart ? 'debugger;' : '';
  pausesAtStart = false;
  return statement;
}

/** Adds a source map if the program is being debugged. `js` has the lines of `source`. Typed code has no `file`. */
export function withSourceMap(js: string, source: string, file: string | undefined): string {
  if (!isDebugging()) return js;
  const sourceLines = source.split('\n');
  const mappings = js.split('\n', sourceLines.length).map((text, line) => alignLine(text, sourceLines[line], line));
  const url = file === undefined ? `tsshell:///entry-${++typedEntries}.ts` : pathToFileURL(resolve(file)).href;
  return `${js}\n${sourceMapComment({ sources: [url], sourcesContent: [source], mappings })}`;
}

/** Compiling removes some tokens and adds others. Those that remain are the longest common subsequence of the lines. */
function alignLine(compiled: string, original: string, line: number): SourceMapSegment[] {
  const token = /[\p{ID_Continue}$]+|\S/gu;
  const [ours, theirs] = [compiled, original].map(text => [...text.matchAll(token)].slice(0, MAX_TOKENS));
  const common = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = 1; i <= ours.length; i++) {
    for (let j = 1; j <= theirs.length; j++) {
      const isSame = ours[i - 1][0] === theirs[j - 1][0];
      common[i][j] = isSame ? common[i - 1][j - 1] + 1 : Math.max(common[i - 1][j], common[i][j - 1]);
    }
  }
  const segments: SourceMapSegment[] = [];
  for (let i = ours.length, j = theirs.length; i > 0 && j > 0; ) {
    if (common[i][j] === common[i][j - 1]) j--;
    else if (ours[i - 1][0] !== theirs[j - 1][0]) i--;
    else segments.unshift([ours[--i].index, 0, line, theirs[--j].index]);
  }
  // Code that was added in front belongs to this line too.
  return segments[0]?.[0] === 0 ? segments : [[0, 0, line, 0], ...segments];
}
