// The busiest pages of a web log, its share of server errors, and each user's sessions.
// tsshell samples/log-analysis.ts [PATH]
const path = process.argv[2] ?? `${import.meta.dirname}/data/access.log`;

/** A longer pause ends a session. */
const PAUSE_MILLISECONDS = 30 * 60 * 1000;

function parse(line: string) {
  const [time, user, , page, status] = line.split(' ');
  return { time: Date.parse(time), user, page, status: Number(status) };
}

/** The number of requests in each session. The times may come in any order. */
function sessionSizes(times: number[]): number[] {
  const sizes: number[] = [];
  let previous = -Infinity;
  for (const time of times.toSorted((a, b) => a - b)) {
    if (time - previous > PAUSE_MILLISECONDS) sizes.push(0);
    sizes[sizes.length - 1]++;
    previous = time;
  }
  return sizes;
}

// Four jobs use the requests. With the cache, the log is read and parsed once.
const requests = sc.textFile(path).map(parse).cache();

console.log('Top pages');
const hits = requests.map(({ page }) => [page, 1]).reduceByKey((a, b) => a + b);
for (const [count, page] of hits.map(([page, count]) => [count, page]).top(3)) console.log(`  ${count} ${page}`);

console.log(`Server errors: ${requests.filter(({ status }) => status >= 500).count()} of ${requests.count()}`);

console.log('Requests in each session');
// Only the two fields that are needed go through the shuffle.
const sessions = requests
  .map(({ user, time }) => [user, time])
  .groupByKey()
  .mapValues(sessionSizes);
for (const [user, sizes] of sessions.sortByKey().collect()) console.log(`  ${user}: ${sizes.join(', ')}`);
