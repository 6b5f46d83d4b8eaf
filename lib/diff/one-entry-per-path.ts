import { InputError } from '../domain/errors.ts';
import type { ChangedFile } from './changed-file.ts';

const modeByContent: Partial<Record<ChangedFile['content'], string>> = { symlink: '120000', submodule: '160000' };

/**
 * Git writes a change of type, such as a file that becomes a link, as a deletion and an addition: those are joined.
 * Any other repeat comes from several commits, whose line numbers belong to different versions, and is refused.
 */
export function oneEntryPerPath(entries: ChangedFile[]): ChangedFile[] {
  const files = new Map<string, ChangedFile>();
  for (const [index, entry] of entries.entries()) {
    const earlier = files.get(entry.path);
    if (!earlier) files.set(entry.path, entry);
    else if (earlier === entries[index - 1] && isTypeChange(earlier, entry))
      files.set(entry.path, join(earlier, entry));
    else throw changedTwice(entry.path);
  }
  for (const { status, previousPath } of entries) {
    if (status === 'renamed' && previousPath && files.has(previousPath)) throw changedTwice(previousPath);
  }
  return [...files.values()];
}

function isTypeChange(before: ChangedFile, after: ChangedFile): boolean {
  return before.status === 'deleted' && after.status === 'added' && before.content !== after.content;
}

function join(before: ChangedFile, after: ChangedFile): ChangedFile {
  const modes = { before: modeByContent[before.content] ?? '100644', after: modeByContent[after.content] ?? '100644' };
  if (after.content === 'withheld') return { ...after, status: 'modified', modes };
  const [old, now] = [before.hunks[0], after.hunks[0]];
  const hunks =
    old && now
      ? [{ ...now, oldStart: old.oldStart, oldLines: old.oldLines, lines: old.lines.concat(now.lines) }]
      : [...before.hunks, ...after.hunks];
  return { ...after, status: 'modified', modes, deletions: before.deletions, hunks };
}

function changedTwice(path: string): InputError {
  return new InputError(
    `The diff changes ${JSON.stringify(path.slice(0, 200))} more than once, as a series of commits does. ` +
      'Give one diff of the whole change: git diff BASE...HEAD.',
  );
}
