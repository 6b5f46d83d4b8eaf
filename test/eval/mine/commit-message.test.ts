import { describe, expect, test } from 'vitest';
import { culpritsNamedIn, isFix, pullOf, summaryOf, titleOf } from '../../../eval/mine/escaped/commit-message.ts';
import { follow } from '../../../eval/mine/escaped/quiet-changes.ts';

const hash = 'abc1234def';

describe('a commit message', () => {
  test.each([
    [`Keep the lock\n\nRegression from ${hash} (shipped in 8.1)`, [['named', hash]]],
    [`Keep the lock\n\nThis broke in commit\n${hash.toUpperCase()}.`, [['named', hash]]],
    [
      'Keep the lock\n\nThe bug was introduced by #12 and #14.',
      [
        ['named', 12],
        ['named', 14],
      ],
    ],
    ['fix: a regression in PR #12 (#20)', [['named', 12]]],
    ['Keep the lock\n\nCaused by https://github.com/acme/shop/pull/12', [['named', 12]]],
    [`Fix the lock\n\nIntroduced-by: ${hash}`, [['named', hash]]],
    [`Remove unused code\n\nIntroduced in ${hash}.`, [['mentioned', hash]]],
    [`Keep the lock\n\nFixes: ${hash} ("Add a cache")`, [['named', hash]]],
    [`Revert "Add a cache"\n\nThis reverts commit ${hash}.`, [['reverted', hash]]],
    ['Revert "Add a cache (#12)" (#20)', [['reverted', 12]]],
    ['chore: revert #12', [['reverted', 12]]],
    ['Fix the lock\n\nFollow-up to #12', [['mentioned', 12]]],
    [`Fix the lock\n\n${hash} moved it out of the loop.`, [['mentioned', hash]]],
    ['Add a second cache\n\nFollow-up to #12', []],
    [`docs: fix a link\n\nFollow-up to ${hash}`, []],
    ['Fix the lock (#20)\n\nFixes #12', []],
    ['Fix a bug (#20)', []],
    ['Fix the lock\n\nA regression from other/repository#12', []],
    [`Fix the lock\n\n(cherry picked from commit ${hash})`, []],
    [`Fix the lock\n\nSee ${hash}`, []],
  ])('%j names %j', (message, named) => {
    expect(culpritsNamedIn(message).map(({ link, hash, pull }) => [link, hash ?? pull])).toEqual(named);
  });

  test.each([
    ['fix(css): keep the order', true],
    ['Avoid a crash on empty input', true],
    ['Keep the order\n\nFixes #12', true],
    ['Merge pull request #3 from a/b\n\nFix the total', true],
    ['Add a prefix option', false],
    ['docs: fix a link', false],
    ['Fix a typo', false],
    ['feat: retry\n\nFixes #12', false],
  ])('%j is a fix: %s', (message, expected) => {
    expect(isFix(message)).toBe(expected);
  });

  test.each([
    ['Add a cache (#12)', 12, 'Add a cache (#12)'],
    ['Merge pull request #12 from a/b\n\nAdd a cache', 12, 'Add a cache'],
    ["Merge branch 'cache' into 'main'\n\nAdd a cache\n\nSee merge request acme/shop!12", 12, 'Add a cache'],
    ['Add a cache\n\nCloses #12', 12, 'Add a cache'],
    ["Merge branch 'cache'", undefined, "Merge branch 'cache'"],
    ['', undefined, ''],
  ])('%j landed pull request %s as %j', (message, pull, title) => {
    expect([pullOf(message), titleOf(message)]).toEqual([pull, title]);
  });

  test('is summed up without the trailers that name people', () => {
    const message = 'Fix the total\n\nBug introduced\nin #3.\n\nReported-by: A Person <a@example.com>\nCloses #9\n';
    expect(summaryOf(message)).toBe('Fix the total — Bug introduced in #3.');
  });
});

test.each([
  ['an insertion above', [2, 0, 3, 2], [7, 8], false],
  ['a deletion above', [1, 2, 0, 0], [3, 4], false],
  ['an edit of the line above', [4, 1, 4, 1], [5, 6], false],
  ['an edit of the line below', [7, 1, 7, 3], [5, 6], false],
  ['an insertion just above', [4, 0, 5, 1], [6, 7], true],
  ['an insertion between them', [5, 0, 6, 1], [5, 7], true],
  ['an insertion just below', [6, 0, 7, 1], [5, 6], true],
  ['a replacement of one by two', [5, 1, 5, 2], [5, 6, 7], true],
  ['a deletion of both', [5, 2, 4, 0], [], true],
])('lines 5 and 6 are followed through %s', (_, [oldStart, oldLines, newStart, newLines], lines, isTouched) => {
  expect(follow([5, 6], [{ oldStart, oldLines, newStart, newLines }])).toEqual({ lines, isTouched });
});
