import type { OperatorSettings } from '../../config/operator/operator-settings.ts';
import type { FileReader } from '../../domain/file-reader.ts';
import type { GitHubClient } from '../../github/api/client.ts';
import { defaultBranchFiles } from '../../github/read/commit-settings.ts';
import type { PullRequest } from '../../github/read/pull-request.ts';
import { readTrustedRules, type TrustedRules } from '../trusted-rules.ts';
import type { PullAccess } from './pull-access.ts';

/** A pull request with the rules of its repository's default branch. */
export interface OpenedPull extends PullAccess, TrustedRules {
  trusted: FileReader;
}

export async function openPull(
  client: GitHubClient,
  pull: PullRequest,
  settings: OperatorSettings,
): Promise<OpenedPull> {
  const trusted = await defaultBranchFiles(client, pull);
  return { client, pull, trusted, ...(await readTrustedRules(trusted, settings)) };
}
