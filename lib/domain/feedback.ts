import * as z from 'zod';
import { earlierFindingSchema } from './finding.ts';
import { pullTargetSchema } from './job.ts';

/** What became of one posted finding. */
export const feedbackSchema = z.object({
  version: z.literal(1),
  ...z.object(pullTargetSchema.shape).omit({ installationId: true }).shape,
  finding: earlierFindingSchema.omit({ state: true, fixedIn: true, awaitsReading: true, isByRules: true, url: true }),
  /** The run that reported it, and when that ended. */
  runId: z.string(),
  postedAt: z.iso.datetime(),
  /** Of its thread. A finding in the review's body has none, and so no thumbs and no dismissal. */
  url: z.string().optional(),
  /** `dismissed` by a person, `withdrawn` by Assay in a conversation. */
  state: z.enum(['open', 'fixed', 'dismissed', 'withdrawn']),
  /** A person's own words: untrusted text. */
  reason: z.string().optional(),
  fixedIn: z.string().optional(),
  /** Logins of people with write access. */
  thumbs: z.object({ up: z.array(z.string()), down: z.array(z.string()) }),
  /** Set when it was deleted as a memory. Its path, texts and logins are then empty, and it never changes again. */
  forgottenAt: z.iso.datetime().optional(),
});
export type Feedback = z.infer<typeof feedbackSchema>;
