import { existsSync, readFileSync } from 'node:fs';
import { SEMI_SPACE_MIB } from '../base/memory.ts';
import { executorMemory } from '../core/storage/unified-memory.ts';
import type { Configuration } from '../core/support/configuration.ts';

/** What `ulimit -s` gives on most systems. */
const USUAL_STACK_KB = 8192;
const LIMITS_FILE = '/proc/self/limits';
/**
 * V8 counts new buffers towards the size at which it starts a full garbage collection. With a small heap, a shuffle would
 * start one after every few megabytes, and each one also discards optimized code. So there is none below this size.
 */
const INITIAL_OLD_SPACE_MIB = 64;
/** An executor with little memory cannot spare that much for garbage. */
const MAX_INITIAL_SHARE = 1 / 16;
/** A lower limit would gain nothing, and can start a collection while Node itself is starting, which crashes Node 24. */
const LEAST_INITIAL_MIB = 16;

/** Flags for a Node process that runs tasks. */
export function executorFlags(conf: Configuration): string[] {
  const heapMib = Math.ceil(executorMemory(conf) / 2 ** 20);
  const initialMib = Math.min(INITIAL_OLD_SPACE_MIB, Math.ceil(MAX_INITIAL_SHARE * heapMib));
  return [
    `--max-old-space-size=${heapMib}`,
    ...(initialMib >= LEAST_INITIAL_MIB ? [`--initial-old-space-size=${initialMib}`] : []),
    `--min-semi-space-size=${SEMI_SPACE_MIB}`,
    `--max-semi-space-size=${SEMI_SPACE_MIB}`,
    // Each step of a lineage nests a few calls. Past the system's limit there would be a crash, not a RangeError.
    `--stack-size=${Math.floor(0.86 * stackKilobytes())}`,
  ];
}

function stackKilobytes(): number {
  const limit = existsSync(LIMITS_FILE) ? /^Max stack size +(\d+)/m.exec(readFileSync(LIMITS_FILE, 'utf8')) : null;
  return limit ? Math.min(Number(limit[1]) / 1024, USUAL_STACK_KB) : USUAL_STACK_KB;
}
