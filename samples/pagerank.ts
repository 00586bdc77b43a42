// PageRank, on lines of the form "FROM TO". Pages that link to nothing pass no rank on.
// tsshell samples/pagerank.ts [PATH] [ROUNDS]
const path = process.argv[2] ?? `${import.meta.dirname}/data/links.txt`;
const rounds = Number(process.argv[3] ?? 10);

const DAMPING = 0.85;

/** A page divides its rank among its targets. It gives itself 0, to stay in the result if nothing links to it. */
function* shares(page: string, targets: string[], rank: number): Iterable<[string, number]> {
  yield [page, 0];
  for (const target of targets) yield [target, rank / targets.length];
}

// Every round needs the links. They are grouped once, and then come from the cache.
const links = sc
  .textFile(path)
  .map(line => line.trim().split(/\s+/))
  .flatMap(([from, to]) => (to ? [[from, to]] : []))
  .distinct()
  .groupByKey()
  .cache();

let ranks = links.mapValues(() => 1);
for (let round = 0; round < rounds; round++) {
  // The ranks are partitioned as the links are, so the join needs no shuffle. Only the shares move.
  ranks = links
    .join(ranks)
    .flatMap(([page, [targets, rank]]) => shares(page, targets, rank))
    .reduceByKey((a, b) => a + b, links.getNumPartitions())
    .mapValues(received => 1 - DAMPING + DAMPING * received);
}

// The loop only built a lineage. All its rounds run here, as the stages of one job.
const best = ranks.map(([page, rank]) => [rank, page]).top(10);
for (const [rank, page] of best) console.log(`${rank.toFixed(3)} ${page}`);
