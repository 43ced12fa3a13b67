import type { Request } from '../../schemas/turn.js';
import type { WitnessResult } from '../../schemas/witness.js';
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
    look: async (request, { repo, commit, base, rangeStart, signal }) =>
      witness(request, { repo: repo.name, commit, base: base ?? rangeStart, signal }),
  };
}
