// Bundles src/ into dist/. One bundle serves the command, the library and the executors, so a program that
// imports "tsshell" gets the very classes that the shell or the executor around it uses.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, relative } from 'node:path';
import { build } from 'esbuild';
import wabt from 'wabt';
import { buildBrowserWorker } from './build/browser-worker.js';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  // Large, or bound to files of their own. Others stay out of the bundle by way of `loadLibrary`.
  external: ['esbuild', 'tsx', 'typescript'],
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: '"use strict";const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  logLevel: 'warning',
};

// A thread is a bundle of its own, and so is a library that comes only as ES modules.
const threads = readdirSync('src', { recursive: true })
  .filter(file => /\.(thread|library)\.ts$/.test(file))
  .map(file => ({ in: join('src', file), out: basename(file, '.ts') }));

/** An executor needs none of these. Each is bundled as CommonJS behind getters, so that it is set up on first use. */
const onFirstUse = {
  name: 'on-first-use',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(acorn|acorn-walk|commander|eslint-scope)$/ }, ({ path, kind, importer }) =>
      kind === 'import-statement' && !/node_modules|\.library\.ts$/.test(relative('.', importer))
        ? { path, namespace: 'lazy' }
        : undefined,
    );
    onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => {
      const names = Object.keys(createRequire(import.meta.url)(path));
      const getters = names.map(name => `get ${name}() { return require('${path}').${name}; }`);
      return { contents: `module.exports = { ${getters} };`, resolveDir: '.' };
    });
  },
};
const engine = await build({
  ...common,
  plugins: [onFirstUse],
  metafile: true,
  // The package has src/ too, so the maps need no copy of it.
  sourcemap: true,
  sourcesContent: false,
  entryPoints: [
    { in: 'src/bundle.ts', out: 'tsshell' },
    { in: 'src/backends/local/start-relay.ts', out: 'start-relay' },
    ...threads,
  ],
  alias: {
    // We tell chalk when to use colour. Its own look at the terminal would slow the start of every process.
    '#supports-color': './node_modules/chalk/source/vendor/supports-color/browser.js',
    '@smithy/credential-provider-imds': './src/io/s3/no-instance-metadata.ts',
  },
});

// esbuild leaves comments and regular expressions as they are, but ASCII is read much faster.
const escapeUnit = unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
// Every process reads the whole bundle, so the doc comments of members go. Their lines stay, for the source map.
const withoutDocs = text => text.replace(/^ +\/\*\*[\s\S]*?\*\//gm, comment => comment.replace(/.+/g, ''));
const ascii = withoutDocs(readFileSync('dist/tsshell.cjs', 'utf8')).replace(/[\u0080-\uffff]/g, escapeUnit);
// `boot.ts` runs the bundle as a script and needs a function from it. Wrapping the text there would copy megabytes at
// every start. Under `require`, where `this` is not the global object, the function is called at once.
const parameters = 'module, require, __filename';
const wrapper = `(define => (this === globalThis ? define : define(${parameters})))((function (${parameters}) {`;
// `URL` is a common name for an address, and a declaration at the prompt replaces the global.
const ownGlobals = 'const { URL } = globalThis;';
const code =
  wrapper + ascii.replace('"use strict";', `$&${ownGlobals}`).replace(/^(?=\/\/# sourceMappingURL=tsshell)/m, '}));\n');
writeFileSync('dist/tsshell.cjs', code);
const hash = createHash('sha256').update(code).digest('hex').slice(0, 12);
await build({ ...common, entryPoints: ['src/boot.ts'], define: { ...common.define, BUNDLE_HASH: `"${hash}"` } });
rmSync('dist/cache', { recursive: true, force: true });

const kernel = 'src/optimizer/runtime/kernel';
// The import of the memory must come before any function.
const parts = [...new Set(['memory.wat', ...readdirSync(kernel).sort()])];
const wat = parts.map(file => readFileSync(join(kernel, file), 'utf8')).join('');
const { parseWat } = await wabt();
writeFileSync('dist/kernel.wasm', parseWat(kernel, wat, { simd: true }).toBinary({}).buffer);

// The scripts and the styles of the saved page, the live page and the course.
const pages = await build({
  metafile: true,
  entryPoints: ['trace', 'live', 'course'].flatMap(name =>
    ['main.tsx', `${name}.css`].map(file => ({ in: `src/pages/${name}/${file}`, out: name })),
  ),
  bundle: true,
  minify: true,
  target: 'es2022',
  outdir: 'dist/pages',
  legalComments: 'none',
  logLevel: 'warning',
});

const worker = await buildBrowserWorker();

/** The licences of the libraries among these source files. */
function licencesOf(files) {
  const folders = new Set(files.flatMap(file => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map(folder => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find(each => /^licen[cs]e/i.test(each)) ?? 'README.md';
    const text = readFileSync(join(folder, file), 'utf8');
    return `${name} ${version} (${license})\n\n${file === 'README.md' ? text.slice(text.search(/^#* *Licen[cs]e/m)) : text}`;
  });
  return notices.join('\n\n');
}

// A page is passed on by itself, so its script starts with the licences of the libraries in it.
for (const [file, { inputs }] of Object.entries(pages.metafile.outputs)) {
  if (file.endsWith('.js'))
    writeFileSync(file, `/*\n${licencesOf(Object.keys(inputs))}*/\n${readFileSync(file, 'utf8')}`);
}
writeFileSync(
  'dist/browser/LICENSES.txt',
  licencesOf([...Object.keys(worker.metafile.inputs), 'node_modules/typescript']),
);

// The libraries in the bundles are not installed with us, so their licences are.
writeFileSync(
  'dist/LICENSES.txt',
  licencesOf([engine, worker, pages].flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);

const { metafile } = await build({
  ...common,
  entryPoints: ['src/index.ts'],
  format: 'esm',
  packages: 'external',
  write: false,
  metafile: true,
});
const names = Object.values(metafile.outputs)[0].exports.join(', ');
// Inside another program's bundle, the files that executors run are not beside this one. A missing `module.filename`
// would not show that, because Vitest gives none to a linked package.
const BUNDLED =
  'tsshell cannot be bundled, since it starts executors from its own files. ' +
  'Mark it as external (with esbuild, --external:tsshell), and install it where the bundle runs.';
writeFileSync(
  'dist/index.cjs',
  `if (typeof __dirname !== 'string' || !require('node:fs').existsSync(__dirname + '/spark-worker.cjs'))
  throw new Error('${BUNDLED}');
const { ${names} } = require('./boot.cjs').bundle;
module.exports = { ${names} };\n`,
);
writeFileSync('dist/index.js', `export { ${names} } from './index.cjs';\n`);
// The declarations mention `Buffer`, and TypeScript loads Node's types only when something asks for them.
writeFileSync('dist/index.d.ts', `/// <reference types="node" />\nexport * from './types/index.js';\n`);
writeFileSync(
  'dist/executor.cjs',
  "const boot = require('./boot.cjs');\nboot.bundle.runExecutor(boot.saveOnCall());\n",
);
writeFileSync('dist/grader.cjs', "require('./boot.cjs').bundle.runGrader();\n");
// A worker runs on whichever Node an executor has, and an old one could not even parse the bundle.
writeFileSync(
  'dist/spark-worker.cjs',
  `if (parseInt(process.versions.node) >= 20) require('./boot.cjs').bundle.runSparkWorker();
else { console.error(process.execPath + ' is Node ' + process.version); process.exitCode = 126; }\n`,
);

// Some small jobs fill dist/cache with the code that most runs need.
const job = 'sc.textFile("LICENSE").map(line => line.length).count()';
spawnSync(process.execPath, ['bin/tsshell.js', '--master', 'local', '-e', `${job} + ${job} + ${job}`]);
spawnSync(process.execPath, ['bin/tsshell.js', '--backend', 'inline', '-e', job]);
