// Installs the tarball in real projects, and runs the same program in each way that users run theirs.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { packageFile } from '../../src/base/installation.ts';
import { installSpark } from '../cluster/standalone.ts';
import { installed } from './programs.ts';
import { expectedResults, PACKAGES, sources } from './project-files.ts';

/** Vitest keeps its modules differently before and after version 4, so each project has one of the two. */
const WITH_NPM = {
  ...PACKAGES,
  jest: '30',
  'ts-jest': '29',
  vitest: '3',
  tsx: '4',
  typescript: '~6.0',
  pnpm: '9',
  '@types/luxon': '3',
  '@types/node': '20',
};
const WITH_PNPM = { ...PACKAGES, vitest: '4', vite: '7' };

const TSCONFIG = {
  compilerOptions: {
    module: 'nodenext',
    target: 'es2022',
    noCheck: true,
    isolatedModules: true,
    rootDir: 'src',
    outDir: 'out',
  },
  exclude: ['**/*.test.ts'],
};
/** Jest needs CommonJS, also for `import()`. */
const JEST_CONFIG = {
  transform: { '\\.ts$': ['ts-jest', { diagnostics: false, tsconfig: { module: 'commonjs', esModuleInterop: true } }] },
  moduleNameMapper: { '^(\\./(helpers|tools|pipeline))\\.js$': '$1' },
};

const folders = {};
const bin = (project, name) => join(folders[project], 'node_modules', '.bin', name);

function run(program, args, cwd, env = {}) {
  const options = { cwd, encoding: 'utf8', env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env } };
  const { status, stdout, stderr } = spawnSync(program, args, options);
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/** The packages are installed once and kept in the cache. Only tsshell is installed again for each run. */
function project(name, dependencies, install, tarball) {
  const hash = createHash('sha1').update(JSON.stringify(dependencies)).digest('hex').slice(0, 8);
  const folder = installed(`project-${name}-${hash}`, folder => write(folder, { 'package.json': { dependencies } }));
  write(folder, { 'package.json': { private: true, dependencies } });
  run(install[0], [...install.slice(1), tarball], folder);
  for (const type of ['module', 'commonjs']) {
    rmSync(join(folder, type), { recursive: true, force: true });
    write(join(folder, type), {
      ...sources(type === 'module'),
      'package.json': { type, jest: JEST_CONFIG },
      'tsconfig.json': TSCONFIG,
    });
  }
  return folder;
}

before(() => {
  const destination = installed('project-tarball', folder => mkdirSync(folder, { recursive: true }));
  const args = ['pack', '--silent', '--ignore-scripts', '--pack-destination', destination];
  const tarball = join(
    destination,
    execFileSync('npm', args, { cwd: packageFile(), encoding: 'utf8' }).trim().split('\n').at(-1),
  );
  folders.npm = project('npm', WITH_NPM, ['npm', 'install', '--no-audit', '--prefer-offline'], tarball);
  folders.pnpm = project('pnpm', WITH_PNPM, [bin('npm', 'pnpm'), 'add', '--prefer-offline'], tarball);
  for (const type of ['module', 'commonjs']) run(bin('npm', 'tsc'), [], join(folders.npm, type));
});

const SPARK = () => ({ SPARK_HOME: installSpark(), SPARK_LOCAL_IP: '127.0.0.1', BACKEND: 'spark' });

for (const [name, manager, type, [program, ...args], environment] of [
  ['tsshell', 'npm', 'module', ['tsshell', 'src/main.ts']],
  ['tsshell with CommonJS', 'npm', 'commonjs', ['tsshell', 'src/main.ts']],
  ['node with ES modules', 'npm', 'module', ['node', 'out/main.js']],
  ['node with CommonJS', 'npm', 'commonjs', ['node', 'out/main.js']],
  ['tsx with ES modules', 'npm', 'module', ['tsx', 'src/main.ts']],
  ['tsx with CommonJS', 'npm', 'commonjs', ['tsx', 'src/main.ts']],
  ['Vitest 3', 'npm', 'module', ['vitest', 'run']],
  ['Jest', 'npm', 'commonjs', ['jest']],
  ['tsshell with pnpm', 'pnpm', 'module', ['tsshell', 'src/main.ts']],
  ['Vitest 4 with pnpm', 'pnpm', 'module', ['vitest', 'run']],
  ['the Spark back end with pnpm', 'pnpm', 'module', ['tsshell', 'src/main.ts'], SPARK],
]) {
  test(`imports work under ${name}`, () => {
    const cwd = join(folders[manager], type);
    for (const file of ['results.json', 'starts.log']) rmSync(join(cwd, file), { force: true });
    const output = run(program === 'node' ? process.execPath : bin(manager, program), args, cwd, environment?.());
    const { entry, imported, refusal, instance } = JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8'));
    const expected = expectedResults(type === 'module');
    const wrong = results =>
      Object.entries(expected)
        .filter(([name, value]) => !isDeepStrictEqual(results[name], value))
        .map(([name]) => [name, results[name]]);
    assert.deepEqual(
      { entry: wrong(entry), imported: wrong(imported), instance },
      { entry: [], imported: [], instance: true },
    );
    assert.match(refusal.error, /uses "stuck", which cannot be sent .* "calls"/);
    assert.equal(readFileSync(join(cwd, 'starts.log'), 'utf8'), 'started\n');
    assert.doesNotMatch(output, /plain objects/);
  });
}

for (const [runner, type, args, mocker, imports] of [
  ['vitest', 'module', ['run'], 'vi', "import { expect, test, vi } from 'vitest';"],
  ['jest', 'commonjs', [], 'jest', ''],
]) {
  test(`a mock of ${runner} reaches the tasks or is refused`, () => {
    const cwd = join(folders.npm, `mocks-${runner}`);
    write(cwd, {
      'package.json': { type, jest: JEST_CONFIG },
      'tsconfig.json': TSCONFIG,
      'src/helpers.ts': 'export const rate = () => 1;',
      'src/tools.ts': 'export const fee = () => 1;',
      'src/pipeline.ts': `import { rate } from './helpers.js'; import { fee } from './tools.js';
        export const withRate = () => rate(); export const withFee = () => fee();`,
      'src/mocks.test.ts': `${imports}
        import { SparkContext } from 'tsshell';
        import { withFee, withRate } from './pipeline.js';
        ${mocker}.mock('./helpers.js');
        ${mocker}.mock('./tools.js', () => ({ fee: () => 42 }));
        test('mocks', () => {
          const sc = new SparkContext({ master: 'local[1]' });
          expect(sc.range(1).map(withFee).first()).toBe(42);
          expect(() => sc.range(1).map(withRate).first()).toThrow('"rate", which is a mock');
          sc.stop();
        }, 300_000);`,
    });
    assert.match(run(bin('npm', runner), args, cwd, { NO_COLOR: '1' }), /Tests:? +1 passed/);
  });
}

test('the example in docs/projects.md compiles, runs and passes its test', () => {
  const page = readFileSync(packageFile('docs', 'projects.md'), 'utf8');
  const files = Array.from(page.matchAll(/^```typescript\n\/\/ (\S+)\n(.*?)^```/gms), ([, path, code]) => [path, code]);
  const cwd = join(folders.npm, 'manual');
  rmSync(cwd, { recursive: true, force: true });
  write(cwd, {
    ...Object.fromEntries(files),
    'package.json': { type: 'module' },
    'orders.csv': 'day,amount\n2026-02-01,5\n',
  });
  const strict = ['--strict', '--exactOptionalPropertyTypes', '--noEmit', '--module', 'nodenext', '--ignoreConfig'];
  run(bin('npm', 'tsc'), [...strict, 'src/report.ts'], cwd);
  assert.equal(
    run(bin('npm', 'tsx'), ['src/report.ts', 'orders.csv'], cwd, { NO_COLOR: '1' }),
    "[ [ '2026-02', 5 ] ]\n",
  );
  assert.match(run(bin('npm', 'vitest'), ['run', '--testTimeout=60000'], cwd, { NO_COLOR: '1' }), /Tests +1 passed/);
});
