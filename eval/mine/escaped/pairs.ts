import { changedLines } from '../../../lib/domain/review.ts';
import { blameFix } from './blame.ts';
import { culpritsNamedIn, isFix, isRevert, type Link } from './commit-message.ts';
import type { Commit, History, Landing } from './history.ts';
import { type CommitChange, type Repository, readChange, type Unusable } from './repository.ts';

/** A fix, and the change that may have brought its bug. */
export interface Pair {
  fix: Commit;
  culprit: Landing;
  link: Link;
}

export interface ReadPair extends Pair {
  fixChange: CommitChange;
  culpritChange: CommitChange;
}

const maxCulpritsAFix = 3;
/** A larger fix is a rewrite, whose lines point everywhere. */
const largestBlamedFix = { files: 5, lines: 80 };
/** Blame takes time in proportion to how far back it looks. */
const blameWindowSeconds = 2 * 365 * 86_400;

/** The pairs that commit messages name: the surest kind first, and within it the latest fix. It runs no git. */
export function namedPairs(history: History): Pair[] {
  const all = history.landings.toReversed().flatMap((landing) => {
    const pairs = new Map<Landing, Pair>();
    // A merge comes after its own commits, whose diffs hold less beside the fix.
    for (const fix of landing.commits.toReversed()) {
      const named = culpritsNamedIn(fix.message).flatMap((reference) => {
        const culprit = history.resolve(reference);
        return culprit && hasEscaped(culprit, landing) ? { fix, culprit, link: reference.link } : [];
      });
      for (const pair of named.slice(0, maxCulpritsAFix)) {
        if (!pairs.has(pair.culprit)) pairs.set(pair.culprit, pair);
      }
    }
    return [...pairs.values()];
  });
  return (['named', 'reverted', 'mentioned'] as const).flatMap((link) => all.filter((pair) => pair.link === link));
}

/** The pairs found by blaming up to `maxFixes` fixes that name no culprit, latest first. */
export async function* blamedPairs(repository: Repository, named: Pair[], maxFixes: number): AsyncGenerator<Pair> {
  const { history } = repository;
  const explained = new Set(named.map(({ fix }) => history.landingOf(fix.id)));
  let left = maxFixes;
  for (const landing of history.landings.toReversed()) {
    if (explained.has(landing)) continue;
    const culprits = new Set<Landing>();
    for (const fix of landing.commits.toReversed()) {
      if (!isFix(fix.message)) continue;
      if (left-- === 0) return;
      const culprit = await mostBlamed(repository, fix);
      if (!culprit || !hasEscaped(culprit, landing) || culprits.has(culprit)) continue;
      culprits.add(culprit);
      yield { fix, culprit, link: 'blamed' };
    }
  }
}

/**
 * A bug that was fixed on its own branch never escaped, and the tree of that merge would show the fix.
 * A revert brings back old code, and its title would tell a reviewer where to look.
 */
function hasEscaped(culprit: Landing, fixLanding: Landing): boolean {
  return culprit.position < fixLanding.position && !isRevert(culprit.message);
}

/** The change that wrote most of the lines; of equals, the latest. */
async function mostBlamed(repository: Repository, fix: Commit): Promise<Landing | undefined> {
  const change = await readChange(repository, fix);
  if (typeof change === 'string') return undefined;
  const { code } = change;
  if (code.length > largestBlamedFix.files || changedLines(code) > largestBlamedFix.lines) return undefined;

  const counts = new Map<Landing, number>();
  const since = Math.max(0, fix.committedAt - blameWindowSeconds);
  for (const { commit, count } of await blameFix(repository.directory, fix, code, since)) {
    const landing = repository.history.landingOf(commit);
    if (landing) counts.set(landing, (counts.get(landing) ?? 0) + count);
  }
  return [...counts].sort(([a, aLines], [b, bLines]) => bLines - aLines || b.position - a.position)[0]?.[0];
}

export async function readPair(repository: Repository, pair: Pair): Promise<ReadPair | Unusable> {
  const fixChange = await readChange(repository, pair.fix);
  if (typeof fixChange === 'string') return fixChange;
  const culpritChange = await readChange(repository, pair.culprit);
  return typeof culpritChange === 'string' ? culpritChange : { ...pair, fixChange, culpritChange };
}
