import { requireInteger } from '../base/arguments.ts';
import type { Configuration } from '../base/configuration.ts';
import { UserError } from '../base/errors.ts';
import type { FileSystem } from './file-system.ts';
import { WebHdfsFileSystem } from './hdfs/webhdfs-file-system.ts';
import { LOCAL_BLOCK_SIZE, LocalFileSystem } from './local-file-system.ts';
import { displayPath, HDFS_SCHEMES, parsePath } from './path.ts';

/** The Hadoop setting by which a context that runs on Spark names its entry in `lenders`. */
export const LENDER_KEY = 'tsshell.fileSystems';

/** The Spark back end lends Hadoop's own file systems, from its JVM, for every scheme but `file:`. */
export const lenders = new Map<string, (conf: Configuration) => FileSystem>();

/** The file system that holds a qualified path. `conf` is Hadoop's, so its keys have no `spark.hadoop.` in front. */
export function fileSystemFor(path: string, conf: Configuration): FileSystem {
  const { scheme } = parsePath(path);
  const lender = lenders.get(conf.get(LENDER_KEY, ''));
  if (lender && scheme !== 'file') return lender(conf);
  if (scheme === 'file') {
    const key = 'fs.local.block.size';
    return new LocalFileSystem(requireInteger(`The setting ${key}`, conf.getBytes(key, LOCAL_BLOCK_SIZE), 1));
  }
  if (HDFS_SCHEMES.includes(scheme)) return new WebHdfsFileSystem(path, conf);
  throw new UserError('UNSUPPORTED_SCHEME', `The local engine has no file system for ${displayPath(path)}.`, {
    hint: `Spark reads ${scheme}: paths. Use the Spark back end (--backend spark, or --master spark://…), or copy the files here.`,
  });
}
