// The script of the course page's Web Worker: the engine's bundle, followed by the files that it reads.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { SourceMapSegment } from '@jridgewell/sourcemap-codec';
import { loadLibrary, packageFile, readOurSource } from '../base/installation.ts';
import type { Group } from '../browser/packed-files.ts';

type Files = Iterable<readonly [path: string, text: string]>;

/** `.source` in the page does not show these folders. Little of their code runs there, and the page must stay small. */
const LEFT_OUT =
  /^src\/(backends\/spark|cli|course-page|event-log|executor\/async|i18n|io\/(async|hdfs|http|parquet|s3)|optimizer|pages|shell|tour|ui)\//;

/** Written apart from its `//#`, or Node would take it for the name of the bundle that holds this file. */
const SOURCE_URL = 'sourceURL';

const read = (...segments: string[]): string => readFileSync(packageFile(...segments), 'utf8');

/** This takes a few seconds, most of which go to minifying TypeScript. */
export function workerScript(bundle = read('dist', 'browser', 'worker.js')): string {
  const groups: Record<Group, string> = {
    source: pack([...readOurSource()].filter(([path]) => !LEFT_OUT.test(path))),
    sourceMap: pack([['worker.js.map', lineMap()]]),
    types: pack([...compilerFiles(), ...ourDeclarations()]),
  };
  // The last line names the script in call stacks, which is how the engine tells its own frames from the learner's.
  return `${bundle}
function packedGroups() { return ${JSON.stringify(groups)}; }
//# ${SOURCE_URL}=/tsshell/dist/browser/worker.js
`;
}

function pack(files: Files): string {
  const { deflateRawSync } = loadLibrary<typeof import('node:zlib')>('node:zlib');
  return deflateRawSync(JSON.stringify(Object.fromEntries(files))).toString('base64');
}

/** The bundle's source map, with only what a trace needs of it: the lines of our own files. */
function lineMap(): string {
  const { decode, encode } = loadLibrary<typeof import('@jridgewell/sourcemap-codec')>('@jridgewell/sourcemap-codec');
  const { version, sources, mappings } = JSON.parse(read('dist', 'browser', 'worker.js.map'));
  const lines = decode(mappings).map(segments =>
    segments
      .map(
        ([column, source = 0, line = 0]): SourceMapSegment => [
          column,
          source,
          sources[source].includes('node_modules/') ? 0 : line,
          0,
        ],
      )
      .filter(([, source, line], at, all) => source !== all[at - 1]?.[1] || line !== all[at - 1][2]),
  );
  return JSON.stringify({ version, sources, names: [], mappings: encode(lines) });
}

/** The compiler, and the declarations of JavaScript's own library. */
function compilerFiles(): Files {
  const { transformSync } = loadLibrary<typeof import('esbuild')>('esbuild');
  const compiler = createRequire(packageFile('package.json')).resolve('typescript');
  const folder = dirname(compiler);
  const libraries = readdirSync(folder).filter(name =>
    /^lib\.(es5|es201\d|es202[0-3]|decorators)\b.*\.d\.ts$/.test(name),
  );
  return [
    ['/typescript/typescript.js', transformSync(readFileSync(compiler, 'utf8'), { minify: true }).code],
    ...libraries.map(name => [`/typescript/${name}`, withoutDocs(readFileSync(join(folder, name), 'utf8'))] as const),
  ];
}

function ourDeclarations(): Files {
  return readdirSync(packageFile('dist', 'types'), { recursive: true, encoding: 'utf8' })
    .filter(file => file.endsWith('.d.ts'))
    .map(file => [`/tsshell/dist/types/${file}`, withoutDocs(read('dist', 'types', file))]);
}

function withoutDocs(declarations: string): string {
  return declarations.replace(/^[ \t]*\/\*\*[\s\S]*?\*\/\r?\n/gm, '');
}
