import type * as node from '../../../base/machine.ts';

const { setTimeout, queueMicrotask } = globalThis;

/** Executors are objects in the worker's own thread. */
export const DEFAULT_BACKEND = 'inline';

/** As many executors as the lessons have, on every device. */
export const availableParallelism = (): number => 2;
/** The folder that the lessons' recorded output shows. */
export const workingDirectory = (): string => '/tmp/tour';
export const environment: typeof node.environment = () => ({});
export const programArguments = (): string[] => [];
export const processId = (): number => 1;
export const hostname = (): string => 'browser';
export const machineId = hostname;
export const isBuiltin = (): boolean => false;
export const requireSupportedSystem = (): void => {};
/** The page ends the worker without notice, and all that it holds goes with it. */
export const onExit: typeof node.onExit = () => () => {};
export const afterScript: typeof node.afterScript = callback => queueMicrotask(callback);
export const defer: typeof node.defer = callback => void setTimeout(callback);

/** A page has no exit status. */
export const exitWithFailure: typeof node.exitWithFailure = () => {};
