import { isPassing, messageOf, type ServiceError } from '../domain/errors.ts';
import { ModelError } from '../model/model-error.ts';
import { BudgetError } from '../model/wrappers/meter.ts';
import { CutOffError } from './answers/answer-error.ts';
import type { Journal } from './journal.ts';

export interface Setback {
  reason: string;
  /** Money, time or room ran out, as opposed to something going wrong. */
  isLimit: boolean;
}

export interface SetbackPolicy {
  /** Whether a passing error is thrown, for the caller to retry, rather than leaving the review partial. */
  canRetryLater: boolean;
  /** Names the spending cap, and what to do, for a review that reaches it. */
  capNotice: string;
}

/** What went wrong in a review's stages. One stage's failure never costs the work of the others. */
export class Setbacks {
  readonly all: Setback[] = [];
  /** A passing error that the caller will retry the whole review for. No new work starts after it. */
  interruption: ServiceError | undefined;
  readonly #journal: Journal;
  readonly #signal: AbortSignal | undefined;
  readonly #policy: SetbackPolicy;

  constructor(journal: Journal, signal: AbortSignal | undefined, policy: SetbackPolicy) {
    this.#journal = journal;
    this.#signal = signal;
    this.#policy = policy;
  }

  /** Raises the fitting alarm and gives the reason to show. `what` names the work, such as "The investigator". */
  record(what: string, error: unknown): string {
    const setback = this.#judge(what, error);
    this.all.push(setback);
    return setback.reason;
  }

  /** The change is too large to be read in full. */
  recordExcess(reason: string): void {
    this.#journal.raise('pr_too_large', reason);
    this.all.push({ reason, isLimit: true });
  }

  #judge(what: string, error: unknown): Setback {
    const message = messageOf(error);
    if (error instanceof BudgetError) {
      const reason = error.reasonWith(this.#policy.capNotice);
      const isLimit = error.failure === undefined;
      this.#journal.raise('budget_reached', this.#policy.capNotice);
      if (!isLimit) this.#journal.raise('stage_failed', reason);
      return { reason, isLimit };
    }
    if (this.#signal?.aborted) {
      const reason = 'The review ran out of time.';
      this.#journal.raise('time_limit', reason);
      return { reason, isLimit: true };
    }
    if (error instanceof ModelError && error.failure === 'setup') {
      this.#journal.raise('misconfigured', message);
      return { reason: message, isLimit: false };
    }

    if (this.#policy.canRetryLater && isPassing(error)) this.interruption ??= error;
    const reason = `${what} failed. ${message}`;
    const isLimit = error instanceof CutOffError;
    this.#journal.raise(isLimit ? 'token_limit' : 'stage_failed', reason);
    return { reason, isLimit };
  }
}
