import { expect, test } from 'vitest';
import { assayEval, bedrock, caseFiles, finding, reporting, scratch } from './sweep-bench.ts';

const ids = ['alpha', 'bravo', 'charlie', 'delta'];
const found = (some) => some.map((id) => finding(id, 5, 'Overflow'));

async function sweeps({ isLabelled }, findingsBySweep) {
  const labelsOf = (id) => (isLabelled ? [{ path: `${id}.js`, line: 5, text: 'It overflows.' }] : undefined);
  const folder = scratch(Object.assign({}, ...ids.map((id) => caseFiles(id, { labels: labelsOf(id) }))));
  const { standIn, env } = await bedrock();
  for (const [name, findings] of Object.entries(findingsBySweep)) {
    standIn.answer = (request) =>
      findings ? reporting(findings, request) : { stopReason: 'content_filtered', content: [] };
    await assayEval(['run', folder.at('cases'), '--mode', 'quick', '--out', folder.at(name)], env);
  }
  return (a, b, ...flags) => assayEval(['compare', folder.at(a), folder.at(b), ...flags]);
}

test('gives the paired difference and the labels won and lost, and fails only on a regression', async () => {
  const compare = await sweeps(
    { isLabelled: true },
    { three: found(ids.slice(0, 3)), two: found(ids.slice(2)), all: found(ids), broken: null },
  );

  const { quality, won, lost } = JSON.parse((await compare('three', 'two', '--format', 'json')).stdout);
  // F1 falls from 6/7 to 4/6.
  expect(quality.f1).toMatchObject({ a: 0.857143, b: 0.666667, difference: { value: -0.190476 } });
  expect(quality.f1.difference.interval[1]).toBeGreaterThan(0);
  expect([won, lost].map((changes) => changes.map((change) => change.case))).toEqual([['delta'], ['alpha', 'bravo']]);

  const same = JSON.parse((await compare('two', 'two', '--format', 'json')).stdout);
  expect(same.quality.f1.difference).toEqual({ value: 0, interval: [0, 0] });

  const codeOf = async (...args) => (await compare(...args)).code;
  expect(await codeOf('three', 'two', '--fail-on-regression')).toBe(0);
  expect(await codeOf('three', 'two', '--max-drop', '20')).toBe(0);
  expect(await codeOf('three', 'two', '--max-drop', '19')).toBe(1);
  expect(await codeOf('all', 'all:rules')).toBe(0);
  expect(await codeOf('all', 'all:rules', '--fail-on-regression')).toBe(1);
  expect(await codeOf('all:rules', 'all', '--fail-on-regression')).toBe(0);
  expect(await codeOf('all', 'broken', '--fail-on-regression')).toBe(1);
  expect(await compare('all', 'all:deep')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('rules, bedrock-quick'),
  });
});

test('leads with bugs caught, counts notes apart, and gives both curves', async () => {
  const doubtful = ids.slice(1).map((id) => finding(id, 5, 'Overflow', { confidence: 0.3 }));
  const compare = await sweeps(
    { isLabelled: true },
    { sure: found(ids.slice(0, 3)), shy: [...found(['alpha']), ...doubtful] },
  );

  const { labels, caught, withNotes, curve, medianCostUsd } = JSON.parse(
    (await compare('sure', 'shy', '--format', 'json')).stdout,
  );
  expect({ labels, caught }).toMatchObject({ labels: 4, caught: { a: 3, b: 1, difference: { value: -2 } } });
  expect(withNotes).toMatchObject({ caught: { a: 3, b: 4 }, findingsPerReview: { a: 0.75, b: 1 } });
  expect(medianCostUsd.b).toBeGreaterThan(0);
  expect(curve.filter(({ minConfidence }) => [0.3, 0.35].includes(minConfidence))).toMatchObject([
    { a: { matchedLabels: 3 }, b: { matchedLabels: 4, findingsPerReview: 1, findingsPerCleanCase: null } },
    { a: { matchedLabels: 3 }, b: { matchedLabels: 1, findingsPerReview: 0.25 } },
  ]);
  expect((await compare('sure', 'shy')).stdout).toMatch(
    /Bugs caught +3 of 4 +1 of 4[\s\S]+With notes[\s\S]+3 of 4 +4 of 4/,
  );
});

test('compares overlap, score and cost without labels', async () => {
  const after = [finding('alpha', 7, 'Too large'), finding('delta', 20, 'Unused', { severity: 'low' })];
  const compare = await sweeps({ isLabelled: false }, { before: found(['alpha', 'bravo']), after });

  const { quality, overlap, perReview } = JSON.parse((await compare('before', 'after', '--format', 'json')).stdout);
  expect(quality).toBeNull();
  expect(overlap).toMatchObject({ shared: 1, onlyA: [{ case: 'bravo' }], onlyB: [{ case: 'delta', text: 'Unused' }] });
  // (8 + 8 + 10 + 10) / 4 against (8 + 10 + 10 + 9.5) / 4.
  expect(perReview.score).toMatchObject({ a: 9, b: 9.375 });
  expect(perReview.costUsd.a).toBeGreaterThan(0);
  expect((await compare('before', 'after')).stdout).toMatch(/delta +delta.js:20 +Unused/);
  expect((await compare('before', 'after', '--fail-on-regression')).code).toBe(3);
});
