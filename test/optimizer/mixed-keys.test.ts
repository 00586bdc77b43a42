import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folderWith, tsshell } from '../support/command.ts';

// The crash needs a new process, in which V8 has seen only these keys.
test('counting distinct numbers after sorts by arrays and strings does not crash the process', () => {
  const events = Array.from({ length: 40_000 }, (_, n) => JSON.stringify(n % 10 ? { user: { id: n % 3000 } } : {}));
  const cwd = folderWith({ 'events.jsonl': events.join('\n') });
  const program = `
    sc.range(1000).sortBy(n => [new Date(n), n]);
    sc.range(1000).sortBy(n => 'key ' + n);
    sc.range(1000).sortBy(n => 'a longer key of text ' + n);
    sc.jsonFile('events.jsonl').summarize(() => ({}), { users: Agg.countDistinct(e => e.user?.id) })`;
  const result = tsshell(['--backend', 'inline', '-e', program], { cwd });
  assert.deepEqual(result, { status: 0, stdout: '{"users":2700}\n', stderr: '' });
});
