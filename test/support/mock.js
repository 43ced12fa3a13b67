import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * An outside service on loopback. `answer(call, response)` returns `{ status, headers, body }`, where an object body
 * is sent as JSON; or it returns nothing and drives `response` itself.
 */
export async function mockServer(t, answer, port = 0) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const call = { method, url, headers, body: await text(request).catch(() => '') };
    calls.push(call);
    const reply = await answer(call, response);
    if (!reply) return;
    const { status = 200, body = '' } = reply;
    const isJson = typeof body === 'object';
    response.writeHead(status, { ...(isJson && { 'content-type': 'application/json' }), ...reply.headers });
    response.end(isJson ? JSON.stringify(body) : body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  t.teardown(close);
  return { url: `http://127.0.0.1:${server.address().port}`, port: server.address().port, calls, close };
}

/** A loopback port on which nothing listens. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
