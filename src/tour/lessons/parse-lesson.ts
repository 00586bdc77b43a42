// From a lesson's Markdown to its steps, pages and exercises.
import type { MarkedToken, Tokens } from 'marked';
import { loadLibrary } from '../../base/installation.ts';
import { parseChecks } from '../checks/parse-checks.ts';
import {
  answerOf,
  choicesOf,
  type Entry,
  type Exercise,
  type Lesson,
  needsSolution,
  type Page,
  type Step,
} from './lesson.ts';
import { mistake, requireSyntax } from './mistakes.ts';

/** A block of Markdown, with the line on which it starts. */
type Block = MarkedToken & { readonly line: number };
type CodeBlock = Tokens.Code & Block;

/** A `<details>` that is part of an exercise. */
interface Fold {
  readonly line: number;
  readonly blocks: Block[];
}

const FOLDS = ['hint', 'solution', 'checks'];
const EXPLANATION = /^\*\*(?:Not|不是) ?([A-Z])[.。:：]?\*\*/;

export function parseLesson(markdown: string, { file, name, number }: Omit<Lesson, 'title' | 'steps'>): Lesson {
  const [heading, ...blocks] = blocksOf(markdown, file).filter(block => !isComment(block));
  if (heading?.type !== 'heading' || heading.depth !== 1) {
    throw mistake(file, heading?.line ?? 1, 'A lesson starts with its title.', 'Write it as "# Title".');
  }
  if (blocks.length === 0) throw mistake(file, heading.line, 'Nothing follows the title.');
  // What stands before the first step is a step too, under the lesson's title.
  const parts = cutBefore(startsStep(blocks[0]) ? blocks : [heading, ...blocks], startsStep);
  const steps: Step[] = [];
  for (const part of parts) {
    const earlier = steps.filter(({ exercise }) => exercise).length;
    steps.push(parseStep(part, file, earlier === 0 ? name : `${name}#${earlier + 1}`));
  }
  return { file, name, number, title: heading.text, steps };
}

export function blocksOf(markdown: string, file: string): Block[] {
  const blocks: Block[] = [];
  let [position, line] = [0, 1];
  for (const token of loadLibrary<typeof import('marked')>('marked').lexer(markdown) as MarkedToken[]) {
    if (token.type === 'space') continue;
    const start = Math.max(position, markdown.indexOf(token.raw.split('\n', 1)[0], position));
    line += markdown.slice(position, start).split('\n').length - 1;
    if (token.type === 'code' && isUnclosed(token)) throw mistake(file, line, 'This block of code is never closed.');
    blocks.push({ ...token, line });
    const whole = markdown.startsWith(token.raw, start) ? token.raw : token.raw.split('\n', 1)[0];
    line += whole.split('\n').length - 1;
    position = start + whole.length;
  }
  return blocks;
}

/** It runs to the end of the file, or on into the next block. */
function isUnclosed({ raw, text }: Tokens.Code): boolean {
  const fence = /^ *(`{3,}|~{3,})/.exec(raw)?.[1];
  return fence !== undefined && (!/\n *(`{3,}|~{3,})\s*$/.test(raw) || text.includes(`\n${fence}`));
}

function isComment({ type, raw }: Block): boolean {
  return type === 'html' && raw.replace(/<!--.*?-->/gs, '').trim() === '';
}

function startsStep(block: Block): boolean {
  return block.type === 'heading' && block.depth <= 2;
}

function parseStep([heading, ...blocks]: Block[], file: string, exerciseId: string): Step {
  const { body, folds } = takeFolds(blocks, file);
  if (body.length === 0) throw mistake(file, heading.line, 'This step has no text.');
  const pages = cutBefore(body, isTranscript).map(parsePage);
  for (const [index, page] of pages.entries()) {
    if (choicesOf(page).length > 0) pages[index + 1] = parseAnswer(page, pages[index + 1], file);
  }
  const exercise = folds.size > 0 ? parseExercise(folds, pages, file, exerciseId) : undefined;
  return { title: (heading as Tokens.Heading).text, pages, exercise };
}

/** Gives the page that answers a question, with the explanations of the wrong choices taken out of its text. */
function parseAnswer(question: Page, page: Page | undefined, file: string): Page {
  const choices = choicesOf(question);
  const answer = page && answerOf(page);
  if (!page || !answer || !choices.includes(answer)) {
    throw mistake(
      file,
      (question.text.at(-1) as Block).line,
      `This question has no answer among ${choices.join(', ')}.`,
      `Follow it with a block of "ts> " lines, and then with text that starts as **Answer: ${choices[0]}.** does.`,
    );
  }
  const text: Block[] = [];
  const explanations: Record<string, Block> = {};
  for (const block of page.text as Block[]) {
    const letter = EXPLANATION.exec(block.raw)?.[1];
    if (!letter) text.push(block);
    else if (letter !== answer && choices.includes(letter)) explanations[letter] = block;
    else throw mistake(file, block.line, `${letter} is not one of the wrong choices of this question.`);
  }
  return { ...page, text, explanations };
}

/** The class of the `<details>` that a block opens. */
export function foldName(block: Block): string | undefined {
  if (block.type !== 'html' || isComment(block)) return undefined;
  return /<details[^>]*\bclass=["']?([\w-]*)/i.exec(block.raw)?.[1].toLowerCase();
}

/** Parts the exercise from the text. Other HTML is not shown. */
function takeFolds(blocks: readonly Block[], file: string): { body: Block[]; folds: Map<string, Fold> } {
  const body: Block[] = [];
  const folds = new Map<string, Fold>();
  let open: Fold | undefined;
  for (const block of blocks) {
    const { type, raw, line } = block;
    if (type !== 'html') {
      (open?.blocks ?? body).push(block);
      continue;
    }
    if (/^\s*<\/details>/i.test(raw)) open = undefined;
    if (!/<details/i.test(raw)) continue;
    const name = foldName(block) ?? '';
    if (open) break;
    if (!FOLDS.includes(name))
      throw mistake(file, line, `A <details> needs one of these classes: ${FOLDS.join(', ')}.`);
    if (folds.has(name))
      throw mistake(file, line, `This step has its ${name} already.`, 'Start a step with "## Title".');
    if (raw.replace(/<summary>.*?<\/summary>|<\/details>\s*(?=<details)|<details[^>]*>/gis, '').trim() !== '') {
      throw mistake(file, line, 'Markdown inside <details> needs an empty line before it, and one after it.');
    }
    open = { line, blocks: [] };
    folds.set(name, open);
  }
  if (open) throw mistake(file, open.line, 'This <details> is never closed.');
  return { body, folds };
}

function parseExercise(folds: ReadonlyMap<string, Fold>, pages: readonly Page[], file: string, id: string): Exercise {
  const codeOf = (name: string): Entry | undefined => {
    const fold = folds.get(name);
    if (!fold) return undefined;
    const [block, second] = fold.blocks.filter((each): each is CodeBlock => each.type === 'code');
    if (!block || second) throw mistake(file, second?.line ?? fold.line, `The ${name} must be one block of code.`);
    return { code: block.text, shown: '', line: firstLineOf(block) };
  };
  const [solution, checks] = [codeOf('solution'), codeOf('checks')];
  if (!checks) {
    const [{ line }] = folds.values();
    throw mistake(file, line, 'This exercise has no checks.', 'Add them in <details class="checks">.');
  }
  if (solution) requireSyntax(solution.code, file, solution.line);
  const parsed = parseChecks(checks.code, file, checks.line);
  const unrecorded = parsed.find(needsSolution);
  if (unrecorded && !solution) {
    throw mistake(file, unrecorded.line, 'This check compares with the solution, but the exercise has none.');
  }
  const ofStep = new Set(pages.flatMap(({ entries }) => entries).flatMap(({ code }) => stringsIn(code)));
  const ofChecks = new Set(parsed.flatMap(({ statements }) => statements).flatMap(stringsIn));
  const ownPaths = [...ofChecks].filter(path => !ofStep.has(path));
  return { id, hint: folds.get('hint')?.blocks ?? [], solution, checks: parsed, ownPaths };
}

function stringsIn(code: string): string[] {
  return [...code.matchAll(/(['"`])(.*?)\1/g)].map(([, , text]) => text);
}

function parsePage(blocks: Block[]): Page {
  const [first, ...text] = blocks;
  if (!isTranscript(first)) return { entries: [], needsKeys: false, text: blocks, explanations: {} };
  let next = firstLineOf(first);
  const entries = first.text.split(/^(?=ts> )/m).map(entry => {
    const [typed] = /^ts> .*(?:\n\.\.\. .*)*/.exec(entry) as RegExpExecArray;
    const line = next;
    next += entry.split('\n').length - 1;
    return { code: typed.replace(/^.{4}/gm, ''), shown: entry.slice(typed.length + 1).trimEnd(), line };
  });
  return { entries, needsKeys: first.lang === 'text keys', text, explanations: {} };
}

function isTranscript(block: Block): block is CodeBlock {
  return block.type === 'code' && block.text.startsWith('ts> ');
}

function firstLineOf({ line, codeBlockStyle }: CodeBlock): number {
  return codeBlockStyle === 'indented' ? line : line + 1;
}

function cutBefore(blocks: readonly Block[], startsPart: (block: Block) => boolean): Block[][] {
  const parts: Block[][] = [];
  for (const block of blocks) {
    if (parts.length === 0 || startsPart(block)) parts.push([]);
    parts[parts.length - 1].push(block);
  }
  return parts;
}
