// Bundles the engine for the course page's Web Worker. A module that needs Node is dealt with in one of three ways:
// a file at the same path under src/browser/host replaces it, or it is listed here as refused, or as not needed.
import { existsSync, readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const HOST = 'src/browser/host';
const BUNDLE = 'dist/browser/worker.js';
/** What each of Node's globals is compiled to. It is undefined, and easy to find in the bundle. */
const NODE_ONLY = 'globalThis.NODE_ONLY';

/** Each function and class of these modules throws an error that names the feature. */
const REFUSED = {
  'api/inspection/live-page.ts': 'The live page',
  'backends/local/process-pool.ts': 'The back end with executor processes',
  'backends/spark/spark-backend.ts': 'The Spark back end',
  'event-log/log-writer.ts': 'The event log',
  'io/async/channel.ts': 'zstd',
  'io/codecs/libbz2.ts': 'bzip2',
  'io/codecs/libzstd.ts': 'zstd',
  'io/hdfs/site-files.ts': 'HDFS',
  'io/hdfs/webhdfs-file-system.ts': 'HDFS',
  'io/http/http-file-system.ts': 'A URL',
  'io/output/hdfs-committer.ts': 'HDFS',
  'io/output/multipart-committer.ts': 'S3',
  'io/parquet/parquet-file.ts': 'Parquet',
  'io/parquet/parquet-output-format.ts': 'Parquet',
  'io/parquet/parquet-record-reader.ts': 'Parquet',
  'io/s3/s3-file-system.ts': 'S3',
  'profile/collector.ts': 'profile()',
  'rdd/async/chain.ts': 'An async function in a task',
  'rdd/kinds/piped-rdd.ts': 'pipe()',
  'shell/prompt/completion.ts': 'Completion',
  'shell/prompt/file-commands.ts': 'A command that reads or writes a program file',
  'tour/watch-memory.ts': 'Measuring the heap',
  'trace/save.ts': 'Saving a trace',
};

/** The functions of these modules do nothing. They are about the user's modules, the debugger and garbage collection. */
const NOT_NEEDED = [
  'base/garbage.ts',
  'closure/debug-scripts.ts',
  'closure/loaded-modules.ts',
  'closure/module-sync.ts',
  'closure/own-files.ts',
  'closure/program-files.ts',
  'shell/lost-effects.ts',
];

function withEveryFunction(file, body) {
  const names = readFileSync(file, 'utf8').match(/(?<=^export (async )?(function\*?|class) )\w+/gm);
  const functions = names.map(name => `export function ${name}() { ${body} }`);
  return {
    contents: `import { notInBrowser } from './browser/not-in-browser.ts';\n${functions.join('\n')}`,
    loader: 'ts',
    resolveDir: 'src',
  };
}

const browserHost = {
  name: 'browser-host',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) => {
      const replacement = resolve(HOST, relative('src', join(resolveDir, path)));
      return existsSync(replacement) ? { path: replacement } : undefined;
    });
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const name = relative('src', path);
      if (name in REFUSED) return withEveryFunction(path, `throw notInBrowser(${JSON.stringify(REFUSED[name])});`);
      return NOT_NEEDED.includes(name) ? withEveryFunction(path, '') : undefined;
    });
    // The browser build of this library has no colours, but the page shows them.
    onResolve({ filter: /^picocolors$/ }, () => ({ path: resolve('node_modules/picocolors/picocolors.js') }));
    // An import from Node is dropped if only unused code needs it. `requireNoNode` finds the others.
    onResolve({ filter: /^node:/ }, ({ path }) => ({
      path,
      external: true,
      sideEffects: false,
    }));
  },
};

/** Throws if our code in the bundle imports a module of Node's or uses one of its globals. Libraries test for them. */
function requireNoNode() {
  const map = new SourceMap(JSON.parse(readFileSync(`${BUNDLE}.map`, 'utf8')));
  const usesNode = new RegExp(String.raw`require\d*\("node:|${NODE_ONLY}`, 'g');
  const places = readFileSync(BUNDLE, 'utf8')
    .split('\n')
    .flatMap((text, line) => [...text.matchAll(usesNode)].map(({ index }) => map.findEntry(line, index)))
    .filter(({ originalSource }) => !originalSource.includes('node_modules/'))
    .map(({ originalSource, originalLine }) => `${join('dist/browser', originalSource)}:${originalLine + 1}`);
  if (places.length === 0) return;
  const advice = 'Use the modules of src/base that wrap Node, or see build/browser-worker.js.';
  throw new Error(`The browser's worker has no Node, but these lines need it:\n${places.join('\n')}\n${advice}`);
}

export const BROWSER_OPTIONS = {
  bundle: true,
  platform: 'browser',
  target: 'es2022',
  // Names stay as they are, because users see those of classes and functions.
  minifySyntax: true,
  minifyWhitespace: true,
  define: { process: NODE_ONLY, setImmediate: NODE_ONLY, SharedArrayBuffer: NODE_ONLY },
  // Our tables are drawn without this library's colours.
  external: ['@colors/colors/safe'],
  legalComments: 'none',
  sourcemap: 'external',
  sourcesContent: false,
  metafile: true,
  plugins: [browserHost],
  alias: { typescript: './src/browser/typescript.cjs' },
  logLevel: 'warning',
};

export async function buildBrowserWorker() {
  const result = await build({ ...BROWSER_OPTIONS, entryPoints: ['src/browser/worker.ts'], outfile: BUNDLE });
  requireNoNode();
  return result;
}
