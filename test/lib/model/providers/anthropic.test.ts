import { expect, it } from 'vitest';
import { InputError } from '../../../../lib/domain/errors.ts';
import { messages, messagesStream } from '../../../support/model-protocols.ts';
import { connectProvider, keys, modelRequest } from '../../../support/model-providers.ts';
import { startModelServer } from '../../../support/model-server.ts';

async function outcomeOf(answer, choice = {}) {
  const { model, server } = await connectProvider('anthropic', choice);
  server.answers = [answer];
  return { result: await model.complete(modelRequest()).catch((error) => error), sent: server.requests[0] };
}

it('marks the block before a cache point, and sends effort where it is supported', async () => {
  const { sent } = await outcomeOf(messages.answer({ text: 'Fine.' }), { effort: 'low' });
  const older = await outcomeOf(messages.answer({ text: 'Fine.' }), { effort: 'low', model: 'haiku-4-5' });

  expect(sent.body).toMatchObject({
    model: 'claude-sonnet-5-5',
    stream: true,
    system: [{ type: 'text', text: 'Review the change.', cache_control: { type: 'ephemeral' } }],
    output_config: { effort: 'low' },
  });
  expect(older.sent.body.output_config).toBeUndefined();
});

it.each([
  ['pause_turn', 'unknown'],
  ['schema_enforcement_failed', 'malformed'],
  ['model_context_window_exceeded', 'context_overflow'],
])('reports %s as %s', async (providerStop, stop) => {
  expect((await outcomeOf(messages.answer({ stop: providerStop }))).result).toMatchObject({ stop, providerStop });
});

it('reads the plain answer of a gateway that does not stream', async () => {
  const call = { id: 'a', name: 'read_file', input: { path: 'a.ts' } };
  const content = [...messages.reasoning, { type: 'text', text: 'Reading.' }, { type: 'tool_use', ...call }];
  const usage = { input_tokens: 10, output_tokens: 20 };

  const { result } = await outcomeOf({ body: { content, stop_reason: 'tool_use', usage } });

  expect(result).toMatchObject({ stop: 'tool_use', usage: { inputTokens: 10, outputTokens: 20 } });
  expect(result.content).toEqual([
    ...messages.reasoning.map((payload) => ({ type: 'reasoning', payload })),
    { type: 'text', text: 'Reading.' },
    { type: 'tool_call', ...call },
  ]);
});

it('skips an event of a type that it does not know', async () => {
  const { headers, events } = messages.answer({ text: 'Fine.' });
  const novel = messagesStream([{ type: 'novel' }]).events;

  const { result } = await outcomeOf({ headers, events: events.toSpliced(1, 0, ...novel) });

  expect(result).toMatchObject({ stop: 'end', content: [{ text: 'Fine.' }] });
});

it.each([
  ['rate_limit_error', 'throttled'],
  ['overloaded_error', 'unavailable'],
  ['invalid_request_error', 'unavailable'],
])('takes an error event of type %s as %s, without the key', async (type, failure) => {
  const error = { type, message: `No, ${keys.ANTHROPIC_API_KEY}` };

  const { result } = await outcomeOf(messagesStream([{ type: 'error', error }]));

  expect(result).toMatchObject({ failure, maybeBilled: true, message: expect.stringMatching(/cut off: No, \[key]/) });
});

it('says what to do when credit runs out', async () => {
  const { result } = await outcomeOf(messages.failure(400, 'Your credit balance is too low.'));

  expect(result).toMatchObject({ failure: 'setup', message: expect.stringContaining('no credit left') });
});

it('keeps the key out of a refusal that repeats it', async () => {
  const { result } = await outcomeOf(messages.failure(401, `Bad key ${keys.ANTHROPIC_API_KEY}`));

  expect(result.message).toContain('Bad key [key]');
});

it('does not carry the key through a redirect', async () => {
  const elsewhere = await startModelServer();
  elsewhere.answers = [messages.answer({ text: 'Fine.' })];

  const { result } = await outcomeOf({ status: 307, headers: { location: elsewhere.url }, body: {} });

  expect(result.failure).toBe('rejected');
  expect(elsewhere.requests).toEqual([]);
});

it.each([
  [{ ANTHROPIC_API_KEY: ' ' }, /^Set ANTHROPIC_API_KEY/],
  [{ ANTHROPIC_API_KEY: 'two\nlines' }, /^ANTHROPIC_API_KEY holds a character/],
  [{ ANTHROPIC_BASE_URL: '127.0.0.1:9' }, /^ANTHROPIC_BASE_URL must be/],
])('refuses %j', async (env, message) => {
  const error = await connectProvider('anthropic', {}, env).catch((thrown) => thrown);

  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
