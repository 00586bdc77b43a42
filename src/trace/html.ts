// Makes one file of a page of src/pages, with its script and its styles inside.
import { readFileSync } from 'node:fs';
import { digest } from '../base/bytes.ts';
import { loadLibrary, packageFile } from '../base/installation.ts';
import { language } from '../core/support/language.ts';
import { packTrace } from './page-data.ts';
import type { TraceData } from './trace-data.ts';

/** A browser takes longer to read more than this as HTML than to decompress it. */
const MAX_PLAIN_JSON = 500_000;

/** The data goes in as JSON, and the script sets it only as text. */
export function tracePage(data: TraceData): string {
  const json = JSON.stringify(packTrace(data));
  const element =
    json.length <= MAX_PLAIN_JSON
      ? `<script id="trace" type="application/json">${json.replaceAll('<', '\\u003c')}</script>\n`
      : compressedElement('trace', json);
  return page('trace', { 'connect-src': "'none'" }, element);
}

export function livePage(): string {
  return page('live', { 'connect-src': "'self'" });
}

/** An element that holds data for a page's script, which reads it with `stored(id)`. */
export function compressedElement(id: string, content: string | Uint8Array): string {
  const bytes = loadLibrary<typeof import('node:zlib')>('node:zlib').gzipSync(content);
  return `<script id="${id}" type="application/gzip">${bytes.toString('base64')}</script>\n`;
}

/** The page's Content Security Policy allows its own script and styles, and whatever `directives` add or replace. */
export function page(name: string, directives: Record<string, string>, data = ''): string {
  const policy = Object.entries({
    'default-src': "'none'",
    'img-src': 'data:',
    'script-src': hashOf(`${name}.js`),
    'style-src': hashOf(`${name}.css`),
    ...directives,
  }).map(directive => directive.join(' '));
  const parts: Record<string, string> = {
    language: language(),
    head: `<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">\n<style>${built(`${name}.css`)}</style>`,
    scripts: `${data}<script>${built(`${name}.js`)}</script>`,
  };
  return readFileSync(packageFile('src', 'pages', 'page.html'), 'utf8').replace(/{{(\w+)}}/g, (_, part) => parts[part]);
}

/** How a policy names one of the pages' scripts or style sheets. */
export function hashOf(file: string): string {
  return `'sha256-${digest('sha256', built(file)).toString('base64')}'`;
}

function built(file: string): string {
  return readFileSync(packageFile('dist', 'pages', file), 'utf8');
}
