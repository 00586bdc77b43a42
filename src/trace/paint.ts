import { isatty } from 'node:tty';
import { Chalk, type ChalkInstance, supportsColorStderr } from 'chalk';
import { STDERR } from '../base/output.ts';
import type { TraceEventKind } from './events.ts';

export type Paint = ChalkInstance;

export function paintFor(isColoured: boolean): Paint {
  return new Chalk({ level: isColoured ? 1 : 0 });
}

export function paintForStderr(): Paint {
  return paintFor(isatty(STDERR) && !process.env.NO_COLOR && supportsColorStderr !== false);
}

/** Calls are cyan, elements green, what is lost red, and what touches a file or a cache yellow or magenta. */
export function colourOf(kind: TraceEventKind, paint: Paint): Paint {
  if (kind === 'element') return paint.green;
  if (kind === 'drop' || kind === 'error') return paint.red;
  if (kind === 'open' || kind === 'close' || kind.startsWith('cache')) return paint.yellow;
  if (kind === 'mapOutput' || kind.startsWith('shuffle')) return paint.magenta;
  return kind === 'limit' || kind.startsWith('task') ? paint.dim : paint.cyan;
}
