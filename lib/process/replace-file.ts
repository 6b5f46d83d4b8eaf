import { renameSync, rmSync, type WriteFileOptions, writeFileSync } from 'node:fs';

/** Readers see the old file or the new. It is synchronous, so that no signal is handled while the draft exists. */
export function replaceFile(path: string, data: string | Uint8Array, options?: WriteFileOptions): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, data, options);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
