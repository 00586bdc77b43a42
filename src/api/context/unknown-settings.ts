// A setting that nothing reads would be ignored in silence, so a new context warns of each one.
import { closest, distance } from 'fastest-levenshtein';
import type { Configuration } from '../../core/support/configuration.ts';
import { log } from '../../core/support/log.ts';
import { printable } from '../../core/support/text.ts';

/** Every setting that tsshell reads when it runs jobs itself. A test compares this list with the source. */
export const SETTINGS: readonly string[] = [
  'spark.app.name',
  'spark.default.parallelism',
  'spark.driver.maxResultSize',
  'spark.eventLog.compress',
  'spark.eventLog.dir',
  'spark.eventLog.enabled',
  'spark.executor.memory',
  'spark.files.ignoreCorruptFiles',
  'spark.files.ignoreMissingFiles',
  'spark.files.maxPartitionBytes',
  'spark.files.openCostInBytes',
  'spark.hadoopRDD.ignoreEmptySplits',
  'spark.local.dir',
  'spark.locality.wait',
  'spark.log.level',
  'spark.master',
  'spark.memory.fraction',
  'spark.memory.storageFraction',
  'spark.port.maxRetries',
  'spark.shuffle.spill.numElementsForceSpillThreshold',
  'spark.sql.files.maxPartitionBytes',
  'spark.sql.files.minPartitionNum',
  'spark.sql.files.openCostInBytes',
  'spark.tsshell.async.maxWaitSeconds',
  'spark.tsshell.backend',
  'spark.tsshell.csv.escapeFormulas',
  'spark.tsshell.local.hosts',
  'spark.tsshell.optimize',
  'spark.tsshell.optimize.minBytes',
  'spark.tsshell.shuffle.packed',
  'spark.tsshell.stdin.maxSize',
  'spark.ui.enabled',
  'spark.ui.port',
  'spark.ui.showConsoleProgress',
];

/** The settings of tsshell's own that only the Spark back end reads. */
export const SPARK_BACKEND_SETTINGS: readonly string[] = ['spark.tsshell.node', 'spark.tsshell.worker.memory'];

/** The documented keys that follow `spark.hadoop.`. Hadoop has many more, so only misspellings of these are reported. */
const HADOOP_SETTINGS: readonly string[] = [
  'dfs.blocksize',
  'dfs.replication',
  'fs.defaultFS',
  'fs.local.block.size',
  'fs.s3a.access.key',
  'fs.s3a.acl.default',
  'fs.s3a.assumed.role.arn',
  'fs.s3a.aws.credentials.provider',
  'fs.s3a.block.size',
  'fs.s3a.create.storage.class',
  'fs.s3a.encryption.algorithm',
  'fs.s3a.encryption.context',
  'fs.s3a.encryption.key',
  'fs.s3a.endpoint',
  'fs.s3a.endpoint.region',
  'fs.s3a.multipart.size',
  'fs.s3a.path.style.access',
  'fs.s3a.proxy.host',
  'fs.s3a.proxy.password',
  'fs.s3a.proxy.port',
  'fs.s3a.proxy.username',
  'fs.s3a.requester.pays.enabled',
  'fs.s3a.secret.key',
  'fs.s3a.session.token',
  'mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs',
  'mapreduce.input.fileinputformat.input.dir.recursive',
  'mapreduce.input.fileinputformat.split.minsize',
  'mapreduce.input.linerecordreader.line.maxlength',
  'textinputformat.record.delimiter',
  'tsshell.csv.multiline.maxlength',
  'tsshell.hdfs.retries',
  'tsshell.hdfs.timeout',
  'tsshell.http.retries',
  'tsshell.http.timeout',
].map(key => `spark.hadoop.${key}`);

/** A key that is this few edits from a known one is taken for a misspelling of it. */
const MAX_TYPOS = 2;

/** Spark has hundreds of settings, so on the Spark back end only misspellings of ours are reported. */
export function warnOfUnknownSettings(conf: Configuration, isOnSpark: boolean): void {
  for (const key of Object.keys(conf.getAll())) {
    const reason = whyIgnored(key, isOnSpark);
    if (reason) log.warn('SparkContext', `The setting ${printable(key)} has no effect. ${reason}`);
  }
}

function whyIgnored(key: string, isOnSpark: boolean): string | undefined {
  if (SETTINGS.includes(key) || HADOOP_SETTINGS.includes(key)) return undefined;
  // Hadoop itself reads keys that are close to ours, such as `split.maxsize`.
  if (key.startsWith('spark.hadoop.') && (isOnSpark || key.endsWith('.split.maxsize'))) return undefined;
  if (SPARK_BACKEND_SETTINGS.includes(key)) return isOnSpark ? undefined : 'Only the Spark back end reads it.';

  const known = [...SETTINGS, ...SPARK_BACKEND_SETTINGS, ...HADOOP_SETTINGS];
  const lowerCase = known.map(each => each.toLowerCase());
  const withPrefix = key.toLowerCase().replace(/^(?!spark\.)/, 'spark.');
  for (const spelling of [key.toLowerCase(), withPrefix]) {
    const nearest = closest(spelling, lowerCase);
    if (distance(spelling, nearest) <= MAX_TYPOS) return `Did you mean ${known[lowerCase.indexOf(nearest)]}?`;
  }
  if (key.startsWith('spark.hadoop.')) return undefined;
  if (/^(fs|dfs|mapreduce)\./.test(key)) return `Did you mean spark.hadoop.${printable(key)}?`;
  // A program may keep values of its own in the configuration, under any other prefix.
  if (!/^spark\./i.test(key) || (isOnSpark && !key.startsWith('spark.tsshell.'))) return undefined;
  if (key === 'spark.task.maxFailures') return 'Use a master such as local[4,3], which gives each task three tries.';
  return 'tsshell does not support it. The supported settings are listed in docs/settings.md.';
}
