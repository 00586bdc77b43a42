// A module may make unique ids or random numbers from a value that each process draws for itself. If the driver's value
// were copied, all executors would make the same ones. The text of the code shows which values those are.
import { asPattern } from './reassigned-exports.ts';

const OF_PROCESS = /\bprocess\.pid\b|\bthreadId\b|\bhostname\)?\(/;
const DRAWN = /(random|uuid|nanoid|Date\.now|hrtime)[\w.]*\)?\(/i;
const COUNTER = /([#\w$]+)\s*(?:\+\+|\+=)|\+\+\s*(?:this\.)?([#\w$]+)/g;

/** By the text that declares a name, then by the name and the text that uses it. */
const answers = new Map<string, Map<string, Map<string, boolean>>>();

/** Whether each process keeps its own value of a variable or field. `code` uses it, and `source` declares it. */
export function isPerProcess(name: string, code: string, source: string): boolean {
  const byCode = answers.get(source) ?? new Map<string, Map<string, boolean>>();
  const byName = byCode.get(code) ?? new Map<string, boolean>();
  if (!byName.has(name)) {
    answers.set(source, byCode.set(code, byName));
    byName.set(name, makesValuesUnique(name, code, source));
  }
  return byName.get(name) as boolean;
}

/** The process's id, the state of a random generator, and both halves of an id such as `${prefix}-${count++}`. */
function makesValuesUnique(name: string, code: string, source: string): boolean {
  const values = assignedTo(name, source);
  if (values.length === 1 && OF_PROCESS.test(values[0])) return true;
  const isStep = (value: string): boolean => new RegExp(wordOf(name)).test(value);
  const counters = Array.from(code.matchAll(COUNTER), ([, before, after]) => before ?? after);
  const isStepped = counters.includes(name) || assignedTo(name, code).some(isStep);
  if (isStepped && isDrawn(values.filter(value => !isStep(value)))) return true;

  const isPrefix = (word: string): boolean => isDrawn(assignedTo(word, source));
  return code.split(/[,;\n]/).some(expression => {
    const words: string[] = expression.match(/[#\w$]+/g) ?? [];
    // Arithmetic, as in `count++ / (Date.now() - start)`, makes no id.
    if (!words.includes(name) || !/[`'"]|toString/.test(expression)) return false;
    if (counters.includes(name)) return OF_PROCESS.test(expression) || words.some(isPrefix);
    return isPrefix(name) && words.some(word => counters.includes(word));
  });
}

/** Whether each value that a name is given differs from one process to the next. */
function isDrawn(values: readonly string[]): boolean {
  return values.length > 0 && values.every(value => DRAWN.test(value) || OF_PROCESS.test(value));
}

/** The text of each value that is assigned to a name, apart from functions. */
function assignedTo(name: string, source: string): string[] {
  const assignment = new RegExp(`${wordOf(name)}\\s*(?::[^=;,()\\n]*)?=(?![=>])([^;,\\n]*)`, 'g');
  return Array.from(source.matchAll(assignment), ([, value]) => value).filter(value => !/=>|\bfunction\b/.test(value));
}

function wordOf(name: string): string {
  return `(?<![#\\w$])${asPattern(name)}(?![\\w$])`;
}
