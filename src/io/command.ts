import { mustCopyStrings } from '../base/heap-growth.ts';
import { loadLibrary } from '../base/installation.ts';
import { UserError } from '../core/support/errors.ts';
import { END, type End, PullIterator } from '../core/support/iterators.ts';
import { redact } from '../core/support/secrets.ts';
import { copyOfString } from '../core/support/substrings.ts';
import { formatBytes, printable, printableLines } from '../core/support/text.ts';
import { Channel, ChannelError } from './async/channel.ts';
import type { CommandEndpoint } from './async/protocol.ts';
import { encodingNamed } from './lines/encodings.ts';

const LONGEST_LINE = 64 * 2 ** 20;
const DIAGNOSTICS_KEPT = 500;

interface CommandOptions extends Omit<CommandEndpoint, 'kind'> {
  readonly encoding: string | undefined;
  /** The next text for the command's standard input, or undefined when there is no more. */
  nextInput(): string | undefined;
  /** Called now and then. It throws to give up. */
  checkCancelled(): void;
}

interface Decoder {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

/** The lines that a command prints. Pulling them also feeds the command, only as fast as it reads. */
export class CommandLines extends PullIterator<string> {
  private readonly channel: Channel;
  private readonly decoder: Decoder;
  private readonly nextInput: () => Uint8Array | undefined;
  private lines: string[] = [];
  private index = 0;
  private unfinished = '';
  private isAfterReturn = false;
  private isDone = false;
  private diagnostics = '';

  constructor(private readonly options: CommandOptions) {
    super();
    const { command, env, cwd } = options;
    const encoding = encodingNamed(options.encoding);
    this.decoder = decoderFor(encoding.name);
    this.nextInput = () => {
      options.checkCancelled();
      const text = options.nextInput();
      return text === undefined ? undefined : encoding.encode(text);
    };
    const onDiagnostics = (bytes: Uint8Array): void => {
      process.stderr.write(bytes);
      this.diagnostics = (this.diagnostics + Buffer.from(bytes).toString()).slice(-DIAGNOSTICS_KEPT);
    };
    const listeners = { onIdle: options.checkCancelled, onDiagnostics };
    this.channel = new Channel({ kind: 'command', command, env, cwd }, listeners);
  }

  pull(): string | End {
    while (this.index === this.lines.length) {
      if (this.isDone) return END;
      this.lines = this.nextLines();
      this.index = 0;
    }
    return this.lines[this.index++];
  }

  /** Kills the command if it is still running. */
  close(): void {
    this.isDone = true;
    this.channel.close();
  }

  private nextLines(): string[] {
    const chunk = this.nextChunk();
    if (!chunk) {
      if (this.channel.facts.exit !== 0) throw this.failed();
      this.close();
      const last = this.unfinished + (this.decoder.end() ?? '');
      return last === '' ? [] : [last];
    }
    const text = this.decoder.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    const lines = text.slice(this.isAfterReturn && text[0] === '\n' ? 1 : 0).split(/\r\n?|\n/);
    this.isAfterReturn = text.endsWith('\r');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop() as string;
    if (this.unfinished.length <= LONGEST_LINE) return mustCopyStrings() ? lines.map(copyOfString) : lines;
    throw new UserError('LINE_TOO_LONG', `${this.name} printed a line longer than ${formatBytes(LONGEST_LINE)}.`);
  }

  private nextChunk(): Uint8Array | undefined {
    try {
      return this.channel.pull(this.nextInput);
    } catch (error) {
      if (!(error instanceof ChannelError)) throw error;
      const reasons: Record<string, string> = { ENOENT: 'there is no such program', EACCES: 'permission denied' };
      const reason = reasons[error.code ?? ''] ?? printable(error.message);
      throw new UserError('COMMAND_FAILED', `${this.name} cannot be started: ${reason}.`, { hint: this.shellHint });
    }
  }

  private failed(): UserError {
    const { exit } = this.channel.facts;
    const how = typeof exit === 'number' ? `exited with status ${exit}` : `was ended by ${exit}`;
    const said = printableLines(this.diagnostics.trim().split('\n').slice(-3).join('\n  '));
    const isEmptyGrep = exit === 1 && /grep$/.test(this.options.command[0]);
    return new UserError('COMMAND_FAILED', `${this.name} ${how}${said ? `:\n  ${said}` : '.'}`, {
      hint: isEmptyGrep ? 'grep does that when a partition has no match. Use filter() instead.' : this.shellHint,
    });
  }

  private get name(): string {
    return `The command ${printable(redact(this.options.command.join(' ')))}`;
  }

  private get shellHint(): string | undefined {
    const { command } = this.options;
    if (/sh$/.test(command[0]) || !command.some(word => /^['"|<>;&$]/.test(word))) return undefined;
    return 'pipe() uses no shell, and cuts a string at every space. Give an array: ["sh", "-c", line].';
  }
}

/** It keeps a character that is cut in two by the end of a chunk. */
function decoderFor(encoding: string): Decoder {
  if (encoding !== 'UTF-8') return loadLibrary<typeof import('iconv-lite')>('iconv-lite').getDecoder(encoding as never);
  return new (loadLibrary<typeof import('node:string_decoder')>('node:string_decoder').StringDecoder)();
}
