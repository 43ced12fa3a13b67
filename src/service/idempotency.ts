import type { Caller } from '../../schemas/caller.js';
import type { Decision } from '../../schemas/decision.js';
import type { Tables } from '../store/store.js';
import type { KeyedRequest, Receipt } from '../store/tables/receipts.js';
import { digest } from '../support/digest.js';
import { RequestError } from '../support/errors.js';
import type { Context } from './context.js';

export const KEY_LIFETIME_MS = 7 * 86_400_000;

export function keyedRequestOf(
  caller: Caller,
  route: string,
  key: string | undefined,
  body: unknown,
): KeyedRequest | undefined {
  return key === undefined ? undefined : { key: digest([caller.name, route, key]), fingerprint: digest(body) };
}

export function lockOn(keyed?: KeyedRequest): string[] {
  return keyed ? [`key ${keyed.key}`] : [];
}

/** What the first request with this key left, if there was one. */
export async function earlierUse(tables: Tables, keyed?: KeyedRequest): Promise<Receipt | undefined> {
  const receipt = keyed && (await tables.receipts.get(keyed.key));
  if (!receipt || receipt.fingerprint === keyed?.fingerprint) return receipt;
  throw new RequestError(
    422,
    'This Idempotency-Key was first sent with another body. Use a new key for a new request.',
  );
}

export async function spend(
  tables: Tables,
  keyed: KeyedRequest | undefined,
  answer: Omit<Receipt, 'fingerprint'>,
): Promise<void> {
  if (keyed) await tables.receipts.put(keyed.key, { fingerprint: keyed.fingerprint, ...answer }, Date.now());
}

/** Lets a key answer for its whole life, where retention removes decisions sooner. */
export async function keepAnswer(
  { settings: { retentionMs = KEY_LIFETIME_MS } }: Context,
  tables: Tables,
  keyed: KeyedRequest | undefined,
  answer: Decision,
): Promise<void> {
  if (retentionMs < KEY_LIFETIME_MS) await spend(tables, keyed, { decision: answer.id, answer });
}

const underWay = new Map<string, Promise<unknown>>();

/** Makes a repeat wait for the first request, to spare the witness. It is the store that makes it count once. */
export async function oneAtATime<T>(keyed: KeyedRequest | undefined, work: () => Promise<T>): Promise<T> {
  if (!keyed) return work();
  const mine = (underWay.get(keyed.key) ?? Promise.resolve()).then(work, work);
  underWay.set(keyed.key, mine);
  try {
    return await mine;
  } finally {
    if (underWay.get(keyed.key) === mine) underWay.delete(keyed.key);
  }
}
