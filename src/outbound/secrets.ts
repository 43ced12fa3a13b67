import { Type } from '@sinclair/typebox';

/** Blank space around it is allowed, since a token that was read from a file ends in a line break. */
export const ApiToken = Type.String({ pattern: '^\\s*[!-~]+\\s*$', 'x-expected': 'a token, with no spaces in it' });

// A shorter value is a word or a number, and hiding it would garble the text.
const SHORTEST_SECRET = 8;

/** Hides secrets that another program may have repeated in its answer. */
export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((safe, secret) => safe.replaceAll(secret, '[secret]'), text);
}
