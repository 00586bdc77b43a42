// The functions given to `sc.setup`. They travel with the definitions, so a thread that starts late runs them too.
import { UserError } from '../core/support/errors.ts';
import { decode } from '../serializer/decoder.ts';
import { watchSetup } from './built-ins.ts';
import type { Graph } from './graph.ts';
import { noteLoadedModules } from './loaded-modules.ts';
import { adoptState, captureState } from './module-sync.ts';
import { leaveTask, openValue } from './open.ts';
import { newId } from './role.ts';

export interface PackedSetup {
  readonly id: number;
  readonly bytes: Uint8Array;
  /** The state of the user's modules on the driver, before and after the setup ran there. */
  readonly before: Uint8Array | undefined;
  after?: Uint8Array;
}

/** A setup as the driver keeps it. */
export interface Setup {
  readonly f: () => unknown;
  /** The context that it was given to. */
  readonly owner: { readonly isStopped: boolean };
  pack(): Uint8Array;
}

/** Called as a setup starts on the driver. What it returns is called when that has ended. */
export const setupWatchers = new Set([watchSetup]);

const setups = new Map<Setup, PackedSetup>();
/** In an executor: the ids of the setups that have run. */
const done = new Set<number>();
let failure: UserError | undefined;

/**
 * On the driver: runs a setup, and sends it to the executors unless it fails here. A setup that is run again keeps its
 * place in the order.
 */
export function startSetup(setup: Setup): unknown {
  // The modules that are loaded by now get lower ids, so an executor loads them before it runs the setup.
  noteLoadedModules();
  const [id, bytes] = [newId(), setup.pack()];
  const exports = decode<Graph>(bytes).nodes.flatMap(([kind, where]) => (kind === 'export' ? [where] : []));
  const packed: PackedSetup = { id, bytes, before: captureState(exports) };
  setups.set(setup, packed);
  const endings = [...setupWatchers].map(watch => watch());
  const succeed = (result: unknown): unknown => {
    packed.after = captureState(exports);
    for (const end of endings) end();
    return result;
  };
  const fail = (error: unknown): never => {
    setups.delete(setup);
    throw error;
  };
  try {
    const result = setup.f();
    return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}

/** After the user's modules have been reloaded: runs each setup again that uses one of them. */
export async function repeatSetups(): Promise<void> {
  for (const [setup, { bytes }] of [...setups]) {
    const usesOwnFile = decode<Graph>(bytes).nodes.some(
      ([kind, where]) => kind === 'require' || kind === 'import' || (kind === 'export' && where.source.version),
    );
    if (usesOwnFile && !setup.owner.isStopped) await startSetup(setup);
  }
}

export function currentSetups(): PackedSetup[] {
  for (const setup of setups.keys()) if (setup.owner.isStopped) setups.delete(setup);
  return [...setups.values()];
}

/** In an executor: runs the setups that have not run yet, in order. A setup that failed is tried again. */
export async function runSetups(
  packed: readonly PackedSetup[],
  loadModulesBefore: (id: number) => Promise<void>,
): Promise<void> {
  failure = undefined;
  for (const { id, bytes, before, after } of packed.filter(({ id }) => !done.has(id))) {
    try {
      leaveTask();
      await loadModulesBefore(id);
      adoptState(before, 'before setup');
      await (openValue(bytes) as () => unknown)();
      adoptState(after, 'after setup');
      done.add(id);
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      failure = new UserError('SETUP_FAILED', `A function given to sc.setup() failed on an executor: ${reason}`, {
        cause,
        hint: 'No task runs there without it. It is tried again after the next sc.setup(), as with sc.setup(() => {}).',
      });
      return;
    }
  }
}

/** A task must not run where a setup has failed. */
export function requireSetups(): void {
  if (failure) throw failure;
}
