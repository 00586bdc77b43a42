import type { Key } from 'node:readline';
import { loadLibrary } from '../../base/installation.ts';
import { type Completions, commonStart, listInColumns } from './completion.ts';
import { CONTINUATION, LINE_BREAK, type LineEditor, Rows } from './rows.ts';

interface EditorOptions {
  historyFile: string;
  isUnfinished(text: string): boolean;
  /** The completions for `text`. */
  complete(text: string): Promise<Completions>;
  /** Handles Ctrl-C on an empty line. It returns false if there was nothing to cancel, and Node then offers to exit. */
  interrupt(): boolean;
}

type Keypress = [text: string | undefined, key: Key];

/** With this on, a terminal marks where a paste starts and ends. */
const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };
const HISTORY_SIZE = 1000;
const ENTER: Key = { name: 'return' };

/**
 * Reads entries from the terminal. Node's `repl` edits the line, keeps the history and searches it. Keys pass through
 * here first, for what it lacks: entries of several rows, pastes, and completion that typing does not wait for.
 */
export class Editor {
  private readonly repl: LineEditor;
  private readonly rows: Rows;
  /** Set while `read` waits. At other times keys are echoed until an Enter, and queued from there on. */
  private deliver: ((entry: string | undefined) => void) | undefined;
  private held: Keypress[] = [];
  private pasted: string | undefined;
  private isSearching = false;
  private isSuspended = false;
  private isClosed = false;

  constructor(private readonly options: EditorOptions) {
    // Entries run in the real global scope. The context that `repl` makes for itself stays unused.
    // Its domain is unused too. A real domain would hook every promise, and Ctrl-C could not end a loop after an `await`.
    const domain = { on: () => domain, bind: (f: unknown) => f };
    const settings = { prompt: '', terminal: true, preview: false, historySize: HISTORY_SIZE, domain };
    this.repl = loadLibrary<typeof import('node:repl')>('node:repl').start(settings);
    this.rows = new Rows(this.repl);
    this.repl.removeAllListeners('line').on('close', () => {
      this.isClosed = true;
      this.finish(undefined);
    });
    this.repl.on('SIGCONT', () => this.takeTerminal(true));
    process.stdin.removeAllListeners('keypress').on('keypress', (...press: Keypress) => this.press(...press));
    process.on('exit', () => process.stdout.write(BRACKETED_PASTE.off));
  }

  async open(): Promise<void> {
    await new Promise(resolve => this.repl.setupHistory(this.options.historyFile, resolve));
    this.takeTerminal(true);
  }

  /** The next entry, or undefined once the user has left. */
  read(prompt: string): Promise<string | undefined> {
    if (this.isClosed) return Promise.resolve(undefined);
    return new Promise(resolve => {
      this.deliver = resolve;
      this.rows.prompt = prompt;
      this.rows.draw();
      for (const press of this.held.splice(0)) this.press(...press);
    });
  }

  /** Gives the terminal to `body`. Outside raw mode, Ctrl-C is a signal, which can interrupt running code. */
  async suspend<Result>(body: () => Result | Promise<Result>): Promise<Result> {
    if (this.isSuspended || this.isClosed) return body();
    this.rows.erase();
    this.isSuspended = true;
    this.takeTerminal(false);
    try {
      return await body();
    } finally {
      // If the output did not end its line, these spaces wrap to the next, and the prompt does not overwrite it.
      process.stdout.write(`${' '.repeat(process.stdout.columns)}\r`);
      this.isSuspended = false;
      this.takeTerminal(true);
      this.rows.draw();
    }
  }

  /**
   * Code that runs in the background keeps keys from being read. Until it is done, Ctrl-C is a signal again. Between
   * two prompts it is more likely the shell's own work, unless it `hasLasted`.
   */
  releaseWhileBusy(hasLasted: boolean): void {
    if (!(this.deliver || hasLasted) || this.isSuspended || this.isClosed) return;
    process.stdin.setRawMode(false);
    setImmediate(() => this.isSuspended || this.takeTerminal(true));
  }

  /** Lets `print` write whole lines above what is being typed. */
  printAbove(print: () => void): void {
    const isShown = !this.isSuspended && !this.isClosed;
    if (isShown) this.rows.erase();
    print();
    if (isShown) this.rows.draw();
  }

  /** Resolves once the history is on disk. */
  async close(): Promise<void> {
    if (!this.isClosed) await new Promise(resolve => this.repl.once('close', resolve).close());
  }

  private takeTerminal(isOurs: boolean): void {
    if (this.isClosed) return;
    process.stdin.setRawMode(isOurs);
    process.stdout.write(isOurs ? BRACKETED_PASTE.on : BRACKETED_PASTE.off);
    if (isOurs) process.stdin.resume();
    else process.stdin.pause();
  }

  private press(text: string | undefined, key: Key): void {
    if (this.isClosed) return;
    const isEnter = key.name === 'return' || key.name === 'enter';
    const endsEntry = isEnter || key.name === 'paste-start' || (key.ctrl && key.name === 'd');
    if (this.isSuspended || (!this.deliver && (endsEntry || this.held.length > 0))) this.held.push([text, key]);
    else if (key.name === 'paste-start') this.pasted = '';
    else if (key.name === 'paste-end') this.paste();
    else if (this.pasted !== undefined) this.pasted += text ?? '';
    else if (isEnter) this.enter(key);
    else if (this.isSearching || !this.pressAcrossRows(key)) this.pressInRow(text, key);
  }

  /** Returns false for a key that concerns only the row with the cursor. */
  private pressAcrossRows(key: Key): boolean {
    const { rows, repl } = this;
    const { head, tail } = rows;
    const name = key.ctrl ? `ctrl-${key.name}` : key.name;
    const joinsAbove = repl.cursor === 0 && rows.above.length > 0;
    const joinsBelow = repl.cursor === repl.line.length && rows.below.length > 0;
    if (name === 'tab') void this.complete();
    else if ((name === 'up' || name === 'ctrl-p') && rows.above.length > 0) rows.move(-1);
    else if ((name === 'down' || name === 'ctrl-n') && rows.below.length > 0) rows.move(1);
    else if (name === 'left' && joinsAbove) rows.set(head.slice(0, -1), `\n${tail}`);
    else if (name === 'right' && joinsBelow) rows.set(`${head}\n`, tail.slice(1));
    else if (name === 'backspace' && joinsAbove) rows.set(head.slice(0, -1), tail);
    else if ((name === 'delete' || name === 'ctrl-d') && joinsBelow) rows.set(head, tail.slice(1));
    else if (name === 'ctrl-c' && rows.text !== '') this.leaveRows({ name: 'c', ctrl: true });
    else if (name === 'ctrl-c') return this.options.interrupt();
    else if (!(name === 'ctrl-d' && repl.line === '' && rows.text !== '')) return false;
    rows.draw();
    return true;
  }

  private pressInRow(text: string | undefined, key: Key): void {
    const { rows, repl } = this;
    const name = key.ctrl ? `ctrl-${key.name}` : key.name;
    const startsSearch = name === 'ctrl-r' || name === 'ctrl-s';
    const recalls = startsSearch || ['up', 'down', 'ctrl-p', 'ctrl-n'].includes(name ?? '');
    const hadRows = rows.above.length + rows.below.length > 0;
    if (recalls && hadRows) {
      rows.erase();
      rows.set(rows.text.replaceAll('\n', LINE_BREAK));
      repl.setPrompt(rows.prompt);
    }
    if (name === 'ctrl-z') process.stdout.write(BRACKETED_PASTE.off);
    const wasSearching = this.isSearching;
    // Node turns this off for keys that come in a burst, and then loses track of a line that wraps.
    Object.assign(repl, { isCompletionEnabled: true });
    repl.write(text ?? '', key);
    const editsQuery = name === 'backspace' || name === 'ctrl-h' || name === 'ctrl-w' || (text && text >= ' ');
    this.isSearching = startsSearch || (wasSearching && Boolean(editsQuery));
    if (this.isSearching || this.isClosed) return;
    const recalledRows = (recalls || wasSearching) && repl.line.includes(LINE_BREAK);
    if (recalledRows) rows.set(repl.line.replaceAll(LINE_BREAK, '\n'));
    if (recalledRows || hadRows) rows.draw();
  }

  private paste(): void {
    const { rows } = this;
    // A tab has a width that depends on the terminal, and other control characters would act as keys.
    const text = (this.pasted ?? '').replace(/\r\n?/g, '\n').replace(/^\t+/gm, tabs => '  '.repeat(tabs.length));
    const runsAtOnce = text.endsWith('\n') && rows.tail === '';
    this.pasted = undefined;
    this.endSearch();
    rows.set(rows.head + (runsAtOnce ? text.slice(0, -1) : text).replace(/[^\P{Cc}\n\t]/gu, ''), rows.tail);
    if (runsAtOnce) this.enter(ENTER);
    else rows.draw();
  }

  /** Enter runs a finished entry and starts a new row in an unfinished one. Alt-Enter always starts a new row. */
  private enter(key: Key): void {
    this.endSearch();
    const { rows } = this;
    const { text } = rows;
    if (key.meta || this.options.isUnfinished(text)) {
      rows.set(`${rows.head}\n`, rows.tail);
      rows.draw();
      return;
    }
    this.leaveRows(ENTER);
    this.finish(text);
  }

  private endSearch(): void {
    if (this.isSearching) this.pressInRow(undefined, { name: 'end' });
  }

  /** Leaves the whole entry on the screen, and hands it to Node as one line, for `key` to act on. */
  private leaveRows(key: Key): void {
    const { rows, repl } = this;
    const { text } = rows;
    rows.set(text);
    if (text.includes('\n')) rows.draw(Infinity);
    else rows.draw();
    rows.set(text.replaceAll('\n', LINE_BREAK));
    repl.setPrompt(key === ENTER ? '' : rows.prompt);
    repl.write('', key);
  }

  private finish(entry: string | undefined): void {
    this.rows.prompt = '';
    this.deliver?.(entry);
    this.deliver = undefined;
  }

  private async complete(): Promise<void> {
    const { rows } = this;
    const { head, tail, above } = rows;
    if (above.length > 0 && /\n *$/.test(head)) return rows.set(`${head}  `, tail);
    const { typed, candidates } = await this.options.complete(head);
    if (rows.head !== head || this.isSuspended || this.isClosed) return;
    const addition = commonStart(candidates).slice(typed.length);
    if (addition !== '' || candidates.length < 2) {
      rows.set(head + addition, rows.tail);
      rows.draw();
    } else {
      const asked = rows.prompt + rows.text.replaceAll('\n', `\n${CONTINUATION}`);
      this.printAbove(() =>
        process.stdout.write(`${asked}\n${listInColumns(candidates, process.stdout.columns || 80)}`),
      );
    }
  }
}
