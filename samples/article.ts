// The program that the tour takes apart: read lines, cut each into fields, count the rows.
// tsshell samples/article.ts [PATH]
const path = process.argv[2] ?? `${import.meta.dirname}/data/people.csv`;

const lines = sc.textFile(path);
const fields = lines.map(line => line.split(','));

// So far there are three RDDs, and no line has been read.
console.log(fields.toDebugString());
console.log(fields.count());
