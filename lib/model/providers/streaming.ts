import * as z from 'zod';
import { LenientJson } from '../lenient-json.ts';
import type { ModelReply, ReplyBlock, StopReason } from '../model.ts';
import { bareAnswer, withoutThinking } from '../thinking-tags.ts';

const inputSchema = z.record(z.string(), z.unknown());

/** A tool call as it is streamed: its input is text until the answer has ended. */
export interface StreamedCall {
  type: 'streamed_call';
  id: string;
  name: string;
  json: string;
}

export type StreamedBlock = ReplyBlock | StreamedCall;

/**
 * Parses the input of each call. Input is repaired only where the stop says that it was cut off: elsewhere, repair
 * could turn half a list into a clean review. Input that cannot be read stays text.
 */
export function parseToolCalls(blocks: StreamedBlock[], stop: StopReason): Pick<ModelReply, 'content' | 'stop'> {
  const lenient = stop === 'max_tokens' || stop === 'context_overflow' ? new LenientJson() : undefined;
  const parse = (json: string): unknown => parseStrictly(bareAnswer(json)) ?? lenient?.parse(withoutThinking(json));
  let isMalformed = false;
  const content = blocks.map((block): ReplyBlock => {
    if (block.type !== 'streamed_call') return block;
    // A call without arguments streams no input at all.
    const input = inputSchema.safeParse(parse(block.json.trim() || '{}')).data;
    if (input) return { type: 'tool_call', id: block.id, name: block.name, input };
    isMalformed = true;
    return { type: 'text', text: block.json };
  });
  return { content, stop: isMalformed && (stop === 'end' || stop === 'tool_use') ? 'malformed' : stop };
}

function parseStrictly(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
