// The five commonest words of a text.
// tsshell samples/word-count.ts [PATH]
const path = process.argv[2] ?? `${import.meta.dirname}/data/poem.txt`;

const counts = sc
  .textFile(path)
  .flatMap(line => line.toLowerCase().match(/\p{L}+/gu) ?? [])
  .map(word => [word, 1])
  // Each task adds up its own words first, so the shuffle carries a word once for each partition.
  .reduceByKey((a, b) => a + b);

// By count, and then by word, so that ties come out the same on every run.
const commonest = counts.map(([word, count]) => [-count, word]).takeOrdered(5);
for (const [negated, word] of commonest) console.log(`${-negated} ${word}`);
