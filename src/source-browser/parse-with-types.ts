import type { Comment, Program } from 'acorn';
import { ENTRY_SYNTAX } from '../base/ast.ts';
import { loadLibrary, packageFile } from '../base/installation.ts';

/** The tree of some TypeScript as it was written. Besides acorn's own nodes it has those of types, named `TS…`. */
export function parseWithTypes(code: string, onComment?: Comment[]): Program {
  const { TypeScriptParser } = loadLibrary<typeof import('./acorn-typescript.library.ts')>(
    packageFile('dist', 'acorn-typescript.library.cjs'),
  );
  return TypeScriptParser.parse(code, { ...ENTRY_SYNTAX, locations: true, onComment });
}
