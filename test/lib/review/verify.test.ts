import { describe, expect, it } from 'vitest';
import { runReview } from '../../support/review-harness.ts';
import { failures, judges, judgesAll, reports, says } from '../../support/scripted-model.ts';
import { offByOne, openCart, rounding } from './cart.ts';

const source = await openCart(
  { 'app/(shop)/guard.ts': 'export const guard = 1;\n', Makefile: 'all:\n' },
  { 'src/tax.ts': 'export const tax = 2;\n' },
);
const correctness = reports(offByOne);

describe('merging', () => {
  it('makes one finding of a problem that two lenses word differently, and records their agreement', async () => {
    const twin = { ...offByOne, severity: 'critical', title: 'Loop bound reads past the prices', confidence: 0.6 };
    const { review, events } = await runReview(source, { correctness, security: reports(twin) });

    expect(review.findings).toMatchObject([
      { title: offByOne.title, severity: 'critical', foundBy: ['correctness', 'security'], confidence: 0.83 },
    ]);
    expect(events.filter(({ type }) => type === 'merged')).toHaveLength(1);
  });

  it('takes no severity from a twin that is far less sure', async () => {
    const security = reports({ ...offByOne, severity: 'critical', confidence: 0.1 });
    const { review } = await runReview(source, { correctness, security });

    expect(review).toMatchObject({ verdict: 'comment', findings: [{ severity: 'high' }] });
  });

  it('keeps two problems on one line apart', async () => {
    const quality = reports({ ...rounding, line: 3, quote: offByOne.quote });

    expect((await runReview(source, { correctness, quality })).review.findings).toHaveLength(2);
  });

  it("follows the verifier's word on duplicates within a file only", async () => {
    const elsewhere = { ...rounding, path: 'src/tax.ts', line: 1, quote: 'tax = 2' };
    const duplicates = ['2', '3'].map((id) => ({ id, verdict: 'confirmed', duplicateOf: '1' }));
    const verifier = judges({ id: '1', verdict: 'unsure' }, ...duplicates);
    const { review } = await runReview(source, { correctness, quality: reports(rounding, elsewhere), verifier });

    expect(review.findings).toMatchObject([
      { line: 3, verified: true, foundBy: ['correctness', 'quality'] },
      { path: 'src/tax.ts' },
    ]);
  });
});

describe('the verifier', () => {
  it('confirms a finding and rates its worth', async () => {
    const verifier = judgesAll({ verdict: 'confirmed', confidence: 0.4 });
    const { review } = await runReview(source, { correctness, verifier });

    expect(review).toMatchObject({ status: 'complete', findings: [{ verified: true, confidence: 0.6 }] });
  });

  it.each(['See src/cart.ts:2.', 'See `cart.ts:L2`.', 'See **app/(shop)/guard.ts:1**.', 'See [Makefile:1].'])(
    'drops a finding that it refutes with a citation: %s',
    async (reason) => {
      const { review } = await runReview(source, { correctness, verifier: judgesAll({ verdict: 'refuted', reason }) });

      expect(review).toMatchObject({ findings: [], dropped: [{ reason: `refuted: ${reason}` }] });
    },
  );

  it.each(['It is fine.', 'See src/cart.ts:8.', 'See src/invented.ts:1.', 'See file:1 and art.ts:1.'])(
    'cannot drop one without: %s',
    async (reason) => {
      const { review } = await runReview(source, { correctness, verifier: judgesAll({ verdict: 'refuted', reason }) });

      expect(review).toMatchObject({ findings: [{ verified: false }], dropped: [] });
    },
  );

  it('is not asked when there is nothing to verify', async () => {
    expect((await runReview(source)).turns.map(({ role }) => role)).not.toContain('verifier');
  });

  it('takes at most 20 claims in a conversation', async () => {
    const many = Array.from({ length: 25 }, (_, index) => ({ ...offByOne, title: `Problem ${index}` }));
    const { review, turns } = await runReview(source, { correctness: reports(...many) });

    const shares = turns.filter(({ role }) => role === 'verifier').map(({ claims }) => claims.length);
    expect(shares.sort()).toEqual([12, 13]);
    expect(review.findings.filter(({ verified }) => verified)).toHaveLength(25);
  });
});

describe('a stage that fails for good', () => {
  it.each([
    ['is retired', failures.retired, 'misconfigured'],
    ['answers in prose', says('All true.'), 'stage_failed'],
    ['is cut off', says('{"verdicts": [', 'max_tokens'), 'token_limit'],
  ])('leaves findings unverified when the verifier %s', async (_, verifier, alarm) => {
    const { review, alarms } = await runReview(source, { correctness, verifier });

    expect(review).toMatchObject({ status: 'partial', findings: [{ line: 3, verified: false }] });
    expect(alarms).toEqual([alarm]);
  });

  it('keeps the work of the other lenses', async () => {
    const { review } = await runReview(source, { quality: reports(rounding), security: failures.rejected });

    expect(review).toMatchObject({ status: 'partial', verdict: 'comment', findings: [{ line: 4, verified: true }] });
    expect(review.reason).toContain('The security lens failed');
    expect(review.files.map(({ coverage }) => coverage)).toEqual(['partial', 'partial']);
  });

  it('fails the review when no lens is left', async () => {
    const { review, alarms } = await runReview(source, { finder: failures.retired });

    expect(review).toMatchObject({ status: 'failed', score: null, reason: expect.stringContaining('retired') });
    expect(alarms).toEqual(['misconfigured']);
  });
});

describe('the conclusion', () => {
  const rated = (severity: string, index: number) => ({ ...offByOne, severity, title: `Problem ${index}` });

  it.each([
    [[], 10, 'approve'],
    [['low', 'low'], 9, 'approve'],
    [['medium'], 9, 'comment'],
    [['high', 'low'], 7.5, 'comment'],
    [['critical', 'critical', 'high'], 0, 'request_changes'],
  ])('for %j is %d and %s', async (severities, score, verdict) => {
    const { review } = await runReview(source, { all: reports(...severities.map(rated)) }, { mode: 'quick' });

    expect(review).toMatchObject({ score, verdict });
  });

  it('ranks by severity, then confidence', async () => {
    const all = reports(rated('low', 3), rated('high', 2), { ...rated('high', 1), confidence: 0.9 });
    const { review } = await runReview(source, { all }, { mode: 'quick' });

    expect(review.findings.map(({ title }) => title)).toEqual(['Problem 1', 'Problem 2', 'Problem 3']);
  });
});
