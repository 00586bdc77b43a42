// Makes ordinary values from columns. The code is generated, since V8 builds an object literal several times as fast
// as it adds one field after another:
//
//     const a0 = column.fields[0].strings, a1 = column.fields[0].codes, a2 = column.fields[1].values;
//     return row => ({ "city": a0.lookUp(a1[row]), "visits": a2[row] });
import { makeFunction } from '../base/contexts.ts';
import { Memo } from '../base/memo.ts';
import { literalKey } from '../base/rows.ts';
import { dateWithNanos } from '../schema/timestamp.ts';
import { type Column, layoutOf } from './batch.ts';

/** Each call makes new objects. */
export type RowMaker = (row: number) => unknown;

type Factory = (column: Column, makeDate: typeof dateWithNanos) => RowMaker;

const factories = new Memo<string, Factory>(200);

export function rowMaker(column: Column): RowMaker {
  return factories.get(layoutOf(column), () => generate(column))(column, dateWithNanos);
}

function generate(root: Column): Factory {
  const constants: string[] = [];
  const constant = (code: string): string => `a${constants.push(`const a${constants.length} = ${code};`) - 1}`;

  /** An expression for the value at `row` of the column that `path` leads to. */
  const value = (column: Column, path: string): string =>
    column.nulls
      ? `(${constant(`${path}.nulls`)}[row] !== 0 ? null : ${present(column, path)})`
      : present(column, path);

  const present = (column: Column, path: string): string => {
    const part = (name: string): string => constant(`${path}.${name}`);
    const number = (isCoded: unknown): string =>
      isCoded ? `${part('coded.dictionary')}[${part('coded.codes')}[row]]` : `${part('values')}[row]`;
    switch (column.kind) {
      case 'number':
        return number(column.coded);
      case 'boolean':
        return `${part('values')}[row] !== 0`;
      case 'date':
        return column.nanos
          ? `makeDate(${number(column.coded)}, ${part('nanos')}[row])`
          : `new Date(${number(column.coded)})`;
      case 'string':
        return column.codes ? `${part('strings')}.lookUp(${part('codes')}[row])` : `${part('strings')}.get(row)`;
      case 'struct': {
        const keys = column.names.map(literalKey);
        return `({ ${column.fields.map((field, at) => `${keys[at]}: ${value(field, `${path}.fields[${at}]`)}`)} })`;
      }
      case 'tuple':
        return `[${column.fields.map((field, at) => value(field, `${path}.fields[${at}]`))}]`;
      case 'list': {
        const offsets = part('offsets');
        const loop = `for (let row = start; row < end; row++) items[row - start] = ${value(column.element, `${path}.element`)};`;
        const list = constant(`(start, end) => { const items = new Array(end - start); ${loop} return items; }`);
        return `${list}(${offsets}[row], ${offsets}[row + 1])`;
      }
      case 'other':
        return `${part('get')}(row)`;
    }
  };

  const row = value(root, 'column');
  return makeFunction<Factory>(`${constants.join('\n')}\nreturn row => ${row};`, ['column', 'makeDate']);
}
