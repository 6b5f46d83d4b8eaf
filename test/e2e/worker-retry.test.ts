import { expect, test } from 'vitest';
import { offByOne, signal, usePipeline } from '../support/pipeline.ts';
import { calls, failures, inTurns, judgesAll, reports, scriptedModel, turnOf } from '../support/scripted-model.ts';

// Room for one whole grant and a little more: a killed attempt that kept its grant would leave the next too little.
const pipeline = usePipeline({ context: { capReviewUsd: 2, capPullUsd: 2.01 }, waitShare: 0.02 });
const inFullMode = { '.assay.yaml': '' };
const editor = inTurns(calls('read_file', { path: 'src/cart.js' }), judgesAll({ verdict: 'confirmed' }));

function takeCalls() {
  return pipeline.stack.bedrock.calls.splice(0).map(({ request, modelId }) => {
    const { role, number } = turnOf(request, modelId);
    return `${role} ${number}`;
  });
}

test('after a passing error, a retry makes only the calls that had not finished', async () => {
  const pull = pipeline.brokenPull(inFullMode);
  pipeline.stack.bedrock.answer = scriptedModel({ finder: reports(offByOne), investigator: failures.throttled });
  await pipeline.deliver(pull.opened);
  expect(takeCalls()).toEqual(expect.arrayContaining(['reader 1']));
  const [waiting] = await pipeline.runsOf(pull);

  pipeline.stack.bedrock.answer = scriptedModel({ finder: reports(offByOne) });
  await pipeline.wait(31);
  expect(takeCalls()).toEqual(['investigator 1', 'editor 1']);

  const [run] = await pipeline.runsOf(pull);
  const review = await pipeline.store.documents.getReview(run);
  expect(review.findings).toMatchObject([{ verified: true, foundBy: ['reader', 'investigator'] }]);
  expect(review).toMatchObject({ status: 'complete', usage: run.usage, receipt: { calls: 3 } });
  expect(run.usage.costUsd).toBeGreaterThan(waiting.usage.costUsd);
  expect(waiting.usage.costUsd).toBeGreaterThan(0);
});

test('after a kill, a retry pays again only for the call in flight, which costs its worst case', async () => {
  const pull = pipeline.brokenPull(inFullMode);
  const inFlight = signal();
  const hang = () => {
    inFlight.fire();
    return { hang: true };
  };
  const exploring = calls('read_file', { path: 'src/cart.js' });
  pipeline.stack.bedrock.answer = scriptedModel({ finder: reports(offByOne), editor: inTurns(exploring, hang) });
  await pull.opened.send();
  await inFlight.fired;
  await pipeline.stack.worker.kill();
  await pipeline.stack.settle();
  takeCalls();

  pipeline.stack.bedrock.answer = scriptedModel({ finder: reports(offByOne), editor });
  await pipeline.wait(961);
  expect(takeCalls()).toEqual(['editor 2']);

  const [run] = await pipeline.runsOf(pull);
  const worstAnswerUsd = (36_000 * 10) / 1e6;
  expect(run).toMatchObject({ status: 'complete', crashes: 1 });
  expect(run.usage.costUsd).toBeGreaterThan(worstAnswerUsd);
  expect(run.usage.costUsd).toBeLessThan(2 * worstAnswerUsd);
  expect(pull.comments).toHaveLength(1);
});

test('the cap for one review covers all of its attempts', async () => {
  const pull = pipeline.brokenPull();
  // An answer that is lost may have been billed in full.
  pipeline.stack.bedrock.answer = () => ({ error: { status: 408, type: 'ModelTimeoutException', message: 'Late.' } });
  await pipeline.deliver(pull.opened);
  for (let receives = 1; receives < 12; receives++) await pipeline.wait(901);

  const [run] = await pipeline.runsOf(pull);
  expect(run.attempts).toBeGreaterThan(2);
  expect(run.usage.costUsd).toBeLessThanOrEqual(2);
  expect(run.reason).toContain('$2 for one review');
});
