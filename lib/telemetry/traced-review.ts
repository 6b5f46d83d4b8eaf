import type { Receipt } from '../domain/review.ts';
import type { Trace } from '../domain/review-event.ts';
import type { RunStatus } from '../domain/run.ts';

/** One attempt at a review, from which its spans are built. */
export interface TracedReview {
  trace: Trace;
  /** Epoch milliseconds. */
  endedAt: number;
  outcome: RunStatus;
  findings: number | undefined;
  provider: string | undefined;
  receipt?: Receipt | undefined;
  /** Further attributes of the root span. */
  attributes?: Record<string, string | number>;
}
