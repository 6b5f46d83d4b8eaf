import type { ResponseCreateParams, ResponseInputItem } from 'openai/resources/responses/responses';
import type { ModelFacts } from '../../catalogue/catalogue.ts';
import type { ModelRequest, ReplyBlock, UserBlock } from '../../model.ts';
import type { Feature } from './refused-features.ts';
import { outputPayloadSchema } from './responses-reply.ts';

export function responsesRequest(
  request: ModelRequest,
  facts: ModelFacts,
  refused: ReadonlySet<Feature>,
): ResponseCreateParams {
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    name,
    description,
    parameters: inputSchema,
    // Strict is the default here, and it makes every optional property required.
    strict: false,
  }));
  return {
    model: facts.id,
    stream: !refused.has('stream'),
    // Otherwise the code is kept on the server. The reasoning then has to travel with each request.
    store: false,
    include: ['reasoning.encrypted_content'],
    instructions: textOf(request.system) || undefined,
    input: request.messages.flatMap((message) =>
      message.role === 'user' ? userItems(message.content) : assistantItems(message.content),
    ),
    tools: tools.length > 0 ? tools : undefined,
    max_output_tokens: request.maxTokens,
    reasoning: facts.effort && { effort: facts.effort },
  };
}

function userItems(blocks: UserBlock[]): ResponseInputItem[] {
  const items = blocks
    .filter((block) => block.type === 'tool_result')
    .map(({ callId, text, isError }): ResponseInputItem => {
      return { type: 'function_call_output', call_id: callId, output: isError ? `Error: ${text}` : text };
    });
  const content = textOf(blocks);
  return content ? [...items, { role: 'user', content }] : items;
}

function assistantItems(blocks: ReplyBlock[]): ResponseInputItem[] {
  const kept = outputPayloadSchema.safeParse(blocks.find((block) => block.type === 'reasoning')?.payload).data;
  // They are the server's own items, of which only the type is checked.
  if (kept) return kept.output as unknown as ResponseInputItem[];
  return blocks.flatMap((block): ResponseInputItem[] => {
    if (block.type === 'reasoning') return [];
    if (block.type === 'text') return [{ role: 'assistant', content: block.text }];
    const { id, name, input } = block;
    return [{ type: 'function_call', call_id: id, name, arguments: JSON.stringify(input ?? {}) }];
  });
}

function textOf(blocks: UserBlock[]): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n');
}
