// The entry of dist/tsshell.cjs. Each kind of process sets up only the part that it runs.
export * from './index.ts';
