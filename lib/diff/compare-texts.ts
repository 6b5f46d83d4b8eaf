import { alignLines } from './align-lines.ts';
import type { DiffLine, Hunk } from './changed-file.ts';
import { aroundChanges } from './excerpts.ts';

type Line = Pick<DiffLine, 'text' | 'ending'>;

/** The hunks that turn one text into the other. As for git, a line whose ending changes has changed. */
export function compareTexts(before: string, after: string): Hunk[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const deleted = oldLines.map((line, index): DiffLine => ({ kind: 'deleted', ...line, oldLine: index + 1 }));
  const added = newLines.map((line, index): DiffLine => ({ kind: 'added', ...line, newLine: index + 1 }));
  return aroundChanges({
    oldStart: Math.min(1, deleted.length),
    oldLines: deleted.length,
    newStart: Math.min(1, added.length),
    newLines: added.length,
    lines: mergeLines(deleted, added, (old, line) => old.ending === line.ending),
  });
}

/** Puts deleted and added lines in the order of a diff. Two with the same text become context if `isKept` agrees. */
export function mergeLines(
  deleted: DiffLine[],
  added: DiffLine[],
  isKept: (old: DiffLine, line: DiffLine) => boolean,
): DiffLine[] {
  const textsOf = (lines: DiffLine[]): string[] => lines.map(({ text }) => text);
  const places = alignLines(textsOf(deleted), textsOf(added));
  const merged: DiffLine[] = [];
  let next = 0;
  const addUpTo = (end: number): void => {
    for (const line of added.slice(next, end)) merged.push(line);
    next = end + 1;
  };
  for (const [index, old] of deleted.entries()) {
    const place = places[index] ?? -1;
    const line = added[place];
    if (line && isKept(old, line)) {
      addUpTo(place);
      merged.push({ ...line, kind: 'context', oldLine: old.oldLine });
    } else merged.push(old);
  }
  addUpTo(added.length);
  return merged;
}

function linesOf(text: string): Line[] {
  const pieces = text.split('\n');
  const last = pieces.pop();
  const lines = pieces.map(
    (piece): Line => (piece.endsWith('\r') ? { text: piece.slice(0, -1), ending: 'CRLF' } : { text: piece }),
  );
  if (last) lines.push({ text: last, ending: 'none' });
  return lines;
}
