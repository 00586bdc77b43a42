import { isatty } from 'node:tty';
import { UserError } from '../base/errors.ts';
import { highlight } from '../base/highlight.ts';
import { STDOUT } from '../base/output.ts';
import { findSource, findSources, type Source } from '../base/source.ts';
import { wrapText } from '../base/table.ts';
import { paragraph, sections, stack, viewWidth } from './layout.ts';

const MAX_NAMESAKES = 6;

/** `.source RDD.iterator`: the definition as it stands in its file, with its doc comment and line numbers. */
export function sourceView(name: string, colours = wantsColours()): string {
  const source = lookUp(name, '.source RDD.iterator');
  const { fullName, file, line, comment, text } = source;
  const code = stack(comment, text);
  const first = line - (comment ? comment.split('\n').length : 0);
  const lines = (colours ? highlight(code) : code).split('\n');
  const gutter = String(first + lines.length - 1).length;
  const numbered = lines.map((each, index) => `${String(first + index).padStart(gutter)} │ ${each}`.trimEnd());
  return sections(stack(`${fullName}, ${file}:${line}`, ...numbered), namesakes(name, source));
}

/** `.doc reduceByKey`: the signatures, the words of the doc comment, and its examples. */
export function docView(name: string, colours = wantsColours()): string {
  const { fullName, file, line, signatures, doc, examples } = lookUp(name, '.doc reduceByKey');
  const paint = (code: string): string => (colours ? highlight(code) : code);
  const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');
  const wrapped = signatures.map(signature => wrapText(signature, viewWidth() - 4).replaceAll('\n', '\n    '));
  // An indented block is a drawing or code, and keeps its lines.
  const paragraphs = doc
    .split('\n\n')
    .map(text => (/^( {2}|- )/m.test(text) ? text : paragraph(text.replaceAll('\n', ' '))));
  return sections(
    `${fullName}, ${file}:${line}`,
    paint(stack(...wrapped)),
    ...paragraphs,
    ...examples.map(example => stack('Example:', indent(paint(example)))),
    !doc && `It has no doc comment. Try .source ${fullName}`,
  );
}

function lookUp(name: string, example: string): Source {
  if (name.trim() !== '') return findSource(name);
  throw new UserError('BAD_ARGUMENT', 'Name a class, a method or a function.', { hint: `For example: ${example}` });
}

function namesakes(name: string, shown: Source): string {
  const others = new Set(findSources(name).map(({ fullName }) => fullName));
  others.delete(shown.fullName);
  return others.size > 0 ? paragraph(`See also: ${[...others].slice(0, MAX_NAMESAKES).join(', ')}`) : '';
}

function wantsColours(): boolean {
  return isatty(STDOUT) && process.stdout.hasColors();
}
