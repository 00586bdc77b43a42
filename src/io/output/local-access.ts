import { chmodSync, chownSync, statSync } from 'node:fs';
import { loadLibrary } from '../../base/installation.ts';
import { errorCode, UserError } from '../../core/support/errors.ts';
import { printable } from '../../core/support/text.ts';
import type { AccessControl } from '../file-system.ts';
import { nativePath } from '../path.ts';

/** Linux keeps a file's access control list in this extended attribute. */
const ACL = 'system.posix_acl_access';
/**
 * The other attributes that an overwrite keeps: the user's own, and the labels of SELinux and Smack. A signature or a
 * capability belongs to the old content.
 */
const KEPT = /^(user\.|security\.(selinux|SMACK64)$)/;

function attributes(): typeof import('@napi-rs/xattr') {
  return loadLibrary('@napi-rs/xattr');
}

function attributeNames(pathname: string): string[] {
  try {
    return attributes().listAttributesSync(pathname);
  } catch {
    // Some file systems have no extended attributes.
    return [];
  }
}

export const LOCAL_ACCESS: AccessControl = {
  permissionsOf(path) {
    const pathname = nativePath(path);
    const { uid, gid, mode } = statSync(pathname);
    if (process.platform !== 'linux') return { uid, gid, mode };
    const read = (name: string): Buffer | undefined => attributes().getAttributeSync(pathname, name) ?? undefined;
    const kept = attributeNames(pathname).flatMap(name => {
      const value = KEPT.test(name) ? read(name) : undefined;
      return value ? [[name, value] as const] : [];
    });
    return { uid, gid, mode, acl: read(ACL), attributes: new Map(kept) };
  },
  setAttribute(path, name, value) {
    try {
      attributes().setAttributeSync(nativePath(path), name, value);
    } catch (cause) {
      throw new UserError(
        'PERMISSION_DENIED',
        `Cannot give the new output the attribute ${printable(name)} of the old one.`,
        {
          hint: 'Delete the old output first, or save to another path.',
          cause,
        },
      );
    }
  },
  setAcl(path, acl) {
    if (acl) attributes().setAttributeSync(nativePath(path), ACL, acl);
    else attributes().removeAttributeSync(nativePath(path), ACL);
  },
  setMode: (path, mode) => chmodSync(nativePath(path), mode),
  setOwner(path, { uid = -1, gid = -1 }) {
    try {
      chownSync(nativePath(path), Number(uid), Number(gid));
      return true;
    } catch (error) {
      // EINVAL is for an id that does not exist in this container.
      if (errorCode(error) === 'EPERM' || errorCode(error) === 'EINVAL') return false;
      throw error;
    }
  },
};
