import { beforeAll, expect, it } from 'vitest';
import { updateIndex } from '../../../lib/repo/index/update-index.ts';
import { openChange, runReview } from '../../support/review-harness.ts';
import { calls, inTurns, reports } from '../../support/scripted-model.ts';

const user = "import { rate } from '../tax';\nexport const price = rate;\n";
const users = Object.fromEntries(Array.from({ length: 70 }, (_, count) => [`src/users/u${count}.ts`, user]));
const shared = {
  ...users,
  'src/tax.ts': 'export const rate = 0.2;\n',
  'src/old.ts': 'export const legacy = 1;\n',
  'src/stranded.ts': "import './old';\n",
  'src/reformed.ts': "import './tax';\n",
  'private/plan.ts': "import '../src/tax';\n// discount takeover\n",
};

let source;
let storedIndex;
beforeAll(async () => {
  // The index has a file that the head lacks, and one that the review's rules hide.
  const { snapshot } = await openChange(shared, { 'src/later.ts': "import './tax';\n// discount\n" });
  const { index } = await updateIndex(undefined, snapshot, { ignorePaths: [] });
  storedIndex = async () => index;
  source = await openChange(
    { ...shared, '.assay.yaml': 'review:\n  ignore_paths: [private/]\n' },
    {
      'src/tax.ts': 'export const rate = 0.3;\n',
      'src/old.ts': null,
      'src/reformed.ts': 'export {};\n',
      'src/added.ts': "import './tax';\nexport function applyDiscount() {}\n",
    },
  );
});

it('lists importers and searches as of the head, showing only what its snapshot does', async () => {
  const reading = inTurns(
    calls('search', { query: 'discount takeover' }),
    calls('find_importers', { path: 'src/tax.ts' }),
    reports(),
  );
  const { turns, sent } = await runReview(source, { investigator: reading }, { mode: 'deep', storedIndex });

  const { material, request } = turns.findLast((turn) => turn.role === 'investigator');
  expect(material).toContain('## "src/old.ts" is imported by\nsrc/stranded.ts\n');
  expect(material).toMatch(/## "src\/tax.ts" is imported by\nsrc\/added.ts\n(src\/users\/.*\n){29}and 41 more/);
  const results = request.messages.flatMap(({ content }) => content.flatMap((block) => block.toolResult ?? []));
  expect(results.map(({ content }) => content[0].text)).toEqual([
    'src/added.ts\n2: export function applyDiscount() {}',
    ['src/added.ts', ...Object.keys(users).sort()].join('\n'),
  ]);
  expect(sent).not.toMatch(/private\/|later\.ts/);
});

it('sends what it would without an index when that cannot be loaded', async () => {
  const plain = await runReview(source);
  const failed = await runReview(source, {}, { storedIndex: () => Promise.reject(new Error('Unreachable')) });
  expect(failed.review.status).toBe('complete');
  expect(failed.turns[0].request).toEqual(plain.turns[0].request);
  expect(plain.sent).not.toMatch(/find_importers|is imported by/);
});

it('does not load it for a quick review', async () => {
  let loads = 0;
  const { review } = await runReview(source, {}, { mode: 'quick', storedIndex: async () => void loads++ });
  expect([review.status, loads]).toEqual(['complete', 0]);
});
