import type { Caller } from '../../schemas/caller.js';
import type { Receipt, Tables } from '../store/store.js';
import { digest } from '../support/digest.js';
import { RequestError } from '../support/errors.js';

export const KEY_LIFETIME_MS = 7 * 86_400_000;

/** An Idempotency-Key, made particular to its caller and route, and what it came with. */
export interface Ticket {
  key: string;
  fingerprint: string;
}

export function ticketFor(caller: Caller, route: string, key: string | undefined, body: unknown): Ticket | undefined {
  return key === undefined ? undefined : { key: digest([caller.name, route, key]), fingerprint: digest(body) };
}

export function lockOn(ticket?: Ticket): string[] {
  return ticket ? [`key ${ticket.key}`] : [];
}

/** What the first request with this key left, if there was one. */
export async function earlierUse(tables: Tables, ticket?: Ticket): Promise<Receipt | undefined> {
  const receipt = ticket && (await tables.receipts.get(ticket.key));
  if (!receipt || receipt.fingerprint === ticket?.fingerprint) return receipt;
  throw new RequestError(
    422,
    'This Idempotency-Key was first sent with another body. Use a new key for a new request.',
  );
}

export async function spend(
  tables: Tables,
  ticket: Ticket | undefined,
  answer: Omit<Receipt, 'fingerprint'>,
): Promise<void> {
  if (ticket) await tables.receipts.put(ticket.key, { fingerprint: ticket.fingerprint, ...answer }, Date.now());
}

const underWay = new Map<string, Promise<unknown>>();

/** Makes a repeat wait for the first request, to spare the witness. It is the store that makes it count once. */
export async function oneAtATime<T>(ticket: Ticket | undefined, work: () => Promise<T>): Promise<T> {
  if (!ticket) return work();
  const mine = (underWay.get(ticket.key) ?? Promise.resolve()).then(work, work);
  underWay.set(ticket.key, mine);
  try {
    return await mine;
  } finally {
    if (underWay.get(ticket.key) === mine) underWay.delete(ticket.key);
  }
}
