import * as z from 'zod';
import { type ReportView, reportViewSchema } from '../../lib/domain/report-view.ts';
import type { Report } from '../report/build-report.ts';
import { reportDocument } from '../report/report-document.ts';
import { readStored, writeStored } from '../sweep/store.ts';
import { viewsFolder } from './contract.ts';
import type { EvalBucket } from './eval-bucket.ts';

const storedSchema = z.object({ version: z.literal(1), view: reportViewSchema });

/** Beside the sweep's folder, which stays the same as a local run's. */
export function writeReportView(bucket: EvalBucket, sweep: string, report: Report): Promise<void> {
  const variants = report.variants.map(({ name, overall: { precision, recall, f1 }, perReview, curve }) => ({
    name,
    precision,
    recall,
    f1,
    findingsPerReview: perReview.findings.mean,
    meanCostUsd: perReview.costUsd.mean,
    curve,
  }));
  const stored = storedSchema.parse({
    version: 1,
    view: { variants, sections: reportDocument(report, { quotesLabels: false }).sections },
  });
  return writeStored(bucket, keyOf(sweep), stored);
}

export async function readReportView(bucket: EvalBucket, sweep: string): Promise<ReportView | undefined> {
  return (await readStored(bucket, keyOf(sweep), storedSchema))?.view;
}

function keyOf(sweep: string): string {
  return `${viewsFolder}${sweep}.json`;
}
