import type { OperatorSettings } from '../../lib/config/operator/operator-settings.ts';
import type { Review } from '../../lib/domain/review.ts';
import type { Trace } from '../../lib/domain/review-event.ts';
import { addUsage, noUsage, type Usage } from '../../lib/domain/usage.ts';
import { type ReviewSource, reviewChange } from '../../lib/jobs/review-change.ts';
import type { Checkpoints } from '../../lib/model/wrappers/checkpoint.ts';
import { startTrace } from '../../lib/telemetry/start-trace.ts';
import { type SweepBudget, sweepCapNotice, withGrant } from './budget.ts';
import { type CellResult, failedCell, reasonOf } from './cell-result.ts';
import { withExcerpts } from './excerpt.ts';
import type { ReviewVariant } from './variant.ts';

/** Reviews run at this `min_confidence`, and scoring applies the higher ones. */
const lowestConfidence = 0.25;

/** What model calls need, the reviewer's and the judge's alike. */
export interface CallServices {
  budget: SweepBudget;
  settings: OperatorSettings;
  env: NodeJS.ProcessEnv;
  /** Throw a passing error, for the caller to retry, rather than record it. */
  canRetryLater?: boolean | undefined;
  /** Epoch milliseconds at which a review ends with what it has. */
  deadline?: number | undefined;
  /** Lets a retry reuse the review's calls that an earlier attempt finished. */
  checkpoints?: Checkpoints | undefined;
}

/** Takes a source and never a case, so no label can reach the model. */
export async function reviewCase(
  source: ReviewSource,
  variant: ReviewVariant,
  services: CallServices,
): Promise<{ result: CellResult; trace: Trace }> {
  const { provider, model, mode, passes, verifierModel, effort, verifierEffort } = variant;
  const { env, deadline, canRetryLater } = services;
  const settings = { ...services.settings, model, verifierModel, effort, verifierEffort };

  const { trace, events } = startTrace();

  const wantedUsd = provider === 'rules' ? 0 : settings.caps.reviewUsd;
  let reused = noUsage;
  const checkpoints =
    services.checkpoints &&
    noting(services.checkpoints, (usage) => {
      reused = addUsage(reused, usage);
    });
  const paid = await withGrant(services.budget, wantedUsd, ({ meter, grantedUsd, charged }) => {
    const reviewCapNotice = `The cap of $${wantedUsd} for one review is reached. Raise ASSAY_CAP_REVIEW_USD.`;
    const budget = { meter, charged, capNotice: grantedUsd < wantedUsd ? sweepCapNotice : reviewCapNotice };
    const options = { settings, env, provider, model, mode, passes, budget, events, deadline, canRetryLater };
    return reviewChange(asVariant(source, variant), { ...options, checkpoints });
  });
  // A retry must not make its variant look cheaper.
  const review = { ...paid, usage: addUsage(paid.usage, reused) };

  const failure = failureOf(review);
  if (failure) return { result: failedCell(failure, review), trace };

  const remarks = review.findings.map((finding) => {
    const { path, line, endLine, side, severity, category, title, body, confidence } = finding;
    return { text: `${title}\n${body}`, path, line, endLine, side, severity, category, shipsUpTo: confidence };
  });
  return { result: { version: 1, outcome: 'reviewed', remarks: await withExcerpts(remarks, source), review }, trace };
}

function noting(checkpoints: Checkpoints, onReuse: (usage: Usage) => void): Checkpoints {
  return {
    put: (call, checkpoint) => checkpoints.put(call, checkpoint),
    get: async (call) => {
      const found = await checkpoints.get(call);
      if (found) onReuse(found.reply.usage);
      return found;
    },
  };
}

/** The variant alone picks the models; the rest of the repository's config applies as usual. */
function asVariant(source: ReviewSource, variant: ReviewVariant): ReviewSource {
  const { rules } = source;
  const review = { ...rules.config.review, min_confidence: lowestConfidence, escalate: undefined };
  const guidance = variant.guidance === undefined ? rules.guidance : variant.guidance || undefined;
  return { ...source, rules: { ...rules, config: { review }, guidance } };
}

/** A review that says nothing about its variant: scoring it would pass a failure off as silence. */
function failureOf(review: Review): string | undefined {
  const { status, score, alarms } = review;
  const reason = reasonOf(review) ?? status;
  if (alarms.some(({ message }) => message === sweepCapNotice)) return sweepCapNotice;
  if (alarms.some(({ name }) => name === 'pr_too_large')) return reason;
  return status !== 'skipped' && (status === 'failed' || score === null) ? reason : undefined;
}
