// The lessons' way to handle files. It goes through the engine's file systems, so it works in the browser too.
import { Configuration } from '../core/support/configuration.ts';
import { UserError } from '../core/support/errors.ts';
import { LocalFileSystem } from '../io/local-file-system.ts';
import { displayPath, parsePath, pathName, qualify } from '../io/path.ts';

const files = new LocalFileSystem();

export const qualified = (path: string): string => qualify(path, new Configuration());

/** Writes a file, in place of any that has its name, and makes the folders above it. */
export function writeFile(path: string, content: string | Uint8Array, times = 1): void {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  removeFile(path);
  const file = files.create(qualified(path));
  try {
    for (let written = 0; written < times; written++) file.write(bytes);
    file.close();
  } finally {
    file.abort();
  }
}

/** It is no error if there is no such file. A folder is never removed. */
export function removeFile(path: string): void {
  const file = qualified(path);
  if (files.status(file)?.isDirectory) throw new UserError('BAD_PATH', `${displayPath(file)} is a folder, not a file.`);
  files.delete(file);
}

/** The names in a folder, in order, with the hidden ones. */
export function listFiles(folder = '.'): string[] {
  return files.list(qualified(folder)).map(({ path }) => pathName(path));
}

export function fullPath(path: string): string {
  return parsePath(qualified(path)).pathname;
}
