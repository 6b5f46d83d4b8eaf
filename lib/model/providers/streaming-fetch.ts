import { type ClientRequest, request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';

const connectTimeoutMs = 10_000;
/** A NAT gateway forgets a connection that is silent for a few minutes. */
const keepAliveMs = 60_000;
const bodilessStatuses = [204, 205, 304];

/**
 * Node's own fetch gives up after 300 s of silence, whatever the model timeout says, and loading undici to change that
 * takes longer than a quick review's own work. This one waits for its signal. It follows no redirect, which could
 * carry the key and the code to another host.
 */
export async function streamingFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const target = new URL(String(url));
  const request = (target.protocol === 'https:' ? httpsRequest : httpRequest)(target, {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    signal: init.signal ?? undefined,
    // No connection is reused: one that went stale looks like a lost answer, which is charged at its worst case.
    agent: false,
  });
  watchConnection(request);
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    request.on('response', resolve).on('error', reject);
    request.end(typeof init.body === 'string' ? init.body : undefined);
  });

  const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const hasBody = !bodilessStatuses.includes(answer.statusCode ?? 0);
  return new Response(hasBody ? answer : null, { status: answer.statusCode, headers });
}

/** Some servers and gateways ignore `stream`, and send the whole answer at once. */
export function isPlainJson(response: Response): boolean {
  return /^application\/json\b/i.test(response.headers.get('content-type') ?? '');
}

/** A host that never accepts is reported as unreachable, since nothing was sent that could be billed. */
function watchConnection(request: ClientRequest): void {
  const giveUp = setTimeout(() => {
    request.destroy(Object.assign(new Error('The host accepted no connection.'), { code: 'EHOSTUNREACH' }));
  }, connectTimeoutMs);
  request.once('close', () => clearTimeout(giveUp));
  request.once('socket', (socket) => {
    socket.setKeepAlive(true, keepAliveMs);
    socket.once(request.protocol === 'https:' ? 'secureConnect' : 'connect', () => clearTimeout(giveUp));
  });
}
