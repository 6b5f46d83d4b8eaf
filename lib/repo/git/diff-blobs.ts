import { createHash } from 'node:crypto';
import type { ChangedFile } from '../../diff/changed-file.ts';
import type { BlobReader } from '../../diff/fill-patches.ts';
import { workingTreeBytes } from '../snapshot/working-tree-snapshot.ts';
import { gitBlobReader } from './objects.ts';

/** The blobs that a diff names: from the repository at `root`, or from its working tree for an edit that is not staged. */
export function diffBlobReader(root: string, files: ChangedFile[]): BlobReader {
  const pathById = new Map(files.map(({ path, blobs }) => [blobs?.after, path]));
  return async function* (ids, maxBytes) {
    let index = 0;
    for await (const stored of gitBlobReader(root)(ids, maxBytes)) {
      const id = ids[index++] ?? '';
      const path = pathById.get(id);
      const unstaged = stored || path === undefined ? undefined : workingTreeBytes(root, path, maxBytes);
      yield unstaged && hasId(unstaged, id) ? unstaged : stored;
    }
  };
}

function hasId(bytes: Buffer, id: string): boolean {
  const hashOf = (name: string): string =>
    createHash(name).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  return ['sha1', 'sha256'].some((name) => hashOf(name).startsWith(id));
}
