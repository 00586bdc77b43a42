// S3 on the Spark back end, where Hadoop's own connector talks to SeaweedFS. Its jars take 640 MB.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { after, test } from 'node:test';
import { SparkContext } from '../../src/index.ts';
import { HADOOP_VERSION, installJars } from '../cluster/maven.ts';
import { SMALL_SPARK } from '../cluster/spark-context.ts';
import { installSpark } from '../cluster/standalone.ts';
import { startSeaweed } from '../peers/seaweedfs.ts';

const jars = installJars(`hadoop-aws-${HADOOP_VERSION}`, [`org.apache.hadoop:hadoop-aws:${HADOOP_VERSION}`]);
Object.assign(process.env, { SPARK_HOME: installSpark(), SPARK_LOCAL_IP: '127.0.0.1' });
const store = await startSeaweed();
store.confine(process.env);
const conf = { ...SMALL_SPARK, ...store.conf, 'spark.driver.extraClassPath': `${jars}/*` };
const sc = new SparkContext({ master: 'local[2]', conf: { ...conf, 'spark.tsshell.backend': 'spark' } });
after(() => {
  sc.stop();
  return store.stop();
});
assert.ok('application' in sc.backend);
const OVERWRITE = { mode: 'overwrite' };

test('a save is read back and overwritten, and one that fails leaves the old output', async () => {
  const path = 's3a://bucket/saves/out';
  const failing = sc.range(0, 2, 1, 2).map(n => (n === 1 ? n.a.b : n));
  assert.throws(() => failing.saveAsJsonFile(path), /TypeError/);
  sc.range(0, 6, 1, 3).saveAsJsonFile(path);
  assert.throws(() => sc.range(1).saveAsJsonFile(path), { code: 'PATH_EXISTS' });
  sc.jsonFile(path)
    .map(n => 2 * n)
    .coalesce(1)
    .saveAsJsonFile(path, OVERWRITE);
  assert.throws(() => failing.saveAsJsonFile(path, OVERWRITE), /TypeError/);
  assert.deepEqual(sc.jsonFile(`${path}/part-*`).collect(), [0, 2, 4, 6, 8, 10]);
  assert.deepEqual(await store.keys('saves/'), ['saves/out/_SUCCESS', 'saves/out/part-00000.json']);
  assert.deepEqual(await store.openUploads(), []);
});

test('a folder replaces a file, and a file a folder', async () => {
  const path = 's3a://bucket/kinds/out';
  for (const [word, singleFile] of [
    ['a', true],
    ['b', false],
    ['c', true],
  ]) {
    sc.parallelize([word, word], 2).saveAsTextFile(path, { ...OVERWRITE, singleFile });
    assert.deepEqual(sc.textFile(path).collect(), [word, word]);
  }
  assert.deepEqual(await store.keys('kinds/'), ['kinds/out']);
});

test('a folder whose commit was cut off is not read until it is overwritten', async () => {
  const path = 's3a://bucket/cut/out';
  await store.request('PUT', '/bucket/cut/out/part-00000', 'half');
  await store.request('PUT', '/bucket/cut/out/_committing-elsewhere-1-a', '');
  assert.throws(() => sc.textFile(path).count(), /only some of its parts/);
  sc.parallelize(['whole'], 1).saveAsTextFile(path, OVERWRITE);
  assert.deepEqual(await store.keys('cut/'), ['cut/out/_SUCCESS', 'cut/out/part-00000']);
});

test('an object that is replaced after it was listed fails the job', async () => {
  await store.request('PUT', '/bucket/changing.txt', 'old\n');
  const lines = sc.textFile('s3a://bucket/changing.txt', 1);
  assert.deepEqual(lines.collect(), ['old']);
  assert.ok(lines.partitions[0].inputSplit.listed.version);
  await store.request('PUT', '/bucket/changing.txt', 'new\n');
  assert.throws(() => lines.collect(), { code: 'FILE_CHANGED' });
});

test('a save of a new single file gives way to one that has claimed it', async () => {
  const save = () => sc.range(1).saveAsTextFile('s3a://bucket/claims/out', { singleFile: true });
  const claim = `/bucket/claims/._temporary-0-1-a/claim-${createHash('md5').update('out').digest('hex')}`;
  await store.request('PUT', claim, '');
  assert.throws(save, /Another save is committing/);
  await store.request('DELETE', claim);
  save();
  assert.deepEqual(await store.keys('claims/'), ['claims/out']);
});
