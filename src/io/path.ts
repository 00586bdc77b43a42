// Paths as Hadoop has them: `file:/data/a.txt`, `hdfs://host:8020/data/a.txt`. They look like URIs, but nothing
// in them is escaped: "%20", "#" and "?" are ordinary characters of a name. The exception is a real URL, `http:` or
// `https:`, which stays just as it was written.
import { workingDirectory } from '../base/machine.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { UserError } from '../core/support/errors.ts';
import { redact } from '../core/support/secrets.ts';
import { printable } from '../core/support/text.ts';
import { hadoopUser } from './hdfs/site-files.ts';

interface PathParts {
  /** In lower case. Empty if the path has none. */
  readonly scheme: string;
  /** `host:port`, or empty. */
  readonly authority: string;
  readonly pathname: string;
}

export const HDFS_SCHEMES = ['hdfs', 'webhdfs', 'swebhdfs'];

/** A scheme must be followed by a slash, which leaves `run-08:15.log` a file name. */
const URI = /^([a-zA-Z][a-zA-Z\d+.-]*):(?:\/\/([^/]*)|(?=\/))(.*)$/s;

/** Where `spool` keeps it. The user never named that file. */
const COPY_OF_STANDARD_INPUT = /\/tsshell-[^/]+\/input\/(trimmed\/)?stdin$/;

/** Whether this is the copy of a pipe from which `spool` has dropped lines. */
export function isTrimmedCopy(path: string): boolean {
  return /\/tsshell-[^/]+\/input(_[^/]+)?\/trimmed\/[^/]+$/.test(path);
}

export function parsePath(path: string): PathParts {
  const [, scheme = '', authority = '', pathname = path] = URI.exec(path) ?? [];
  return { scheme: scheme.toLowerCase(), authority, pathname };
}

export function isUrl(path: string): boolean {
  return /^https?:\/\//i.test(path);
}

function formatPath({ scheme, authority, pathname }: PathParts): string {
  const names: string[] = [];
  for (const name of pathname.split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return `${scheme}:${authority && `//${authority}`}/${names.join('/')}`;
}

/**
 * Gives a path its scheme and makes it absolute, without `.`, `..` or a trailing slash. `conf` is Hadoop's, whose
 * `fs.defaultFS` says where a path without a scheme is.
 */
export function qualify(path: string, conf: Configuration, from = workingDirectory()): string {
  if (path === '') throw new UserError('BAD_PATH', 'A path cannot be empty.');
  if (isUrl(path)) return path;
  const given = parsePath(path);
  const standard = parsePath(conf.get('fs.defaultFS', 'file:///'));
  const scheme = given.scheme || standard.scheme || 'file';
  if (scheme === 'file') {
    refuseHost(given);
    return formatPath({
      scheme,
      authority: '',
      pathname: /^[^/]/.test(given.pathname) ? `${from}/${given.pathname}` : given.pathname,
    });
  }
  const named = given.authority || (scheme === standard.scheme ? standard.authority : '');
  // HDFS has no use for a name and a password there, so they are dropped before anything can show them.
  const authority = HDFS_SCHEMES.includes(scheme) ? named.replace(/^.*@/s, '') : named;
  const isRelative = !given.scheme && !path.startsWith('/');
  const pathname = isRelative ? `/user/${hadoopUser()}/${path}` : given.pathname;
  return formatPath({ scheme, authority, pathname });
}

function refuseHost({ authority, pathname }: PathParts): void {
  if (authority === '' || authority === 'localhost') return;
  const path = redact(`file://${authority}${pathname}`);
  throw new UserError('BAD_PATH', `${path} has two slashes, which makes its first part the name of a host.`, {
    hint: 'Write file:/// before an absolute path, and nothing before a relative one.',
  });
}

/** A path below a qualified one. */
export function joinPath(directory: string, ...names: string[]): string {
  return [directory.endsWith('/') ? directory.slice(0, -1) : directory, ...names].join('/');
}

/** The directory that holds a qualified path. The root is its own parent. */
export function parentPath(path: string): string {
  const parts = parsePath(path);
  return formatPath({ ...parts, pathname: `${parts.pathname}/..` });
}

/** The last part of a path: `a.txt`. */
export function pathName(path: string): string {
  const { pathname } = parsePath(isUrl(path) ? path.replace(/[?#].*/s, '') : path);
  return pathname.split('/').findLast(name => name !== '') ?? '';
}

/** A qualified path for a message: as the user would type it here, without secrets, and safe to print. */
export function displayPath(path: string): string {
  const { scheme, pathname } = parsePath(path);
  if (scheme !== 'file') return printable(redact(path));
  if (COPY_OF_STANDARD_INPUT.test(pathname)) return 'stdin';
  const here = joinPath(workingDirectory(), '');
  return printable(here !== '/' && pathname.startsWith(here) ? pathname.slice(here.length) : pathname);
}

/** The name by which `node:fs` knows a `file:` path. */
export function nativePath(path: string): string {
  return parsePath(path).pathname;
}
