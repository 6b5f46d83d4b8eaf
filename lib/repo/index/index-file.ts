import { createHash } from 'node:crypto';
import { maskSecrets } from '../secrets/mask-secrets.ts';
import { readSymbols } from '../syntax/read-symbols.ts';
import type { IndexedFile } from './repository-index.ts';
import { writeTally } from './term-tally.ts';
import { countTerms } from './terms.ts';

export function blobShaOf(text: string): string {
  return createHash('sha1')
    .update(`blob ${Buffer.byteLength(text)}\0`)
    .update(text)
    .digest('hex');
}

/** A file's entry, without its edges. All of it comes from the masked text, so no part can hold a secret. */
export async function indexFile(path: string, text: string): Promise<IndexedFile> {
  const { text: masked } = await maskSecrets(text, { path });
  const { definitions = [], imports = [] } = (await readSymbols(path, masked)) ?? {};
  const shared = definitions.filter((definition) => !definition.isLocal);
  const counts = countTerms(masked);
  // A name is a slice of the text, and would keep all of it in memory.
  return structuredClone({
    path,
    blob: blobShaOf(text),
    symbols: shared.map(({ name, nameLine }) => [name, nameLine]),
    imports: imports.map(({ source, names }) => [source, names]),
    edges: [],
    pathTerms: writeTally(countTerms(path)),
    symbolTerms: writeTally(countTerms(shared.map(({ name }) => name).join(' '))),
    textTerms: writeTally(counts),
    length: [...counts.values()].reduce((sum, count) => sum + count, 0),
  });
}
