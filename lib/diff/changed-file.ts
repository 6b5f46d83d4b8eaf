import type * as z from 'zod';
import type { diffLineSchema, hunkRangeSchema } from '../domain/hunk.ts';

export interface DiffLine extends z.infer<typeof diffLineSchema> {
  /** Absent for LF. Only a file's last line can have none. */
  ending?: 'CRLF' | 'none' | undefined;
}

export interface Hunk extends z.infer<typeof hunkRangeSchema> {
  lines: DiffLine[];
}

export interface ChangedFile {
  /** The path after the change, or before it for a deleted file. */
  path: string;
  previousPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed' | 'copied';
  /** `withheld` means that it changed but has no patch, and `binary` that its bytes were seen not to be text. */
  content: 'text' | 'binary' | 'symlink' | 'submodule' | 'withheld';
  additions: number;
  deletions: number;
  hunks: Hunk[];
  /** Git's modes, where they differ. */
  modes?: { before: string; after: string } | undefined;
  /** Of a file that came without a patch. A side on which it does not exist has none. */
  blobs?: { before?: string | undefined; after?: string | undefined } | undefined;
  /** Of a file whose patch was made from its blobs. GitHub takes no comment on its lines. */
  encodings?: { before: string; after: string } | undefined;
  /** Once the file is planned: what the model is told of it, in our words alone. */
  remarks?: string[] | undefined;
  /** Once the file is planned: its lines are those of cells, and not the file's own text. */
  isNotebook?: boolean | undefined;
}

/** What is under review, wherever it came from. Its title and description are untrusted text. */
export interface Change {
  title?: string;
  description?: string;
  files: ChangedFile[];
  /** How many more files it has than its source could list. Null when the source does not say. */
  unlistedFiles?: number | null | undefined;
}

/** The file with other hunks, and their counts. */
export function withHunks<File extends Pick<ChangedFile, 'path'>>(
  file: File,
  hunks: Hunk[],
): File & Pick<ChangedFile, 'additions' | 'deletions' | 'hunks'> {
  const counts = { added: 0, deleted: 0, context: 0 };
  for (const hunk of hunks) {
    for (const { kind } of hunk.lines) counts[kind] += 1;
  }
  return { ...file, additions: counts.added, deletions: counts.deleted, hunks };
}

/** How many lines of the new file stand above the hunk. An empty range is numbered by the line before it. */
export function linesAbove({ newStart, newLines }: Hunk): number {
  return newLines === 0 ? newStart : newStart - 1;
}

/** The path that other files may still import, after a deletion or a move. */
export function vacatedPathOf({ status, path, previousPath }: ChangedFile): string | undefined {
  if (status === 'deleted') return path;
  return status === 'renamed' ? previousPath : undefined;
}
