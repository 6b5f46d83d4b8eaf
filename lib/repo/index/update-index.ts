import { InputError } from '../../domain/errors.ts';
import { grouped, sizeText } from '../../domain/quantities.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { blobShaOf, indexFile } from './index-file.ts';
import { linkFiles } from './link-files.ts';
import { type IndexedFile, indexVersion, isBuiltUnder, type RepositoryIndex } from './repository-index.ts';

/** What one invocation can build, and a review can hold beside its own work. */
export const indexLimits = { files: 30_000, textBytes: 256 * 2 ** 20, termCharacters: 64 * 2 ** 20 } as const;

export interface IndexUpdate {
  index: RepositoryIndex;
  /** True when there was no earlier index that could be trusted. */
  isRebuilt: boolean;
  parsed: number;
  removed: number;
}

/** The index of a snapshot, which must hide `ignorePaths`. `previous` saves work and never changes the result. */
export async function updateIndex(
  previous: RepositoryIndex | undefined,
  snapshot: Snapshot,
  { ignorePaths, commit }: Pick<RepositoryIndex, 'ignorePaths' | 'commit'>,
): Promise<IndexUpdate> {
  const paths = await snapshot.paths();
  if (snapshot.isCut || paths.length > indexLimits.files) throw tooLarge();

  const trusted = previous?.version === indexVersion && isBuiltUnder(previous, ignorePaths) ? previous : undefined;
  const earlier = trusted?.files ?? [];
  const { kept, changedPaths } = await compareFiles(earlier, snapshot);
  const files = linkFiles(await withEntries(kept, changedPaths, snapshot), earlier);
  const present = new Set(paths);
  return {
    index: { version: indexVersion, ignorePaths, commit, files },
    isRebuilt: !trusted,
    parsed: changedPaths.length,
    removed: earlier.filter(({ path }) => !present.has(path)).length,
  };
}

/** The entries that still describe the snapshot's files, and the paths of its other files. */
export async function compareFiles(
  earlier: IndexedFile[],
  snapshot: Snapshot,
): Promise<{ kept: IndexedFile[]; changedPaths: string[] }> {
  const byPath = new Map(earlier.map((file) => [file.path, file]));
  const kept: IndexedFile[] = [];
  const changedPaths: string[] = [];
  for await (const { path, text } of snapshot.scan()) {
    const entry = byPath.get(path);
    if (entry && entry.blob === blobShaOf(text)) kept.push(entry);
    else changedPaths.push(path);
  }
  return { kept, changedPaths };
}

/** `kept` and new entries for `paths`, in path order. */
export async function withEntries(kept: IndexedFile[], paths: string[], snapshot: Snapshot): Promise<IndexedFile[]> {
  const files = [...kept];
  let termCharacters = kept.reduce((sum, file) => sum + file.textTerms.length, 0);
  for await (const { path, text } of snapshot.scan(paths)) {
    const file = await indexFile(path, text);
    termCharacters += file.textTerms.length;
    if (termCharacters > indexLimits.termCharacters) throw tooLarge();
    files.push(file);
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function tooLarge(): InputError {
  const { files, textBytes, termCharacters } = indexLimits;
  return new InputError(
    `The repository is too large to index: the limits are ${grouped(files)} files, ${sizeText(textBytes)} of text and ${sizeText(termCharacters)} of terms. Add data and vendored code to ignore_paths.`,
  );
}
