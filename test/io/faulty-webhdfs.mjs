// A server with the faults that a real HDFS cannot be made to show on demand. A path's name chooses the fault.
import { createServer } from 'node:http';
import { parentPort } from 'node:worker_threads';

const CONTENT = '0123456789';

const server = createServer((request, response) => {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const name = url.pathname.split('/').at(-1);
  const rest = CONTENT.slice(Number(url.searchParams.get('offset')));
  if (name === 'silent') return;
  if (name === 'guarded') response.writeHead(401, { 'www-authenticate': 'Negotiate' }).end();
  else if (name === 'page') response.end('<html></html>');
  else if (!url.searchParams.has('data')) response.writeHead(307, { location: `${url}&data` }).end();
  else {
    const part = rest.slice(0, name === 'flaky' ? 3 : 0);
    response.writeHead(200, { 'content-length': rest.length, connection: 'close' });
    response.write(part, () => response.socket.end());
  }
}).listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));
