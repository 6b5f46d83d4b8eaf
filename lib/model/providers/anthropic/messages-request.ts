import type { ContentBlockParam, MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages';
import type { CacheTtl } from '../../../config/operator/model-settings.ts';
import type { ModelFacts } from '../../catalogue/catalogue.ts';
import type { ModelRequest, ReplyBlock, TextBlock, ToolResult } from '../../model.ts';
import { withCacheMarks } from '../cache-control.ts';
import { thinkingSchema } from './messages-reply.ts';

export function messagesRequest(
  request: ModelRequest,
  facts: ModelFacts,
  cacheTtl: CacheTtl,
): MessageCreateParamsStreaming {
  const system = withCacheMarks<TextBlock>(request.system, cacheTtl).map(({ block, mark }) => ({ ...block, ...mark }));
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: { ...inputSchema, type: 'object' as const },
  }));
  return {
    model: facts.id,
    stream: true,
    max_tokens: request.maxTokens,
    system: system.length > 0 ? system : undefined,
    tools: tools.length > 0 ? tools : undefined,
    messages: request.messages.map(({ role, content }) => ({
      role,
      content: withCacheMarks<ReplyBlock | ToolResult>(content, cacheTtl).map(({ block, mark }) => ({
        ...contentBlock(block),
        ...mark,
      })),
    })),
    output_config: facts.effort ? { effort: facts.effort } : undefined,
  };
}

function contentBlock(block: ReplyBlock | ToolResult): ContentBlockParam {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'tool_call':
      return { type: 'tool_use', id: block.id, name: block.name, input: block.input ?? {} };
    case 'tool_result':
      return { type: 'tool_result', tool_use_id: block.callId, content: block.text, is_error: block.isError };
    case 'reasoning':
      return thinkingSchema.parse(block.payload);
  }
}
