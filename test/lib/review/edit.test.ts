import { describe, expect, it } from 'vitest';
import { runReview } from '../../support/review-harness.ts';
import { failures, judges, judgesAll, reports, says } from '../../support/scripted-model.ts';
import { offByOne, openCart, rounding } from './cart.ts';

const source = await openCart(
  { 'app/(shop)/guard.ts': 'export const guard = 1;\n', Makefile: 'all:\n' },
  { 'src/tax.ts': 'export const tax = 2;\n' },
);
const reader = reports(offByOne);

const twin = { ...offByOne, severity: 'critical', title: 'Loop bound reads past the prices', confidence: 0.7 };
const inTax = { ...offByOne, path: 'src/tax.ts', line: 1, quote: 'tax = 2', title: 'The tax is applied to NaN' };
const confirms = (id: number, more = {}) => ({ id, verdict: 'confirmed', reason: 'It is so.', ...more });

describe('one root cause', () => {
  it('is one claim when two finders say the very same', async () => {
    const { review, turns } = await runReview(source, { finder: reader });

    expect(turns.at(-1)?.claims).toHaveLength(1);
    expect(review.findings).toMatchObject([{ foundBy: ['reader', 'investigator'], confidence: 0.8 }]);
  });

  it('is one finding, in the words that the editor chose', async () => {
    const editor = judges(confirms(1, { sameAs: 2 }), confirms(2));
    const { review, events } = await runReview(source, { reader, investigator: reports(twin), editor });

    expect(review.findings).toMatchObject([
      { title: twin.title, severity: 'critical', foundBy: ['investigator', 'reader'], confidence: 0.8 },
    ]);
    expect(events.filter(({ type }) => type === 'merged')).toHaveLength(1);
  });

  it('is one finding across files, which cites the other place', async () => {
    const editor = judges(confirms(1), confirms(2, { sameAs: 1 }));
    const { review } = await runReview(source, { reader: reports(offByOne, inTax), editor });

    expect(review.findings).toMatchObject([{ line: 3, body: `${offByOne.body}\n\nSee also \`src/tax.ts:1\`.` }]);
  });

  it('is one finding across batches', async () => {
    const config = { '.assay.yaml': 'review:\n  escalate: { model: opus, paths: [src/cart.ts] }\n' };
    const twoBatches = await openCart(config, { 'src/tax.ts': 'export const tax = 2;\n' });
    const finder = ({ material }) => reports(material.includes('+ export const tax') ? inTax : offByOne);
    const editor = ({ instruction }) => judges(confirms(1, instruction.includes('{"reported":2') && { sameAs: 2 }));
    const { review, turns } = await runReview(twoBatches, { finder, editor });

    expect(turns.filter(({ role }) => role === 'editor')).toHaveLength(2);
    expect(review.findings).toMatchObject([{ line: 3, body: expect.stringContaining('src/tax.ts:1') }]);
  });

  it.each([
    ['a chain', [2, 3, undefined], 1],
    ['a ring', [2, 3, 1], 1],
    ['itself', [1, 2, 3], 3],
    ['no claim', [9, 0, undefined], 3],
  ])('loses nothing when sameAs names %s', async (_, targets, findings) => {
    const editor = judges(...targets.map((sameAs, index) => confirms(index + 1, { sameAs })));
    const { review } = await runReview(source, { reader: reports(offByOne, rounding, inTax), editor });

    expect(review.findings).toHaveLength(findings);
    expect(review.findings[0]?.severity).toBe('high');
  });

  it.each([
    ['a doubted one', 0.45, { verdict: 'refuted', confidence: 0.1 }, { title: 'A nit', severity: 'low' }, 1],
    ['a confirmed one', 0.4, { confidence: 0.95 }, { title: 'A hole', severity: 'critical', verified: true }, 0],
  ])(
    'is rated by each verdict, when a sure nit is joined by a critical claim: %s',
    async (_, found, said, left, doubts) => {
      const nit = { ...rounding, line: 3, quote: offByOne.quote, title: 'A nit', confidence: 0.9 };
      const hole = { ...inTax, severity: 'critical', title: 'A hole', confidence: found };
      const editor = judges(confirms(1), confirms(2, { sameAs: 1, ...said }));
      const { review } = await runReview(source, { reader: reports(nit, hole), editor });

      expect(review.findings).toMatchObject([left]);
      expect(review.dropped.filter(({ severity }) => severity === 'critical')).toHaveLength(doubts);
    },
  );

  it('keeps the words and the place of a bug that is said to repeat a note', async () => {
    const editor = judges(confirms(1, { confidence: 0.1 }), confirms(2, { sameAs: 1 }));
    const { review } = await runReview(source, { reader: reports({ ...rounding, confidence: 0.15 }, inTax), editor });

    expect(review).toMatchObject({ findings: [{ path: inTax.path, title: inTax.title, confidence: 0.8 }], notes: [] });
  });

  it('takes no severity from a twin that is far less sure', async () => {
    const investigator = reports({ ...offByOne, severity: 'critical', confidence: 0.1 });
    const { review } = await runReview(source, { reader, investigator });

    expect(review).toMatchObject({ verdict: 'comment', findings: [{ severity: 'high' }] });
  });

  it('is not assumed of two problems on one line', async () => {
    const investigator = reports({ ...rounding, line: 3, quote: offByOne.quote });

    expect((await runReview(source, { reader, investigator })).review.findings).toHaveLength(2);
  });

  it('is told by place and words when the editor fails', async () => {
    const { review } = await runReview(source, { reader, investigator: reports(twin), editor: failures.rejected });

    expect(review).toMatchObject({ status: 'partial', findings: [{ foundBy: ['reader', 'investigator'] }] });
  });
});

describe('the editor', () => {
  it.each([
    ['reader', 0.8, 0.6, 'findings', 0.7],
    ['reader', 0.8, 0.2, 'notes', 0.5],
    ['reader', 0.4, 0.9, 'findings', 0.65],
    ['investigator', 0.4, 0.9, 'findings', 0.65],
    ['investigator', 0.7, 0.1, 'findings', 0.7],
    ['investigator', 0.3, 0.1, 'notes', 0.3],
  ])("puts the %s's %d, which it rates %d, among the %s at %d", async (role, found, rated, tier, confidence) => {
    const editor = judgesAll({ verdict: 'confirmed', confidence: rated });
    const { review } = await runReview(source, { [role]: reports({ ...offByOne, confidence: found }), editor });

    expect(review).toMatchObject({
      status: 'complete',
      findings: [],
      notes: [],
      [tier]: [{ verified: true, confidence }],
    });
  });

  it.each([
    ['confirmed', 'critical', 'It is so.', 'critical'],
    ['unsure', 'critical', 'It may be so.', 'high'],
    ['confirmed', 'low', 'It hardly matters.', 'high'],
    ['confirmed', 'low', 'Only src/cart.ts:2 is affected.', 'low'],
  ])('with the verdict %s and the severity %s, because "%s", leaves it %s', async (verdict, severity, reason, left) => {
    const { review } = await runReview(source, { reader, editor: judgesAll({ verdict, severity, reason }) });

    expect(review.findings).toMatchObject([{ severity: left }]);
  });

  it('refutes a repeat with the citation of the claim that it repeats, and no other with it', async () => {
    const editor = judges(
      { id: 1, verdict: 'refuted', reason: 'See src/cart.ts:2.' },
      { id: 2, verdict: 'refuted', reason: 'As above.', sameAs: 1 },
      confirms(3, { sameAs: 1 }),
    );
    const { review } = await runReview(source, { reader: reports(offByOne, rounding, inTax), editor });

    expect(review).toMatchObject({ findings: [{ path: 'src/tax.ts' }], dropped: [{ line: 3 }, { line: 4 }] });
  });

  it.each(['See src/cart.ts:2.', 'See `cart.ts:L2`.', 'See **app/(shop)/guard.ts:1**.', 'See [Makefile:1].'])(
    'drops a finding that it refutes with a citation: %s',
    async (reason) => {
      const { review } = await runReview(source, { reader, editor: judgesAll({ verdict: 'refuted', reason }) });

      expect(review).toMatchObject({ findings: [], dropped: [{ reason: `refuted: ${reason}` }] });
    },
  );

  it.each(['It is fine.', 'See src/cart.ts:8.', 'See src/invented.ts:1.', 'See file:1 and art.ts:1.'])(
    'cannot drop one without: %s',
    async (reason) => {
      const { review } = await runReview(source, { reader, editor: judgesAll({ verdict: 'refuted', reason }) });

      expect(review).toMatchObject({ findings: [{ verified: false }], dropped: [] });
    },
  );

  it('is not asked when there is nothing to edit', async () => {
    expect((await runReview(source)).turns.map(({ role }) => role)).not.toContain('editor');
  });

  it('sees all claims together', async () => {
    const many = Array.from({ length: 25 }, (_, index) => ({ ...offByOne, title: `Problem ${index}` }));
    const { review, turns } = await runReview(source, { reader: reports(...many) });

    expect(turns.filter(({ role }) => role === 'editor').map(({ claims }) => claims.length)).toEqual([25]);
    expect(review.findings.filter(({ verified }) => verified)).toHaveLength(25);
  });
});

describe('a stage that fails for good', () => {
  it.each([
    ['is retired', failures.retired, 'misconfigured'],
    ['answers in prose', says('All true.'), 'stage_failed'],
    ['is cut off', says('{"verdicts": [', 'max_tokens'), 'token_limit'],
  ])('leaves findings unverified when the editor %s', async (_, editor, alarm) => {
    const { review, alarms } = await runReview(source, { reader, editor });

    expect(review).toMatchObject({ status: 'partial', findings: [{ line: 3, verified: false }] });
    expect(alarms).toEqual([alarm]);
  });

  it('keeps the work of the other finder', async () => {
    const { review } = await runReview(source, { reader: reports(rounding), investigator: failures.rejected });

    expect(review).toMatchObject({ status: 'partial', verdict: 'comment', findings: [{ line: 4, verified: true }] });
    expect(review.reason).toContain('The investigator failed');
    expect(review.files.map(({ coverage }) => coverage)).toEqual(['partial', 'partial']);
  });

  it('fails the review when no finder is left', async () => {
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
    const { review } = await runReview(source, { reader: reports(...severities.map(rated)) }, { mode: 'quick' });

    expect(review).toMatchObject({ score, verdict });
  });

  it.each(['quick', 'full'] as const)('of a %s review counts no note, and keeps the ten likeliest', async (mode) => {
    const confidences = [0.05, ...Array.from({ length: 12 }, (_, index) => (15 + 4 * index) / 100)];
    const doubtful = confidences.map((confidence, index) => ({ ...rated('critical', index), confidence }));
    const { review } = await runReview(source, { reader: reports(...doubtful) }, { mode });

    expect(review).toMatchObject({ findings: [], score: 10, verdict: 'approve' });
    expect(review.notes.map(({ confidence }) => confidence)).toEqual(confidences.slice(3).reverse());
    expect(new Set(review.notes.map(({ id }) => id)).size).toBe(10);
    expect(review.dropped.map(({ reason }) => reason)).toEqual([
      'too unlikely for a note',
      ...Array(2).fill('beyond the 10 likeliest notes'),
    ]);
  });

  it('ranks by severity, then confidence', async () => {
    const reader = reports(rated('low', 3), rated('high', 2), { ...rated('high', 1), confidence: 0.9 });
    const { review } = await runReview(source, { reader }, { mode: 'quick' });

    expect(review.findings.map(({ title }) => title)).toEqual(['Problem 1', 'Problem 2', 'Problem 3']);
  });
});
