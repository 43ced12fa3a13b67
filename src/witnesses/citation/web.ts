import { Type } from '@sinclair/typebox';
import type { WitnessResult } from '../../../schemas/witness.js';
import { call, configuredUrl, faultOf, type Reply } from '../../outbound/call.js';
import { MEBIBYTE } from '../../outbound/read.js';
import { nameMatcher } from '../../support/globs.js';
import { quote } from '../../support/text.js';
import { mismatched, resolved, unresolved } from './results.js';
import { holdsQuote, type NamedCitation } from './subject.js';

export const Host = Type.String({
  pattern: '^((\\*\\.)?[^\\s/:@*?#\\\\]+|\\[[0-9A-Fa-f:.]+\\])(:[1-9]\\d{0,4})?$',
  'x-expected': 'a host with no scheme or path, such as docs.example.com, *.example.com or example.com:8443',
});

const MAX_PAGE_BYTES = 4 * MEBIBYTE;
const HOW_TO_CITE = 'Cite the full http or https URL of a page that exists.';

/** Fetches cited pages, from the listed hosts only. */
export function pageResolver(hosts: readonly string[], timeoutMs: number) {
  const isListed = nameMatcher(
    hosts.map((host) => {
      const { hostname } = configuredUrl(`The host ${quote(host)}`, `http://${host}`);
      return `${hostname}:${/:(\d+)$/.exec(host)?.[1] ?? '*'}`;
    }),
  );

  function requireListed(url: URL, what: string): void {
    const defaultPort = { 'http:': 80, 'https:': 443 }[url.protocol];
    if (!defaultPort) throw new Error(`${what} is not an http or https URL, so it is not fetched.`);
    if (url.username || url.password) throw new Error(`${what} holds a user or a password, so it is not fetched.`);
    if (!isListed(`${url.hostname}:${url.port || defaultPort}`)) {
      throw new Error(`${what} is on ${quote(url.host)}, which is not in citations.hosts, so it is not fetched.`);
    }
  }

  return async ({ target, quoted }: NamedCitation, signal: AbortSignal): Promise<WitnessResult> => {
    if (/\s/.test(target) || !URL.canParse(target)) return unresolved('The citation is not a valid URL.', HOW_TO_CITE);
    const url = new URL(target);
    requireListed(url, 'The citation');
    // Without the query, which may hold a key.
    const name = `The page ${quote(url.origin + url.pathname)}`;
    const reply = await call({
      name,
      url,
      headers: { accept: '*/*' },
      signal,
      timeoutMs,
      maxBytes: MAX_PAGE_BYTES,
      allowRedirect: (to) => requireListed(to, `${name} redirects, and its new address`),
    });
    if ([404, 410].includes(reply.status)) return unresolved(`${name} is not there (${reply.status}).`, HOW_TO_CITE);
    if (!reply.ok) throw faultOf(name, reply);
    if (quoted === undefined) return resolved(`${name} exists.`);
    return holdsQuote(await textOf(name, reply), quoted)
      ? resolved(`${name} holds ${quote(quoted)}.`)
      : mismatched(`${name} does not hold ${quote(quoted)}.`, 'Quote the page exactly.');
  };
}

async function textOf(name: string, reply: Reply): Promise<string> {
  const type = reply.header('content-type') ?? 'text/plain';
  if (!/^text\/|json|xml|javascript/i.test(type)) {
    throw new Error(`${name} is ${quote(type)}, and a quote can be checked only in text.`);
  }
  if (!/html/i.test(type)) return reply.text;
  // Loaded here, since every one-shot check would otherwise wait for it.
  const { visibleText } = await import('./html.js');
  return visibleText(reply.text);
}
