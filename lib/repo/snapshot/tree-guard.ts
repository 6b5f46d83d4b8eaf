export const snapshotLimits = {
  fileBytes: 1024 * 1024,
  changedFileBytes: 8 * 1024 * 1024,
  textBytes: 1024 * 1024 * 1024,
} as const;

/**
 * How much of one file a reader takes. One byte past the limit shows that the file is too large, both to a snapshot
 * and to the config loader with its smaller limit, without holding a huge file in memory.
 */
export const maxReadBytes = snapshotLimits.fileBytes + 1;

// File systems that ignore case, trailing dots or long names have several spellings of `.git`.
const gitFolder = /^(\.git|git~1)[. ]{0,255}$/i;
const separators = process.platform === 'win32' ? /[\\/:]/ : '/';

/** True for a plain path from the root, which can neither leave the tree nor enter `.git`. */
export function isTreePath(path: string): boolean {
  if (path.includes('\0')) return false;
  return path.split(separators).every((name) => name !== '' && name !== '.' && name !== '..' && !gitFolder.test(name));
}

/** The size of the largest file that a snapshot holds at each path. */
export function fileLimits(changedPaths: readonly string[]): (path: string) => number {
  const changed = new Set(changedPaths);
  return (path) => (changed.has(path) ? snapshotLimits.changedFileBytes : snapshotLimits.fileBytes);
}
