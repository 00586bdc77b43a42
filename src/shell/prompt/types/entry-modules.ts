import ts from 'typescript';

// To the type checker each entry is a module that imports the names that it mentions from the entries that last
// declared them. So a name can be redefined with another type, and a question costs the same after a thousand entries:
//
//     const n = 'a'        1.ts   const n = 'a'; export { n };
//     const n = n.length   2.ts   import { n } from './1.ts'; const n$ = n.length; export { n$ };
//     n + 1                3.ts   import { n$ as n } from './2.ts'; const $result = n + 1; export { $result };

/** The name that an entry's last expression gets. */
export const RESULT = '$result';

/** For each name at the prompt, the module that exports it, and as what. */
export type Scope = Map<string, { path: string; exported: string }>;

export interface EntryModule {
  path: string;
  text: string;
}

interface Insertion {
  at: number;
  text: string;
}

/** The modules for one entry, whose declarations are added to `scope`. There are several if it redefines names. */
export function entryModules(code: string, scope: Scope, nextPath: () => string): EntryModule[] {
  scope.delete(RESULT);
  const pieces = splitAtRedefinitions(code, scope);
  return pieces.map((piece, index) => toModule(piece, nextPath(), scope, index === pieces.length - 1));
}

function parse(code: string): ts.SourceFile {
  return ts.createSourceFile('entry.ts', code, ts.ScriptTarget.Latest, true);
}

/** A statement that redefines a variable is a piece of its own: it sees the old one, and those after it the new. */
function splitAtRedefinitions(code: string, scope: Scope): string[] {
  const declared = new Set<string>();
  const cuts = new Set([0]);
  const { statements } = parse(code);
  for (const statement of statements) {
    const names = declaredNames(statement).map(name => name.text);
    if (ts.isVariableStatement(statement) && names.some(name => declared.has(name) || scope.has(name))) {
      cuts.add(statement.pos);
      if (statement !== statements.at(-1)) cuts.add(statement.end);
    }
    for (const name of names) declared.add(name);
  }
  return [...cuts].map((start, index, all) => code.slice(start, all[index + 1]));
}

function toModule(code: string, path: string, scope: Scope, isLast: boolean): EntryModule {
  const { statements } = parse(code);
  const insertions: Insertion[] = [];
  const exports = new Map<string, string>();
  for (const name of statements.flatMap(declaredNames)) {
    const isRenamed = scope.has(name.text) && ts.isVariableDeclaration(name.parent);
    if (isRenamed) insertions.push({ at: name.end, text: '$' });
    exports.set(name.text, isRenamed ? `${name.text}$` : name.text);
  }
  const last = statements.at(-1);
  if (isLast && last && (ts.isExpressionStatement(last) || (ts.isBlock(last) && statements.length === 1))) {
    insertions.push({ at: last.getStart(), text: `;const ${RESULT} = ` });
    exports.set(RESULT, RESULT);
  }

  const imports = [...new Set(code.match(/[\p{ID_Continue}$]+/gu))].flatMap(name => {
    const source = scope.get(name);
    if (!source || exports.get(name) === name) return [];
    return `import { ${source.exported} as ${name} } from ${JSON.stringify(source.path)};\n`;
  });
  for (const [name, exported] of exports) scope.set(name, { path, exported });
  const body = insertions.reduceRight((all, { at, text }) => all.slice(0, at) + text + all.slice(at), code);
  // The user's code comes last, because it may be unfinished.
  const text = `${imports.join('')}export { ${[...exports.values()].join(', ')} };\n${body}`;
  return { path, text };
}

function declaredNames(node: ts.Node): ts.Identifier[] {
  if (ts.isIdentifier(node)) return [node];
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(declaredNames);
  if (ts.isImportDeclaration(node)) {
    return [node.importClause?.name, node.importClause?.namedBindings].flatMap(part =>
      part ? declaredNames(part) : [],
    );
  }
  if (ts.isNamedImports(node) || ts.isObjectBindingPattern(node) || ts.isArrayBindingPattern(node)) {
    return node.elements.flatMap(declaredNames);
  }
  const { name } = node as ts.NamedDeclaration;
  return name ? declaredNames(name) : [];
}
