import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sourceView } from '../../src/source-browser/source-view.ts';
import { COUNTERPARTS } from '../../src/source-browser/spark-names.ts';

/** The classes, methods and fields of Spark and Hadoop that the article on textFile names. */
const NAMES = `ClassTag ClosureCleaner CombineFileSplit DagScheduler DataReadMethod.Hadoop Dependency EOFException
  FileInputFormat.setInputPaths FileSplit FileSystem HadoopPartition HadoopRDD HadoopRDD.addLocalConfiguration IOException
  InputFormat InputMetrics InterruptibleIterator Iterator JobConf Logging LongWritable MapPartitionsRDD NextIterator Partition
  RDD RecordReader RecordReader.close Reporter.NULL Serializable SerializableConfiguration ShuffleMapTask
  ShutdownHookManager.inShutdown SparkContext SparkEnv SparkEnv.get.cacheManager.getOrCompute
  SparkHadoopUtil.get.getFSBytesReadOnThreadCallback SqlNewHadoopRDDState.setInputFileName unsetInputFileName StorageLevel.NONE
  TaskContext Text TextInputFormat Utils.getIteratorSize Writable assertNotStopped blockManager broadcast cache checkpoint
  cleanF clearDependencies closeIfNeeded compute computeOrReadCheckpoint confBroadcast context.addTaskCompletionListener
  context.attemptNumber context.stageId context.taskMetrics count createTime defaultMinPartitions defaultParallelism deps
  firstParent getInputFormat getJobConf getNext getOrCompute getPartitions hadoopConfiguration hadoopFile hasNext
  inputFormat.getRecordReader inputMetrics.incBytesRead inputMetrics.incRecordsRead isCheckpointedAndMaterialized iter.map
  iterator logInfo logWarning mapOutTrack minPartitions partitioner preservesPartitioning prev rdd.map reader.createKey
  reader.next reduce sc.clean sc.runJob sc.textFile setInputPathsFunc setName storageLevel theSplit withScope _sc getLength`;

const lastLine = name => sourceView(name, false).split('\n').at(-1);

test('.source answers for each name of Spark in the article, and says where its original is', () => {
  for (const name of NAMES.split(/\s+/)) {
    const view = sourceView(name, false);
    assert.match(view, /src\/\S+\.ts:\d+\n/, name);
    assert.match(
      view.split('\n').at(-1),
      /: https:\/\/github\.com\/apache\/|no longer exists|part of Scala or Java/,
      name,
    );
  }
});

test('each name that only Spark has leads to our code and to its original', () => {
  for (const name of COUNTERPARTS.keys()) assert.match(sourceView(name, false), /another name.*\.ts:\d+\n/s, name);
});

test('the link leads to the file that defines the name', () => {
  const core = 'https://github.com/apache/spark/blob/v4.1.2/core/src/main/scala/org/apache/spark';
  assert.equal(lastLine('HadoopRDD.map'), `Spark's RDD.map: ${core}/rdd/RDD.scala`);
  assert.equal(lastLine('reduceByKey'), `Spark's PairRDDFunctions.reduceByKey: ${core}/rdd/PairRDDFunctions.scala`);
  assert.equal(lastLine('sc.union'), `Spark's SparkContext.union: ${core}/SparkContext.scala`);
  assert.equal(lastLine('HashPartitioner'), `Spark's HashPartitioner: ${core}/Partitioner.scala`);
  assert.equal(lastLine('HadoopRDD.compute'), `Spark's HadoopRDD: ${core}/rdd/HadoopRDD.scala`);
  assert.match(lastLine('LongWritable'), /^Hadoop's LongWritable: .*release-3\.4\.2.*\/io\/LongWritable\.java$/);
  assert.equal(lastLine('CacheManager'), 'CacheManager no longer exists in the core of Spark 4.1.2.');
  for (const ours of ['RDD.why', 'sc.csvFile', 'hadoopInput']) assert.doesNotMatch(sourceView(ours, false), /github/);
});

test('.source shows the code that does the work of a method of Spark or Hadoop', () => {
  const shown = name => sourceView(name, false).match(/^[\w.]+(?=, src)/gm);
  assert.deepEqual(shown('LineRecordReader.next'), [
    'LineRecordReader.pull',
    'LineRecordReader.readChunk',
    'LineRecordReader.takeOwnLines',
  ]);
  assert.deepEqual(shown('DAGScheduler.submitStage'), [
    'DAGScheduler.submitReadyStages',
    'DAGScheduler.submitMissingTasks',
  ]);
  assert.deepEqual(shown('TaskSetManager'), ['TaskSet']);
});

test('.source says when the name is not ours, and shows ours where it is', () => {
  assert.match(sourceView('CacheManager', false), /^CacheManager has another name.*\n\nRDD\.getOrCompute, /s);
  assert.match(sourceView('RecordReader.close', false), /^RecordReader\.close, /);
});
