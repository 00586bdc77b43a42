// What a long-lived prompt costs: a trivial job, and one job before and after 48 others of different shapes.
const lines = sc.textFile(`${process.env.DATA}/events.csv`);
const seconds = job => {
  const start = performance.now();
  job();
  return (performance.now() - start) / 1000;
};
const best = job => Math.min(seconds(job), seconds(job), seconds(job));
const sumByPage = () =>
  lines
    .map(line => line.split(','))
    .filter(f => f[5] !== '500')
    .map(f => [f[4], Number(f[6])])
    .reduceByKey((a, b) => a + b)
    .count();

const first = best(sumByPage);
const keys = ['n % 999', 'String(n % 999)', '[n % 9, n % 7]', 'n % 999 / 8'];
const values = ['n', '({ n })', '[n, "x"]'];
const endings = ['reduceByKey(a => a)', 'groupByKey()', 'sortByKey()', 'flatMap(pair => pair).distinct()'];
for (const key of keys) {
  for (const value of values) {
    for (const ending of endings) {
      new Function(`sc.range(100000).filter(n => n % 11).map(n => [${key}, ${value}]).${ending}.count()`)();
    }
  }
}
const fiftieth = best(sumByPage);
const trivial = Array.from({ length: 101 }, () =>
  seconds(() =>
    sc
      .parallelize([1, 2, 3])
      .map(n => n + 1)
      .count(),
  ),
);
console.log(JSON.stringify({ first, fiftieth, trivial: trivial.sort((a, b) => a - b)[50] }));
