import * as z from 'zod';
import { diffLineSchema, hunkRangeSchema } from './hunk.ts';
import { reviewSchema } from './review.ts';

/** The code around a finding or a note, with its secrets masked. */
export const excerptSchema = z.object({
  findingId: z.string(),
  lines: z.array(diffLineSchema),
});
export type Excerpt = z.infer<typeof excerptSchema>;

/** All that curating needs of a run's own commit, which GitHub may no longer show by then. */
export const heldReviewSchema = z.object({
  version: z.literal(1),
  at: z.iso.datetime(),
  /** Before any decision. */
  review: reviewSchema,
  /** Where the files with findings or notes can take a comment. */
  files: z.array(z.object({ path: z.string(), hunks: z.array(hunkRangeSchema) })),
  excerpts: z.array(excerptSchema),
});
export type HeldReview = z.infer<typeof heldReviewSchema>;
