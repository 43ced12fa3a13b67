import { type Static, Type } from '@sinclair/typebox';
import { Strict } from '../../../schemas/common.js';
import { TimeoutSeconds } from '../../../schemas/config.js';
import type { WitnessResult } from '../../../schemas/witness.js';
import { type Backend, gateTimeout, type WitnessInput } from '../backend.js';
import { judgeCases } from './case-law.js';
import { CourtListenerConfig, courtListener } from './courtlistener.js';
import { resolveCommit, resolvePath } from './repository.js';
import { unresolved } from './results.js';
import { type Citation, parseCitation } from './subject.js';
import { Host, pageResolver } from './web.js';

export const CitationsConfig = Strict({
  hosts: Type.Optional(Type.Array(Host)),
  courtlistener: Type.Optional(CourtListenerConfig),
  timeout_seconds: Type.Optional(TimeoutSeconds),
});
export type CitationsConfig = Static<typeof CitationsConfig>;

const RUNGS = { path: 'git-object', commit: 'git-object', url: 'url-fetched', case: 'case-law' } as const;

// Reading git, which may need a fetch, is not bound by `timeout_seconds`.
const SHORTEST_GATE_TIMEOUT_MS = 60_000;

export function createCitationBackend(config: CitationsConfig | undefined): Backend {
  const timeoutMs = (config?.timeout_seconds ?? 15) * 1000;
  const resolvePage = pageResolver(config?.hosts ?? [], timeoutMs);
  const lookUpCases = config?.courtlistener && courtListener(config.courtlistener, timeoutMs);

  async function resolve(citation: Citation, input: WitnessInput): Promise<WitnessResult> {
    if (citation.quoted?.trim() === '') return unresolved('The quote is empty.', 'Quote some text, or leave it out.');
    switch (citation.form) {
      case 'path':
        return resolvePath(citation, input);
      case 'commit':
        return resolveCommit(citation, input);
      case 'url':
        return resolvePage(citation, input.signal);
      case 'case':
        if (!lookUpCases) {
          throw new Error(
            'A case-law citation needs citations.courtlistener to be configured. A file is cited as ./name.',
          );
        }
        if (citation.quoted) throw new Error('A quote from a court opinion cannot be checked. Cite the case alone.');
        return judgeCases(citation.target, await lookUpCases(citation.target, input.signal));
    }
  }

  return {
    timeoutMs: Math.max(gateTimeout(timeoutMs), SHORTEST_GATE_TIMEOUT_MS),
    async look({ subject = '' }, input) {
      const citation = parseCitation(subject);
      return { ...(await resolve(citation, input)), rung: RUNGS[citation.form] };
    },
  };
}
