import type { ChangedFile } from '../diff/changed-file.ts';
import type { FileCoverage } from '../domain/review.ts';
import type { Exclusion } from './plan/account.ts';

interface Account {
  excludedFor?: string;
  missedFor?: string;
  isRead?: boolean;
  blocksApproval?: boolean;
  note?: string | undefined;
  change?: string | undefined;
}

/** Accounts for each changed file. A file that no stage reports on counts as unread. */
export class Coverage {
  readonly #files: ChangedFile[];
  readonly #accounts = new Map<string, Account>();

  constructor(files: ChangedFile[]) {
    this.#files = files;
  }

  exclude(path: string, { reason, blocksApproval }: Omit<Exclusion, 'kind'>): void {
    this.#accountOf(path).excludedFor = reason;
    if (blocksApproval) this.blockApproval(path);
  }

  /** However the file is accounted for, the review cannot vouch for it. */
  blockApproval(path: string): void {
    this.#accountOf(path).blocksApproval = true;
  }

  /** Some or all of the file was read, by at least one finder. The first words on its change are kept. */
  read(path: string, { note, change }: Pick<Account, 'note' | 'change'>): void {
    const account = this.#accountOf(path);
    Object.assign(account, { isRead: true, note, change: account.change ?? change });
  }

  /** Some or all of the file was not read, by at least one finder. */
  miss(path: string, reason: string): void {
    this.#accountOf(path).missedFor ??= reason;
  }

  list(): FileCoverage[] {
    return this.#files.map(({ path, previousPath, additions, deletions }) => ({
      path,
      previousPath,
      additions,
      deletions,
      ...judge(this.#accountOf(path)),
      ...(this.#accountOf(path).blocksApproval && { blocksApproval: true }),
      change: this.#accountOf(path).change,
    }));
  }

  #accountOf(path: string): Account {
    const account = this.#accounts.get(path) ?? {};
    this.#accounts.set(path, account);
    return account;
  }
}

function judge({ excludedFor, missedFor, isRead, note }: Account): Pick<FileCoverage, 'coverage' | 'reason'> {
  if (excludedFor) return { coverage: 'excluded', reason: excludedFor };
  if (!isRead) return { coverage: 'unread', reason: missedFor ?? 'the review ended before it' };
  return missedFor ? { coverage: 'partial', reason: missedFor } : { coverage: 'reviewed', reason: note };
}
