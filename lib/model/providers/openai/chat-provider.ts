import type { OpenAI } from 'openai';
import { InputError } from '../../../domain/errors.ts';
import {
  describeModel,
  entryFor,
  type ModelChoice,
  type ModelFacts,
  requireModelId,
  resolveModelId,
  type ServerFacts,
} from '../../catalogue/catalogue.ts';
import type { ModelRequest } from '../../model.ts';
import type { Provider } from '../provider.ts';
import { reportingStart } from '../streaming.ts';
import { isPlainJson } from '../streaming-fetch.ts';
import { chatClient } from './chat-client.ts';
import { assertNoErrorIn, chatError, chatStreamError } from './chat-error.ts';
import { chatReply } from './chat-reply.ts';
import { chatRequest } from './chat-request.ts';
import { type ChatProviderName, type ChatServer, chatServer } from './chat-server.ts';
import { joinChunks } from './chat-stream.ts';
import { discoverLlamaModel } from './llama-server.ts';
import { assertWholePromptRead, readOllamaContext } from './ollama-context.ts';

export async function connectChatServer(
  name: ChatProviderName,
  choice: ModelChoice,
  env: NodeJS.ProcessEnv,
): Promise<{ provider: Provider; facts: ModelFacts }> {
  const server = chatServer(name, env);
  const client = chatClient(server, choice.timeoutMs);
  const { id, ...served } = await servedModel(server, client, choice, env);
  const facts = describeModel(id, choice, { ...served, isLocal: server.isLocal });

  async function readCompletion(
    stream: AsyncIterable<unknown>,
    response: Response,
    { onStart }: ModelRequest,
  ): Promise<unknown> {
    if (!isPlainJson(response)) return joinChunks(reportingStart(checkedChunks(stream), onStart), server.label);
    const completion: unknown = await response.json();
    assertNoErrorIn(completion, server, id);
    onStart?.();
    return completion;
  }

  async function* checkedChunks(chunks: AsyncIterable<unknown>): AsyncGenerator<unknown> {
    for await (const chunk of chunks) {
      assertNoErrorIn(chunk, server, id);
      yield chunk;
    }
  }

  const provider: Provider = {
    async send(request, signal) {
      const body = chatRequest(request, facts, { server, cacheTtl: choice.cacheTtl });
      const { data: stream, response } = await client.chat.completions.create(body, { signal }).withResponse();
      const completion = await readCompletion(stream, response, request).catch((cause) => {
        throw chatStreamError(cause, server, id);
      });
      const reply = chatReply(completion, { reportsCost: name === 'openrouter' });
      if (name === 'ollama' && reply.tokens) assertWholePromptRead(request, reply.tokens, facts.contextTokens);
      return reply;
    },
    explain: (error) => chatError(error, server, id),
  };
  return { provider, facts };
}

async function servedModel(
  server: ChatServer,
  client: OpenAI,
  choice: ModelChoice,
  env: NodeJS.ProcessEnv,
): Promise<ServerFacts & { id: string }> {
  if (server.provider === 'llama-server') {
    try {
      return await discoverLlamaModel(client, resolveModelId(server.provider, choice.model));
    } catch (cause) {
      const error = chatError(cause, server, 'a list of models');
      throw error.failure === 'setup' ? new InputError(error.message, { cause }) : error;
    }
  }
  const id = requireModelId(choice);
  if (server.provider !== 'ollama') return { id };
  return { id, contextTokens: entryFor(id, choice).contextTokens ?? readOllamaContext(env) };
}
