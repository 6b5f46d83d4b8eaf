import * as z from 'zod';
import { provenanceSchema, pullTargetSchema } from './job.ts';
import { receiptSchema, reviewStatusSchema, verdictSchema } from './review.ts';
import { reviewModeSchema } from './review-mode.ts';
import { usageSchema } from './usage.ts';
import { type WriteMode, writeModeSchema } from './write-mode.ts';

/** `posting` is stored before the POST, so that a later attempt knows to look before it sends. */
export const publicationSchema = z.enum(['pending', 'posting', 'held', 'posted', 'withheld']);
export type Publication = z.infer<typeof publicationSchema>;

/** `running` has an attempt in hand, or lost it in a crash; `waiting` is back in the queue. */
export const runStatusSchema = z.enum(['running', 'waiting', ...reviewStatusSchema.options]);
export type RunStatus = z.infer<typeof runStatusSchema>;

/** One head of one pull request, from first attempt to its visible end. */
export const runSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  ...pullTargetSchema.shape,
  headSha: z.string(),
  baseRef: z.string(),
  requestId: z.string().optional(),
  /** The mode that the request named. */
  mode: z.optional(reviewModeSchema),
  ...provenanceSchema.shape,
  deliveryId: z.string(),
  title: z.string(),
  url: z.string(),
  status: runStatusSchema,
  reason: z.string().optional(),
  publication: publicationSchema,
  writeMode: writeModeSchema,
  attempts: z.int().nonnegative(),
  /** The attempt with which the run last started afresh, if not the first. Earlier answers are not reused. */
  firstAttempt: z.int().positive().optional(),
  /** When it did. */
  restartedAt: z.iso.datetime().optional(),
  /** What it had cost by then. The cap for one review covers the rest. */
  earlierUsd: z.number().nonnegative().optional(),
  crashes: z.int().nonnegative(),
  /** The sweeper has stopped waiting for the run's message. If one comes after all, the run starts again. */
  isGivenUp: z.boolean().optional(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  /** Set until the run has ended and is published: past it, nobody is working on the run. */
  dueAt: z.iso.datetime().optional(),
  checkRunId: z.int().optional(),
  reviewUrl: z.string().optional(),
  /** Set once a curator has decided. The run is then due again, until it is posted or refused. */
  curation: z
    .object({
      by: z.string(),
      at: z.iso.datetime(),
      /** Names the decisions in the bucket. */
      digest: z.string(),
      /** Why the worker did not post them. */
      refusal: z.string().optional(),
    })
    .optional(),
  /** Over all attempts. */
  usage: usageSchema,
  /** Enough of the review for a list; the whole of it is in the bucket. */
  outcome: z
    .object({
      verdict: verdictSchema,
      score: z.number().nullable(),
      findings: z.int().nonnegative(),
      receipt: receiptSchema.optional(),
    })
    .optional(),
});
export type Run = z.infer<typeof runSchema>;

export type CuratedRun = Run & Required<Pick<Run, 'curation'>>;

/** A curator has decided, and the worker has neither posted nor refused that yet. */
export function isBeingPosted(run: Run): run is CuratedRun {
  return run.curation !== undefined && run.dueAt !== undefined;
}

/** Whether the pull request has the run's findings, or its word that there are none. */
export function hasReachedPull({ publication, reviewUrl }: Run): boolean {
  return publication === 'posted' || reviewUrl !== undefined;
}

/** A run from the dashboard that GitHub shows nothing of. It is no history, and answers no webhook or command. */
export function isAside(run: Run): boolean {
  return run.origin !== undefined && !hasReachedPull(run);
}

/** A run that `shadow` kept from the pull request. Once the mode is raised, it stands in for no live review. */
export function isLeftFromShadow(run: Run, mode: WriteMode): boolean {
  return mode !== 'shadow' && run.writeMode === 'shadow' && !hasReachedPull(run);
}

export function isOfHead(run: Run, { headSha, baseRef }: Pick<Run, 'headSha' | 'baseRef'>): boolean {
  return run.headSha === headSha && run.baseRef === baseRef;
}

/** Whether the run read its change, in whole or in part. */
export function isReviewed({ status }: Run): boolean {
  return status === 'complete' || status === 'partial';
}
