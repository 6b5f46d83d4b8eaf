import { describe, expect, it } from 'vitest';
import { loadRepositoryRules } from '../../../../lib/config/repository/repository-rules.ts';
import { settingsFrom } from '../../../../lib/config/repository/settings-reader.ts';
import { GitRepository } from '../../../support/git-repository.ts';

const load = (files) => loadRepositoryRules(settingsFrom(new Map(Object.entries(files))), []);

describe('the config file', () => {
  it('is optional', async () => {
    const rules = await load({});
    expect(rules.configPath).toBeUndefined();
    expect(rules.warnings).toEqual([]);
    expect(rules.isIgnored('app.js')).toBe(false);
  });

  it.each([
    [{ '.assay.yaml': '', '.assay.yml': 'model: b', '.nitpick.yaml': 'model: c' }, '.assay.yaml', undefined],
    [{ '.assay.yml': 'model: b', '.nitpick.yaml': 'model: c' }, '.assay.yml', 'b'],
    [{ '.nitpick.yaml': 'model: c' }, '.nitpick.yaml', 'c'],
  ])('is the first that exists of %j', async (files, path, model) => {
    const { configPath, config } = await load(files);
    expect([configPath, config.model]).toEqual([path, model]);
  });

  it('is not passed over when it is invalid', async () => {
    await expect(load({ '.assay.yml': 'review: 3', '.nitpick.yaml': '' })).rejects.toThrow('.assay.yml line 1');
  });

  it('decides what is ignored', async () => {
    const { isIgnored } = await load({ '.assay.yaml': 'review: { ignore_paths: ["*.snap", "!keep.snap"] }' });
    expect(['a/b.snap', 'keep.snap', 'b.js'].map(isIgnored)).toEqual([true, false, false]);
  });
});

describe('guidance', () => {
  it('comes from the default place', async () => {
    const rules = await load({ '.github/review-guidance.md': '\uFEFFOne.\r\nTwo.\r\n' });
    expect(rules.guidance).toBe('One.\nTwo.');
  });

  it('comes from the file that the config names', async () => {
    const rules = await load({ '.assay.yaml': 'review: { guidance_file: ./docs/g.md }', 'docs/g.md': 'Be kind.' });
    expect(rules.guidance).toBe('Be kind.');
  });

  it('is only missed when it was named', async () => {
    const named = await load({ '.assay.yaml': 'review: { guidance_file: .github/review-guidance.md }' });
    expect(named.warnings).toEqual([expect.stringContaining('".github/review-guidance.md", which is missing')]);
    expect((await load({ '.assay.yaml': 'model: haiku' })).warnings).toEqual([]);
  });

  it('may have 64 KB and no more', async () => {
    const withBytes = (bytes) => load({ '.github/review-guidance.md': 'x'.repeat(bytes) });
    expect((await withBytes(65_536)).guidance).toHaveLength(65_536);
    await expect(withBytes(65_537)).rejects.toThrow('.github/review-guidance.md is larger than 64 KB');
  });
});

it('reads generated marks as git does', async () => {
  const attributes = [
    '# *.js linguist-generated',
    '*.pb.go linguist-generated=true',
    'dist/** -diff linguist-generated',
    'dist/keep.js -linguist-generated',
    'dist/docs/*\tlinguist-generated=false',
    'dist/open.js !linguist-generated',
    'dist/text.js text',
    'out linguist-generated',
    'build/ linguist-generated',
    '/top.js linguist-generated',
    '"with space.js" linguist-generated',
  ].join('\r\n');
  const paths = 'app.js api/x.pb.go X.PB.GO dist/a/b.js dist/keep.js dist/docs/a.md dist/docs/deep/a.md dist/open.js'
    .split(' ')
    .concat('dist/text.js', 'out', 'out/a.js', 'build/a.js', 'top.js', 'sub/top.js', 'with space.js');
  const repository = new GitRepository({ '.gitattributes': attributes });
  const answers = repository.git('-c', 'core.ignoreCase=false', 'check-attr', 'linguist-generated', '--', ...paths);
  repository.remove();
  const marks = { set: true, true: true, unset: false, false: false, unspecified: undefined };
  const marksByGit = answers
    .trimEnd()
    .split('\n')
    .map((answer) => marks[answer.split(': ').at(-1)]);

  const { generatedMark } = await load({ '.gitattributes': attributes });

  expect(paths.map(generatedMark)).toEqual(marksByGit);
});

it('reads guidance whose lines end in CR', async () => {
  const { guidance } = await load({ '.github/review-guidance.md': '# Rules\r\r- One\r' });

  expect(guidance).toBe('# Rules\n\n- One');
});

it('lets the last of thousands of generated marks win', async () => {
  const marks = ['linguist-generated', '-linguist-generated', '!linguist-generated'];
  const lines = Array.from({ length: 3000 }, (_, index) => `gen/${index % 1000}.js ${marks[index % 3]}`);
  const { generatedMark } = await load({ '.gitattributes': lines.join('\n') });

  expect(['gen/0.js', 'gen/1.js', 'gen/2.js'].map(generatedMark)).toEqual([undefined, true, false]);
});

it('passes over an attribute line too long for git', async () => {
  const { generatedMark } = await load({
    '.gitattributes': `a.js linguist-generated\n${'a'.repeat(60_000)} -linguist-generated`,
  });

  expect(generatedMark('a.js')).toBe(true);
});
