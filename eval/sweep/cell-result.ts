import * as z from 'zod';
import { categorySchema } from '../../lib/domain/category.ts';
import { type Review, reviewSchema } from '../../lib/domain/review.ts';
import { severitySchema } from '../../lib/domain/severity.ts';
import { usageSchema } from '../../lib/domain/usage.ts';
import type { Cell } from './plan.ts';
import { readStored, type SweepStore } from './store.ts';

/** A finding of ours, or a baseline reviewer's comment. */
const remarkSchema = z.object({
  text: z.string(),
  path: z.string().optional(),
  line: z.int().optional(),
  endLine: z.int().optional(),
  severity: severitySchema.optional(),
  category: categorySchema.optional(),
  /** Absent for a baseline's comment, and in a sweep from before there were notes: `shipsUpTo` then decides. */
  tier: z.enum(['finding', 'note']).optional(),
  /** The highest `min_confidence` at which it would be a finding. */
  shipsUpTo: z.number(),
  /** The masked diff around it, so that a later judge needs no source. */
  excerpt: z.string().optional(),
});
export type Remark = z.infer<typeof remarkSchema>;

const cellResultSchema = z.object({
  version: z.literal(1),
  /** `absent`: the baseline reviewer never saw this case. */
  outcome: z.enum(['reviewed', 'failed', 'absent']),
  reason: z.string().optional(),
  remarks: z.array(remarkSchema),
  /** With its dropped findings and its receipt. */
  review: reviewSchema.optional(),
  /** What the bare prompt took, as it leaves no review. */
  bare: z.object({ usage: usageSchema, durationMs: z.number().nonnegative() }).optional(),
});
export type CellResult = z.infer<typeof cellResultSchema>;

export function resultKey(cell: Cell): string {
  return `reviews/${cell.key}.json`;
}

export function traceKey(cell: Cell): string {
  return `traces/${cell.key}.json`;
}

export function failedCell(reason: string, review?: CellResult['review']): CellResult {
  return { version: 1, outcome: 'failed', reason, remarks: [], review };
}

/** When parallel calls fail, the review's own reason depends on which failed first, and a report's must not. */
export function reasonOf({ alarms, reason }: Review): string | undefined {
  const errors = alarms.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  return errors.sort()[0] ?? reason;
}

/** A cell that left no readable result has failed. */
export async function readResult(store: SweepStore, cell: Cell): Promise<CellResult> {
  if (cell.case.problem !== undefined) return failedCell(cell.case.problem);
  return (await readStored(store, resultKey(cell), cellResultSchema)) ?? failedCell('It left no result.');
}
