import { describe, expect, it } from 'vitest';
import { fakeGitHubToken } from '../../support/fake-credentials.ts';
import { openChange, runReview } from '../../support/review-harness.ts';
import { reports } from '../../support/scripted-model.ts';

const code = (last) => `${'step();\n'.repeat(99)}${last}\n`;
const source = await openChange(
  { '.assay.yaml': 'review:\n  ignore_paths: [vault/]\n', 'a.js': code('old();'), 'vault/plan.js': 'one();\n' },
  { 'a.js': code('retry();\nsend();'), 'vault/plan.js': 'two();\n', '.env': 'MODE=1\n' },
);
const claim = { path: 'a.js', severity: 'high', category: 'correctness' };
const words = { title: 'The retry has no backoff', body: 'Calls hammer the server during an outage.' };
const noBackoff = { ...claim, ...words, line: 100, quote: 'retry();', confidence: 0.9 };
const lostMail = {
  ...claim,
  title: 'Mail gets lost',
  body: 'Nobody awaits it.',
  line: 101,
  quote: 'send();',
  confidence: 0.7,
};

function memory(fields = {}) {
  return { id: '1:abc', ...claim, ...words, line: 100, state: 'dismissed', thumbsUp: 0, thumbsDown: 0, ...fields };
}

async function review(given, ...findings) {
  const run = await runReview({ ...source, ...given }, { finder: reports(...findings) }, { mode: 'quick' });
  const found = run.review.findings.filter(({ path }) => path === 'a.js');
  return { ...run, material: run.turns[0].material, titles: found.map(({ title }) => title) };
}
const recalling = (...memories) => ({ recall: async () => memories });
const fencedAs = (what, material) => new RegExp(`what="${what}">\\n(.*?)\\n</untrusted`, 's').exec(material)[1];

describe('memory in the prompt', () => {
  it('is the nearest answered findings on the changed files, masked and within a budget', async () => {
    const reason = `Ask with ${fakeGitHubToken()}, and see vault/plan.js or .env. ${'It is long. '.repeat(500)}`;
    const far = Array.from({ length: 50 }, (_, index) => memory({ line: index + 1, reason }));
    const others = [memory({ state: 'open' }), memory({ path: 'vault/plan.js' }), memory({ path: '.env' })];
    const { material, sent } = await review(recalling(...others, ...far, memory({ line: 98, state: 'fixed' })));

    const shown = fencedAs('memory', material);
    const entries = shown.split('\n').map((line) => JSON.parse(line));
    expect(entries.slice(0, 3).map(({ lineThen }) => lineThen)).toEqual([98, 50, 49]);
    expect(entries[1].why).toMatch(/^Ask with \[masked:.*\], and see \[hidden path\] or \[hidden path\]\. It/);
    expect(shown.length).toBeLessThan(2500);
    expect(sent).not.toMatch(/ghp_|vault|\.env/);
  });

  it('changes no byte when there is nothing to recall, or when it cannot be read', async () => {
    const { sent } = await review({});
    expect((await review(recalling(memory({ path: 'b.js' })))).sent).toBe(sent);
    const failed = await review({ recall: () => Promise.reject(new Error('The table is gone.')) });
    expect(failed.sent).toBe(sent);
    expect(failed.review.status).toBe('complete');
    expect(failed.review.alarms).toContainEqual(expect.objectContaining({ name: 'memory_unread', severity: 'info' }));
  });
});

describe('the rank of a finding', () => {
  const reworded = { title: 'Retry without any backoff', body: 'An outage gets the server hammered.' };

  it.each([
    ['falls when its kind was dismissed', [memory(reworded)], true],
    ['falls when it was voted down in another file', [memory({ path: 'b.js', state: 'open', thumbsDown: 1 })], true],
    ['stays when one like it was fixed since', [memory({ state: 'fixed' }), memory()], false],
    ['stays when the team liked what it resolved', [memory({ thumbsUp: 1 })], false],
    [
      'stays for another category, or a hidden path',
      [memory({ category: 'security' }), memory({ path: '.env' })],
      false,
    ],
  ])('%s', async (_, memories, falls) => {
    const { titles, events, review: result } = await review(recalling(...memories), noBackoff, lostMail);
    expect(titles).toEqual(falls ? [lostMail.title, noBackoff.title] : [noBackoff.title, lostMail.title]);
    expect(events.filter(({ type }) => type === 'demoted')).toHaveLength(Number(falls));
    expect(result.findings.find(({ line }) => line === 100)).toMatchObject({ severity: 'high', confidence: 0.9 });
  });

  it('stays for a critical one', async () => {
    const critical = [noBackoff, lostMail].map((finding) => ({ ...finding, severity: 'critical' }));
    expect((await review(recalling(memory()), ...critical)).titles).toEqual([noBackoff.title, lostMail.title]);
  });
});

it('shows tickets masked, fenced and cut, and leaves the system prompt and the instruction as they are', async () => {
  const tickets = [{ name: 'ENG-1', title: 'Retry', body: `${fakeGitHubToken()} ${'word '.repeat(9000)}` }];
  const { material, turns } = await review({ readTickets: async () => ({ tickets, failures: [] }) });
  const [plain] = (await review({})).turns;

  expect(fencedAs('ticket', material)).toMatch(/^ENG-1: Retry\n\n\[masked:.{5000,6000}\n\[cut\]$/);
  expect([turns[0].request.system, turns[0].instruction]).toEqual([plain.request.system, plain.instruction]);
});
