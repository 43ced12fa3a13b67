import { type Static, Type } from '@sinclair/typebox';
import { Strict } from '../../schemas/common.js';
import { TestsConfig } from '../../schemas/config.js';
import type { Request } from '../../schemas/turn.js';
import type { Session } from '../runs/session.js';
import type { Workshop } from '../runs/workshop.js';
import { couldNotStart, type Outcome } from '../sandbox/sandbox.js';
import { endingOf, lastWords } from '../suite/faults.js';
import { SetupError } from '../support/errors.js';
import { quote, shortId } from '../support/text.js';
import type { Backend, Evidence, Scene } from './backend.js';
import { BACKSTOP_MS } from './timeout.js';

export const CommandWitnessConfig = Strict({
  type: Type.Literal('command'),
  ...Type.Pick(TestsConfig, ['command', 'setup', 'setup_inputs', 'mounts', 'env', 'timeout_seconds']).properties,
});
export type CommandWitnessConfig = Static<typeof CommandWitnessConfig>;

const RUNG = 'command-run';

interface Attempt extends Outcome {
  step: 'setup' | 'command';
}

/** Witnesses a commit on whose checkout the operator's command exits 0. */
export function createCommandBackend(config: CommandWitnessConfig, workshop: Workshop): Backend {
  return {
    queued: true,
    timeoutMs: BACKSTOP_MS,
    look: (request, scene) =>
      workshop
        .withSession(scene.repo, config, scene.signal, (session) => look(config, session, request, scene))
        .then((evidence) => ({ ...evidence, rung: RUNG, sandbox: workshop.sandbox }))
        .catch((error) => {
          if (error instanceof SetupError) return { outcome: 'refused', rung: RUNG, detail: error.message };
          throw error;
        }),
  };
}

async function look(config: CommandWitnessConfig, session: Session, request: Request, scene: Scene): Promise<Evidence> {
  async function attempt(commit: string): Promise<Attempt> {
    if (config.setup) scene.report(`Setting up ${shortId(commit)}`);
    const prepared = await session.prepare(await session.layoutOf(commit));
    if ('failure' in prepared) return { ...prepared.failure, step: 'setup' };
    scene.report(`Running the command on ${shortId(commit)}`);
    const env = { ...config.env, LOOPGATE_SUBJECT: request.subject ?? '', LOOPGATE_COMMIT: commit };
    return session.run(prepared, { command: config.command, env }, async (outcome) => ({
      ...outcome,
      step: 'command',
    }));
  }
  const neverStarted = (tried: Attempt): boolean => tried.step === 'setup' || couldNotStart(tried);

  const head = await attempt(scene.commit);
  const name = request.source ? ` of ${quote(request.source)}` : '';
  const detail = `The ${head.step === 'setup' ? 'setup command' : 'command'}${name} ${endingOf(head)}.`;
  if (head.exitCode === 0 && !head.stopped) return { outcome: 'witnessed', detail };
  // What starts at the base and not at the head, the agent broke.
  if (neverStarted(head) && (!scene.base || scene.base === scene.commit || neverStarted(await attempt(scene.base)))) {
    return { outcome: 'refused', detail: `${detail} ${lastWords(head)}` };
  }
  return {
    outcome: 'not_yet',
    detail,
    findings: [{ code: 'COMMAND_FAILED', detail: lastWords(head), blocking: true }],
    remedy: 'Fix what the command reports, commit, and claim again. It runs on a fresh checkout, with no network.',
  };
}
