import type { FileStatus, Listing } from '../../core/io/files.ts';
import type { HadoopInput } from '../../core/rdd/hadoop-rdd.ts';
import type { Configuration } from '../../core/support/configuration.ts';
import { interruptibly } from '../../driver/interrupts.ts';
import { withHashes } from '../../io/block-hashes.ts';
import { fileSystemFor } from '../../io/file-systems.ts';
import { type InputPaths, listInput, soleLocalFile } from '../../io/listing.ts';
import { MAX_SPOOL_SIZE_KEY, needsSpooling, type Spool, spoolOf } from '../../io/spool.ts';
import type { SparkContext } from '../context/spark-context.ts';

/** Finds the files once, when first asked. A pipe cannot be read twice, so a copy of it takes its place. */
export function filesAt(sc: SparkContext, paths: InputPaths): Pick<HadoopInput, 'listFiles' | 'openPipe'> {
  let listing: Listing | undefined;
  const spools = new Map<string, Spool>();
  const spool = ({ path }: FileStatus): Spool => {
    sc.assertNotStopped();
    const found = spools.get(path) ?? spoolOf(path, sc.scratch.path, sc.conf.getBytes(MAX_SPOOL_SIZE_KEY, 4 * 2 ** 30));
    spools.set(path, found);
    return found;
  };
  const list = (conf: Configuration): Listing => {
    const found = listInput(paths, conf, file => (needsSpooling(file) ? wholeCopy(spool(file), conf) : file));
    const copies = new Set(Array.from(spools.values(), ({ path }) => path));
    return { ...found, files: withHashes(found.files, copies, conf) };
  };
  return {
    listFiles: conf => (listing ??= list(conf)),
    openPipe(conf) {
      const file = listing ? undefined : soleLocalFile(paths, conf);
      return file && needsSpooling(file) && !spool(file).hasEnded ? spool(file) : undefined;
    },
  };
}

function wholeCopy(spool: Spool, conf: Configuration): FileStatus {
  spool.requireWhole();
  interruptibly(() => spool.copyFor(Infinity));
  return fileSystemFor(spool.path, conf).status(spool.path) as FileStatus;
}
