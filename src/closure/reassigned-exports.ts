// An executor that imports a module gets the first value of each export. So an export that may have been given another
// value since must be copied. JavaScript cannot be asked which exports those are, and so the text of the files is searched.

const ASSIGNMENT = '\\s*(?:\\?\\?|\\|\\||&&)?=(?![=>])';

/** Whether the variable behind an export may be reassigned. `texts` has the module's file first, then those that it imports. */
export function isReassignedVariable(exported: string, texts: readonly string[]): boolean {
  let name = asPattern(exported);
  for (const text of texts) {
    const has = (pattern: string): boolean => new RegExp(pattern, 'm').test(text);
    const local = new RegExp(`[{,]\\s*([\\w$]+)\\s+as\\s+${name}\\s*[,}]`).exec(text)?.[1];
    if (local && local !== 'default') name = asPattern(local);
    const declares = (keyword: string): boolean =>
      has(`^(?:export )?(?:default )?(?:async )?${keyword}\\s*(?<![\\w$])${name}(?![\\w$])`);
    const inList = '\\b(?:[^;\\n]*[,{[])?';
    if (declares('const')) return false;
    if (declares(`let${inList}`)) return true;
    // Bundlers declare constants with `var`, so these count only if something assigns to them.
    if (declares(`(?:var${inList}|function\\s*\\*?|class)`))
      return has(`(?<![.\\w$]|\\b(?:var|let|const|type)\\s+|:\\s*)${name}${ASSIGNMENT}`);
  }
  return false;
}

/** Whether a property of a CommonJS module's exports may be reassigned, by the module or by other files. */
export function isReassignedProperty(exported: string, ownText: string, otherTexts: readonly string[]): boolean {
  const assignment = `\\.${asPattern(exported)}${ASSIGNMENT}`;
  // An assignment at the start of a line is made while the module loads.
  const byItself = new RegExp(`[ \\t](?:module\\.)?exports${assignment}(?!.*void 0)`);
  const byOthers = new RegExp(`(?<!\\bthis|\\bexports)${assignment}`);
  return byItself.test(ownText) || otherTexts.some(text => byOthers.test(text));
}

export function asPattern(name: string): string {
  return name.replace(/\W/g, '\\$&');
}

/** A pattern that matches this name, but not a longer name that contains it. */
export function asWord(name: string): string {
  return `(?<![\\w$])${asPattern(name)}(?![\\w$])`;
}
