import * as z from 'zod';
import { type SettingsReader, settingsFrom } from '../../config/repository/settings-reader.ts';
import { type GitHubClient, parseBody } from '../api/client.ts';
import { createTokenClient } from '../api/token-client.ts';
import { commitSettings } from '../read/commit-settings.ts';
import { readDefaultTip, readRepository } from '../read/repository.ts';

const grantSchema = z.object({ token: z.string().min(1) });

/** For a repository whose id is not known yet. The token reaches all of the installation, so it reads one thing. */
export async function connectToInstallation(
  appClient: GitHubClient,
  { apiUrl, installationId, reads }: { apiUrl: string; installationId: number; reads: 'metadata' | 'contents' },
): Promise<GitHubClient> {
  const body = { permissions: { [reads]: 'read' } };
  const request = { method: 'POST', path: `/app/installations/${installationId}/access_tokens`, body } as const;
  const { token } = await appClient.repeatable(request, (response) => parseBody(response, grantSchema));
  return createTokenClient({ apiUrl, token });
}

/** The default branch of a repository that is known only by name. One without a commit has no files. */
export async function openDefaultBranch(
  appClient: GitHubClient,
  { repository, ...installation }: { apiUrl: string; installationId: number; repository: string },
): Promise<SettingsReader> {
  const client = await connectToInstallation(appClient, { ...installation, reads: 'contents' });
  const tip = await readDefaultTip(client, await readRepository(client, repository));
  return tip ? commitSettings(client, repository, tip) : settingsFrom();
}
