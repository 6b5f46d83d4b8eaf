import { contentFrames, eventFrame, eventStreamType, exceptionFrame } from '../../infra/local/bedrock/event-stream.ts';

/** One answer, to be written in each provider's wire format. */
export interface Said {
  text?: string;
  call?: { id: string; name: string; input: object };
  /** Sent in place of the call's input. */
  rawInput?: string;
  reasons?: boolean;
  stop?: 'end' | 'tool_use' | 'max_tokens' | 'refusal' | 'novel';
  uncounted?: boolean;
  /** In place of the stop event: an error event that says `Too busy.`, or nothing. */
  cutOff?: 'error' | 'end';
}

/** Every answer counts these. */
export const counted = { inputTokens: 1000, outputTokens: 200, cacheReadTokens: 3000, cacheWriteTokens: 500 };

const thought = { text: ' Check the caller.\n', signature: 'c2lnbmVk', hidden: 'AP+AgQ==' };

const converseReasoning = [
  { reasoningContent: { reasoningText: { text: thought.text, signature: thought.signature } } },
  { reasoningContent: { redactedContent: thought.hidden } },
];

export const converse = {
  http2: true,
  reasoning: converseReasoning,
  replayedReasoning: (body) => body.messages[1].content.slice(0, 2),
  maxTokensOf: (body) => body.inferenceConfig.maxTokens,
  answer({ text, call, rawInput, reasons, stop = 'end', uncounted, cutOff }: Said) {
    const content = [
      ...(reasons ? converseReasoning : []),
      ...(text === undefined ? [] : [{ text }]),
      ...(call ? [{ toolUse: { toolUseId: call.id, name: call.name, input: call.input } }] : []),
    ];
    const usage = { inputTokens: 1000, outputTokens: 200, cacheReadInputTokens: 3000, cacheWriteInputTokens: 500 };
    const endings = {
      error: [exceptionFrame('throttlingException', 'Too busy.')],
      end: [],
      whole: [
        eventFrame('messageStop', { stopReason: { end: 'end_turn', refusal: 'content_filtered' }[stop] ?? stop }),
        ...(uncounted ? [] : [eventFrame('metadata', { usage })]),
      ],
    };
    const start = eventFrame('messageStart', { role: 'assistant' });
    return {
      headers: { 'content-type': eventStreamType },
      events: [start, ...contentFrames(content, rawInput), ...endings[cutOff ?? 'whole']],
    };
  },
  failure: (status, message, headers = {}) => {
    const type = { 400: 'Validation', 404: 'ResourceNotFound', 429: 'Throttling', 503: 'ServiceUnavailable' }[status];
    return { status, headers: { 'x-amzn-errortype': `${type ?? 'Other'}Exception`, ...headers }, body: { message } };
  },
};

const messagesReasoning = [
  { type: 'thinking', thinking: thought.text, signature: thought.signature },
  { type: 'redacted_thinking', data: thought.hidden },
];

export const messages = {
  http2: false,
  reasoning: messagesReasoning,
  replayedReasoning: (body) => body.messages[1].content.slice(0, 2),
  maxTokensOf: (body) => body.max_tokens,
  answer: ({ text, call, reasons, stop = 'end', uncounted }: Said) => ({
    body: {
      type: 'message',
      role: 'assistant',
      content: [
        ...(reasons ? messagesReasoning : []),
        ...(text === undefined ? [] : [{ type: 'text', text, citations: null }]),
        ...(call ? [{ type: 'tool_use', ...call }] : []),
      ],
      stop_reason: stop === 'end' ? 'end_turn' : stop,
      usage: uncounted
        ? undefined
        : { input_tokens: 1000, output_tokens: 200, cache_read_input_tokens: 3000, cache_creation_input_tokens: 500 },
    },
  }),
  failure: (status, message, headers = {}) => ({
    status,
    headers,
    body: { type: 'error', error: { type: 'api_error', message } },
  }),
};

const chatReasoning = [
  { type: 'reasoning.text', text: thought.text, signature: thought.signature },
  { type: 'reasoning.encrypted', data: thought.hidden },
];

export const chat = {
  http2: false,
  reasoning: chatReasoning,
  replayedReasoning: (body) => body.messages.find((message) => message.role === 'assistant').reasoning_details,
  maxTokensOf: (body) => body.max_tokens,
  answer: ({ text, call, reasons, stop = 'end', uncounted }: Said) => ({
    body: {
      choices: [
        {
          message: {
            role: 'assistant',
            content: text ?? null,
            reasoning_details: reasons ? chatReasoning : undefined,
            tool_calls: call && [
              { id: call.id, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.input) } },
            ],
          },
          finish_reason:
            { end: 'stop', tool_use: 'tool_calls', max_tokens: 'length', refusal: 'content_filter' }[stop] ?? stop,
        },
      ],
      usage: uncounted
        ? undefined
        : {
            prompt_tokens: 4500,
            completion_tokens: 200,
            total_tokens: 4700,
            prompt_tokens_details: { cached_tokens: 3000, cache_write_tokens: 500 },
          },
    },
  }),
  failure: (status, message, headers = {}) => ({ status, headers, body: { error: { code: status, message } } }),
};
