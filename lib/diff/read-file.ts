import { type ChangedFile, withHunks } from './changed-file.ts';
import { type HeaderLines, readFileHeader } from './file-header.ts';
import type { LineCursor } from './line-cursor.ts';
import { atFileNames, damagedDiff, readHunks } from './read-hunks.ts';

const extendedHeader =
  /^((old|new|new file|deleted file) mode |(rename|copy) (from|to) |(dis)?similarity index |index |Binary files |GIT binary patch)/;
const paddedHeader = /^(?!diff |rename |copy ).*\s$/;
const paddedHunkHeader = /^@@ [^@]*@@\s+$/;
/** The ids of the empty blob, in SHA-1 and SHA-256, and of no blob. */
const noContent = /^(e69d|473a|0+$)/;

const maxHeaderLines = 12;
/** Two paths of 4,096 bytes, each byte escaped in octal. */
const maxHeaderLength = 33_000;

export function atFile(cursor: LineCursor): boolean {
  return Boolean(cursor.line?.startsWith('diff --git ')) || atFileNames(cursor);
}

/** Reads the header and hunks of the file that starts at the cursor. */
export function readFile(cursor: LineCursor): ChangedFile {
  const firstLine = cursor.number;
  const lines = readHeaderLines(cursor);
  const hunks = readHunks(cursor);
  const isEmpty = { old: hunks[0]?.oldStart === 0, new: hunks[0]?.newStart === 0 };
  const header = readFileHeader(lines, isEmpty);
  if (!header) throw damagedDiff(firstLine, 'this header names no file');

  const file = withHunks(header, hunks);
  if (hunks.length > 0) return file;
  if (file.content === 'withheld') return withheld(file, lines.git);

  const changesMode = lines.git.some((line) => line.startsWith('new mode '));
  if (lines.names.length > 0 || (file.status === 'modified' && !changesMode)) {
    throw damagedDiff(firstLine, 'no hunk follows this header, so the diff may be cut off');
  }
  return file.content === 'text' && changesContent(lines.git) ? withheld(file, lines.git) : file;
}

function readHeaderLines(cursor: LineCursor): HeaderLines {
  const lines: HeaderLines = { git: [], names: [] };
  if (cursor.line?.startsWith('diff --git ')) {
    do lines.git.push(takeLine(cursor));
    while (lines.git.length < maxHeaderLines && extendedHeader.test(cursor.line ?? ''));
  }
  if (atFileNames(cursor)) lines.names.push(takeLine(cursor), takeLine(cursor));
  // A file's name can end in a space, but a line that ends in a number or `@@` cannot: then the paste was padded.
  const isPadded = lines.git.some((line) => paddedHeader.test(line)) || paddedHunkHeader.test(cursor.line ?? '');
  return isPadded ? { ...lines, git: lines.git.map((line) => line.trimEnd()) } : lines;
}

function takeLine(cursor: LineCursor): string {
  const line = cursor.line ?? '';
  if (line.length > maxHeaderLength) throw damagedDiff(cursor.number, 'this file header is too long');
  cursor.advance();
  return line;
}

function withheld(file: ChangedFile, gitLines: string[]): ChangedFile {
  const ids = blobIdsOf(gitLines);
  const [before, after] = ids.map((id) => (/^0+$/.test(id) ? undefined : id));
  return { ...file, content: 'withheld', ...(ids.length > 0 && { blobs: { before, after } }) };
}

function changesContent(gitLines: string[]): boolean {
  return blobIdsOf(gitLines).some((id) => !noContent.test(id));
}

function blobIdsOf(gitLines: string[]): string[] {
  return gitLines.flatMap((line) => /^index ([\da-f]{4,64})\.\.([\da-f]{4,64})\b/.exec(line)?.slice(1) ?? []);
}
