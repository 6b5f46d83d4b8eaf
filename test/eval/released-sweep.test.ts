import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assayEval, scratch } from './sweep-bench.ts';

function releasedSweep() {
  const folder = scratch();
  cpSync(new URL('../fixtures/releases/31f0737/sweep', import.meta.url), folder.at('sweep'), { recursive: true });
  return { sweep: folder.at('sweep'), report: JSON.parse(folder.read('sweep/report.json')) };
}

test("scores the release's sweep as the release did, under every key that it had", async () => {
  const { sweep, report: released } = releasedSweep();
  const { code, stdout, stderr } = await assayEval(['judge', sweep, '--format', 'json']);
  expect(code, stderr).toBe(0);

  const report = JSON.parse(stdout);
  // The curve has gained thresholds, so it is compared at those that it had.
  const thresholds = released.variants[0].curve.map(({ minConfidence }) => minConfidence);
  for (const variant of report.variants) {
    variant.curve = variant.curve.filter(({ minConfidence }) => thresholds.includes(minConfidence));
    expect(variant.withNotes.overall).toEqual(variant.overall);
  }
  expect(report).toMatchObject(released);
});

test("compares the release's variants, under every key that a comparison had", async () => {
  const { sweep, report } = releasedSweep();
  const { name, overall } = report.variants[1];
  const { code, stdout } = await assayEval(['compare', `${sweep}:rules`, `${sweep}:${name}`, '--format', 'json']);
  const comparison = JSON.parse(stdout);

  expect(code).toBe(0);
  expect(comparison).toMatchObject({ caught: { b: overall.matchedLabels }, quality: { f1: { b: overall.f1.value } } });
  const keys = 'schemaVersion a b cases quality perReview won lost overlap newFailures warnings'.split(' ');
  expect(Object.keys(comparison)).toEqual(expect.arrayContaining(keys));
  expect(Object.keys(comparison.perReview)).toEqual(['findings', 'score', 'costUsd']);
});
