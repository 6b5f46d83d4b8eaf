import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pathMatcher } from '../../../../lib/config/path-matcher.ts';
import { decodeIndex, encodeIndex, importersOf } from '../../../../lib/repo/index/repository-index.ts';
import { updateIndex } from '../../../../lib/repo/index/update-index.ts';
import { GuardedSnapshot } from '../../../../lib/repo/snapshot/guarded-snapshot.ts';
import { fakeGitHubToken, fakePemLines } from '../../../support/fake-credentials.ts';

async function indexOf(files, { previous, ignorePaths = [], maxTextBytes } = {}) {
  const tree = {
    readOne: async () => undefined,
    async readAll({ isVisible, add }) {
      for (const path of Object.keys(files).filter(isVisible)) add(path, Buffer.from(files[path]));
    },
  };
  const snapshot = new GuardedSnapshot(tree, { isIgnored: pathMatcher(ignorePaths), changedPaths: [], maxTextBytes });
  return updateIndex(previous, snapshot, { ignorePaths }).finally(() => snapshot.close());
}

// Few names in few folders, so that imports often resolve, and often to another file after a move.
const name = fc.constantFrom('cart', 'tax', 'index');
const path = fc
  .tuple(fc.constantFrom('', 'shop/', 'lib/shop/', 'shop/cart/'), name, fc.constantFrom('ts', 'ts', 'py', 'md'))
  .map(([folder, stem, extension]) => `${folder}${stem}.${extension}`);
const line = fc
  .tuple(name, fc.nat(5))
  .map(
    ([word, form]) =>
      [
        `import { a } from './${word}';`,
        `import { b } from '@/shop/${word}';`,
        `from shop import ${word}`,
        `export function ${word}Total() {}`,
        `def ${word}_total(): pass`,
        '\0',
      ][form],
  );
const text = fc.array(line, { maxLength: 4 }).map((lines) => lines.join('\n'));
const edit = fc.record({ kind: fc.constantFrom('add', 'edit', 'rename', 'delete'), pick: fc.nat(), path, text });

function applied(files, edits) {
  const next = { ...files };
  for (const { kind, pick, path, text } of edits) {
    const paths = Object.keys(next);
    const picked = paths[pick % paths.length];
    if (kind === 'add' || !picked) next[path] = text;
    else if (kind === 'edit') next[picked] = text;
    else {
      const moved = next[picked];
      delete next[picked];
      if (kind === 'rename') next[path] = moved;
    }
  }
  return next;
}

it('equals a rebuilt index after any edits, renames and deletions, and parses only what changed', async () => {
  let relinked = 0;
  const pushes = fc.array(fc.array(edit, { maxLength: 4 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    fc.dictionary(path, text, { minKeys: 4, maxKeys: 12 }),
    pushes,
    async (start, steps) => {
      let files = start;
      let { index } = await indexOf(files);
      for (const edits of steps) {
        const next = applied(files, edits);
        const update = await indexOf(next, { previous: await decodeIndex(await encodeIndex(index)) });
        expect(update.index).toEqual((await indexOf(next)).index);

        const isChanged = (file) => next[file.path] !== files[file.path];
        expect(update).toMatchObject({ isRebuilt: false, parsed: update.index.files.filter(isChanged).length });
        const unchanged = update.index.files.filter((file) => !isChanged(file));
        if (unchanged.some(({ path }) => importsOf(index, path) !== importsOf(update.index, path))) relinked++;
        [files, index] = [next, update.index];
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
  expect(relinked).toBeGreaterThan(10);
});

function importsOf({ files }, path) {
  return files
    .find((file) => file.path === path)
    .edges.map((edge) => files[edge].path)
    .join();
}

const shop = {
  'src/cart.ts': "import { rate } from './tax';\nexport function cartTotal() {\n  function inner() {}\n}\n",
  'src/tax.ts': 'export const rate = 0.2;\n',
  'hello.txt': 'hello\n',
};

it("holds symbols, import edges and git's blob SHAs", async () => {
  const { index } = await indexOf(shop);
  expect(index.files).toMatchObject([
    { path: 'hello.txt', blob: 'ce013625030ba8dba906f756967f9e9ca394464a' },
    { path: 'src/cart.ts', symbols: [['cartTotal', 2]] },
    { path: 'src/tax.ts', symbols: [['rate', 1]] },
  ]);
  expect(importersOf(index, ['src/tax.ts', 'gone.ts'])).toEqual(
    new Map([
      ['src/tax.ts', ['src/cart.ts']],
      ['gone.ts', []],
    ]),
  );
});

it('holds no ignored file, credential file or secret', async () => {
  const withSecrets = (token, keyLines) => ({
    'src/api.ts': `import a from 'https://${token}@example.com/a.js';\nconst token = '${token}';\n`,
    'notes.md': keyLines.join('\n'),
  });
  const hidden = { '.env': 'PLAIN=value\n', 'private/plan.md': 'takeover\n' };
  const entries = async (files) => {
    const { index } = await indexOf(files, { ignorePaths: ['private/'] });
    return index.files.map(({ blob, ...entry }) => entry);
  };

  const token = fakeGitHubToken();
  const first = await entries({ ...hidden, ...withSecrets(token, fakePemLines('RSA PRIVATE KEY')) });
  const otherToken = token.slice(0, 4) + [...token.slice(4)].reverse().join('');
  expect(first.map((entry) => entry.path)).toEqual(['notes.md', 'src/api.ts']);
  expect(first).toEqual(await entries(withSecrets(otherToken, fakePemLines('RSA PRIVATE KEY', 400, 64, 1))));
});

it('is rebuilt when ignore_paths has changed', async () => {
  const { index: previous } = await indexOf(shop);
  expect(await indexOf(shop, { previous, ignorePaths: ['*.txt'] })).toMatchObject({ isRebuilt: true, parsed: 2 });
});

it('is rebuilt when it is of an older version, whose words may hold a secret', async () => {
  const { index } = await indexOf(shop);
  const previous = await decodeIndex(await encodeIndex({ ...index, version: 1 }));
  expect(previous?.files).toEqual(index.files);
  expect(await indexOf(shop, { previous })).toMatchObject({ isRebuilt: true, index });
});

it('reads nothing from bytes that are damaged, cut short or of another version', async () => {
  const { index } = await indexOf(shop);
  const bytes = await encodeIndex(index);
  expect(await decodeIndex(bytes)).toEqual(index);

  const rewritten = (from, to) => gzipSync(gunzipSync(bytes).toString().replace(from, to));
  const flipped = bytes.map((byte, at) => (at === 100 ? byte ^ 1 : byte));
  const others = [rewritten(/"version":\d+/, '"version":0'), rewritten('"edges":[]', '"edges":"none"')];
  for (const bad of [flipped, bytes.subarray(0, -4), Buffer.alloc(0), ...others]) {
    expect(await decodeIndex(bad)).toBeUndefined();
  }
});

it('refuses a tree that did not fit, sooner than pass a part for the whole', async () => {
  await expect(indexOf(shop, { maxTextBytes: 40 })).rejects.toThrow(/too large to index.*ignore_paths/);
});
