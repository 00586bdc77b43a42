import { UserError } from '../../core/support/errors.ts';
import { CONSOLE } from '../evaluate.ts';
import { parseTypeScript, redefiningParser } from '../parse.ts';
import { statementsOf, unambiguous } from './syntax.ts';
import type { AcceptedEntry } from './types/protocol.ts';

/** The code that ran without failing. An entry with a leading dot continues from them, and `.save` writes them. */
export class Journal {
  private readonly entries: AcceptedEntry[] = [];
  private lastFailed = false;
  private resultCount = 0;

  add(entry: AcceptedEntry): void {
    this.entries.push(entry);
    this.lastFailed = false;
  }

  /** What the entry did before it failed stays done, so later code may depend on its `finished` first statements. */
  addFailure(code: string, finished: number): void {
    let left = finished;
    const done = (finished > 0 ? statementsOf(code) : []).flatMap(({ type, start, end }) => {
      const text = code.slice(start, end).replace(/;?$/, ';');
      // A type is no statement in JavaScript, and an enum is two.
      const { body } = parseTypeScript(text, CONSOLE, redefiningParser()).tree;
      left -= body.filter(each => each.type !== 'EmptyStatement').length;
      // A function is declared before anything runs.
      return left >= 0 || type === 'FunctionDeclaration' ? [text] : [];
    });
    if (done.length > 0) this.entries.push({ code: done.join('\n') });
    this.lastFailed = true;
  }

  /** `res0`, `res1` and so on, past any that the user has taken. */
  newResultName(): string {
    while (`res${this.resultCount}` in globalThis) this.resultCount++;
    return `res${this.resultCount++}`;
  }

  /**
   * Code that starts with a dot, as a whole statement. After `const words = lines`, `.flatMap(f)` redefines `words`,
   * so a chain means what it would in a file. Nothing that has run is run again.
   */
  continued(code: string): string {
    const { name, start } = this.openEnd() ?? {};
    if (name !== undefined) return `${start}${name}${code.trimStart()}`;
    throw new UserError('NOTHING_TO_CONTINUE', 'A line that starts with a dot goes on from the last value.', {
      hint: this.lastFailed
        ? 'The last line failed. Mend it, or start from a name, as in res0.count().'
        : 'There is none here. Start from a name, as in rdd.count(), or see .help for the commands.',
    });
  }

  /** The variable that holds the last value, and how the statement that put it there began. */
  openEnd(): { name: string; start: string } | undefined {
    const entry = this.lastFailed ? undefined : this.entries.at(-1);
    if (!entry) return undefined;
    const last = statementsOf(entry.code).at(-1);
    if (last?.type === 'VariableDeclaration') {
      const { id } = last.declarations[last.declarations.length - 1];
      return id.type === 'Identifier' ? { name: id.name, start: `${last.kind} ${id.name} = ` } : undefined;
    }
    const expression = last?.type === 'ExpressionStatement' ? last.expression : undefined;
    if (
      expression?.type === 'AssignmentExpression' &&
      expression.operator === '=' &&
      expression.left.type === 'Identifier'
    ) {
      return { name: expression.left.name, start: `${expression.left.name} = ` };
    }
    return entry.resultName === undefined ? undefined : { name: entry.resultName, start: '' };
  }

  /** Each entry as statements that can follow one another. A result that a later entry uses is declared. */
  toStatements(): string[] {
    const used = new Set(this.entries.flatMap(({ code }) => code.match(/\bres\d+\b/g) ?? []));
    return this.entries.map(({ code: typed, resultName }) => {
      const code = unambiguous(typed.trim());
      const last = statementsOf(code).at(-1);
      if (!last) return code;
      const { start, end } = last;
      const isUsed = resultName !== undefined && used.has(resultName) && last.type === 'ExpressionStatement';
      const statement = `${isUsed ? `const ${resultName} = ` : ''}${code.slice(start, end).replace(/;?$/, ';')}`;
      return code.slice(0, start) + statement + code.slice(end);
    });
  }
}
