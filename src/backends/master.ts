import { availableParallelism } from 'node:os';
import type { Configuration } from '../base/configuration.ts';
import { UserError } from '../base/errors.ts';
import type { ScratchDirectory } from '../base/scratch.ts';
import { redact } from '../base/secrets.ts';
import { preview } from '../base/text.ts';
import type { Backend } from '../scheduler/backend.ts';
import { LocalBackend } from './local/local-backend.ts';

const LOCAL_MASTER = /^local(?:\[(\*|[1-9]\d*)(?:\s*,\s*([1-9]\d*))?\])?$/;

/** The back end that a master URL asks for. */
export function backendFor(master: string, conf: Configuration, scratch: ScratchDirectory): Backend {
  const local = LOCAL_MASTER.exec(master);
  if (!local) {
    throw new UserError('BAD_MASTER', `${preview(redact(master))} is not a master URL.`, {
      hint: 'Use local, local[N], local[*] or local[N,F], where N is the number of executors and F the tries per task.',
    });
  }
  const [, cores = '1', maxFailures = '1'] = local;
  return new LocalBackend(cores === '*' ? availableParallelism() : Number(cores), Number(maxFailures), conf, scratch);
}
