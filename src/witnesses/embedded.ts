import type { Request } from '../../schemas/turn.js';
import { WitnessResult } from '../../schemas/witness.js';
import type { Backend } from './backend.js';

export interface WitnessContext {
  /** The repository's configured name. */
  repo: string;
  /** The full id of the head that is judged. */
  commit: string;
  base?: string;
  /** Fires after 60 seconds, or when the caller hangs up. */
  signal: AbortSignal;
}

/** A witness of the program that embeds the service. */
export type EmbeddedWitness = (request: Request, context: WitnessContext) => WitnessResult | Promise<WitnessResult>;

export function createEmbeddedBackend(witness: EmbeddedWitness): Backend {
  return {
    async look(request, { repo, commit, base, rangeStart, signal }) {
      const answer = await witness(request, { repo: repo.name, commit, base: base ?? rangeStart, signal });
      if (typeof answer !== 'object' || answer === null) return answer;
      // Only the service's own runs may set the other fields of evidence, such as its doubts.
      const fields = Object.entries(answer).filter(([name]) => name in WitnessResult.properties);
      return Object.fromEntries(fields) as WitnessResult;
    },
  };
}
