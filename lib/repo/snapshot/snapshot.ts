import type { FileReader } from '../../domain/file-reader.ts';

export interface SnapshotFile {
  path: string;
  text: string;
}

/**
 * The text files of one tree. Paths cannot leave it, links are not followed, and hidden files (ignored ones and
 * credentials) do not exist in it. `read` works without loading the whole tree; the other calls may load it.
 */
export interface Snapshot extends FileReader {
  /** Sorted. */
  paths(): Promise<readonly string[]>;
  /** Streams these files, or all of them, without holding the tree in memory. */
  scan(paths?: readonly string[]): AsyncIterable<SnapshotFile>;
  /** True once loading has left files out for size. */
  readonly isCut: boolean;
  /** The files that `paths` lacks for their own size, once it has been called. */
  readonly oversized: readonly string[];
  close(): Promise<void>;
}

export interface SnapshotOptions {
  /** The repository's `ignore_paths`. Credential files are hidden regardless. */
  isIgnored(path: string): boolean;
  /** Their folders are kept first when the tree is too large. */
  changedPaths: readonly string[];
}
