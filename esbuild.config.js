// Bundles src/ into dist/. One bundle serves the command, the library and the executors, so a program that
// imports "tsshell" gets the very classes that the shell or the executor around it uses.
import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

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

const threads = readdirSync('src', { recursive: true })
  .filter(file => file.endsWith('.thread.ts'))
  .map(file => ({ in: join('src', file), out: basename(file, '.ts') }));
await build({ ...common, entryPoints: [{ in: 'src/bundle.ts', out: 'tsshell' }, ...threads] });

// The script and the styles of the page that `trace.save` writes.
await build({
  entryPoints: ['src/trace/page/player.ts', 'src/trace/page/player.css'],
  bundle: true,
  target: 'es2022',
  outdir: 'dist',
  logLevel: 'warning',
});

const { metafile } = await build({
  ...common,
  entryPoints: ['src/index.ts'],
  format: 'esm',
  packages: 'external',
  write: false,
  metafile: true,
});
const names = Object.values(metafile.outputs)[0].exports.join(', ');
writeFileSync('dist/index.cjs', `const { ${names} } = require('./tsshell.cjs');\nmodule.exports = { ${names} };\n`);
writeFileSync('dist/index.js', `export { ${names} } from './index.cjs';\n`);
writeFileSync('dist/executor.cjs', "require('./tsshell.cjs').runExecutor();\n");
// A worker runs on whichever Node an executor has, and an old one could not even parse the bundle.
writeFileSync(
  'dist/spark-worker.cjs',
  `if (parseInt(process.versions.node) >= 20) require('./tsshell.cjs').runSparkWorker();
else { console.error(process.execPath + ' is Node ' + process.version); process.exitCode = 126; }\n`,
);
