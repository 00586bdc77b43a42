import { availableParallelism, DEFAULT_BACKEND } from '../base/machine.ts';
import type { ScratchDirectory } from '../base/scratch.ts';
import { captureStateFor } from '../closure/definitions.ts';
import type { Backend, Driver } from '../core/scheduler/backend.ts';
import type { ExecutorPool } from '../core/scheduler/executor-pool.ts';
import { LocalBackend } from '../core/scheduler/local-backend.ts';
import type { Configuration } from '../core/support/configuration.ts';
import { assert, UserError } from '../core/support/errors.ts';
import { redact } from '../core/support/secrets.ts';
import { preview } from '../core/support/text.ts';
import { DiskScratch } from '../executor/disk-scratch.ts';
import type { BackendFaults } from './faults.ts';
import { InlinePool } from './inline/inline-pool.ts';
import { ISOLATION } from './inline/isolation.ts';
import { HOSTS_KEY, hostsOfExecutors, localityWait } from './local/hosts.ts';
import { LocalFaults } from './local/local-faults.ts';
import { ProcessPool } from './local/process-pool.ts';
import { SparkBackend } from './spark/spark-backend.ts';

const BACKEND_KEY = 'spark.tsshell.backend';
const LOCAL_MASTER = /^local(?:\[(\*|[1-9]\d*)(?:\s*,\s*([1-9]\d*))?\])?$/;
const CLUSTER_MASTER = /^(yarn|(spark|k8s|mesos):\/\/\S+|local-cluster\[\d+\s*,\s*\d+\s*,\s*\d+\])$/;

/** The back end that a master URL asks for. */
export function backendFor(
  master: string,
  conf: Configuration,
  scratch: ScratchDirectory,
  driver: Driver,
  onLostWork: (error: Error) => void,
): Backend {
  const local = LOCAL_MASTER.exec(master);
  if (!local && !CLUSTER_MASTER.test(master)) {
    throw new UserError('BAD_MASTER', `${preview(redact(master))} is not a master URL.`, {
      hint:
        'Use local, local[N], local[*] or local[N,F], where N is the number of executors and F the tries per task; ' +
        'or, to run on Spark, spark://HOST:PORT, yarn or k8s://URL.',
    });
  }
  const backend = conf.get(BACKEND_KEY, local ? DEFAULT_BACKEND : 'spark');
  if (backend === 'spark' && conf.get(HOSTS_KEY) !== undefined) {
    throw new UserError('BAD_SETTING', `The setting ${HOSTS_KEY} is for local executors. Spark's are on real hosts.`);
  }
  if (backend === 'spark') return new SparkBackend(master, conf, scratch, driver);
  if ((backend !== 'local' && backend !== 'inline') || !local) {
    const expected = local ? 'local, inline or spark' : `spark for the master ${redact(master)}`;
    throw new UserError('BAD_SETTING', `The back end (${BACKEND_KEY}) must be ${expected}, not ${preview(backend)}.`);
  }
  const [, cores = '1', maxFailures = '1'] = local;
  const size = cores === '*' ? availableParallelism() : Number(cores);
  const settings = {
    hosts: hostsOfExecutors(conf, size),
    maxFailures: Number(maxFailures),
    localityWait: localityWait(conf),
  };
  if (backend === 'local') driver.bus.add({ onJobSubmitted: captureStateFor });
  const openScratch = (): DiskScratch => new DiskScratch(scratch.path);
  const startPool = (): ExecutorPool =>
    backend === 'inline'
      ? new InlinePool(
          conf,
          openScratch(),
          { wake: () => driver.wake(), handleNextEvent: () => localBackend.handleNextEvent(0) },
          ISOLATION,
        )
      : new ProcessPool(conf, scratch, () => driver.wake(), onLostWork);
  const localBackend: LocalBackend = new LocalBackend(settings, openScratch, driver, startPool);
  return localBackend;
}

/** Whether tasks run in the driver's own thread. */
export function isInline(conf: Configuration): boolean {
  return conf.get(BACKEND_KEY, DEFAULT_BACKEND) === 'inline';
}

export function faultsOf(backend: Backend): BackendFaults {
  if (backend instanceof LocalBackend) return new LocalFaults(backend.start());
  assert(backend instanceof SparkBackend, 'There are two kinds of back end.');
  return backend.faults;
}
