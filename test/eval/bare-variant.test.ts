import { describe, expect, test } from 'vitest';
import { assayEval, bedrock, calling, caseFiles, promptOf, scratch } from './sweep-bench.ts';

const label = (line, keyword) => ({ path: 'cart.js', line, text: `Only a label says ${keyword}`, keywords: [keyword] });
const said = (line, title, confidence) => ({ path: 'cart.js', line, title, body: `${title}.`, confidence });
const cart = caseFiles('cart', {
  title: 'Sum the cart',
  description: 'A long account.',
  labels: [label(2, 'overflow'), label(12, 'rounding')],
});

async function bench(answer, files = cart) {
  const folder = scratch(files);
  const { standIn, env } = await bedrock(() => answer);
  const run = async (...flags) => {
    const args = ['run', folder.at('cases'), '--format', 'json', '--out', folder.at('out'), ...flags];
    const { code, stdout } = await assayEval(args, env);
    return { code, ...JSON.parse(stdout) };
  };
  return { folder, standIn, run };
}

describe('the bare variant', () => {
  test('asks once, counts all that it reports, and follows its confidence on the curve', async () => {
    const findings = [said(2, 'Overflow', 0.9), said(12, 'Rounding', 0.2), said(400, 'Nowhere in the diff', 0.05)];
    const { run, standIn, folder } = await bench(calling('report_findings', { findings }));
    const { code, variants } = await run('--mode', 'bare');

    expect(code).toBe(0);
    expect(variants[1]).toMatchObject({ name: 'bedrock-bare', overall: { findings: 3, matchedLabels: 2 } });
    const at = (threshold) => variants[1].curve.find(({ minConfidence }) => minConfidence === threshold);
    expect(at(0.2)).toMatchObject({ matchedLabels: 2, findingsPerReview: 2 });
    expect(at(0.25)).toMatchObject({ matchedLabels: 1, findingsPerReview: 1 });
    expect(variants[1].perReview.costUsd.median).toBeGreaterThan(0);
    expect(JSON.parse(folder.read('out/spend.json')).spentUsd).toBeCloseTo(variants[1].spentUsd.reviews, 5);

    const [{ request }] = standIn.calls;
    expect(request.messages[0].content.at(-1).text).toMatch(/^Review this pull request/);
    expect(request.toolConfig.tools.map(({ toolSpec }) => toolSpec.name)).toEqual(['report_findings']);
    expect(promptOf(request)).toMatch(/Sum the cart[\s\S]*12 \+ total \+= price12/);
    expect(promptOf(request)).not.toMatch(/Only a label|A long account/);

    await run('--mode', 'bare');
    expect(standIn.calls).toHaveLength(1);
  });

  test('is scored like the engine on the riskiest part of a change that is too large', async () => {
    const files = { 'cart.js': 'total();', 'notes.md': 'unreadLine' };
    const added = Object.entries(files).map(
      ([path, line]) => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`,
    );
    const answer = {
      summary: 'Fine.',
      files: [{ path: 'cart.js', change: 'Added.' }],
      findings: [said(1, 'Overflow', 0.9)],
    };
    answer.findings = answer.findings.map((finding) => ({
      ...finding,
      quote: 'total();',
      severity: 'high',
      category: 'correctness',
    }));
    const { run, standIn } = await bench(calling('report_findings', answer), {
      'cases/cart/case.json': {
        version: 1,
        id: 'cart',
        code: { diff: 'change.diff', tree: 'tree' },
        labels: [label(1, 'overflow')],
      },
      'cases/cart/change.diff': added.join(''),
      'cases/cart/tree/.assay.yaml': 'review:\n  max_changed_lines: 1\n',
      ...Object.fromEntries(Object.entries(files).map(([path, line]) => [`cases/cart/tree/${path}`, `${line}\n`])),
    });
    const { variants } = await run('--mode', 'bare,quick');

    expect(variants.slice(1).map(({ overall }) => overall.matchedLabels)).toEqual([1, 1]);
    expect(JSON.stringify(standIn.calls)).not.toContain('unreadLine');
  });

  test('sees no secret, no ignored file and no credential file', async () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const files = {
      'cart.js': `const token = '${token}';`,
      'private/plan.js': 'ignoredLine();',
      '.env': 'HIDDEN=line',
    };
    const added = Object.entries(files).map(
      ([path, line]) => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`,
    );
    const { run, standIn } = await bench(calling('report_findings', { findings: [] }), {
      'cases/cart/case.json': { version: 1, id: 'cart', title: token, code: { diff: 'change.diff', tree: 'tree' } },
      'cases/cart/change.diff': added.join(''),
      'cases/cart/tree/.assay.yaml': 'review:\n  ignore_paths: [private/]\n',
      ...Object.fromEntries(Object.entries(files).map(([path, line]) => [`cases/cart/tree/${path}`, `${line}\n`])),
    });
    expect((await run('--mode', 'bare')).code).toBe(0);
    const prompt = promptOf(standIn.calls[0].request);
    expect(prompt).toContain('const token');
    expect(prompt).not.toMatch(new RegExp(`${token}|ignoredLine|HIDDEN`));
  });

  test.each([
    ['max_tokens', { ...calling('report_findings', { findings: [] }), stopReason: 'max_tokens' }],
    ['could not be read', { content: [{ text: 'Looks fine to me.' }] }],
    ['could not be read', calling('report_findings', { findings: [{ title: 'No place' }] })],
  ])('fails its cell and keeps the cost when the answer is no answer (%s)', async (reason, answer) => {
    const { run, standIn } = await bench(answer);
    const { code, problems, variants } = await run('--mode', 'bare');
    expect(code).toBe(2);
    expect(problems).toMatchObject([{ kind: 'failed', reason: expect.stringContaining(reason) }]);
    expect(variants[1].spentUsd.reviews).toBeGreaterThan(0);
    expect(standIn.calls).toHaveLength(1);
  });

  test('makes no call that the cap cannot cover', async () => {
    const { run, standIn } = await bench(calling('report_findings', { findings: [] }));
    const { problems } = await run('--mode', 'bare', '--max-cost', '0.001');
    expect(problems).toMatchObject([{ reason: expect.stringContaining('--max-cost') }]);
    expect(standIn.calls).toEqual([]);
  });

  test('can stand in a variants file, and is not multiplied by passes', async () => {
    const { run, folder } = await bench();
    folder.write({ 'variants.yaml': 'variants:\n- {name: plain, mode: bare}\n- {name: engine}' });
    const { estimate } = await run('--variants', folder.at('variants.yaml'), '--dry-run');
    expect(estimate.map(({ name }) => name)).toEqual(['plain', 'engine']);
    expect(estimate[0].usd).toBeLessThan(estimate[1].usd);

    const multiplied = await run('--mode', 'bare,quick', '--passes', '1,2', '--dry-run');
    expect(multiplied.estimate.map(({ name }) => name)).toEqual(['bare-x1', 'quick-x1', 'quick-x2']);
  });
});
