// The files of a user's project, for projects.peer.ts. One program holds every case, so each runner starts only once.

export const PACKAGES = {
  ajv: '8',
  cheerio: '1.1',
  'date-fns': '4',
  dayjs: '1',
  'decimal.js': '10',
  lodash: '4',
  'lodash-es': '4',
  luxon: '3',
  marked: '15',
  nanoid: '5',
  papaparse: '5',
  pg: '8',
  ramda: '0.30',
  semver: '7',
  'ua-parser-js': '1',
  uuid: '11',
  validator: '13',
  yaml: '2',
  zod: '4',
};

const IMPORTS = `
import { basename } from 'node:path';
import * as os from 'node:os';
import Ajv from 'ajv';
import * as cheerio from 'cheerio';
import { addDays, format } from 'date-fns';
import Decimal from 'decimal.js';
import _ from 'lodash';
import { DateTime } from 'luxon';
import { marked } from 'marked';
import Papa from 'papaparse';
import pg from 'pg';
import * as R from 'ramda';
import semver from 'semver';
import UAParser from 'ua-parser-js';
import { v5 } from 'uuid';
import validator from 'validator';
import YAML from 'yaml';
import { z } from 'zod';
import { Money, NONE, Priced, Row, dayjs, price, runId, setFactor, lookUp, schemas, settings, slug } from './helpers.js';
import * as helpers from './helpers.js';
import tools from './tools.js';
`;

/** Jest cannot load these packages, which are ES modules only. */
const ESM_IMPORTS = `import { camelCase } from 'lodash-es';\nimport { customAlphabet } from 'nanoid';\n`;
const ESM_CASES = {
  'lodash-es': [`map(() => camelCase('a b'))`, 'aB'],
  nanoid: [`map(() => customAlphabet('x', 3)())`, 'xxx'],
};

/** By name: the steps that follow `sc.range(1, 2)`, and the element that they give. */
const CASES = {
  'node:path': [`map(() => basename('/a/b.txt'))`, 'b.txt'],
  'node:os': [`map(() => os.EOL)`, '\n'],
  ajv: [`map(n => new Ajv().compile({ type: 'string' })(n))`, false],
  cheerio: [`map(() => cheerio.load('<p>a <b>b</b></p>')('b').text())`, 'b'],
  'date-fns': [`map(n => format(addDays(new Date(2020, 1, 28), n), 'd MMM'))`, '29 Feb'],
  'dayjs with a plug-in': [`map(() => dayjs.utc(0).format())`, '1970-01-01T00:00:00Z'],
  'decimal.js': [`map(() => new Decimal('0.1').plus('0.2').toString())`, '0.3'],
  lodash: [`map(() => _.chunk([1, 2, 3], 2))`, [[1, 2], [3]]],
  luxon: [`map(n => DateTime.fromISO('2020-02-28').plus({ days: n }).toISODate())`, '2020-02-29'],
  marked: [`map(() => marked.parse('*a*'))`, '<p><em>a</em></p>\n'],
  papaparse: [`map(() => Papa.parse('a,"b,c"').data)`, [['a', 'b,c']]],
  pg: [`map(() => new pg.Client().escapeIdentifier('a"b'))`, '"a""b"'],
  ramda: [`map(n => R.pipe(R.add(1), R.multiply(3))(n))`, 6],
  semver: [`map(() => semver.satisfies('1.2.3', '^1'))`, true],
  'ua-parser-js': [`map(() => new UAParser('Mozilla/5.0 Gecko/20100101 Firefox/99.0').getBrowser().name)`, 'Firefox'],
  uuid: [`map(() => v5('www.example.com', v5.DNS))`, '2ed6657d-e927-568b-95e1-2665a8aea6a2'],
  validator: [`map(() => validator.isEmail('a@example.com'))`, true],
  yaml: [`map(() => YAML.parse('a: [1]'))`, { a: [1] }],
  zod: [`map(n => z.string().safeParse(n).error.issues[0].message)`, 'Invalid input: expected string, received number'],
  'an exported schema': [`map(n => Row.parse({ id: String(n) }))`, { id: 1 }],
  'a schema in an exported object': [
    `map(n => [schemas.id.parse(String(n)), schemas.id.safeParse('x').success])`,
    [1, false],
  ],
  'a schema as an argument': [`map((schema => n => schema.parse({ id: n }))(Row))`, { id: 1 }],
  'a helper with a cache': [`map(n => slug('A ' + n))`, 'a-1'],
  'a helper given by itself': [`map(String).map(slug)`, '1'],
  'a helper chosen by name': [`map(() => helpers[['sl', 'ug'].join('')]('B c'))`, 'b-c'],
  'a helper in a default export': [`map(() => tools.next() > 0)`, true],
  'an exported symbol': [`map(() => lookUp() === NONE)`, true],
  'settings that the program has changed': [`map(() => settings.rate)`, 2],
  'a variable that the program has changed': [`map(n => [price(n), Priced.parse({ n }).n])`, [14, 7]],
  'a random constant': [`map((id => () => runId() === id)(runId()))`, true],
  'a class with private fields': [`map(n => new Money(n).doubled())`, 2],
  'instances through a shuffle': [
    `map(n => DateTime.utc(2020, n)).repartition(2).map(d => d.toFormat('d LLL y'))`,
    '1 Jan 2020',
  ],
  'a captured instance': [`map((start => n => start.plus({ days: n }).day)(DateTime.utc(2020)))`, 2],
  'globals of Node': [
    `map(() => [typeof console.log, typeof process.pid, crypto.randomUUID().length, new URL('http://a/b').pathname])`,
    ['function', 'number', 36, '/b'],
  ],
  'objects as keys': [`flatMap(n => [{ n }, { n }]).distinct()`, { n: 1 }],
  'import() of a package': [`map(async n => (await import('zod')).z.number().parse(n))`, 1],
  'import() of a file': [`map(async () => (await import('./helpers.js')).slug('C d'))`, 'c-d'],
};

const HELPERS = `
import dayjs from 'dayjs';
import utc from 'dayjs/plugin/utc.js';
import { z } from 'zod';

dayjs.extend(utc);
export { dayjs };
export const Row = z.object({ id: z.coerce.number() });
export const schemas = { id: z.coerce.number() };
export const settings = { rate: 1 };
let factor = 1;
const id = Math.random();
export const setFactor = (n: number) => { factor = n; };
export const price = (n: number) => n * factor * settings.rate;
export const runId = () => id;
export const Priced = z.object({ n: z.number().transform(n => n * factor) });
export const NONE = Symbol('none');
export const lookUp = () => NONE;

let cache: Map<string, string> | undefined;
export function slug(text: string): string {
  cache ??= new Map();
  if (!cache.has(text)) cache.set(text, text.toLowerCase().replace(' ', '-'));
  return cache.get(text) as string;
}

export class Money {
  #cents: number;
  constructor(cents: number) { this.#cents = cents; }
  doubled(): number { return 2 * this.#cents; }
}
`;

const casesFor = hasEsm => ({ ...CASES, ...(hasEsm ? ESM_CASES : {}) });

/** A function that makes the RDD of every case. An error becomes the case's result, so that one run shows all failures. */
function casesSource(hasEsm) {
  const jobs = Object.entries(casesFor(hasEsm)).map(
    ([name, [steps]]) => `${JSON.stringify(name)}: attempt(() => sc.range(1, 2, 1, 1).${steps}),`,
  );
  return `${IMPORTS}${hasEsm ? ESM_IMPORTS : ''}
function attempt(job) {
  try { return job(); } catch (error) { return { error: error.message }; }
}
export function makeCases(sc) {
  settings.rate = 2;
  setFactor(7);
  return {\n${jobs.join('\n')}\n};
}`;
}

/** The program writes its results to `results.json`. It adds a line to `starts.log` whenever it is loaded. */
function program(hasEsm, start) {
  return `import { appendFileSync, writeFileSync } from 'node:fs';
import { SparkContext } from 'tsshell';
import { makeCases as makeImportedCases } from './pipeline.js';
${casesSource(hasEsm)}

appendFileSync('starts.log', 'started\\n');

let calls = 0;
export const stuck = () => ++calls;

async function main() {
  await null;
  const sc = new SparkContext({ master: 'local[1]', conf: { 'spark.tsshell.backend': process.env.BACKEND ?? 'local' } });
  const refusal = attempt(() => sc.range(1).map(() => stuck()));
  const dates = sc.range(1).map(n => [DateTime.utc(n)]);
  // All are made before the first job, so that Spark is sent the packages only once.
  const [entry, imported] = [makeCases(sc), makeImportedCases(sc)].map(cases =>
    Object.fromEntries(Object.entries(cases).map(([name, rdd]) => [name, rdd.error ? rdd : attempt(() => rdd.collect()[0])])),
  );
  const results = { entry, imported, refusal, instance: attempt(() => dates.first()[0] instanceof DateTime) };
  writeFileSync('results.json', JSON.stringify(results));
  sc.stop();
}
${start}`;
}

/** The sources of a project, by path. `hasEsm` says whether its runners can load packages that are ES modules only. */
export function sources(hasEsm) {
  return {
    'src/helpers.ts': HELPERS,
    'src/tools.ts': 'let count = 0;\nexport default { next: () => ++count };\n',
    'src/pipeline.ts': casesSource(hasEsm),
    'src/main.ts': program(hasEsm, 'main();'),
    'src/main.test.ts': program(
      hasEsm,
      `${hasEsm ? "import { test } from 'vitest';" : ''}\ntest('all', main, 300_000);`,
    ),
  };
}

export function expectedResults(hasEsm) {
  return Object.fromEntries(Object.entries(casesFor(hasEsm)).map(([name, [, result]]) => [name, result]));
}
