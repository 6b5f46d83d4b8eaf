import * as z from 'zod';
import { endOfBrackets, LenientJson } from '../lenient-json.ts';
import type { TextBlock, ToolCall } from '../model.ts';
import { withoutThinking } from '../thinking-tags.ts';

type WrittenCall = Omit<ToolCall, 'id'>;

const inputSchema = z.record(z.string(), z.unknown());

/** Our own form, and the two that open models were trained to write. */
const callSchema = z.union([
  z.object({ tool: z.string(), input: inputSchema }).transform(({ tool, input }) => ({ name: tool, input })),
  z.object({ name: z.string(), arguments: inputSchema }).transform((call) => ({ ...call, input: call.arguments })),
  z.object({ name: z.string(), parameters: inputSchema }).transform((call) => ({ ...call, input: call.parameters })),
]);

/** Takes the tool calls out of a model's text. Its thinking is left out. All else stays text, other JSON included. */
export function splitToolCalls(answer: string): (TextBlock | WrittenCall)[] {
  const text = withoutThinking(answer);
  const pieces: (TextBlock | WrittenCall)[] = [];
  const json = new LenientJson();
  let taken = 0;
  for (const { start, end } of outerObjects(text)) {
    const call = callSchema.safeParse(json.parse(text.slice(start, end))).data;
    if (!call) continue;
    pieces.push(...prose(text.slice(taken, start)), { type: 'tool_call', name: call.name, input: call.input });
    taken = end;
  }
  return [...pieces, ...prose(text.slice(taken))];
}

/** Leaves out what is only the fence around a call. */
function prose(text: string): TextBlock[] {
  return text.replace(/```(json)?|<\/?tool_call>/g, '').trim() === '' ? [] : [{ type: 'text', text }];
}

/** Only objects that close: repair must not complete one that was cut off. */
function* outerObjects(text: string): Generator<{ start: number; end: number }> {
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfBrackets(text, match.index);
    if (end === undefined) return;
    yield { start: match.index, end };
    opening.lastIndex = end;
  }
}
