import type { Snapshot } from '../snapshot/snapshot.ts';
import { languageOf } from '../syntax/languages.ts';
import { nameScanner } from '../syntax/name-scanner.ts';
import type { Deadline } from './deadline.ts';

export interface MentioningFile {
  path: string;
  seemsToDeclare: boolean;
  mentionsContainer: boolean;
}

/** The files, in the given order, that hold a name as a whole word. */
export async function mentioningFiles(
  snapshot: Snapshot,
  paths: readonly string[],
  { name, container }: { name: string; container: string | undefined },
  deadline: Deadline,
): Promise<{ parsable: MentioningFile[]; others: string[] }> {
  const scan = nameScanner([name]);
  const parsable: MentioningFile[] = [];
  const others: string[] = [];
  for await (const { path, text } of snapshot.scan(paths)) {
    await deadline.pause();
    const mention = text.includes(name) ? scan(text).get(name) : undefined;
    if (!mention) continue;
    const mentionsContainer = container !== undefined && text.includes(container);
    if (languageOf(path)) parsable.push({ path, seemsToDeclare: mention === 'declares', mentionsContainer });
    else others.push(path);
  }
  return { parsable, others };
}

export function unparsedNote(paths: string[]): string | false {
  const examples = paths.slice(0, 3).join(', ');
  return (
    paths.length > 0 && `The name also stands in ${paths.length} files that cannot be parsed (${examples}). Use grep.`
  );
}
