import { ServiceError } from '../../domain/errors.ts';
import type { Grant, Ledger, SpendCaps } from '../../model/ledger.ts';
import { digestOf } from '../digest.ts';
import { type PullKey, pullPartition } from '../pull-key.ts';
import type { Table } from '../table.ts';
import { dayOf } from '../utc-day.ts';
import { DaySpend } from './day-spend.ts';
import { GrantRecords, type Offer } from './grant-records.ts';
import { microsPerUsd, toMicros } from './micros.ts';
import { SpendAccount } from './spend-account.ts';

export interface OpenGrant {
  attemptId: string;
  /** The most that the attempt can have spent. */
  amountUsd: number;
}

interface CappedAccount {
  capName: keyof SpendCaps;
  cap: number;
  account: SpendAccount;
}

const maxTries = 4;
/** At some 30 bytes each, this many keep an account far below DynamoDB's 400 KB. */
const maxOpenGrants = 2000;

/**
 * A grant is recorded, then held on three accounts, then confirmed, and settling undoes the holds in reverse. The pull
 * request's account is held first and released last, so it lists every grant that a crash left half done.
 * Any number of attempts may call at once, but one attempt makes one `take` at a time.
 */
export class PullLedger implements Ledger {
  readonly #records: GrantRecords;
  readonly #pullAccount: SpendAccount;
  readonly #days: DaySpend;

  constructor(
    table: Table,
    private readonly target: PullKey,
    private readonly caps: SpendCaps,
  ) {
    this.#records = new GrantRecords(table, target);
    this.#pullAccount = new SpendAccount(table, { pk: pullPartition(target), sk: 'SPEND' });
    this.#days = new DaySpend(table);
  }

  /** Throws a retryable error while other attempts hold money that would make the grant larger. */
  async take(attemptId: string, wantedUsd: number): Promise<Grant> {
    const grantId = this.#grantId(attemptId);
    for (let tries = 0; tries < maxTries; tries += 1) {
      const record = await this.#records.get(grantId);
      // Nothing would ever charge money that was handed out after the settlement.
      if (record?.spent !== undefined) return { amountUsd: 0, limitedBy: record.granted?.limitedBy ?? 'reviewUsd' };
      if (record?.granted) return asGrant(record.granted);
      if (record) await this.#release(grantId, record.day, 0);

      const day = dayOf(Date.now());
      const offer = await this.#offer(day, wantedUsd);
      if (!(await this.#records.begin(grantId, attemptId, day))) continue;
      const isHeld = await this.#hold(grantId, day, offer.amount);
      if (isHeld && (await this.#records.grant(grantId, offer))) return asGrant(offer);
      await this.#release(grantId, day, 0);
    }
    throw heldByOthers();
  }

  /** Spend beyond the grant is recorded in full. */
  async settle(attemptId: string, spentUsd: number): Promise<void> {
    const grantId = this.#grantId(attemptId);
    const record = await this.#records.settle(grantId, toMicros(spentUsd, Math.ceil));
    if (record) await this.#release(grantId, record.day, record.granted ? (record.spent ?? 0) : 0);
  }

  /** What killed attempts left unsettled. Settle these under the lease before taking, or `take` may wait for them. */
  async openGrants(): Promise<OpenGrant[]> {
    const { grantIds } = await this.#pullAccount.balance();
    const records = await Promise.all(grantIds.map((grantId) => this.#records.get(grantId)));
    return records
      .filter((record) => record !== undefined)
      .map(({ attemptId, granted }) => ({ attemptId, amountUsd: (granted?.amount ?? 0) / microsPerUsd }));
  }

  async #offer(day: string, wantedUsd: number): Promise<Offer> {
    const standings = await Promise.all(
      this.#accounts(day).map(async ({ account, ...limit }) => ({ ...limit, ...(await account.balance()) })),
    );
    let offer: Offer = {
      amount: toMicros(Math.min(wantedUsd, this.caps.reviewUsd), Math.floor),
      limitedBy: 'reviewUsd',
    };
    for (const { capName, cap, spent } of standings) {
      // Of several caps that are used up, the first is named: a pull request's own does not end at midnight.
      const left = Math.max(0, cap - spent);
      if (left < offer.amount) offer = { amount: left, limitedBy: capName };
    }
    const isCrowded = standings.some(
      ({ cap, spent, held, grantIds }) => cap - spent - held < offer.amount || grantIds.length >= maxOpenGrants,
    );
    if (offer.amount > 0 && isCrowded) throw heldByOthers();
    return offer;
  }

  async #hold(grantId: string, day: string, amount: number): Promise<boolean> {
    if (amount === 0) return true;
    for (const { account, cap } of this.#accounts(day)) {
      if (!(await account.hold(grantId, amount, cap))) return false;
    }
    return true;
  }

  async #release(grantId: string, day: string, spent: number): Promise<void> {
    for (const { account } of this.#accounts(day).reverse()) await account.release(grantId, spent);
  }

  #accounts(day: string): CappedAccount[] {
    const capped = (capName: keyof SpendCaps, account: SpendAccount): CappedAccount => ({
      capName,
      cap: toMicros(this.caps[capName], Math.floor),
      account,
    });
    return [
      capped('pullUsd', this.#pullAccount),
      capped('repositoryDayUsd', this.#days.account(day, this.target.repositoryId)),
      capped('dayUsd', this.#days.account(day)),
    ];
  }

  /** Short, and unique across pull requests whatever the attempt's id is. */
  #grantId(attemptId: string): string {
    return digestOf(`${pullPartition(this.target)}#${attemptId}`, 20);
  }
}

function asGrant({ amount, limitedBy }: Offer): Grant {
  return { amountUsd: amount / microsPerUsd, limitedBy };
}

function heldByOthers(): ServiceError {
  return new ServiceError('Reviews in progress hold the rest of the budget for now.', { retryable: true });
}
