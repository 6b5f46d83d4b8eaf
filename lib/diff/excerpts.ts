import type { DiffLine, Hunk } from './changed-file.ts';

/** As many as git and GitHub show. */
const contextLines = 3;

/** The changed lines of a hunk with the usual context, as git would cut them. */
export function aroundChanges(hunk: Hunk): Hunk[] {
  const marks = hunk.lines.map(({ kind }) => kind !== 'context');
  return excerptsOf(hunk, marks, contextLines);
}

/** The marked lines of a hunk, with `margin` lines on each side, as hunks of their own. */
export function excerptsOf(hunk: Hunk, marks: boolean[], margin: number): Hunk[] {
  const ranges: { start: number; end: number }[] = [];
  for (const [index, isMarked] of marks.entries()) {
    if (!isMarked) continue;
    const [start, end] = [Math.max(0, index - margin), index + margin + 1];
    const last = ranges.at(-1);
    if (last && start <= last.end) last.end = end;
    else ranges.push({ start, end });
  }
  return ranges.map(({ start, end }) => {
    const lines = hunk.lines.slice(start, end);
    // A side without lines is numbered by the line before it.
    const startOf = (side: keyof Pick<DiffLine, 'oldLine' | 'newLine'>, ownStart: number, ownCount: number): number =>
      lines.find((line) => line[side])?.[side] ??
      hunk.lines.findLast((line, index) => index < start && line[side])?.[side] ??
      (ownCount === 0 ? ownStart : ownStart - 1);
    return {
      oldStart: startOf('oldLine', hunk.oldStart, hunk.oldLines),
      oldLines: lines.filter((line) => line.kind !== 'added').length,
      newStart: startOf('newLine', hunk.newStart, hunk.newLines),
      newLines: lines.filter((line) => line.kind !== 'deleted').length,
      lines,
    };
  });
}
