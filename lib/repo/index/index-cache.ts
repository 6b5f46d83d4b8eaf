import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../domain/errors.ts';
import { replaceFile } from '../../process/replace-file.ts';
import { decodeIndex, encodeIndex, type RepositoryIndex } from './repository-index.ts';

/** The index of one local repository, kept outside it: a checkout could otherwise bring an index of its own making. */
export class IndexCache {
  readonly file: string;

  constructor(cacheFolder: string, repositoryRoot: string) {
    const name = createHash('sha256').update(repositoryRoot).digest('hex').slice(0, 32);
    this.file = join(cacheFolder, 'indexes', `${name}.json.gz`);
  }

  /** Undefined when there is none that can be read. */
  load(): Promise<RepositoryIndex | undefined> {
    return readFile(this.file).then(decodeIndex, () => undefined);
  }

  /** Replaces the file in one step, since another command may be reading it. */
  async save(index: RepositoryIndex): Promise<void> {
    try {
      await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
      replaceFile(this.file, await encodeIndex(index), { mode: 0o600 });
    } catch (cause) {
      const advice = 'Set ASSAY_CACHE_DIR to a folder that you can write to.';
      throw new InputError(`The index could not be saved (${messageOf(cause)}). ${advice}`, { cause });
    }
  }
}
