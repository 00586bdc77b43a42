import { after } from 'node:test';
import { SparkContext } from '../../src/index.ts';
import { type Standalone, startStandalone } from './standalone.ts';

/** The tests are short, so a JVM should start quickly and stay small. */
const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
export const SMALL_SPARK = {
  'spark.driver.memory': '600m',
  'spark.executor.memory': '600m',
  'spark.driver.extraJavaOptions': QUICK_JVM,
  'spark.executor.extraJavaOptions': QUICK_JVM,
  'spark.ui.enabled': false,
  'spark.locality.wait': '200ms',
};

/** A context on a new standalone cluster, once both executors have run a task. All is stopped after the file. */
export async function contextOnCluster(conf = {}): Promise<{ sc: SparkContext; cluster: Standalone }> {
  const cluster = await startStandalone();
  Object.assign(process.env, cluster.variables);
  const sc = new SparkContext({ master: cluster.master, conf: { ...SMALL_SPARK, ...conf } });
  after(() => {
    sc.stop();
    return cluster.stop();
  });
  const executorsSeen = new Set();
  while (executorsSeen.size < 2) {
    for (const pid of sc.runJob(sc.range(0, 2, 1, 2), () => process.ppid)) executorsSeen.add(pid);
  }
  return { sc, cluster };
}
