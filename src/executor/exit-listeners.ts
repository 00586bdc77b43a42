// Loggers and clients write their last batch in a listener for 'beforeExit' or 'exit'. An executor's event loop runs
// empty after many tasks, and the executor is killed in the end, so Node would emit the first too early and the second never.

/** The listeners that Node and the engine have added. */
const notPrograms = new WeakSet<object>();
let isHolding = false;

const programsListeners = (event: string): object[] =>
  isHolding ? process.listeners(event as 'exit').filter(listener => !notPrograms.has(listener)) : [];

/** Keeps 'beforeExit' from the listeners that are added to this thread from now on, until it is drained. */
export function holdExitEvents(): void {
  isHolding = true;
  for (const listener of [...process.listeners('exit'), ...process.listeners('beforeExit')]) notPrograms.add(listener);
  const emit = process.emit.bind(process) as (event: string, ...args: unknown[]) => boolean;
  process.emit = ((event: string, ...args: unknown[]): boolean => {
    if (event !== 'beforeExit') return emit(event, ...args);
    for (const listener of process.listeners(event)) if (notPrograms.has(listener)) listener(0);
    return true;
  }) as typeof process.emit;
}

/** Has `listener` called whenever the event loop is empty, until it is removed from 'beforeExit'. */
export function onEmptyLoop(listener: () => void): void {
  notPrograms.add(listener);
  process.on('beforeExit', listener);
}

export function hasExitListeners(): boolean {
  return programsListeners('beforeExit').length + programsListeners('exit').length > 0;
}

/** Calls the listeners that the program and its libraries have for an event. Returns whether there were any. */
export function callExitListeners(event: 'beforeExit' | 'exit'): boolean {
  const listeners = programsListeners(event);
  // A raw listener removes itself if it was added with `once`.
  for (const raw of process.rawListeners(event))
    if (listeners.includes(Reflect.get(raw, 'listener') ?? raw)) raw.call(process, 0);
  return listeners.length > 0;
}
