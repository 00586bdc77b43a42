import { UserError } from '../../base/errors.ts';
import type { ByteSource } from '../file-system.ts';
import { displayPath } from '../path.ts';

export interface Codec {
  readonly name: string;
  readonly splittable: boolean;
  /** Closing the result closes `source`. Damaged data throws a `UserError` with the code `CORRUPT_FILE`. */
  decompress(source: ByteSource, path: string): ByteSource;
}

/** The codec that a file's suffix names, or undefined for a plain file. One that we cannot decode is refused. */
export function codecFor(path: string): Codec | undefined {
  if (!/\.(gz|deflate|bz2|snappy|lz4|zst|xz|zip)$/i.test(path)) return undefined;
  throw new UserError('UNSUPPORTED_CODEC', `There is no codec for ${displayPath(path)}.`, { hint: 'Unpack it first.' });
}
