// Names that one meets on following textFile through Spark's source, and that ours does not have.
import type { sourceWords } from '../i18n/messages/source.ts';

interface Counterpart {
  /** The name in Spark or Hadoop. */
  readonly theirs: string;
  /** The definitions that do its work here, in the order in which to read them. */
  readonly ours: readonly string[];
  readonly note: keyof typeof sourceWords.notes;
}

/** Each of the first two columns may hold several names. */
const ROWS: readonly [theirs: string, ours: string, note: Counterpart['note']][] = [
  ['getInputFormat inputFormat inputFormatClass', 'InputFormat', 'plain'],
  ['setInputPaths setInputPathsFunc confBroadcast', 'hadoopInput', 'paths'],
  ['JobConf jobConf SerializableConfiguration addLocalConfiguration createTime', 'HadoopRDD.getJobConf', 'settings'],
  ['Writable LongWritable Text createKey createValue keyClass valueClass Reporter', 'RecordReader', 'writables'],
  ['getLength getPath', 'FileSplit', 'plain'],
  [
    `InputMetrics inputMetrics taskMetrics getInputMetricsForReadMethod DataReadMethod incRecordsRead incBytesRead
     updateBytesRead bytesReadCallback setBytesReadCallback SparkHadoopUtil getFSBytesReadOnThreadCallback`,
    'TaskMetrics',
    'metrics',
  ],
  ['SparkEnv', 'TaskEnvironment', 'environment'],
  ['CacheManager cacheManager', 'RDD.getOrCompute', 'cacheManager'],
  ['blockManager', 'BlockManager', 'plain'],
  ['dagScheduler', 'DAGScheduler', 'plain'],
  ['handleJobSubmitted', 'DAGScheduler.submitJob', 'plain'],
  ['submitStage', 'DAGScheduler.submitReadyStages DAGScheduler.submitMissingTasks', 'submitStage'],
  ['handleTaskCompletion', 'DAGScheduler.taskSucceeded', 'plain'],
  ['ResultStage ShuffleMapStage', 'Stage', 'stages'],
  ['TaskSchedulerImpl', 'TaskScheduler', 'plain'],
  ['TaskSetManager', 'TaskSet', 'taskSet'],
  ['UnifiedMemoryManager', 'UnifiedMemory', 'plain'],
  ['RDDOperationScope', 'withScope', 'plain'],
  ['mapOutputTracker', 'MapOutputTracker', 'plain'],
  ['InputFileBlockHolder SqlNewHadoopRDDState setInputFileName unsetInputFileName', 'TaskInput', 'inputFile'],
  ['ShutdownHookManager inShutdown close finished', 'NextIterator', 'shutdown'],
  ['Logging logInfo logWarning', 'log.log', 'plain'],
  ['clearDependencies', 'CheckpointState.doCheckpoint', 'checkpoint'],
  ['preservesPartitioning prev', 'MapPartitionsRDD', 'parameter'],
  ['cleanF', 'RDD.map', 'parameter'],
  ['_sc deps', 'RDD.constructor', 'parameter'],
  ['theSplit', 'HadoopRDD.compute', 'parameter'],
  ['minPartitions', 'SparkContext.hadoopFile', 'parameter'],
  [
    'RecordReader.next LineRecordReader.next',
    'LineRecordReader.pull LineRecordReader.readChunk LineRecordReader.takeOwnLines',
    'lines',
  ],
  ['Iterator.map', 'PullIterator.map MapIterator.pull', 'plain'],
  ['Iterator hasNext next', 'PullIterator.pull', 'iterator'],
  ['Utils', 'operators.getIteratorSize', 'plain'],
  ['ClassTag', 'RDD.map', 'classTag'],
  ['Serializable', 'ClosureCleaner.clean', 'serializable'],
  ['EOFException IOException', 'ignoreOrThrow', 'readErrors'],
];

export const COUNTERPARTS = new Map(
  ROWS.flatMap(([theirs, ours, note]) =>
    theirs.split(/\s+/).map((name): [string, Counterpart] => [name, { theirs: name, ours: ours.split(' '), note }]),
  ),
);

/** Variables and spellings that appear in articles about Spark. */
const SPELLINGS = new Map([
  ['DagScheduler', 'dagScheduler'],
  ['iter', 'Iterator'],
  ['reader', 'RecordReader'],
  ['mapOutTrack', 'mapOutputTracker'],
]);

/** In a path such as `SparkEnv.get.cacheManager`, the last part that has a counterpart decides. */
export function counterpartOf(query: string): Counterpart | undefined {
  const parts = (query.match(/\w+/g) ?? []).map(name => SPELLINGS.get(name) ?? name);
  return COUNTERPARTS.get(parts.join('.')) ?? parts.map(name => COUNTERPARTS.get(name)).findLast(Boolean);
}
