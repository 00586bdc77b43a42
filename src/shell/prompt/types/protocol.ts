/** Code that ran at the prompt without failing. */
export interface AcceptedEntry {
  code: string;
  /** The name under which its value was kept, such as `res0`. */
  resultName?: string;
}

/** What the type service can be asked. Code is read as if it were the next entry. */
export interface Questions {
  /** The type errors in `code`, a line each. */
  hints(code: string): string[];
  /** The type of the last expression in `code`. */
  typeOf(code: string): string | undefined;
  /** The names that could stand at the end of `code`. */
  completions(code: string): string[];
}

export interface Request {
  /** The entries since the last request. */
  accepted: AcceptedEntry[];
  question: keyof Questions;
  code: string;
}

/** Requests are answered in their order. */
export type Reply = { answer: unknown } | { failure: string };
