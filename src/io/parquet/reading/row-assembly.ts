// Parquet stores each leaf of a schema as a column of its own. This puts rows together again from the leaves' levels,
// as the Dremel paper describes: each node of the schema becomes a function that reads its next value.

import type { RowGroup, SchemaTree } from 'hyparquet';
import { makeFunction } from '../../../base/contexts.ts';
import { Memo } from '../../../base/memo.ts';
import { literalKey } from '../../../base/rows.ts';
import { preview } from '../../../core/support/text.ts';
import { groupKind, isListElement } from '../column-types.ts';
import { fieldNames, type ParquetFile } from '../parquet-file.ts';
import { LeafCursor } from './leaf-cursor.ts';
import type { ValueOptions } from './leaf-values.ts';
import { PageReader } from './page-reader.ts';
import { variantReader } from './variant.ts';

export type Read<T = unknown> = () => T;

/** How the values of the fields of one row group are read. A column's bytes are fetched with its first value. */
export class RowAssembly {
  /** The columns of a row group are in the order of the schema's leaves. */
  private readonly leaves: SchemaTree[];
  private readonly cursors: LeafCursor[] = [];

  constructor(
    private readonly file: ParquetFile,
    private readonly group: RowGroup,
    private readonly options: ValueOptions,
  ) {
    this.leaves = leavesOf(file.schema);
  }

  column(node: SchemaTree): Read {
    return this.field([this.file.schema, node]);
  }

  /** A field, which may be missing or repeated. `present` reads it once, where it is there. */
  private field(path: SchemaTree[], present = (): Read => this.value(path)): Read {
    const { element, children } = path[path.length - 1];
    const from = this.cursors.length;
    const read = present();
    const cursors = this.cursors.slice(from);
    const [first] = cursors;
    const isRepeated = element.repetition_type === 'REPEATED';
    if (!isRepeated && (children.length === 0 || element.repetition_type === 'REQUIRED')) return read;

    const kinds = path.slice(1).map(node => node.element.repetition_type);
    const definition = kinds.filter(kind => kind !== 'REQUIRED').length;
    const repetition = kinds.filter(kind => kind === 'REPEATED').length;
    return () => {
      if (first.definition() < definition) {
        for (const cursor of cursors) cursor.next();
        return isRepeated ? [] : null;
      }
      if (!isRepeated) return read();
      const items = [read()];
      while (first.repetition() === repetition) items.push(read());
      return items;
    };
  }

  private value(path: SchemaTree[]): Read {
    const node = path[path.length - 1];
    const { children, element } = node;
    if (children.length === 0) {
      // A VARIANT decides for each value whether it needs a BigInt.
      const options = path.some(isVariant) ? ({ bigInt: true, decimals: 'round' } as const) : this.options;
      const pages = new PageReader(this.file, path, options);
      pages.start(this.group.columns[this.leaves.indexOf(node)]);
      const cursor = new LeafCursor(pages);
      this.cursors.push(cursor);
      return () => cursor.next();
    }
    if (groupKind(node) === 'list') return this.list([...path, children[0]]);
    if (groupKind(node) === 'map') return this.map([...path, children[0]]);
    const names = fieldNames(node);
    const struct = objectReader(children.map((child, i) => [names[i], this.field([...path, child])]));
    if (!isVariant(node)) return struct;
    const decode = variantReader(node, this.options.bigInt);
    return () => this.file.decode(`its VARIANT ${preview(element.name)}`, () => decode(struct()));
  }

  private list(path: SchemaTree[]): Read {
    const repeated = path[path.length - 1];
    if (isListElement(repeated)) return this.field(path);
    return this.field(path, () => this.field([...path, repeated.children[0]]));
  }

  private map(path: SchemaTree[]): Read {
    const entries = this.field(path, () => {
      const [key, value = () => null] = path[path.length - 1].children.map(child => this.field([...path, child]));
      return () => [key(), value()];
    });
    return () => new Map(entries() as [unknown, unknown][]);
  }
}

function isVariant({ element }: SchemaTree): boolean {
  return element.logical_type?.type === 'VARIANT';
}

export function leavesOf(node: SchemaTree): SchemaTree[] {
  return node.children.flatMap(child => (child.children.length > 0 ? leavesOf(child) : [child]));
}

const makers = new Memo<string, (reads: Read[]) => Read<Record<string, unknown>>>(1000);

/** Reads objects with these fields. It is compiled, since V8 makes a literal several times faster than key by key. */
export function objectReader(fields: readonly (readonly [name: string, read: Read])[]): Read<Record<string, unknown>> {
  const keys = fields.map(([name]) => literalKey(name));
  const code = `const [${keys.map((_, i) => `read${i}`)}] = reads; return () => ({${keys.map((key, i) => `${key}: read${i}()`)}});`;
  const make = makers.get(code, () => makeFunction(code, ['reads']));
  return make(fields.map(([, read]) => read));
}
