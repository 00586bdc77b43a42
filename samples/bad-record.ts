// One line spoils a total. why() finds it, without a search through the file by hand.
// tsshell samples/bad-record.ts [PATH]
const path = process.argv[2] ?? `${import.meta.dirname}/data/orders.txt`;

const amounts = sc
  .textFile(path)
  .map(line => line.split(';'))
  .map(([, , quantity, price]) => Number(quantity) * Number(price));

console.log(`Total: ${amounts.sum()}`);

// It follows the elements that match back through the lineage, to the lines from which they came.
for (const { line, text } of amounts.why(Number.isNaN)) console.log(`Line ${line} is to blame: ${text}`);

console.log(`Total of the rest: ${amounts.filter(Number.isFinite).sum()}`);
