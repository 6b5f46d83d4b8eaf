import { pathMatcher } from '../path-matcher.ts';

/** One layer's `ignore_paths`. */
export interface IgnoreList {
  layer: 'operator' | 'root' | 'folder';
  /** Where its patterns start: empty for the root, and otherwise with a trailing slash. */
  folder: string;
  patterns: string[];
  /** The config file that holds it, from the root. */
  file?: string | undefined;
  /** About a folder's file. */
  warnings?: string[] | undefined;
  /** Why a folder's file cannot be used. Its patterns then hide the whole folder. */
  problem?: string | undefined;
}

export interface IgnoreRules {
  ignoreLists: IgnoreList[];
  isIgnored(path: string): boolean;
  /** The problem of a folder's file, when nothing else hides the path. */
  configProblemOver(path: string): string | undefined;
  /** What is wrong with the files of the folders above the path. */
  configWarningsOver(path: string): string[];
}

/**
 * Each list is matched alone, so its `!` cannot undo another's pattern. `fromRoot` gives the paths from the root that a
 * path may stand for.
 */
export function ignoreRules(
  ignoreLists: IgnoreList[],
  fromRoot: (path: string) => string[] = (path) => [path],
): IgnoreRules {
  type Matcher = IgnoreList & { matches(path: string): boolean };
  const byFolder = new Map<string, Matcher[]>();
  for (const list of ignoreLists) {
    byFolder.set(list.folder, [...(byFolder.get(list.folder) ?? []), { ...list, matches: pathMatcher(list.patterns) }]);
  }
  const deepest = Math.max(0, ...[...byFolder.keys()].map((folder) => folder.split('/').length - 1));

  const listsOver = (path: string): { list: Matcher; rest: string }[] =>
    fromRoot(path).flatMap((whole) => {
      const plain = whole.replace(/(?<=^|\/)\.?\//g, '');
      return foldersAbove(plain, deepest).flatMap((folder) =>
        (byFolder.get(folder) ?? []).map((list) => ({ list, rest: plain.slice(folder.length) })),
      );
    });
  const hiding = (path: string): IgnoreList[] =>
    listsOver(path).flatMap(({ list, rest }) => (list.matches(rest) ? list : []));

  return {
    ignoreLists,
    isIgnored: (path) => hiding(path).length > 0,
    configProblemOver(path) {
      const lists = hiding(path);
      return lists.every(({ problem }) => problem) ? lists[0]?.problem : undefined;
    },
    configWarningsOver: (path) => listsOver(path).flatMap(({ list }) => list.warnings ?? []),
  };
}

/** For `a/b/c.js`: the empty root, `a/` and `a/b/`. */
export function foldersAbove(path: string, maxDepth = Infinity): string[] {
  const folders = [''];
  for (let end = path.indexOf('/'); end >= 0 && folders.length <= maxDepth; end = path.indexOf('/', end + 1)) {
    folders.push(path.slice(0, end + 1));
  }
  return folders;
}

/** Differs whenever the lists would hide other files. An index keeps it, to tell what it was built under. */
export function ignoreFingerprint(lists: IgnoreList[]): string[] {
  return lists
    .filter(({ patterns }) => patterns.length > 0)
    .flatMap(({ layer, folder, patterns }) => (layer === 'root' ? patterns : [`# ${layer} ${folder}`, ...patterns]));
}
