import type { Change } from '../../diff/changed-file.ts';
import { InputError } from '../../domain/errors.ts';
import { withTemporaryFolder } from '../../process/cleanups.ts';
import { diffTrees } from './diff-trees.ts';
import { findGitFolder, findMergeBase, resolveCommit } from './refs.ts';
import { gitRecords, workingTreeRoot } from './run-git.ts';
import { recordWorkingTree } from './scratch-tree.ts';

export interface GitChange {
  change: Change;
  /** The tip of the base, which may be ahead of the merge base. */
  baseCommit: string;
  head: { commit: string } | { workingTree: string };
}

const maxDescribedCommits = 30;

/** What a pull request from `head` into `base` would show. Without `head`, the change ends at the working tree. */
export async function readGitChange(directory: string, refs: { base: string; head?: string }): Promise<GitChange> {
  const gitFolder = await findGitFolder(directory);
  const [baseCommit, headCommit, workingTree] = await Promise.all([
    resolveCommit(directory, refs.base),
    resolveCommit(directory, refs.head ?? 'HEAD'),
    refs.head === undefined ? requireWorkingTree(directory) : undefined,
  ]);
  const mergeBase = await findMergeBase(directory, baseCommit, headCommit);

  return withTemporaryFolder('assay-diff-', async (scratch) => {
    const recorded = workingTree === undefined ? undefined : await recordWorkingTree(workingTree, scratch);
    const to = recorded?.id ?? headCommit;
    const [files, described] = await Promise.all([
      diffTrees({ gitFolder, from: mergeBase, to, scratch, env: recorded?.env }),
      describeCommits(directory, baseCommit, headCommit),
    ]);
    const change = { ...described, files };
    return { change, baseCommit, head: workingTree === undefined ? { commit: headCommit } : { workingTree } };
  });
}

async function requireWorkingTree(directory: string): Promise<string> {
  const root = await workingTreeRoot(directory);
  if (root === undefined) throw new InputError(`${directory} has no working tree: name a commit with --head REF.`);
  return root;
}

/** Commit messages say what the change is meant to do, as a pull request's description would. */
async function describeCommits(directory: string, base: string, head: string): Promise<Pick<Change, 'description'>> {
  const options = ['-z', '--format=%B', '--encoding=UTF-8', '--no-show-signature', '--no-merges', '--reverse'];
  const range = [`--max-count=${maxDescribedCommits}`, `${base}..${head}`, '--'];
  const messages = await gitRecords(directory, ['log', ...options, ...range]);
  return messages.length === 0 ? {} : { description: messages.map((message) => message.trim()).join('\n\n') };
}
