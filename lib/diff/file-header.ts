import { parsePatch, type StructuredPatch } from 'diff';
import type { ChangedFile } from './changed-file.ts';

/** The lines above a file's hunks. At least one of the lists has some. */
export interface HeaderLines {
  /** `diff --git` and the extended headers under it. */
  git: string[];
  /** `---` and `+++`. */
  names: string[];
}

export type FileHeader = Pick<ChangedFile, 'path' | 'previousPath' | 'status' | 'content' | 'modes'>;

const maxPrefixLength = 32;
const noFile = '/dev/null';
/** How `diff -N` dates a missing file, in any time zone. */
const epoch = /^(1970-01-01|1969-12-31) /;
export const contentByMode: Record<string, FileHeader['content']> = { 120000: 'symlink', 160000: 'submodule' };

/** Undefined when the lines name no file. */
export function readFileHeader(lines: HeaderLines, isEmpty: { old: boolean; new: boolean }): FileHeader | undefined {
  const git = parseLines(lines.git);
  const named = parseLines(lines.names);
  const content = contentOf(lines.git, git);
  const modes = git?.oldMode && git.newMode ? { modes: { before: git.oldMode, after: git.newMode } } : {};

  if (git?.isRename || git?.isCopy) {
    // parsePatch puts `a/` and `b/` before these names, whatever prefixes the diff uses.
    const previousPath = unquotedName(lines.git, /^(?:rename|copy) from ([^"].*)/s) ?? git.oldFileName?.slice(2);
    const path = unquotedName(lines.git, /^(?:rename|copy) to ([^"].*)/s) ?? git.newFileName?.slice(2);
    return path && previousPath
      ? { path, previousPath, status: git.isCopy ? 'copied' : 'renamed', content, ...modes }
      : undefined;
  }

  const path = git ? gitPath(lines.git[0] ?? '', git, named) : plainPath(named?.oldFileName, named?.newFileName);
  if (!path) return undefined;
  if (git?.isCreate || named?.oldFileName === noFile || (isEmpty.old && epoch.test(named?.oldHeader ?? ''))) {
    return { path, status: 'added', content };
  }
  if (git?.isDelete || named?.newFileName === noFile || (isEmpty.new && epoch.test(named?.newHeader ?? ''))) {
    return { path, status: 'deleted', content };
  }
  return { path, status: 'modified', content, ...modes };
}

/** The path that two names of one file, as plain `diff` prints them, stand for. */
export function plainPath(oldName: string | undefined, newName: string | undefined): string | undefined {
  if (oldName === undefined || newName === undefined) return undefined;
  if (oldName === noFile) return newName.replace(/^(b|\.)\//, '');
  if (newName === noFile) return oldName.replace(/^(a|\.)\//, '');
  const hasGitPrefixes = oldName.startsWith('a/') && newName.startsWith('b/');
  const differInTopFolder = oldName !== newName && withoutPrefix(oldName) === withoutPrefix(newName);
  return hasGitPrefixes || differInTopFolder ? withoutPrefix(newName) : newName.replace(/^\.\//, '');
}

/** parsePatch ends a name at U+2028 or U+2029, which git leaves unquoted when `core.quotePath` is off. */
function unquotedName(gitLines: string[], header: RegExp): string | undefined {
  return gitLines.map((line) => header.exec(line)?.[1]).find(Boolean);
}

function parseLines(lines: string[]): StructuredPatch | undefined {
  if (lines.length === 0) return undefined;
  try {
    return parsePatch(lines.join('\n'))[0];
  } catch {
    // It throws when only one of the two names is given, which the caller reports with its line.
    return undefined;
  }
}

function gitPath(firstLine: string, git: StructuredPatch, named: StructuredPatch | undefined): string | undefined {
  // parsePatch only splits an unquoted line that has the default prefixes, and trims the names on `---` and `+++`.
  const repeated = firstLine.includes('"') ? undefined : repeatedPath(firstLine.slice('diff --git '.length));
  if (repeated) return repeated;
  const { oldFileName, newFileName } = git.newFileName === undefined && named ? named : git;
  return plainPath(oldFileName, newFileName);
}

/** The path in `x x`, `a/x b/x` or `before/x after/x`. It may hold spaces, so the split is sought near the middle. */
function repeatedPath(bothNames: string): string | undefined {
  const middle = Math.floor(bothNames.length / 2);
  for (let split = Math.max(0, middle - maxPrefixLength); split <= middle + maxPrefixLength; split += 1) {
    if (bothNames[split] !== ' ') continue;
    const [oldName, newName] = [bothNames.slice(0, split), bothNames.slice(split + 1)];
    if (oldName === newName) return newName;
    if (withoutPrefix(oldName) === withoutPrefix(newName)) return withoutPrefix(newName);
  }
  return undefined;
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf('/') + 1);
}

function contentOf(gitLines: string[], git: StructuredPatch | undefined): FileHeader['content'] {
  // Git says so of UTF-16 too, and of any file that its attributes name.
  if (git?.isBinary || gitLines.includes('GIT binary patch')) return 'withheld';
  const unchangedMode = gitLines.find((line) => line.startsWith('index '))?.split(' ')[2];
  const mode = git?.newMode ?? git?.oldMode ?? unchangedMode;
  return contentByMode[Number(mode)] ?? 'text';
}
