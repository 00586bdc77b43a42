/** Milliseconds on a steady clock. `performance.now()` is one too, but has ten modules to load first. */
export function now(): number {
  return 1000 * process.uptime();
}
