import { InputError } from '../../../lib/domain/errors.ts';
import { GitError, git, gitRecords } from '../../../lib/repo/git/run-git.ts';
import { pullOf, type Reference } from './commit-message.ts';

export interface Commit {
  id: string;
  /** The first parent. Absent for a root, and at the edge of a shallow clone. */
  parent: string | undefined;
  /** Epoch seconds. */
  committedAt: number;
  message: string;
}

/** A commit on the first-parent line of HEAD. Against its parent it is what one pull request brought. */
export interface Landing extends Commit {
  /** From 0 for the oldest. */
  position: number;
  /** The commits that reached the line with it, itself included. */
  commits: Commit[];
}

const maxCommits = 200_000;
const shortestHash = 7;

/** The commits that HEAD can reach, read once. */
export class History {
  /** Oldest first. */
  readonly landings: Landing[] = [];
  readonly #landingOf = new Map<string, Landing>();
  readonly #idsByPrefix = new Map<string, string[]>();
  readonly #landingsByPull = new Map<number, Landing[]>();

  /** `commits` starts with HEAD. */
  private constructor(commits: (Commit & { parents: string[] })[]) {
    const byId = new Map(commits.map((commit) => [commit.id, commit]));
    const line: typeof commits = [];
    for (let commit = commits[0]; commit; commit = byId.get(commit.parent ?? '')) line.push(commit);

    for (const [position, tip] of line.reverse().entries()) {
      const landing: Landing = { ...tip, position, commits: [] };
      const waiting = [tip];
      for (let commit = waiting.pop(); commit; commit = waiting.pop()) {
        if (this.#landingOf.has(commit.id)) continue;
        this.#landingOf.set(commit.id, landing);
        landing.commits.push(commit);
        append(this.#idsByPrefix, commit.id.slice(0, shortestHash), commit.id);
        waiting.push(...commit.parents.flatMap((id) => byId.get(id) ?? []));
      }
      const pull = pullOf(landing.message);
      if (pull !== undefined) append(this.#landingsByPull, pull, landing);
      this.landings.push(landing);
    }
  }

  static async read(directory: string): Promise<History> {
    const options = ['-z', '--format=%H %ct %P%n%B', '--encoding=UTF-8', '--no-show-signature', '--no-notes'];
    const records = await gitRecords(directory, ['log', ...options, `--max-count=${maxCommits}`, 'HEAD', '--']).catch(
      (cause: unknown) => {
        if (!(cause instanceof GitError)) throw cause;
        throw new InputError(`The history of ${directory} cannot be read (${cause.complaint}).`, { cause });
      },
    );
    return new History(
      records.map((record) => {
        const end = record.indexOf('\n');
        const [id = '', time, ...parents] = record.slice(0, end).trim().split(' ');
        return { id, parent: parents[0], parents, committedAt: Number(time), message: record.slice(end + 1) };
      }),
    );
  }

  get commitCount(): number {
    return this.#landingOf.size;
  }

  landingOf(id: string): Landing | undefined {
    return this.#landingOf.get(id);
  }

  /** Undefined unless exactly one change answers to the reference. */
  resolve(reference: Reference): Landing | undefined {
    if ('pull' in reference) return only(this.#landingsByPull.get(reference.pull));
    const candidates = this.#idsByPrefix.get(reference.hash.slice(0, shortestHash));
    return this.landingOf(only(candidates?.filter((id) => id.startsWith(reference.hash))) ?? '');
  }

  /** What people call the change: its pull request's number, or else its hash. */
  nameOf(landing: Landing): string {
    const pull = pullOf(landing.message);
    const isOwn = pull !== undefined && only(this.#landingsByPull.get(pull)) === landing;
    return isOwn ? String(pull) : shortId(landing);
  }
}

export async function isShallow(directory: string): Promise<boolean> {
  return (await git(directory, ['rev-parse', '--is-shallow-repository'])) === 'true';
}

export function shortId({ id }: Commit): string {
  return id.slice(0, 12);
}

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

function only<Item>(items: Item[] | undefined): Item | undefined {
  return items?.length === 1 ? items[0] : undefined;
}
