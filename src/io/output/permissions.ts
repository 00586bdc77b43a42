// An overwrite puts new files in place of the old ones. They first get the owner, group, mode, ACL and extended
// attributes of the old ones, so that nobody can read the new data who could not read the old.

import type { FileStatus } from '../../core/io/files.ts';
import { UserError } from '../../core/support/errors.ts';
import { log } from '../../core/support/log.ts';
import type { AccessControl, FileSystem, Permissions } from '../file-system.ts';
import { isHidden } from '../glob.ts';
import { displayPath } from '../path.ts';
import { isKeyFolder } from '../tables/folder-values.ts';
import type { OutputJob } from './output-committer.ts';
import { checkTarget, entriesOfTable, isPart } from './target.ts';

/** What a new output inherits. It has both parts, because a folder may replace a file, or a file a folder. */
export interface OutputPermissions {
  readonly folder: Permissions;
  /** For the `key=value` folders inside it. */
  readonly keyFolders: Permissions;
  /** For the files in the folder. Undefined if the old folder had none. */
  readonly parts: Permissions | undefined;
  readonly singleFile: Permissions;
}

/** An append looks at the permissions of so many parts and folders. */
const SAMPLE = 100;
const OWNER = 0o700;
const GROUP = 0o070;
const OTHERS = 0o007;

export function permissionsOfFile(old: Permissions): OutputPermissions {
  const { mode } = old;
  const file = { ...old, mode: mode & 0o777 };
  // Whoever could read the file may enter the folder.
  const folder = { ...file, mode: OWNER | file.mode | ((mode & 0o444) >> 2) };
  return { folder, keyFolders: folder, parts: file, singleFile: file };
}

/** The permissions of the folder that a job overwrites or appends to. */
export function permissionsOfOutput(job: OutputJob, fs: FileSystem, access: AccessControl): OutputPermissions {
  const entries = job.overwrite ? checkTarget(job, fs) : entriesOfTable(job.target, fs);
  const isData = (file: FileStatus): boolean =>
    !file.special && !file.isDirectory && (job.overwrite ? isPart(file.path) : !isHidden(file));
  const permissionsOf = (all: FileStatus[]): Permissions[] =>
    (job.overwrite ? all : all.slice(-SAMPLE)).flatMap(({ path }) => {
      try {
        return access.permissionsOf(path);
      } catch (error) {
        // Another append may be taking its parts out again.
        if (!job.overwrite && !fs.status(path)) return [];
        throw error;
      }
    });
  const folders = entries.filter(({ path, isDirectory }) => isDirectory && isKeyFolder(path));
  const [files, inside] = [permissionsOf(entries.filter(isData)), permissionsOf(folders)];
  if (job.overwrite) for (const all of [files, inside]) requireSameLabels(all, job.target);
  return permissionsOfFolder(access.permissionsOf(job.target), files, inside);
}

/** A row may move to any part, and there is no telling which of two security labels is the stricter. */
function requireSameLabels(all: readonly Permissions[], target: string): void {
  const shared = sharedAttributes(all);
  const names = all.flatMap(({ attributes = [] }) => Array.from(attributes, ([name]) => name));
  const label = names.find(name => name.startsWith('security.') && !shared.has(name));
  if (label === undefined) return;
  throw new UserError(
    'PATH_EXISTS',
    `${displayPath(target)} is not overwritten: its parts differ in the label ${label}.`,
    {
      hint: 'Give them all the label that the new parts should have, or save to another path.',
    },
  );
}

/** The extended attributes that have the same value in all. */
function sharedAttributes(all: readonly Permissions[]): Map<string, Buffer> {
  const first = [...(all[0]?.attributes ?? [])];
  return new Map(first.filter(([name, value]) => all.every(({ attributes }) => attributes?.get(name)?.equals(value))));
}

function permissionsOfFolder(
  old: Permissions,
  files: readonly Permissions[],
  inside: readonly Permissions[],
): OutputPermissions {
  const { mode } = old;
  const folder = { ...old, mode: mode & 0o7777 };
  // A row may move to any part, so every part is as private as the most private one was.
  const limits = [...files, ...inside.map(entrantsOf)];
  const parts = files.length > 0 ? withAclOf(files, limits.reduce(strictest, files[0])) : undefined;
  const shared = withAclOf(inside.length > 0 ? inside : [folder], inside.reduce<Permissions>(strictest, folder));
  const keyFolders = { ...shared, mode: OWNER | shared.mode | (mode & 0o7000) };
  // A single file has no folder to protect it.
  const singleFile = withAclOf([folder, ...files], strictest(parts ?? folder, entrantsOf(folder)));
  return { folder, keyFolders, parts, singleFile: { ...singleFile, attributes: (parts ?? folder).attributes } };
}

/** Adds the ACL and attributes that all of `old` have. If their ACLs differ, only the owner keeps any rights. */
function withAclOf(old: readonly Permissions[], merged: Permissions): Permissions {
  const areAlike = old.every(each => hasSameAcl(each, old[0]));
  const rights = areAlike ? { acl: old[0].acl } : { mode: merged.mode & OWNER, acl: undefined };
  return { ...merged, ...rights, attributes: sharedAttributes(old) };
}

function hasSameAcl(a: Permissions, b: Permissions): boolean {
  return a.acl && b.acl ? a.acl.equals(b.acl) : a.acl === b.acl;
}

/** Lets only those who could enter a folder read or write. */
function entrantsOf({ uid, gid, mode }: Permissions): Permissions {
  return { uid, gid, mode: (mode & 0o111) * 0o6 };
}

export function isPublic({ singleFile }: OutputPermissions): boolean {
  return (singleFile.mode & 0o044) === 0o044 && !singleFile.acl && !singleFile.attributes?.size;
}

/** Gives `output`, which is about to replace a job's target or be added to it, the permissions of the old output. */
export function inherit(
  output: string,
  job: OutputJob,
  { singleFile, folder, keyFolders, parts }: OutputPermissions,
  fs: FileSystem,
  access: AccessControl,
): void {
  const isFolder = fs.status(output)?.isDirectory;
  const kept = (isFolder ? entriesOfTable(output, fs) : []).map(({ path, isDirectory }) =>
    isDirectory ? apply(path, keyFolders, access) : !parts || apply(path, parts, access),
  );
  if (apply(output, isFolder ? folder : singleFile, access) && !kept.includes(false)) return;
  // Many users may append to one folder, so there a different owner is no surprise.
  if (job.appendId) return;
  const name = displayPath(job.target);
  log.warn('OutputCommitter', `${name} now has a different owner or group, because you may not set the old one.`);
}

/** Returns false if the owner or the group could not be set. */
function apply(path: string, old: Permissions, access: AccessControl): boolean {
  const { uid, gid, mode, acl } = old;
  const now = access.permissionsOf(path);
  for (const [name, value] of old.attributes ?? [])
    if (!now.attributes?.get(name)?.equals(value)) access.setAttribute?.(path, name, value);
  const hasGroup = now.gid === gid || access.setOwner(path, { gid });
  const wanted = hasGroup ? mode : forAnyGroup(mode);
  // Setting an ACL also changes the mode, so it comes first.
  const needsAcl = !hasSameAcl(now, old);
  if (needsAcl) access.setAcl?.(path, acl);
  if (needsAcl || (now.mode & 0o7777) !== wanted) access.setMode(path, wanted);
  const hasOwner = now.uid === uid || access.setOwner(path, { uid });
  return hasGroup && hasOwner;
}

/** Allows only what both allow, and has the owner and group of the first. */
function strictest({ uid, gid, mode }: Permissions, other: Permissions): Permissions {
  return { uid, gid, mode: 0o777 & mode & (gid === other.gid ? other.mode : forAnyGroup(other.mode)) };
}

/** A mode that is safe under a different group: the group and all others get only what both had. */
function forAnyGroup(mode: number): number {
  const common = (mode >> 3) & mode & OTHERS;
  return (mode & ~(GROUP | OTHERS)) | (common << 3) | common;
}
