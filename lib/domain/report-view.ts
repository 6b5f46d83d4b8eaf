import * as z from 'zod';

const rateSchema = z.number().nullable();
const estimateSchema = z.object({ value: rateSchema, interval: z.tuple([z.number(), z.number()]).nullable() });

/** Reports that an earlier release stored lack it. */
const findingsPerReviewSchema = z.number().nullable().default(null);

const tableSchema = z.object({
  head: z.array(z.string()),
  rows: z.array(z.array(z.string())),
  /** How many columns, from the left, hold words. The rest hold figures. */
  wordColumns: z.int(),
});

/** A sweep's report, for a page that draws it itself: figures to plot, and the document's sections. */
export const reportViewSchema = z.object({
  variants: z.array(
    z.object({
      name: z.string(),
      precision: estimateSchema,
      recall: estimateSchema,
      f1: estimateSchema,
      findingsPerReview: findingsPerReviewSchema,
      meanCostUsd: z.number().nullable(),
      curve: z.array(
        z.object({
          minConfidence: z.number(),
          precision: rateSchema,
          recall: rateSchema,
          findingsPerReview: findingsPerReviewSchema,
        }),
      ),
    }),
  ),
  sections: z.array(
    z.object({
      heading: z.string().optional(),
      notes: z.array(z.string()),
      warnings: z.array(z.string()).optional(),
      table: tableSchema.optional(),
    }),
  ),
});
export type ReportView = z.infer<typeof reportViewSchema>;
