import { openFindings, type Review } from '../../domain/review.ts';
import { isAtLeast } from '../../domain/severity.ts';
import { isRefusal } from '../api/github-error.ts';
import { listStandingStances, type StandingStance } from '../read/own-reviews.ts';
import { hasWriteAccess } from '../read/permission.ts';
import type { Stance, WriteGate } from './write-gate.ts';

/** Keeps 1 − 0.9 from falling short of 0.1. */
const roundingSlack = 1e-9;

/** How far a review may go beyond commenting, and why. It writes and logs nothing. */
export async function decideStance(gate: WriteGate, review: Review): Promise<Stance> {
  if (review.verdict === 'comment') return commentOnly('the verdict is comment');
  if (!gate.allowsStances) return commentOnly(`the write mode is ${gate.mode}`);

  if (review.verdict === 'request_changes') {
    const bar = `a confidence of ${gate.policy.requestChangesConfidence} or more`;
    const blocker = blockingFinding(gate, review);
    if (blocker === undefined) return commentOnly(`no critical finding is verified with ${bar}`);
    return { event: 'REQUEST_CHANGES', why: `critical finding ${blocker} is verified with ${bar}` };
  }

  if (gate.isApprovalDeclined) return commentOnly('the curator did not approve');
  const obstacle = await obstacleToApproval(gate, review);
  if (obstacle) return commentOnly(obstacle);
  const why = `a model read the whole change, leaving a doubt of ${doubtLeft(review)}, and its author has write access`;
  return { event: 'APPROVE', why };
}

/**
 * Dismisses our approvals and change requests that `review`, of the gate's head, no longer bears out.
 * Without a review nothing is known of that head. It is safe to call again.
 */
export async function withdrawStaleStance(gate: WriteGate, review: Review | undefined): Promise<void> {
  // An overtaken commit says nothing about the live one, and a closed pull request keeps its record.
  if (review?.status === 'superseded' || gate.pull.state === 'closed') return;
  for (const stance of await listStandingStances(gate.client, gate.pull)) {
    const why = stance.isApproval
      ? await whyApprovalFell(gate, stance, review)
      : whyChangeRequestFell(gate, stance, review);
    if (why) await gate.dismissReview(stance.id, why);
  }
}

function commentOnly(why: string): Stance {
  return { event: 'COMMENT', why };
}

/** The id of an open finding that is sure enough to stand in the way of a merge. */
function blockingFinding({ policy }: WriteGate, review: Review): string | undefined {
  return openFindings(review).find(({ severity, verified, confidence }) => {
    return severity === 'critical' && verified && confidence >= policy.requestChangesConfidence;
  })?.id;
}

function hasSeriousFinding(review: Review): boolean {
  return openFindings(review).some(({ severity }) => isAtLeast(severity, 'medium'));
}

/** The confidence of the likeliest serious claim that is no finding, though nothing refuted it. */
function doubtLeft({ notes, dropped }: Review): number {
  const serious = [...notes, ...dropped].filter(({ severity }) => severity && isAtLeast(severity, 'medium'));
  return serious.reduce((highest, { confidence = 0 }) => Math.max(highest, confidence), 0);
}

export async function obstacleToApproval(
  { client, pull, policy }: WriteGate,
  review: Review,
): Promise<string | undefined> {
  const { status, receipt, alarms } = review;
  if (hasSeriousFinding(review)) return 'a finding of medium severity or worse is open';
  if (status !== 'complete') return `the latest review ended as ${status}`;
  if (review.files.some(({ blocksApproval }) => blocksApproval))
    return 'code was kept from the model on its looks or name alone';
  // A push with nothing new calls no model, and rests on the review before it.
  const wasRead = review.buildsOn !== undefined || (receipt?.models.length ?? 0) > 0;
  if (!wasRead || receipt?.provider === 'rules') return 'no model read the change';
  if (alarms.some(({ name }) => name === 'config_changed')) return "the change edits Assay's own rules";

  const doubt = doubtLeft(review);
  if (1 - doubt + roundingSlack < policy.approveConfidence) {
    return `a serious claim with a confidence of ${doubt} was filtered out or is a note, and approving needs a certainty of ${policy.approveConfidence}`;
  }
  try {
    const isTrusted = await hasWriteAccess(client, pull.repository, pull.author.login);
    return isTrusted ? undefined : 'the author has no write access';
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return 'GitHub would not say whether the author has write access';
  }
}

async function whyApprovalFell(
  gate: WriteGate,
  { marker }: StandingStance,
  review: Review | undefined,
): Promise<string | undefined> {
  const isOfThisChange = marker.headSha === gate.pull.headSha && marker.baseRef === gate.pull.baseRef;
  // A second look that broke off takes nothing from a complete one at the same change, unless it found something.
  if (isOfThisChange && (!review || (review.status !== 'complete' && !hasSeriousFinding(review)))) return undefined;
  if (!review) return 'the latest commit has not been reviewed';

  const obstacle = await obstacleToApproval(gate, review);
  if (obstacle || isOfThisChange || gate.allowsStances) return obstacle;
  // GitHub would go on counting it, which amounts to approving the new commit.
  return 'it was given to an earlier commit, and the write mode no longer allows approving';
}

function whyChangeRequestFell(
  gate: WriteGate,
  { marker }: StandingStance,
  review: Review | undefined,
): string | undefined {
  if (!review || (review.status !== 'complete' && !review.earlierFindings)) return undefined;
  const critical = new Set(marker.findings.filter(({ severity }) => severity === 'critical').map(({ id }) => id));
  const stands = blockingFinding(gate, review) !== undefined || openFindings(review).some(({ id }) => critical.has(id));
  return stands ? undefined : 'no critical finding behind it is still open';
}
