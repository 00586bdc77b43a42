// The first eight jobs of tsshell.ts, as the throw-away script that one would write: one core, all in memory.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

const { DATA, JOBS, RUNS } = process.env;

/** Folds the lines of a file. */
async function scan(file, zero, add) {
  let sum = zero;
  const lines = createInterface({ input: createReadStream(`${DATA}/${file}`) });
  lines.on('line', line => {
    sum = add(sum, line);
  });
  await once(lines, 'close');
  return sum;
}

const scanRows = (file, zero, add) => scan(file, zero, (sum, line) => add(sum, line.split(',')));
const addTo = (totals, key, amount) => totals.set(key, (totals.get(key) ?? 0) + amount);
const digest = totals => [...totals.values()].reduce((sum, total) => sum + (total % 997), 0);
const wordCount = file =>
  scan(file, new Map(), (counts, line) => line.split(' ').reduce((all, word) => addTo(all, word, 1), counts)).then(
    digest,
  );

const jobs = {
  count: () => scan('events.csv', 0, n => n + 1),
  grep: () => scan('events.csv', 0, (n, line) => n + line.includes('Firefox')),
  split: () => scanRows('events.csv', 0, (n, f) => n + f.length),
  wordcount: () => wordCount('words.txt'),
  'wordcount-zh': () => wordCount('words-zh.txt'),
  'sum-by-user': () => scanRows('events.csv', new Map(), (sums, f) => addTo(sums, f[1], Number(f[6]))).then(digest),
  sort: async () => {
    const pairs = await scanRows('events.csv', [], (all, f) => all.push([f[1], [f[0], f[4], Number(f[6])]]) && all);
    pairs.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
    return pairs.filter(([user], index) => user !== pairs[index - 1]?.[0]).length;
  },
  join: async () => {
    const plans = await scanRows('users.csv', new Map(), (all, [user, plan]) => all.set(user, plan));
    return scanRows('events.csv', 0, (sum, f) => sum + (Number(f[6]) % 997) + plans.get(f[1]).length);
  },
};

for (const name of JOBS.split(',').filter(name => name in jobs)) {
  for (let run = 0; run < Number(RUNS); run++) {
    const start = performance.now();
    const answer = await jobs[name]();
    console.log(`RESULT ${name} ${answer} ${(performance.now() - start) / 1000}`);
  }
}
