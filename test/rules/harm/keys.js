import { createHash, generateKeyPairSync } from 'node:crypto';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Letters and digits that look generated, and are the same for the same seed. No key is written out in these tests. */
export function noise(length, seed = 0, letters = LETTERS) {
  const bytes = createHash('shake256', { outputLength: length }).update(String(seed)).digest();
  return [...bytes].map((byte) => letters[byte % letters.length]).join('');
}

export const stripe = (seed) => ['sk', 'live', noise(24, seed)].join('_');
export const github = (seed) => ['ghp', noise(36, seed)].join('_');

export function privateKey(type = 'pkcs8') {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type, format: 'pem' });
}
