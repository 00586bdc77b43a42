import { checkWords } from '../i18n/messages/check.ts';
import { paragraph, sections, stack } from '../terminal/layout.ts';

export interface Finding {
  /**
   * What is wrong with the step. `zero` is a start value that is not neutral, `combiners` an `add` and a `merge` that
   * disagree, and `reuse` a change to an object that was already returned. The others name what the answer depends on.
   */
  readonly kind:
    | 'associativity'
    | 'commutativity'
    | 'zero'
    | 'combiners'
    | 'reuse'
    | 'chance'
    | 'order'
    | 'partitioning';
  /** The call that is to blame: `reduce at count.ts:3`. */
  readonly step: string;
  readonly message: string;
  readonly example: string;
}

/** What `check` found. It prints as words. */
export class CheckReport {
  /** Whether every run gave the same answer. */
  readonly stable: boolean;
  readonly findings: readonly Finding[];
  readonly #remarks: readonly string[];

  /** @internal */
  constructor(findings: readonly Finding[], counts: readonly number[], limits: readonly string[]) {
    this.stable = findings.length === 0;
    this.findings = findings;
    this.#remarks = this.stable ? [checkWords.stable(counts), ...limits] : [checkWords.unstable];
  }

  toString(): string {
    const findings = this.findings.map(({ message, example }) =>
      stack(paragraph(message, '• '), paragraph(example, '  ')),
    );
    return sections(stack(...this.#remarks.map(remark => paragraph(remark))), ...findings);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
