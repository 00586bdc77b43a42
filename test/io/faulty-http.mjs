// Serves the files of a folder on loopback, with the fault that the first part of a path names.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

const tries = new Map();
const server = createServer((request, response) => {
  const [, fault, name] = new URL(request.url, 'http://127.0.0.1').pathname.split('/');
  const answer = (status, headers) => response.writeHead(status, headers).end();
  const count = (tries.get(request.url) ?? 0) + 1;
  tries.set(request.url, count);
  if (/^\d+$/.test(fault)) return answer(Number(fault));
  if (fault === 'moved') return answer(302, { location: `/sound/${name}` });
  if (fault === 'busy' && count % 3 === 1) return answer(503);

  const file = readFileSync(join(process.argv[2], name));
  if (fault === 'whole') return response.end(file);
  if (fault === 'chunked') return response.write(file, () => response.end());
  const [, first, last] = /(\d+)-(\d*)/.exec(request.headers.range);
  const [start, end] = [Number(first), Math.min(last ? Number(last) + 1 : Infinity, file.length)];
  if (start >= file.length) return answer(416, { 'content-range': `bytes */${file.length}` });
  const isNew = (fault === 'changing' && start > 0) || (fault === 'replaced' && count > 1);
  response.writeHead(206, {
    ...(fault !== 'untagged' && { etag: isNew ? '"new"' : '"old"' }),
    'content-length': end - start,
    'content-range': `bytes ${start}-${end - 1}/${file.length}`,
  });
  const cut = fault === 'breaking' || fault === 'changing' ? start + 30_000 : end;
  if (cut >= end) return response.end(file.subarray(start, end));
  response.write(file.subarray(start, cut), () => request.socket.end());
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.resume().on('end', () => process.exit());
