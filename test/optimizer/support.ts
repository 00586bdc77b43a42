import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder, testContext } from '../support/context.ts';

process.env.TSSHELL_STRICT_OPTIMIZER = '1';

/** A context that optimizes stages of any size, and some ways to see what the optimizer did. */
export function optimizingContext(backend = 'local') {
  const sc = testContext({ 'spark.tsshell.optimize.minBytes': '0', 'spark.tsshell.backend': backend }, 'local[1]');
  const folder = temporaryFolder();
  let [compiled, fallback] = [0, 0];
  sc.addSparkListener({
    onTaskEnd({ taskMetrics }) {
      compiled += taskMetrics.compiledRecords;
      fallback += taskMetrics.fallbackRecords;
    },
  });
  return {
    sc,
    folder,
    fileOf(name, text) {
      writeFileSync(join(folder, name), text);
      return join(folder, name);
    },
    /**
     * The records since the last call, as `[compiled, fallback]`. The first line of each chunk of a file always falls
     * back, and so does a last line that the reader decodes by itself.
     */
    records() {
      const counts = [compiled, fallback];
      [compiled, fallback] = [0, 0];
      return counts;
    },
  };
}

/** What `explain()` says about the optimizer. */
export function said(rdd) {
  const { stages } = rdd.explain().toJSON();
  return stages.flatMap(stage => stage.optimizer).join(' ');
}
