import { parseExpressionAt } from 'acorn';
import { analyze } from 'eslint-scope';
import { loadLibrary } from '../base/installation.ts';
import { decode } from '../serializer/decoder.ts';
import { encode } from '../serializer/encoder.ts';
import { nameOf, refusesToTravel, travellingFields, travelsByName, valueNamed } from '../serializer/registry.ts';

type Packed = [kind: string, ...rest: unknown[]];

/** A snapshot of a value, functions and their outer variables included, as data. */
export class Closure<T> {
  private constructor(
    readonly op: string,
    private readonly bytes: Uint8Array,
  ) {}

  static capture<T>(value: T, op: string, _options: { mutable?: boolean } = {}): Closure<T> {
    return new Closure(op, encode(pack(value, '', op)));
  }

  /** A fresh copy. */
  open(): T {
    return unpack(decode(this.bytes)) as T;
  }
}

function pack(value: unknown, path: string, op: string): Packed {
  if (Object(value) !== value) return ['data', value];
  const object = value as {
    [refusesToTravel]?: (path: string, op: string) => Error;
    [travellingFields]?: () => object;
  };
  if (nameOf(object)) return ['named', nameOf(object)];
  if (object[refusesToTravel]) throw object[refusesToTravel](path, op);
  const packAll = (fields: object): unknown =>
    Object.entries(fields).map(([key, field]) => [key, pack(field, key, op)]);
  if (typeof value === 'function') return ['function', String(value), packAll(outerVariables(value))];
  if (Array.isArray(value)) return ['array', value.map(item => pack(item, path, op))];
  if (object.constructor !== Object && !nameOf(object.constructor)) return ['data', value];
  return ['object', nameOf(object.constructor), packAll(object[travellingFields]?.() ?? object)];
}

function unpack([kind, first, second]: Packed): unknown {
  const fields = (): Record<string, unknown> =>
    Object.fromEntries((second as [string, Packed][]).map(([key, field]) => [key, unpack(field)]));
  if (kind === 'named') return valueNamed(first as string);
  if (kind === 'array') return (first as Packed[]).map(unpack);
  if (kind === 'object')
    return Object.setPrototypeOf(fields(), ((valueNamed(first as string) ?? Object) as ObjectConstructor).prototype);
  if (kind !== 'function') return first;
  const variables = fields();
  return new Function(...Object.keys(variables), `return ${first}`)(...Object.values(variables));
}

function outerVariables(f: object): object {
  const expression = parseExpressionAt(String(f), 0, { ecmaVersion: 'latest', ranges: true });
  const program = { type: 'Program', range: expression.range, body: [{ type: 'ExpressionStatement', expression }] };
  const names = (analyze(program as never, { ecmaVersion: 2022 }).globalScope?.through ?? []).map(
    use => use.identifier.name,
  );
  if (names.length === 0) return {};
  const session = new (loadLibrary<typeof import('node:inspector')>('node:inspector').Session)();
  const post = <Reply>(method: string, parameters: object): Reply => {
    let reply: unknown;
    session.post(method, parameters, (_, result) => {
      reply = result;
    });
    return reply as Reply;
  };
  type Remote = { objectId: string };
  const slot = globalThis as { capturing?: unknown };
  session.connect();
  slot.capturing = f;
  const { result } = post<{ result: Remote }>('Runtime.evaluate', { expression: 'capturing' });
  const { internalProperties } = post<{ internalProperties: { name: string; value: Remote }[] }>(
    'Runtime.getProperties',
    result,
  );
  const { objectId } = internalProperties.find(({ name }) => name === '[[Scopes]]')?.value ?? result;
  post('Runtime.callFunctionOn', { objectId, functionDeclaration: 'function () { capturing = this }' });
  const scopes = Array.from(slot.capturing as { object: Record<string, unknown> }[], ({ object }) => object);
  session.disconnect();
  const isBuiltIn = (name: string): boolean => Object.getOwnPropertyDescriptor(globalThis, name)?.enumerable === false;
  return Object.fromEntries(
    names.flatMap(name => {
      const scope = scopes.find(each => Object.hasOwn(each, name));
      return !scope || (scope === globalThis && isBuiltIn(name)) ? [] : [[name, scope[name]]];
    }),
  );
}

travelsByName('Closure', Closure);
