import { spawnSync } from 'node:child_process';
import { withBubblewrap } from '../support/claims.js';
import { needs } from '../support/needs.js';
import { witnessInputOf } from '../support/witness-input.js';

/** Options for a test that needs bubblewrap, and a program that `probe` finds. */
export const withProgram = (name, probe = `command -v ${name}`) => ({
  ...withBubblewrap,
  ...needs(name, spawnSync('sh', ['-c', probe]).status === 0),
});

/** Gives `work` a session, and `run(command, options)`, which runs on the head. */
export async function inSession(t, executor, testRepo, settings, work) {
  const { repo, commit, signal } = await witnessInputOf(t, testRepo);
  return executor.withSession(repo, settings, signal, (session) => {
    const run = async (command, request) => {
      const prepared = await session.prepare(await session.layoutOf(commit));
      return session.run(prepared, { command, env: settings.env ?? {}, ...request }, async (outcome) => outcome);
    };
    return work({ session, run });
  });
}
