import type { ArrowFunctionExpression, Node } from 'acorn';
import { findNodeAt } from 'acorn-walk';
import { closest, distance } from 'fastest-levenshtein';
import { RDD, SparkContext } from '../../api/index.ts';
import { UserError } from '../../base/errors.ts';
import { CONSOLE } from '../evaluate.ts';
import { parseTypeScript, RedefiningParser } from '../parse.ts';

// Pointers for those who come from spark-shell or pyspark, and for slips of the finger.

type Habit = readonly [sign: { test(code: string): boolean }, pointer: string];

/** Looked for only in code that failed. */
const FAILING: readonly Habit[] = [
  [/(^|[;{])\s*val\s+[\w(]/m, 'val is Scala. Write const, as in const n = 1.'],
  [/\blambda\b[\w\s,()]*:/, 'lambda is Python. Write an arrow function, as in line => line.length or (a, b) => a + b.'],
  [/^\s*def\s+\w+/m, 'Write function in place of def, as in function double(n) { return 2 * n }.'],
  [/[{(]\s*case\b.*=>/, 'To take a pair apart, write ([key, value]) => value in place of case.'],
  [
    /\(\s*_\s*[.+*/<>=!%)-](?!>)|[\s,]_\./,
    'The _ shorthand is Scala. Name the argument, as in line => line.split(",").',
  ],
  [/\w\s+(to|until)\s+\w/, 'For a range of numbers, write sc.range(1, 11), which stops before 11.'],
  [/(?<![.\w])(List|Seq|Vector)\(/, 'A list is an array here, as in sc.parallelize([1, 2, 3]).'],
  [/(?<![.\w])print(ln)?\s*[()]/, 'To print, write console.log, as in rdd.take(5).forEach(x => console.log(x)).'],
  [/(?<![.\w])len\(/, 'len(x) is Python. Write x.length, or rdd.count().'],
  [/\b(True|False|None)\b/, 'True, False and None are true, false and null here.'],
  [/\bspark\.\w/, 'There is no SparkSession here. Start from sc, as in sc.textFile(path) or sc.csvFile(path).'],
  [
    /\.(collect|count|first|cache|distinct|keys|values)\.\w/,
    'A call needs its parentheses, as in rdd.collect().length.',
  ],
  [/^\s*:\w+/, 'Commands start with a dot here: see .help.'],
  [/^\s*(exit|quit)(\(\))?\s*$/, 'To leave, type .exit or press Ctrl-D.'],
];

/** These are JavaScript too, with another meaning, so they do not fail where they stand. */
const SILENT: readonly Habit[] = [
  [{ test: returnsTuple }, '(a, b) is no pair in JavaScript: its value is just b. Write [a, b].'],
  [/[\w)\]]\._[12]\b/, 'A pair is an array here. Write pair[0] and pair[1] in place of _1 and _2.'],
];

/** `word => (word, 1)`, but not `x => (seen.add(x), x)`, where the first part is there for its effect. */
function returnsTuple(code: string): boolean {
  if (!/=>\s*\(.*,/s.test(code)) return false;
  const isTuple = (_: string, node: Node): boolean => {
    const { type, body } = node as ArrowFunctionExpression;
    if (type !== 'ArrowFunctionExpression' || body.type !== 'SequenceExpression') return false;
    const [first, second] = body.expressions;
    return !/^(Call|Assignment|Update|Unary|Logical)/.test(first.type) || second.type === 'Literal';
  };
  try {
    return (
      findNodeAt(parseTypeScript(code, CONSOLE, RedefiningParser).tree, undefined, undefined, isTuple) !== undefined
    );
  } catch {
    return false;
  }
}

/** Strings and comments are emptied, so that their words are not taken for code. */
function pointers(code: string, habits: readonly Habit[]): string[] {
  const bare = code.replace(/\/\/.*|(["'`])(?:\\.|(?!\1)[^\\])*\1/g, (_, quote) => (quote ? '""' : ''));
  return habits.filter(([sign]) => sign.test(bare)).map(([, pointer]) => pointer);
}

export function pointersAfterFailure(code: string): string[] {
  return pointers(code, [...FAILING, ...SILENT]);
}

export function pointersAfterSuccess(code: string, values: readonly unknown[]): string[] {
  const name = /\.(\w+)\s*;?\s*$/.exec(code)?.[1] ?? '';
  const method = [RDD, SparkContext].map(({ prototype }) => Object.getOwnPropertyDescriptor(prototype, name)?.value);
  const isUncalled = values.some(value => typeof value === 'function' && method.includes(value));
  const uncalled = isUncalled ? [`${name} is a method, and nothing has run. Call it: ${name}().`] : [];
  return [...uncalled, ...pointers(code, SILENT)];
}

export function unknownCommand(word: string, commands: string[]): UserError {
  const nearest = closest(word, commands);
  return new UserError('UNKNOWN_COMMAND', `There is no command .${word}.`, {
    hint: distance(word, nearest) <= 2 ? `Did you mean .${nearest}?` : '.help lists the commands.',
  });
}
