import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { TaskContext } from '../../src/index.ts';
import { temporaryFolder, testContext, withWarnings } from '../support/context.ts';
import { folderWith } from '../support/input.ts';
import { assertSavedPage } from '../support/saved-page.ts';
import { startHdfs } from './hdfs.ts';
import { contextOnCluster } from './spark-context.ts';

const hdfs = await startHdfs();
process.env.HADOOP_CONF_DIR = hdfs.confDir;
const local = testContext();
// The context on Spark has these only from Spark's own files.
delete process.env.HADOOP_CONF_DIR;
process.env.SPARK_CONF_DIR = folderWith({
  'spark-env.sh': `export HADOOP_CONF_DIR=${hdfs.confDir}\n`,
  'spark-defaults.conf':
    'spark.speculation true\nspark.speculation.quantile 0.5\nspark.speculation.efficiency.enabled false\n',
});
// As on separate machines, an executor cannot read the shuffle files that a dead one left behind.
const { sc, cluster } = await contextOnCluster({ 'spark.shuffle.readHostLocalDisk': false });
after(() => hdfs.stop());

const hours = temporaryFolder();
for (const hour of ['2019051119', '2019051120', '201905112030']) {
  const lines = Array.from({ length: 12_000 }, (_, n) => `${hour} word${n % 97} word${(n * n) % 1009}\n`);
  writeFileSync(join(hours, hour), lines.join(''));
}
hdfs.dfs('-put', hours, '/logs');
const sleep = milliseconds => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
const GLOB = `${hdfs.url}/logs/2019051120*`;

const countWords = lines =>
  lines
    .flatMap(line => line.split(' '))
    .map(word => [word, 1])
    .reduceByKey((a, b) => a + b);
const expected = countWords(local.textFile(GLOB)).collectAsMap();

test('word count over a glob gives the same splits and answer on the cluster as locally', () => {
  assert.equal(expected.get('2019051120'), 12_000);
  assert.deepEqual(sc.textFile(GLOB).splits(), local.textFile(GLOB).splits());
  assert.deepEqual(countWords(sc.textFile(GLOB)).collectAsMap(), expected);
});

test('a saved page leads from a result to its lines in HDFS, from a trace on Spark and from a local one', () => {
  const path = `${hdfs.url}/traced`;
  local.parallelize(['to be', 'or not', 'to see'], 2).saveAsTextFile(path);
  for (const context of [sc, local]) {
    assertSavedPage(context.textFile(path), 'to', [`${path}/part-00000: to be`, `${path}/part-00001: to see`]);
  }
});

test('a path without a scheme is in the default file system, and a missing one is named', () => {
  assert.equal(sc.textFile('/logs/2019051119').count(), 12_000);
  assert.throws(() => sc.textFile('/logs/nothing').count(), { code: 'PATH_NOT_FOUND' });
});

test('saves and checkpoints go to HDFS', () => {
  sc.setCheckpointDir(`${hdfs.url}/checkpoints`);
  const counts = countWords(sc.textFile(GLOB)).coalesce(2);
  counts.checkpoint();
  counts.count();
  assert.ok(counts.isCheckpointed());
  counts.saveAsTextFile(`${hdfs.url}/counts`, 'gzip');
  const saved = local.textFile(`${hdfs.url}/counts`).map(line => JSON.parse(line));
  assert.deepEqual(saved.collectAsMap(), expected);
  assert.throws(() => counts.saveAsTextFile(`${hdfs.url}/counts`), /exists/);
});

for (const [winner, name] of ['the first attempt', 'its copy'].entries()) {
  test(`under speculation, saved output and accumulators are right when ${name} wins`, () => {
    assert.equal(sc.getConf().get('spark.speculation'), 'true');
    const [seen, winners, markers] = [sc.longAccumulator(), sc.collectionAccumulator(), temporaryFolder()];
    // Both attempts at partition 1 get half way. Then one goes on, and the other stays until Spark kills it.
    const race = function* (elements) {
      const task = TaskContext.get();
      const marker = attempt => join(markers, `${task.stageId()}-${attempt}`);
      const all = [...elements];
      seen.add(all.length);
      yield* all.splice(0, all.length / 2);
      if (task.partitionId() === 1) {
        writeFileSync(marker(task.attemptNumber()), '');
        while (task.attemptNumber() !== winner || !existsSync(marker(1 - winner))) sleep(20);
        winners.add(task.attemptNumber());
      }
      yield* all;
    };
    const killed = [];
    sc.addSparkListener({
      onTaskEnd: ({ reason, taskInfo }) =>
        reason === 'TaskKilled' && taskInfo.partitionId === 1 && killed.push(taskInfo.attemptNumber),
    });
    const target = `/raced-${winner}/out`;
    sc.range(0, 1000, 1, 2).mapPartitions(race).repartition(2).mapPartitions(race).saveAsTextFile(target);
    assert.deepEqual([seen.value, winners.value], [2000, [winner, winner]]);
    assert.deepEqual(local.textFile(target).map(Number).takeOrdered(2000), [...Array(1000).keys()]);
    assert.deepEqual(killed, [1 - winner, 1 - winner]);
  });
}

test('the answer is the same when a worker is killed in mid-job, with its shuffle files and cache', () => {
  const marker = join(temporaryFolder(), 'killed');
  const [victim] = cluster.workerPids;
  const counts = countWords(sc.textFile(GLOB).cache()).mapPartitions(pairs => {
    if (TaskContext.get().partitionId() === 1 && !existsSync(marker)) {
      writeFileSync(marker, '');
      process.kill(-victim, 'SIGKILL');
    }
    return pairs;
  });
  const { value, warnings } = withWarnings(() => counts.collectAsMap());
  assert.deepEqual(value, expected);
  assert.match(warnings.join(), /Lost executor/);
  const mapStages = sc.history.jobs.at(-1).stages.filter(({ shuffleId }) => shuffleId !== undefined);
  assert.ok(mapStages.length > 1, 'the lost map output was computed again');
});

test('a file that is replaced after it was listed fails the job, and one that has grown is read up to its length', () => {
  const path = `${hdfs.url}/changing.txt`;
  const save = word => local.parallelize([word], 1).saveAsTextFile(path, { singleFile: true, mode: 'overwrite' });
  save('old');
  const lines = sc.textFile(path, 1);
  lines.getNumPartitions();
  hdfs.dfs('-appendToFile', join(hours, '2019051119'), '/changing.txt');
  assert.deepEqual(withWarnings(() => lines.collect()).value, ['old']);
  save('longer');
  assert.throws(() => lines.collect(), { code: 'FILE_CHANGED' });
});

test('an overwrite keeps the access control list, with Spark and without', () => {
  const save = context =>
    context.range(1).saveAsTextFile(`${hdfs.url}/listed.txt`, { singleFile: true, mode: 'overwrite' });
  save(local);
  hdfs.dfs('-setfacl', '--set', 'user::rw-,user:ada:r--,group::---,other::---', '/listed.txt');
  for (const context of [local, sc]) {
    save(context);
    assert.match(hdfs.dfs('-getfacl', '/listed.txt'), /user::rw-\nuser:ada:r--\ngroup::---\nmask::r--\nother::---/);
  }
});
