import { mkdir } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { ChangedFile } from '../../diff/changed-file.ts';
import { fillPatches } from '../../diff/fill-patches.ts';
import { diffLimits } from '../../diff/limits.ts';
import { parseDiff } from '../../diff/parse-diff.ts';
import { readDiffText } from '../../diff/read-diff-text.ts';
import { gitBlobReader } from './objects.ts';
import { streamGit } from './run-git.ts';

export interface TreeComparison {
  gitFolder: string;
  from: string;
  to: string;
  /** A temporary folder that the caller removes. */
  scratch: string;
  env?: Record<string, string>;
}

// `diff-tree` ignores most of the user's configuration; this is the rest.
const fixedSettings = [
  `core.attributesFile=${devNull}`,
  'attr.tree=',
  'core.quotePath=true',
  'diff.suppressBlankEmpty=false',
  // Git gives no patch for a larger file, so one data dump cannot push the whole diff past its limit.
  `core.bigFileThreshold=${diffLimits.fileBytes}`,
].flatMap((setting) => ['-c', setting]);

const diffOptions = [
  '-r',
  '--patch',
  '--find-renames',
  `-l${diffLimits.reviewedFiles}`,
  '--full-index',
  '--indent-heuristic',
  '--ignore-submodules=none',
  '--no-ext-diff',
  '--no-textconv',
];

/** The files that differ between two trees, the same whatever git's configuration and the trees' attributes say. */
export async function diffTrees({
  gitFolder,
  from,
  to,
  scratch,
  env: objectEnv,
}: TreeComparison): Promise<ChangedFile[]> {
  // With an empty working tree and no index, git finds no .gitattributes.
  const empty = join(scratch, 'empty');
  await mkdir(empty);
  const env = {
    ...objectEnv,
    GIT_DIR: gitFolder,
    GIT_WORK_TREE: empty,
    GIT_INDEX_FILE: join(empty, 'index'),
    GIT_ATTR_NOSYSTEM: '1',
    GIT_DIFF_OPTS: '--unified=3',
  };
  const output = streamGit(empty, [...fixedSettings, 'diff-tree', ...diffOptions, from, to, '--'], { env });
  const files = parseDiff(await readDiffText(output));
  return fillPatches(files, gitBlobReader(empty, { env }));
}
