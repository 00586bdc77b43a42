// A lesson is a Markdown file under docs/tour. docs/tour.md says which parts of it mean something to the tour.
import { readdirSync, readFileSync } from 'node:fs';
import type { Token, Tokens } from 'marked';
import { loadLibrary, packageFile } from '../base/installation.ts';
import type { Language } from './words.ts';

/** The text on which the lessons run, unless the learner brings another. */
export const SAMPLE_FILE = 'poem.txt';

/** What is typed at the prompt, and what the lesson shows as its output. */
export interface Entry {
  readonly code: string;
  readonly shown: string;
}

/** What happens between two presses of Enter: some code runs, and some text follows. */
export interface Page {
  readonly entries: readonly Entry[];
  /** Whether the code waits for keys, so that it can only run on a terminal. */
  readonly needsKeys: boolean;
  readonly text: Token[];
}

export interface Exercise {
  readonly hint: Token[];
  readonly solution: string;
  /** Lines of code. One that ends in `// value` must give that value. */
  readonly checks: readonly string[];
}

/** It uses no variable of an earlier step, so the tour can start at any. */
export interface Step {
  readonly title: string;
  readonly pages: readonly Page[];
  readonly exercise: Exercise | undefined;
}

export interface Lesson {
  readonly number: number;
  /** The same in every language: `splits` for `2-splits.md`. */
  readonly name: string;
  readonly file: string;
  readonly title: string;
  readonly steps: readonly Step[];
}

export function loadLessons(language: Language, textFile = SAMPLE_FILE): Lesson[] {
  const folder = packageFile('docs', 'tour', language);
  const { lexer } = loadLibrary<typeof import('marked')>('marked');
  return readdirSync(folder)
    .flatMap(base => {
      const [, number, name] = /^(\d+)-(\w+)\.md$/.exec(base) ?? [];
      if (!name) return [];
      const file = `${folder}/${base}`;
      const markdown = readFileSync(file, 'utf8').replaceAll(SAMPLE_FILE, textFile);
      const tokens = lexer(markdown).filter(({ type }) => type !== 'space');
      const [[heading], ...steps] = cutBefore(tokens, token => token.type === 'heading');
      return { number: Number(number), name, file, title: textOf(heading), steps: steps.map(parseStep) };
    })
    .sort((a, b) => a.number - b.number);
}

/** The letters among which the learner chooses, if the page ends in a question: a quotation with a list in it. */
export function choicesOf({ text }: Page): string[] {
  const last = text.at(-1);
  return last?.type === 'blockquote' ? (last.raw.match(/(?<=^> - )[A-Z](?=\. )/gm) ?? []) : [];
}

/** The letter that the page gives, in its opening bold words, as the answer to the question before it. */
export function answerOf({ text }: Page): string | undefined {
  return /^\*\*[^*]+[:：] ?([A-Z])\.?\*\*/.exec(text[0]?.raw ?? '')?.[1];
}

function parseStep([heading, ...tokens]: Token[]): Step {
  const [body, ...folded] = cutBefore(tokens, token => token.raw.startsWith('<details'));
  const inside = (name: string): Token[] =>
    folded.find(([opening]) => opening.raw.includes(`class="${name}"`))?.filter(({ type }) => type !== 'html') ?? [];
  const [solution] = inside('solution');
  const [checks] = inside('checks');
  return {
    title: textOf(heading),
    pages: cutBefore(body, isTranscript).map(parsePage),
    exercise: solution && { hint: inside('hint'), solution: textOf(solution), checks: textOf(checks).split('\n') },
  };
}

function parsePage(tokens: Token[]): Page {
  const [first, ...text] = tokens;
  if (!isTranscript(first)) return { entries: [], needsKeys: false, text: tokens };
  const entries = textOf(first)
    .split(/^(?=ts> )/m)
    .map(entry => {
      const [typed] = /^ts> .*(?:\n\.\.\. .*)*/.exec(entry) as RegExpExecArray;
      return { code: typed.replace(/^.{4}/gm, ''), shown: entry.slice(typed.length + 1).trimEnd() };
    });
  return { entries, needsKeys: (first as Tokens.Code).lang === 'text keys', text };
}

function isTranscript(token: Token): boolean {
  return token.type === 'code' && textOf(token).startsWith('ts> ');
}

function textOf(token: Token): string {
  return (token as Tokens.Heading | Tokens.Code).text;
}

function cutBefore(tokens: readonly Token[], startsPart: (token: Token) => boolean): Token[][] {
  const parts: Token[][] = [];
  for (const token of tokens) {
    if (parts.length === 0 || startsPart(token)) parts.push([]);
    parts[parts.length - 1].push(token);
  }
  return parts;
}
