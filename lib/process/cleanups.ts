import { mkdtempSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pending = new Set<() => void>();

/**
 * Keeps what to undo if the process ends midway, when no `finally` runs. Gives the function that withdraws it.
 * Nothing here listens for signals: those belong to the program, which may be a user of the library.
 */
export function addCleanup(cleanup: () => void): () => void {
  pending.add(cleanup);
  return () => void pending.delete(cleanup);
}

/** Newest first, so that a child process is ended before the folder that it writes to is removed. */
export function runCleanups(): void {
  for (const cleanup of [...pending].reverse()) {
    pending.delete(cleanup);
    try {
      cleanup();
    } catch {
      // The others must still run, and the process is ending for a reason of its own.
    }
  }
}

export async function withTemporaryFolder<Result>(
  prefix: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  // Synchronous, so that no signal is handled between making the folder and noting it.
  const folder = mkdtempSync(join(tmpdir(), prefix));
  const removal = { recursive: true, force: true, maxRetries: 3 };
  const withdraw = addCleanup(() => rmSync(folder, removal));
  try {
    return await work(folder);
  } finally {
    await rm(folder, removal).finally(withdraw);
  }
}
