import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface StreamedAnswer {
  headers: Record<string, string>;
  events: (string | Uint8Array)[];
  /** All after the first event waits for this. `drop` breaks the connection in its place. */
  afterStart?: Promise<'drop' | undefined>;
}

export type WireAnswer =
  { status?: number; headers?: Record<string, string>; body: unknown } | StreamedAnswer | 'hang' | 'stall' | 'drop';

/**
 * A loopback server for one test. POSTs take the queued answers in turn, and the last one stays; GETs are answered
 * from `pages`. `stall` sends the headers and half a body.
 */
export async function startModelServer({ http2 = false } = {}) {
  const sockets = new Set();
  const server = (http2 ? createHttp2Server : createServer)(async (request, response) => {
    const sent = await text(request);
    let answer: WireAnswer;
    if (request.method === 'GET') {
      const page = state.pages[request.url.split('?')[0]];
      answer = page ? { body: page } : { status: 404, body: {} };
    } else {
      state.requests.push({ path: request.url, headers: request.headers, body: JSON.parse(sent), text: sent });
      answer = state.answers.length > 1 ? state.answers.shift() : state.answers[0];
    }

    if (answer === 'hang') return;
    if (answer === 'drop') return dropConnections();
    if (answer === 'stall') return response.writeHead(200, { 'content-type': 'application/json' }).write('{"a":');
    if ('events' in answer) return stream(answer, response);
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers });
    response.end(typeof answer.body === 'string' ? answer.body : JSON.stringify(answer.body));
  });
  server.on(http2 ? 'session' : 'connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function stream({ headers, events: [first = '', ...rest], afterStart }: StreamedAnswer, response) {
    response.writeHead(200, headers).write(first);
    if ((await afterStart) === 'drop') return dropConnections();
    for (const event of rest) response.write(event);
    response.end();
  }

  function dropConnections() {
    for (const socket of sockets) socket.destroy();
  }

  const state = {
    url: `http://127.0.0.1:${server.address().port}`,
    answers: [] as WireAnswer[],
    pages: {} as Record<string, unknown>,
    requests: [],
    async close() {
      dropConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  onTestFinished(state.close);
  return state;
}
