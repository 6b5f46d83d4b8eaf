import { posix } from 'node:path';
import type { FileReader } from '../../domain/file-reader.ts';
import { configFileNames } from './repository-config.ts';

/** Stands for a link, a folder or a submodule where a file was expected. */
export const notAFile = Symbol('not a file');

/** A binary file is decoded like any other. */
export type TreeEntry = string | typeof notAFile | undefined;

/** An error says why a file that exists could not be read. */
export type FoundEntry = string | typeof notAFile | Error;
export type FoundEntries = Map<string, FoundEntry>;

export interface SettingsReader extends FileReader {
  /**
   * Undefined only when nothing at all has the path. Settings that exist but cannot be read must not pass for absent
   * ones, as they would through `read`.
   */
  readEntry(path: string): Promise<TreeEntry>;
  /** Every config file below the root, by path. It lists the whole tree. */
  folderConfigs(): Promise<FoundEntries>;
}

export function settingsReader(
  readEntry: SettingsReader['readEntry'],
  folderConfigs: SettingsReader['folderConfigs'],
): SettingsReader {
  return {
    readEntry,
    folderConfigs,
    async read(path) {
      const entry = await readEntry(path);
      return entry === notAFile ? undefined : entry;
    },
  };
}

/** Files that are held in memory, by path. */
export function settingsFrom(texts: ReadonlyMap<string, string> = new Map()): SettingsReader {
  return settingsReader(
    async (path) => texts.get(path),
    async () => new Map([...texts].filter(([path]) => isFolderConfig(path))),
  );
}

export function isConfigFile(path: string): boolean {
  return configFileNames.some((name) => path.endsWith(name) && posix.basename(path) === name);
}

export function isFolderConfig(path: string): boolean {
  return isConfigFile(path) && path.includes('/');
}
