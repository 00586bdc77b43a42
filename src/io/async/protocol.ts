// What a blocking caller and the I/O thread say to each other.
import type { IncomingHttpHeaders } from 'node:http';
import type { Network } from '../http/route.ts';
import type { AwsLookup } from '../s3/aws-lookup.ts';

/** Something that takes bytes and gives bytes, and that Node offers only through its event loop. */
export type Endpoint = ZlibEndpoint | ZstdEndpoint | CommandEndpoint | HttpEndpoint | AwsEndpoint;

export interface ZlibEndpoint {
  readonly kind: 'zlib';
  readonly transform: 'Gzip' | 'Gunzip' | 'Deflate' | 'Inflate';
}

/** Makes a zstd frame of each write. */
interface ZstdEndpoint {
  readonly kind: 'zstd';
}

export interface CommandEndpoint {
  readonly kind: 'command';
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
}

export interface HttpEndpoint {
  readonly kind: 'http';
  readonly method: string;
  readonly url: string;
  readonly headers: Record<string, string>;
  /** Without one, the connection is direct and trusts Node's certificates. */
  readonly route?: Network;
}

/** Gives the answer of AWS's libraries to one question, as JSON. */
export interface AwsEndpoint {
  readonly kind: 'aws';
  readonly lookup: AwsLookup;
}

/** What is known about an endpoint besides its bytes. */
export interface Facts {
  /** zlib, at its end: how much of the input was part of the stream. */
  consumed?: number;
  /** A command, at its end: its exit status, or the signal that ended it. */
  exit?: number | string;
  /** HTTP: the server's IP address, as soon as it is known. Missing if the URL has it and nothing answers there. */
  address?: string;
  /** HTTP, before the first byte: the head of the response. */
  status?: number;
  headers?: IncomingHttpHeaders;
}

export interface Progress {
  readonly output: Uint8Array<ArrayBuffer>[];
  /** A command's standard error. */
  readonly diagnostics: Uint8Array[];
  readonly wantsInput: boolean;
  readonly isDone: boolean;
  readonly facts: Facts;
  /** Why it ended early, after `output`. */
  readonly failure?: { code: string | undefined; message: string };
}

export type Request =
  | { type: 'open'; channel: number; endpoint: Endpoint }
  | { type: 'write'; channel: number; bytes: Uint8Array }
  | { type: 'end' | 'close'; channel: number }
  /** The only request with a reply. That comes once there is news, or else after `POLL_MILLISECONDS`. */
  | { type: 'poll'; channel: number; ticket: number };

export interface Reply {
  readonly ticket: number;
  readonly progress: Progress;
}

export const CHUNK_SIZE = 256 * 1024;
export const POLL_MILLISECONDS = 100;
