import * as z from 'zod';
import { tokenCountSchema } from '../../../domain/usage.ts';
import type { StopReason } from '../../model.ts';
import { missingStopError } from '../failures.ts';
import type { ProviderReply } from '../provider.ts';
import { parseToolCalls, type StreamedBlock } from '../streaming.ts';

export const thinkingSchema = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.looseObject({ type: z.literal('redacted_thinking'), data: z.string() }),
]);
const textSchema = z.object({ text: z.string() });
const toolUseSchema = z.object({ id: z.string(), name: z.string(), input: z.unknown().optional() });
const thinkingStartSchema = z.looseObject({ thinking: z.string().default(''), signature: z.string().default('') });

const usageSchema = z.object({
  input_tokens: tokenCountSchema,
  output_tokens: tokenCountSchema,
  cache_read_input_tokens: tokenCountSchema.nullish(),
  cache_creation_input_tokens: tokenCountSchema.nullish(),
});

const blockSchema = z.looseObject({ type: z.string() });
const countsSchema = z.record(z.string(), z.unknown()).optional().catch(undefined);

const deltaSchema = z
  .object({ text: z.string(), partial_json: z.string(), thinking: z.string(), signature: z.string() })
  .partial();
type Delta = z.infer<typeof deltaSchema>;

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: countsSchema }) }),
  z.object({ type: z.literal('content_block_start'), index: z.int(), content_block: blockSchema }),
  z.object({ type: z.literal('content_block_delta'), index: z.int(), delta: deltaSchema }),
  z.object({
    type: z.literal('message_delta'),
    delta: z.object({ stop_reason: z.string().nullish() }),
    usage: countsSchema,
  }),
  z.object({ type: z.literal('message_stop') }),
]);
/** The API may add others at any time. */
const knownEventSchema = z.object({ type: z.enum(eventSchema.options.map((option) => option.shape.type.value)) });

const messageSchema = z.object({
  content: z.array(blockSchema),
  stop_reason: z.string().nullable(),
  usage: countsSchema,
});

interface BlockEvents {
  start: z.infer<typeof blockSchema>;
  deltas: Delta[];
}

const stopReasons = new Map<string, StopReason>([
  ['end_turn', 'end'],
  ['tool_use', 'tool_use'],
  ['max_tokens', 'max_tokens'],
  ['model_context_window_exceeded', 'context_overflow'],
  ['refusal', 'refusal'],
  ['schema_enforcement_failed', 'malformed'],
]);

/** The events that would have streamed this message. */
export function eventsOfMessage(message: unknown): unknown[] {
  const { content, stop_reason, usage } = messageSchema.parse(message);
  return [
    ...content.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
}

export async function messagesReply(events: AsyncIterable<unknown>): Promise<ProviderReply> {
  const blocks = new Map<number, BlockEvents>();
  const counts: Record<string, unknown> = {};
  let providerStop = 'none';
  let hasStopped = false;

  for await (const unread of events) {
    if (!knownEventSchema.safeParse(unread).success) continue;
    const event = eventSchema.parse(unread);
    switch (event.type) {
      case 'message_start':
        // Its count of the output is a placeholder, which must not stand in for a final one that never comes.
        Object.assign(counts, event.message.usage, { output_tokens: undefined });
        break;
      case 'content_block_start':
        blocks.set(event.index, { start: event.content_block, deltas: [] });
        break;
      case 'content_block_delta': {
        const block = blocks.get(event.index);
        if (!block) throw new SyntaxError('A delta came for a block that had not started.');
        block.deltas.push(event.delta);
        break;
      }
      case 'message_delta':
        providerStop = event.delta.stop_reason ?? providerStop;
        // These are totals, and null where the start's count still holds.
        for (const [name, count] of Object.entries(event.usage ?? {})) counts[name] = count ?? counts[name];
        break;
      case 'message_stop':
        hasStopped = true;
    }
  }
  if (!hasStopped) throw missingStopError('Anthropic');

  const usage = usageSchema.safeParse(counts).data;
  return {
    ...parseToolCalls([...blocks.values()].flatMap(joinBlock), stopReasons.get(providerStop) ?? 'unknown'),
    providerStop,
    tokens: usage && {
      inputTokens: usage.input_tokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens: usage.cache_read_input_tokens ?? 0,
      cacheWriteTokens: usage.cache_creation_input_tokens ?? 0,
    },
  };
}

function joinBlock({ start, deltas }: BlockEvents): StreamedBlock[] {
  const joined = (field: keyof Delta): string => deltas.map((delta) => delta[field] ?? '').join('');
  switch (start.type) {
    case 'text':
      return [{ type: 'text', text: textSchema.parse(start).text + joined('text') }];
    case 'tool_use': {
      const { id, name, input } = toolUseSchema.parse(start);
      return [{ type: 'streamed_call', id, name, json: joined('partial_json') || JSON.stringify(input ?? {}) }];
    }
    case 'thinking': {
      const block = thinkingStartSchema.parse(start);
      // A signature comes whole, and replaces the one before.
      const signature = deltas.findLast((delta) => delta.signature)?.signature ?? block.signature;
      return [{ type: 'reasoning', payload: { ...block, thinking: block.thinking + joined('thinking'), signature } }];
    }
    case 'redacted_thinking':
      return [{ type: 'reasoning', payload: thinkingSchema.parse(start) }];
    default:
      return [];
  }
}
