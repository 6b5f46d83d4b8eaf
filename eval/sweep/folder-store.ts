import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { replaceFile } from '../../lib/process/replace-file.ts';
import type { SweepStore } from './store.ts';

export function folderStore(folder: string): SweepStore {
  return {
    async read(key) {
      try {
        return new TextDecoder().decode(await readFile(join(folder, key)));
      } catch (error) {
        if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
        throw error;
      }
    },
    async write(key, text) {
      const file = join(folder, key);
      await mkdir(dirname(file), { recursive: true });
      replaceFile(file, text);
    },
  };
}
