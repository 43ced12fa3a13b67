import { createHmac } from 'node:crypto';

/** Shows that the service on `port` has `key`, and does not give it away. Another port cannot pass it off as its own. */
export function keyProof(key: string, challenge: string, port: number): string {
  return createHmac('sha256', key).update(`${port} ${challenge}`).digest('hex');
}
