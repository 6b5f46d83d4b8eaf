import type { ChangedFile } from '../../diff/changed-file.ts';
import { alarm } from '../../domain/alarm.ts';
import type { FileCoverage, Review } from '../../domain/review.ts';
import { isHiddenPath } from '../../repo/hidden-path.ts';
import type { PullAccess } from '../pull/pull-access.ts';
import { type ReviewOptions, type ReviewSource, reviewChange } from '../review-change.ts';
import { readEarlierChange } from './earlier-change.ts';
import { followFindings } from './follow-findings.ts';
import { type History, recalled } from './history.ts';
import { planReading } from './plan-reading.ts';
import { settleFindings } from './settle-findings.ts';
import { rescored } from './standing.ts';
import { readThreadStates, type ThreadStates, withThreadState } from './thread-states.ts';

/** Reviews what is new since the last review, and gives the standing of the whole pull request. */
export async function reviewSince(
  history: History,
  opened: PullAccess,
  source: ReviewSource,
  options: ReviewOptions,
): Promise<Review> {
  if (history.isLost) return reviewAfterLoss(history, opened, source, options);
  const { client, pull } = opened;
  const { files } = source.change;
  const hasFindings = history.findings.length + history.omitted.findings > 0;
  const threads: ThreadStates = hasFindings ? await readThreadStates(client, pull) : new Map();
  const standing = { ...history, findings: history.findings.map((finding) => withThreadState(finding, threads)) };
  const earlier = await readEarlierChange(opened, history, files);
  const findings = await followFindings(opened, standing, earlier, files);

  const isSameBase = history.baseRef === pull.baseRef;
  const toRead = isSameBase ? await planReading(source, { history, earlier, findings }, options) : undefined;
  const openFindings = findings.filter(({ state, path }) => state === 'open' && !isHiddenPath(path, source.rules));
  const change = { ...source.change, files: toRead ?? files };
  const read = await reviewChange({ ...source, change, openFindings }, options);
  const review = toRead ? forWholeChange(read, files, toRead, history) : read;
  // It ended before the engine started, so it says nothing of any file.
  if (!review.receipt) return rescored({ ...review, earlierFindings: findings });
  return rescored({ ...review, ...settleFindings(review, findings, threads, pull.headSha) });
}

async function reviewAfterLoss(
  lost: History,
  opened: PullAccess,
  source: ReviewSource,
  options: ReviewOptions,
): Promise<Review> {
  const history = await recalled(lost, opened);
  const review = await (history ? reviewSince(history, opened, source, options) : reviewChange(source, options));
  const instead = history ? 'builds on the last one that was posted' : 'read the whole change';
  const message = `The review of ${lost.headSha.slice(0, 7)} is no longer stored, so this one ${instead}.`;
  return { ...review, alarms: [...review.alarms, alarm('history_expired', message)] };
}

/** Counts what the earlier review read as read. */
function forWholeChange(review: Review, files: ChangedFile[], toRead: ChangedFile[], history: History): Review {
  const commit = history.headSha.slice(0, 7);
  const isCarried = (index: number): boolean => toRead[index]?.hunks.length === 0 && toRead[index] !== files[index];
  const accounts = review.files.map((account, index): FileCoverage => {
    const { additions, deletions } = files[index] ?? account;
    const carried = { coverage: 'reviewed', reason: `unchanged since ${commit}` } as const;
    return { ...account, additions, deletions, ...(isCarried(index) && carried) };
  });
  const narrowed = new Set(files.filter((file, index) => toRead[index]?.hunks !== file.hunks).map(({ path }) => path));
  const doubts = history.doubts.filter(({ path }) => narrowed.has(path));
  const dropped = [
    ...review.dropped,
    ...doubts.map((doubt) => ({ ...doubt, reason: 'filtered out in an earlier review' })),
  ];
  const whole = { ...review, files: accounts, dropped, buildsOn: history.headSha };
  if (review.status === 'failed' || review.score !== null || !files.some((_, index) => isCarried(index))) return whole;

  // The engine read nothing, so it gave no score. The open findings will set it.
  if (review.status !== 'skipped') return { ...whole, score: 10 };
  const summary = `Nothing to review has changed since ${commit}.`;
  return { ...whole, status: 'complete', reason: undefined, score: 10, summary };
}
