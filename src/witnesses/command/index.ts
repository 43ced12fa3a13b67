import type { Executor } from '../../lab/executor.js';
import { SetupError } from '../../support/errors.js';
import type { Backend } from '../backend.js';
import { BACKSTOP_MS } from '../timeout.js';
import { CommandWitnessConfig } from './config.js';
import { counterOf } from './count.js';
import { judge } from './judge.js';

export { CommandWitnessConfig };

const RUNG = 'command-run';

/** Witnesses a commit on whose checkout the operator's command exits 0, unless the work loosened that check. */
export function createCommandBackend(config: CommandWitnessConfig, executor: Executor): Backend {
  const witness = { config, count: config.count === undefined ? undefined : counterOf(config.count) };
  return {
    queued: true,
    timeoutMs: BACKSTOP_MS,
    look: (request, input) =>
      executor
        .withSession(input.repo, config, input.signal, (session) => judge(witness, session, request, input))
        .then((evidence) => ({ ...evidence, rung: RUNG, sandbox: executor.sandbox }))
        .catch((error) => {
          if (error instanceof SetupError) return { outcome: 'refused', rung: RUNG, detail: error.message };
          throw error;
        }),
  };
}
