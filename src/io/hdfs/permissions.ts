import type { Configuration } from '../../core/support/configuration.ts';
import { UserError } from '../../core/support/errors.ts';
import { preview } from '../../core/support/text.ts';
import type { Parameters } from './name-nodes.ts';

const UMASK_KEY = 'fs.permissions.umask-mode';
const MODES = { file: 0o666, directory: 0o777 };
const BITS: Record<string, number> = { u: 0o700, g: 0o070, o: 0o007, a: 0o777, r: 0o444, w: 0o222, x: 0o111 };

/**
 * The permissions of something new. In HDFS it is the client that applies the umask. The NameNode takes the unmasked
 * ones instead where the directory above has a default ACL.
 */
export function permissionsOf(kind: keyof typeof MODES, conf: Configuration): Parameters {
  const mode = MODES[kind];
  return {
    permission: (mode & allowedBy(conf.get(UMASK_KEY, '022'))).toString(8),
    unmaskedpermission: mode.toString(8),
  };
}

/** A umask is octal and lists what is withheld, `027`, or symbolic and lists what is allowed, `u=rwx,g=rx,o=`. */
function allowedBy(umask: string): number {
  if (/^\s*\+?0?[0-7]{3}\s*$/.test(umask)) return ~Number.parseInt(umask, 8);
  const bitsOf = (letters: string): number => [...letters].reduce((bits, letter) => bits | BITS[letter], 0);
  let allowed = 0;
  for (const clause of umask.split(',')) {
    const [, who, sign, what] = /^\s*([ugoa]*)([-+=])([rwx]*)\s*$/.exec(clause) ?? [];
    if (!sign) {
      throw new UserError('BAD_SETTING', `${UMASK_KEY} is ${preview(umask)}, which is no umask.`, {
        hint: 'Write it as 027, or as u=rwx,g=rx,o=',
      });
    }
    if (sign !== '-') allowed |= bitsOf(who || 'a') & bitsOf(what);
  }
  return allowed;
}

/** The part of an access control list that the mode does not show. `default:` entries give no rights by themselves. */
export function aclOf(entries: readonly string[]): Buffer | undefined {
  const own = entries.filter(entry => !entry.startsWith('default:'));
  return own.length > 0 ? Buffer.from(own.join(',')) : undefined;
}

/** The whole list, as HDFS wants it. Setting the mode afterwards gives the owner and the others their rights. */
export function aclSpecOf(acl: Buffer | undefined): string {
  return `user::rwx,other::---,${acl ?? 'group::---'}`;
}
