import { posix } from 'node:path';
import { InputError } from '../../domain/errors.ts';
import { type IgnoreList, ignoreRules } from './ignore-lists.ts';
import { parseFolderConfig, requireFile } from './parse-config.ts';
import { configFileNames } from './repository-config.ts';
import type { FoundEntries, FoundEntry } from './settings-reader.ts';

/** `earlier`, and then a list for each folder that has a config file, a folder before those inside it. */
export function withFolderLists(earlier: IgnoreList[], found: FoundEntries): IgnoreList[] {
  const folders = [...new Set([...found.keys()].map((path) => `${posix.dirname(path)}/`))].sort();
  const lists = folders.flatMap((folder) => {
    const [first, ...passedOver] = configFileNames.flatMap((name): { file: string; entry: FoundEntry }[] => {
      const entry = found.get(folder + name);
      return entry === undefined ? [] : [{ file: folder + name, entry }];
    });
    if (!first) return [];
    const list = folderList(first.file, first.entry);
    const unread = passedOver.map(({ file }) => `${file} is not read, because ${first.file} comes first`);
    return { ...list, warnings: [...(list.warnings ?? []), ...unread] };
  });

  // In an ignored folder, such as one of test fixtures, a file has nothing left to hide and may well be broken.
  const { isIgnored } = ignoreRules([...earlier, ...lists.filter(({ problem }) => !problem)]);
  return [...earlier, ...lists.filter(({ folder }) => !isIgnored(folder))];
}

function folderList(file: string, entry: FoundEntry): IgnoreList {
  const place = { layer: 'folder', folder: `${posix.dirname(file)}/`, file } as const;
  try {
    return { ...place, ...parseFolderConfig(requireFile(entry, file), file) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The file itself stays in view, so that the change which mends it can be reviewed.
    return { ...place, patterns: ['*', `!/${posix.basename(file)}`], problem: error.message };
  }
}

/** One line for each folder that is hidden whole because its file cannot be used. */
export function folderProblems(lists: IgnoreList[]): string[] {
  return lists.flatMap(({ folder, problem }) => (problem ? `Nothing in ${folder} is read: ${problem}` : []));
}
