import { existsSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { configFileNames } from '../config/repository/repository-config.ts';
import { loadRepositoryRules, type RepositoryRules } from '../config/repository/repository-rules.ts';
import type { Change } from '../diff/changed-file.ts';
import { fillPatches } from '../diff/fill-patches.ts';
import { parseDiff } from '../diff/parse-diff.ts';
import { diffBlobReader } from '../repo/git/diff-blobs.ts';
import { readGitChange } from '../repo/git/git-change.ts';
import { workingTreeRoot } from '../repo/git/run-git.ts';
import { holdsChange } from '../repo/holds-change.ts';
import { gitFiles, openGitSnapshot } from '../repo/snapshot/git-snapshot.ts';
import type { SnapshotOptions } from '../repo/snapshot/snapshot.ts';
import { openWorkingTreeSnapshot, workingTreeFiles } from '../repo/snapshot/working-tree-snapshot.ts';
import type { ReviewSource } from './review-change.ts';

/** A branch or the working tree, under the rules of `base`. The caller closes the snapshot. */
export async function openBranchSource(
  directory: string,
  refs: { base: string; head?: string },
): Promise<ReviewSource> {
  const { change, baseCommit, head } = await readGitChange(directory, refs);
  const trusted = gitFiles(directory, baseCommit);
  const rules = await loadRepositoryRules(trusted);
  const options = snapshotOptions(change, rules);
  const snapshot =
    'commit' in head
      ? openGitSnapshot(directory, head.commit, options)
      : openWorkingTreeSnapshot(head.workingTree, options);
  return { change, rules, trusted, snapshot };
}

/** A diff, under the rules of `directory`. There is a snapshot only if the diff is applied there. */
export async function openDiffSource(directory: string, diff: string): Promise<ReviewSource> {
  const parsed = parseDiff(diff);
  const repositoryRoot = await workingTreeRoot(directory);
  const root = repositoryRoot ?? directory;
  const change = { files: repositoryRoot ? await fillPatches(parsed, diffBlobReader(root, parsed)) : parsed };
  const hasOwnConfig = configFileNames.some((name) => existsSync(join(directory, name)));
  const home = hasOwnConfig ? directory : root;
  const trusted = workingTreeFiles(home);
  const rules = await loadRepositoryRules(trusted);

  // Git's paths start at the root, but those of `diff -u` and `git diff --relative` start where it ran.
  for (const folder of new Set([home, directory, root])) {
    if (!(await holdsChange(workingTreeFiles(folder), parsed))) continue;
    const seen = rulesSeenFrom(folder, home, rules);
    return { change, rules: seen, trusted, snapshot: openWorkingTreeSnapshot(folder, snapshotOptions(change, seen)) };
  }
  return { change, rules, trusted };
}

/** The patterns of `ignore_paths` and of generated marks start at `home`, wherever the diff's paths do. */
function rulesSeenFrom(folder: string, home: string, rules: RepositoryRules): RepositoryRules {
  const [realFolder, realHome] = [realpathSync(folder), realpathSync(home)];
  if (realFolder === realHome) return rules;
  const fromHome = (path: string): string => {
    const moved = relative(realHome, join(realFolder, path)).replaceAll(sep, '/');
    return moved === '' || moved === '..' || moved.startsWith('../') ? path : moved;
  };
  return {
    ...rules,
    isIgnored: (path) => rules.isIgnored(fromHome(path)),
    generatedMark: (path) => rules.generatedMark(fromHome(path)),
  };
}

function snapshotOptions(change: Change, rules: RepositoryRules): SnapshotOptions {
  return { isIgnored: (path) => rules.isIgnored(path), changedPaths: change.files.map((file) => file.path) };
}
