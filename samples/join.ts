// Joins a CSV file of people with their events, in JSON Lines, to count the events of each city.
// tsshell samples/join.ts
const data = `${import.meta.dirname}/data`;

const cities = sc.csvFile(`${data}/people.csv`).map(({ name, city }) => [name.toLowerCase(), city]);
const actions = sc.jsonFile<{ user: string; action: string }>(`${data}/events.jsonl`).map(e => [e.user, e.action]);

// A join shuffles both sides by key. It gives [user, [city, action]] for each match.
const eventsByCity = cities
  .join(actions)
  .map(([, [city]]) => [city, 1])
  .reduceByKey((a, b) => a + b);
for (const [city, count] of eventsByCity.sortByKey().collect()) console.log(`${city} ${count}`);

// An outer join also keeps those who have no match, with null for the other side.
const idle = cities.leftOuterJoin(actions).filter(([, [, action]]) => action === null);
console.log(`No events: ${idle.keys().collect().sort().join(', ')}`);
