import { OpenAI } from 'openai';
import { streamingFetch } from '../streaming-fetch.ts';
import type { ChatServer } from './chat-server.ts';

export function chatClient(server: ChatServer, timeoutMs: number): OpenAI {
  const headers = new Headers({ accept: 'application/json', 'content-type': 'application/json' });
  if (server.apiKey) headers.set('authorization', `Bearer ${server.apiKey}`);
  // The SDK makes headers out of OPENAI_* variables, which are for that provider alone.
  const keepsSdkHeaders = server.provider === 'openai' && server.apiKey !== undefined;

  return new OpenAI({
    baseURL: server.url.href,
    apiKey: server.apiKey ?? 'never sent',
    fetch: (url, init) => streamingFetch(url, keepsSdkHeaders ? init : { ...init, headers }),
    maxRetries: 0,
    // Ours ends the call first.
    timeout: Math.ceil(timeoutMs) + 1000,
    // The SDK would print a chunk that it cannot parse, which may quote the code.
    logLevel: 'off',
  });
}
