import { expect, onTestFinished, test } from 'vitest';
import { noUsage } from '../../../lib/domain/usage.ts';
import { spanSenderFor } from '../../../lib/telemetry/span-sender.ts';
import { collectorFaults, spansIn, startOtlpReceiver } from '../../support/otlp-receiver.ts';

const origin = Date.parse('2026-03-01T12:00:00Z');
const usage = { ...noUsage, inputTokens: 10, cacheReadTokens: 200, cacheWriteTokens: 3000, outputTokens: 5 };
const started = (stage, batch) => ({ type: 'stage_started', stage, batch });
const ended = (stage, batch) => ({ type: 'stage_ended', stage, batch, durationMs: 0 });
const call = (purpose, durationMs, rest) => ({ type: 'model_call', purpose, model: 'm', durationMs, ...rest });

function reviewOf(timeline = [], outcome = 'complete') {
  const events = timeline.map(([atMs, event]) => ({ atMs, event }));
  const trace = { version: 1, startedAt: new Date(origin).toISOString(), events };
  return { trace, endedAt: origin + 1000, outcome, findings: 0, provider: 'bedrock' };
}

async function collector(env = {}) {
  const receiver = await startOtlpReceiver();
  onTestFinished(() => receiver.close());
  const variables = { OTEL_EXPORTER_OTLP_ENDPOINT: `${receiver.url}/otlp/`, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  return { receiver, send: spanSenderFor({ ...variables, ...env }) };
}

test('a call goes under its stage, or under the review when two batches could have made it', async () => {
  const { receiver, send } = await collector();
  await send(
    reviewOf([
      [10, started('find', 1)],
      [50, started('find', 2)],
      [100, call('find:security', 80, { usage: { ...usage, costUsd: 0.25 }, stop: 'tool_use' })],
      [110, call('find:quality', 40, { usage: { ...usage, costUsd: 0.5 } })],
      [120, ended('find', 1)],
      [130, started('verify', 1)],
      [200, call('verify', 60)],
      [210, ended('verify', 1)],
    ]),
  );

  expect(receiver.requests).toMatchObject([{ path: '/otlp/v1/traces' }]);
  const spans = spansIn(receiver.requests[0]);
  expect(spans.map(({ name, parent, start, end }) => [name, parent, start - origin, end - origin])).toEqual([
    ['chat m', 'find', 20, 100],
    ['chat m', 'review', 70, 110],
    ['find', 'review', 10, 120],
    ['chat m', 'verify', 140, 200],
    ['verify', 'review', 130, 210],
    ['find', 'review', 50, 1000],
    ['review', undefined, 0, 1000],
  ]);
  expect(spans[0]).toMatchObject({
    'gen_ai.provider.name': 'aws.bedrock',
    'gen_ai.usage.input_tokens': 3210,
    'gen_ai.usage.cache_read.input_tokens': 200,
    'gen_ai.usage.cache_creation.input_tokens': 3000,
    'gen_ai.response.finish_reasons': ['tool_use'],
    'assay.cost_usd': 0.25,
  });
  expect(spans.at(-1)).toMatchObject({ 'assay.review.cost_usd': 0.75, 'assay.review.output_tokens': 10 });
});

test('the review names a fallback model and a shallower investigation', async () => {
  const { receiver, send } = await collector();
  await send({ ...reviewOf(), receipt: { fallbackModel: 'spare', reducedDepth: { batches: 2, cause: 'deadline' } } });

  const [span] = spansIn(receiver.requests[0]);
  expect(span).toMatchObject({ 'assay.fallback_model': 'spare', 'assay.reduced_depth.cause': 'deadline' });
  expect(Number(span['assay.reduced_depth.batches'])).toBe(2);
});

test('failures are marked, and the text of events stays out', async () => {
  const { receiver, send } = await collector();
  const text = 'Private text';
  const timeline = [
    [5, call('verify', 1, { error: text })],
    [6, call('verify', 1, { answer: text })],
    [7, { type: 'tool_use', purpose: 'verify', tool: text, input: text, isError: true, durationMs: 1 }],
    [8, { type: 'alarm', alarm: { name: 'stage_failed', severity: 'error', message: text } }],
    [9, { type: 'dropped', finding: { path: text, title: text, reason: text } }],
  ];
  await send(reviewOf(timeline, 'partial'));

  expect(String(receiver.requests[0].body)).not.toContain(text);
  expect(spansIn(receiver.requests[0])).toMatchObject([
    { name: 'chat m', isError: true },
    { name: 'chat m', isError: false },
    { name: 'execute_tool unknown', isError: true },
    { name: 'review', isError: true, 'error.type': 'partial', events: [{ name: 'stage_failed' }] },
  ]);
});

test.concurrent.for([
  ['refuses', /Unauthorized/],
  ['hangs', /no answer in 3 seconds|timed out/],
  ['trickles', /no answer in 3 seconds/],
])('gives up on a collector that %s', async ([fault, message], { expect, onTestFinished }) => {
  const receiver = await startOtlpReceiver();
  onTestFinished(() => receiver.close());
  receiver.answer = collectorFaults[fault];
  await expect(spanSenderFor({ OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url })(reviewOf())).rejects.toThrow(message);
});

test('names the variable that is wrong, and sends nothing', async () => {
  const { receiver, send } = await collector({ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' });
  await expect(send(reviewOf())).rejects.toThrow('Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json.');
  const schemeless = spanSenderFor({ OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url.replace('http://', '') });
  await expect(schemeless(reviewOf())).rejects.toThrow('starts with http://');
  expect(receiver.requests).toEqual([]);
});

test('takes the address for traces as it stands, and is off without an address or when disabled', async () => {
  const { receiver, send } = await collector({ OTEL_SDK_DISABLED: 'TRUE' });
  expect([send, spanSenderFor({}), spanSenderFor({ OTEL_EXPORTER_OTLP_ENDPOINT: ' ' })]).toEqual(
    Array(3).fill(undefined),
  );
  await spanSenderFor({ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${receiver.url}/in` })(reviewOf());
  expect(receiver.requests).toMatchObject([{ path: '/in', headers: { 'content-type': 'application/x-protobuf' } }]);
});
