import type {
  ChatCompletionContentPartText,
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { CacheTtl } from '../../../config/operator/model-settings.ts';
import type { ModelFacts } from '../../catalogue/catalogue.ts';
import type { ModelRequest, ReplyBlock, TextBlock, ToolResult, UserBlock } from '../../model.ts';
import { type CacheMark, withCacheMarks } from '../cache-control.ts';
import { reasoningPayloadSchema } from './chat-reply.ts';
import type { ChatServer } from './chat-server.ts';
import type { Feature } from './refused-features.ts';

type TextPart = ChatCompletionContentPartText & CacheMark;

interface Dialect {
  cacheTtl: CacheTtl;
  /** Cache marks need content in parts. Elsewhere a plain string is what every server reads. */
  usesParts: boolean;
}

export function chatRequest(
  request: ModelRequest,
  facts: ModelFacts,
  options: { server: ChatServer; cacheTtl: CacheTtl; refused: ReadonlySet<Feature> },
): ChatCompletionCreateParams {
  const { refused } = options;
  const stream = !refused.has('stream');
  const dialect = { cacheTtl: options.cacheTtl, usesParts: facts.minCachedTokens !== undefined };
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: inputSchema },
  }));
  return {
    model: facts.id,
    stream,
    stream_options: stream && !refused.has('stream_options') ? { include_usage: true } : undefined,
    messages: [
      ...promptMessages('system', request.system, dialect),
      ...request.messages.flatMap((message) =>
        message.role === 'user' ? promptMessages('user', message.content, dialect) : assistantMessage(message.content),
      ),
    ],
    tools: tools.length > 0 ? tools : undefined,
    // The old name goes first: a server that wants the new one says so, while one that lacks it may ignore it.
    [refused.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: request.maxTokens,
    ...settings(options.server, facts),
  };
}

function settings(server: ChatServer, { effort }: ModelFacts): object {
  if (server.provider !== 'openrouter') return { reasoning_effort: effort };
  // Otherwise the call may go to a host that ignores the tools or the output limit.
  return { reasoning: effort && { effort }, provider: { require_parameters: true } };
}

function promptMessages(role: 'system' | 'user', blocks: UserBlock[], dialect: Dialect): ChatCompletionMessageParam[] {
  const messages: ChatCompletionMessageParam[] = [];
  const parts: TextPart[] = [];
  for (const { block, mark } of withCacheMarks<TextBlock | ToolResult>(blocks, dialect.cacheTtl)) {
    if (block.type === 'text') {
      parts.push({ type: 'text', text: block.text, ...mark });
    } else {
      const text = block.isError ? `Error: ${block.text}` : block.text;
      const content = contentOf([{ type: 'text', text, ...mark }], dialect);
      messages.push({ role: 'tool', tool_call_id: block.callId, content });
    }
  }
  if (parts.length > 0) messages.push({ role, content: contentOf(parts, dialect) });
  return messages;
}

function contentOf(parts: TextPart[], dialect: Dialect): string | TextPart[] {
  return dialect.usesParts ? parts : parts.map((part) => part.text).join('\n\n');
}

function assistantMessage(blocks: ReplyBlock[]): ChatCompletionMessageParam {
  const texts = blocks.filter((block) => block.type === 'text').map((block) => block.text);
  const payload = blocks.find((block) => block.type === 'reasoning')?.payload ?? {};
  const { callExtras, ...reasoning } = reasoningPayloadSchema.parse(payload);
  const toolCalls = blocks
    .filter((block) => block.type === 'tool_call')
    .map(({ id, name, input }) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input ?? {}) },
      extra_content: callExtras?.[id],
    }));
  return {
    role: 'assistant',
    content: texts.length > 0 ? texts.join('\n\n') : null,
    tool_calls: toolCalls.length > 0 ? toolCalls : undefined,
    ...reasoning,
  };
}
