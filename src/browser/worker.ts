// The entry point of the course page's Web Worker, which runs the same core, API and prompt session as Node does.
// `messages.ts` lists what it and the page say to each other. The driver and the inline executors share the worker's one
// thread. The optimizer and the packed shuffle are left out, so the page always runs the plain engine.
//
// The engine reaches Node only through a few modules, such as `src/base/machine.ts`. `build/browser-worker.js` replaces
// those with the files under `host`, and fails if any of our code still needs Node. These things work differently here:
//
// - Files and scratch space are a tree in memory (`memory-files.ts`).
// - A table's memory is a fixed charge for each update, since the heap cannot be measured.
// - `step()` cannot pause a task. It records the whole trace, which the page then opens.
// - To stop an entry, the page ends the worker and starts another.
// - A function's outer variables come from getters (`scopes/attach-scopes.ts`), which only the learner's code gets. So a
//   function that the engine sends to a task must use no outer variable, unless it is an operator or `travelsByName`.
import './globals.ts';
import './console.ts';
import { assert } from '../core/support/errors.ts';
import { setLanguage } from '../core/support/language.ts';
import { Output } from '../shell/prompt/output.ts';
import { writeFile } from '../tour/files.ts';
import type { Display, Request } from './messages.ts';
import { pane, serve } from './page-link.ts';
import { PageSession } from './page-session.ts';

let session: PageSession | undefined;

function setDisplay({ language, columns }: Display): void {
  setLanguage(language);
  pane.columns = columns;
}

async function handle(request: Request): Promise<boolean> {
  if (request.type === 'start') {
    for (const { path, bytes } of request.files) writeFile(path, bytes);
    session = new PageSession(request.conf);
  }
  assert(session, 'The first request is `start`.');
  switch (request.type) {
    case 'start':
    case 'display':
      setDisplay(request.display);
      return true;
    case 'addFile':
      writeFile(request.file.path, request.file.bytes);
      return true;
    case 'run':
      return session.runEntries(request.code, request.recorded);
    case 'check':
      return session.check(request.code, request.exercise);
  }
}

serve(handle, error => new Output().error(error));
