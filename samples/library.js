// tsshell as a library: an ordinary Node program that makes its own context.
// node samples/library.js [PATH]
import { fileURLToPath } from 'node:url';
import { SparkContext } from 'tsshell';

const path = process.argv[2] ?? fileURLToPath(new URL('data/poem.txt', import.meta.url));

const sc = new SparkContext({ master: 'local[2]' });
try {
  const lengths = sc.textFile(path).map(line => line.length);
  console.log(`${lengths.count()} lines, the longest of ${lengths.max()} characters`);
} finally {
  sc.stop();
}
