import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import xterm from '@xterm/headless';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** The command line that starts the shell. */
export const TSSHELL = [process.execPath, join(ROOT, 'bin', 'tsshell.js')];

export const KEYS = {
  enter: '\r',
  tab: '\t',
  escape: '\x1b',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  ctrlC: '\x03',
  ctrlD: '\x04',
  ctrlU: '\x15',
};

const PATIENCE_MILLISECONDS = 60_000;

export interface TerminalOptions {
  columns?: number;
  rows?: number;
  cwd?: string;
  /** Added to the environment. Unless `HOME` is among them, it is a fresh folder. */
  env?: Record<string, string | undefined>;
}

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * A command in a real pseudo-terminal, which script(1) makes, and the screen that its user would see. The command
 * is ended after the running test or, at the top of a file, after the file.
 *
 *     const terminal = new Terminal([...TSSHELL, '--master', 'local[2]']);
 *     assert.equal(await terminal.run('1 + 1'), 'res0: number = 2');
 *     terminal.type(KEYS.ctrlD);
 *     assert.equal(await terminal.exited, 0);
 */
export class Terminal {
  /** The exit status, once all output is on the screen. */
  readonly exited: Promise<number | null>;
  /** All that the command wrote, escape sequences included. */
  raw = '';
  private readonly child;
  private readonly emulator;
  private hasExited = false;

  constructor(command: string[] = TSSHELL, { columns = 100, rows = 40, cwd = ROOT, env }: TerminalOptions = {}) {
    const home = mkdtempSync(join(tmpdir(), 'home-'));
    const line = `stty cols ${columns} rows ${rows}; exec ${command.map(quote).join(' ')}`;
    // BSD's script takes other arguments, and refuses the socket that Node gives a child as its input.
    const [program, ...args] =
      process.platform === 'linux'
        ? ['script', '-qefc', line, '/dev/null']
        : ['sh', '-c', `cat | script -qF /dev/null sh -c ${quote(line)}`];
    const unset = { CI: undefined, NO_COLOR: undefined, FORCE_COLOR: undefined, NODE_TEST_CONTEXT: undefined };
    this.emulator = new xterm.Terminal({ cols: columns, rows, scrollback: 10_000, allowProposedApi: true });
    this.child = spawn(program, args, {
      cwd,
      env: { ...process.env, ...unset, TERM: 'xterm-256color', SHELL: '/bin/sh', HOME: home, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.child.stdin.on('error', () => {}); // Keys may be typed at a command that has just ended.
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => {
      this.raw += text;
      this.emulator.write(text);
    });
    this.exited = new Promise((resolve, reject) => {
      this.child.on('error', reject).on('close', status =>
        this.emulator.write('', () => {
          this.hasExited = true;
          resolve(status);
        }),
      );
    });
    after(async () => {
      // The pseudo-terminal closes with script(1), and that hangs up on the command.
      this.child.kill('SIGKILL');
      this.child.stdin.destroy();
      await this.exited;
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  type(keys: string): void {
    this.child.stdin.write(keys);
  }

  /** As a terminal does it: between brackets, if the command has asked for them. */
  paste(text: string): void {
    const keys = text.replaceAll('\n', '\r');
    this.type(this.emulator.modes.bracketedPasteMode ? `\x1b[200~${keys}\x1b[201~` : keys);
  }

  /** The rows of the screen and those that have scrolled off it. A line that wrapped is several rows. */
  get rows(): string[] {
    return this.read(false);
  }

  /** The same as one text, in which a line that wrapped is whole again. */
  get text(): string {
    return this.read(true).join('\n');
  }

  /** The last line that is not blank. */
  get lastLine(): string {
    return this.read(true).at(-1) ?? '';
  }

  /** Waits until `text` contains or matches `expected`, or until the function holds. Returns `text`. */
  async waitFor(expected: string | RegExp | ((text: string) => boolean)): Promise<string> {
    for (const deadline = Date.now() + PATIENCE_MILLISECONDS; ; await new Promise(resolve => setTimeout(resolve, 10))) {
      const { text } = this;
      if (typeof expected === 'string' && text.includes(expected)) return text;
      if (expected instanceof RegExp && expected.test(text)) return text;
      if (typeof expected === 'function' && expected(text)) return text;
      if (this.hasExited || Date.now() > deadline) throw new Error(`The screen never showed ${expected}:\n${text}`);
    }
  }

  /** Waits for an empty prompt, enters `line`, waits for the next prompt, and returns what was printed between. */
  async run(line: string, prompt = /^.*ts>$/): Promise<string> {
    await this.waitFor(() => prompt.test(this.lastLine));
    const start = this.read(true).length;
    this.type(line + KEYS.enter);
    await this.waitFor(() => this.read(true).length > start && prompt.test(this.lastLine));
    return this.read(true).slice(start, -1).join('\n');
  }

  private read(joinWrapped: boolean): string[] {
    const buffer = this.emulator.buffer.active;
    const lines: string[] = [];
    for (let row = 0; row < buffer.length; row++) {
      const line = buffer.getLine(row);
      const text = line?.translateToString(true) ?? '';
      if (joinWrapped && line?.isWrapped && lines.length > 0) lines[lines.length - 1] += text;
      else lines.push(text);
    }
    while (lines.at(-1)?.trim() === '') lines.pop();
    return lines.map(line => line.trimEnd());
  }
}
