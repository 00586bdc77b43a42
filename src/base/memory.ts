/** What a task's tables and sort buffers may hold, out of `--executor-memory`. */
export interface TaskMemory {
  /** The most that they can ever hold together, in bytes. */
  readonly limit: number;
  /** Reserves `bytes`, evicting cached blocks if need be. False means that nothing was reserved: spill. */
  acquire(bytes: number): boolean;
  release(bytes: number): void;
}
