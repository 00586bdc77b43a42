// Small questions about the syntax trees that acorn makes.
import type { AnyNode, Options } from 'acorn';

/** An entry at the prompt is parsed as a script that may also await, import and export. */
export const ENTRY_SYNTAX: Options = {
  ecmaVersion: 'latest',
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
};

/** The `name` of `object.name`. Undefined for `object[key]` and for any other node. */
export function propertyName(node: AnyNode | undefined): string | undefined {
  const isNamed = node?.type === 'MemberExpression' && !node.computed;
  return isNamed && node.property.type === 'Identifier' ? node.property.name : undefined;
}

/** The variables that a pattern such as `[a, { b = 1 }]` declares. */
export function boundNames(pattern: AnyNode | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'Property':
      return boundNames(pattern.value);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'ObjectPattern':
      return pattern.properties.flatMap(boundNames);
    default:
      return [];
  }
}
