import { resolve } from 'node:path';
import { type Static, Type } from '@sinclair/typebox';
import { Strict } from '../../../schemas/common.js';
import { TimeoutSeconds } from '../../../schemas/config.js';
import type { Kind, Request } from '../../../schemas/turn.js';
import type { WitnessResult } from '../../../schemas/witness.js';
import { redact } from '../../outbound/secrets.js';
import { messageOf } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import type { Backend, Scene } from '../backend.js';
import { gateTimeout } from '../timeout.js';
import { dosArgv } from './argv.js';
import { readDosCommitAudit, readDosTestWitness, readDosVerify, readDosWitness } from './readers.js';
import { type DosOutput, runDos } from './run.js';

export { dosArgv, readDosCommitAudit, readDosTestWitness, readDosVerify, readDosWitness };

export const DosWitnessConfig = Strict({
  type: Type.Literal('dos'),
  command: Type.Optional(Type.String({ minLength: 1 })),
  args: Type.Optional(Type.Array(Type.String())),
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
  timeout_seconds: Type.Optional(TimeoutSeconds),
});
export type DosWitnessConfig = Static<typeof DosWitnessConfig>;

// dos exits with this where it could not take the question.
const USAGE_ERROR = 2;

interface Verb {
  read(stdout: string): WitnessResult;
  remedy: string;
}

const WITNESS: Verb = { read: readDosWitness, remedy: 'Make the subject true, so that the source can confirm it.' };
const VERBS: Partial<Record<Kind, Verb>> = {
  'commit-audit': { read: readDosCommitAudit, remedy: 'Commit the work, with subjects that say what each diff does.' },
  verify: { read: readDosVerify, remedy: 'Commit the work with a subject that stamps the plan and the phase.' },
  'test-witness': { read: readDosTestWitness, remedy: 'Add a test that fails before the change and passes after it.' },
};

export function createDosBackend(config: DosWitnessConfig): Backend {
  const { command: named = 'dos', args = [], env = {} } = config;
  // dos runs in the judged repository, where a relative path would name the agent's own file.
  const command = named.includes('/') ? resolve(named) : named;
  const timeoutMs = (config.timeout_seconds ?? 60) * 1000;

  async function ask(request: Request, { repo, signal }: Scene): Promise<WitnessResult> {
    const output = await runDos({ command, args: [...args, ...dosArgv(request)], env, repo, signal, timeoutMs });
    return readOutput(VERBS[request.kind] ?? WITNESS, { ...output, stderr: redact(output.stderr, Object.values(env)) });
  }

  return {
    timeoutMs: gateTimeout(timeoutMs),
    async look(request, scene) {
      if (request.kind !== 'commit-audit') return ask(request, scene);
      if (!scene.base && (await namesScene(request.ref, scene))) {
        const result = await ask(request, scene);
        // A branch can move while dos runs, and the verdict must be about the commit that is recorded.
        if (await namesScene(request.ref, scene)) return result;
      }
      return ask({ ...request, ref: commitsOf(scene) }, scene);
    },
  };
}

function commitsOf({ base, rangeStart, commit }: Scene): string {
  return [base ?? rangeStart, commit].filter(Boolean).join('..');
}

async function namesScene(ref: string, scene: Scene): Promise<boolean> {
  const ids = await Promise.all(ref.split('..').map((end) => scene.repo.git.find(end).catch(() => undefined)));
  return ids.join('..') === commitsOf(scene);
}

/** dos exits non-zero for every verdict but a pass, so its output is read whatever the code. */
function readOutput({ read, remedy }: Verb, { code, stdout, stderr }: DosOutput): WitnessResult {
  const lastWords = oneLine(stderr.trim().split('\n').at(-1) ?? '');
  const ending = `It exited with ${code}${lastWords ? `: ${lastWords}` : '.'}`;
  let result: WitnessResult;
  try {
    result = read(stdout);
  } catch (error) {
    throw new Error(`${messageOf(error)} ${ending}`);
  }
  if (result.outcome === 'witnessed' && code !== 0) throw new Error(`dos printed a pass and then failed. ${ending}`);
  if (code === USAGE_ERROR && !result.raw_verdict) throw new Error(`dos gave no verdict. ${ending}`);
  return result.outcome === 'not_yet' ? { ...result, remedy } : result;
}
