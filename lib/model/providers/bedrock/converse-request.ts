import type { ContentBlock, ConverseStreamCommandInput, ToolUseBlock } from '@aws-sdk/client-bedrock-runtime';
import * as z from 'zod';
import type { CacheTtl } from '../../../config/operator/model-settings.ts';
import type { ModelFacts } from '../../catalogue/catalogue.ts';
import type { ModelRequest, ReplyBlock, UserBlock } from '../../model.ts';

/** Converse's reasoning block, with its bytes in base64 so that it survives JSON. */
const reasoningPayloadSchema = z.union([
  z.object({ reasoningText: z.object({ text: z.string(), signature: z.string().optional() }) }),
  z.object({ redactedContent: z.base64().transform((base64) => Buffer.from(base64, 'base64')) }),
]);

/** Some other models refuse a tool result that has a status. An application profile is taken for Claude. */
const takesResultStatus = /claude|amazon\.nova|application-inference-profile/;

export function converseRequest(
  request: ModelRequest,
  facts: ModelFacts,
  cacheTtl: CacheTtl,
): ConverseStreamCommandInput {
  const cachePoint = { cachePoint: { type: 'default', ttl: cacheTtl === '1h' ? cacheTtl : undefined } } as const;
  const system = request.system.map((block) => (block.type === 'text' ? { text: block.text } : cachePoint));
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    toolSpec: { name, description, inputSchema: { json: document(inputSchema) } },
  }));
  return {
    modelId: facts.id,
    system: system.length > 0 ? system : undefined,
    messages: request.messages.map(({ role, content }) => ({
      role,
      content: content.map((block) => (block.type === 'cache_point' ? cachePoint : contentBlock(block, facts))),
    })),
    toolConfig: tools.length > 0 ? { tools } : undefined,
    inferenceConfig: { maxTokens: request.maxTokens },
    outputConfig: facts.effort ? { effort: facts.effort } : undefined,
  };
}

function contentBlock(
  block: Exclude<UserBlock | ReplyBlock, { type: 'cache_point' }>,
  { id }: ModelFacts,
): ContentBlock {
  switch (block.type) {
    case 'text':
      return { text: block.text };
    case 'tool_call':
      return { toolUse: { toolUseId: block.id, name: block.name, input: document(block.input ?? {}) } };
    case 'tool_result':
      return {
        toolResult: {
          toolUseId: block.callId,
          content: [{ text: block.text }],
          status: block.isError && takesResultStatus.test(id) ? 'error' : undefined,
        },
      };
    case 'reasoning':
      return { reasoningContent: reasoningPayloadSchema.parse(block.payload) };
  }
}

/** Any JSON value, in the SDK's type for it. */
function document(value: unknown): NonNullable<ToolUseBlock['input']> {
  return JSON.parse(JSON.stringify(value));
}
