import * as z from 'zod';
import type { ChangedFile } from '../../diff/changed-file.ts';
import type { GitHubClient } from '../api/client.ts';
import type { Reads } from '../api/reads.ts';
import { fileEntrySchema, toChangedFile } from './pull-files.ts';

export interface Comparison {
  mergeBase: string;
  files: ChangedFile[];
  /** GitHub does not say when it leaves files out, so a list that reaches its limit may be short. */
  mayBeCut: boolean;
}

export const comparedFilesLimit = 300;

const comparisonSchema = z.object({
  merge_base_commit: z.object({ sha: z.string() }),
  files: z.array(fileEntrySchema).default([]),
}) satisfies Reads<'commit-comparison'>;

/** What the commit `head` changes since its merge base with the commit `base`. */
export async function readComparison(
  client: GitHubClient,
  repository: string,
  { base, head }: { base: string; head: string },
): Promise<Comparison> {
  // The page size applies to commits, which are not needed; all the files come with the first page.
  const comparison = await client.get(`/repos/${repository}/compare/${base}...${head}?per_page=1`, comparisonSchema);
  return {
    mergeBase: comparison.merge_base_commit.sha,
    files: comparison.files.map(toChangedFile),
    mayBeCut: comparison.files.length >= comparedFilesLimit,
  };
}
