import { type Static, Type } from '@sinclair/typebox';
import { Strict } from '../../../schemas/common.js';
import { TestsConfig } from '../../../schemas/config.js';
import type { Request } from '../../../schemas/turn.js';
import { plainCommand } from '../../lab/command.js';
import type { Executor } from '../../lab/executor.js';
import { Lab } from '../../lab/lab.js';
import { RunCache } from '../../lab/run-cache.js';
import { counterOf } from '../../rules/checks/check.js';
import { CHECK_PASSES } from '../../rules/criteria.js';
import { applyRules, type Conclusion } from '../../rules/rule.js';
import { gitignoreMatcher } from '../../support/globs.js';
import { type Backend, codeRunningBackend, type WitnessInput } from '../backend.js';

export const CommandWitnessConfig = Strict({
  type: Type.Literal('command'),
  ...Type.Pick(TestsConfig, [
    'command',
    'setup',
    'setup_inputs',
    'harness',
    'services',
    'mounts',
    'env',
    'timeout_seconds',
  ]).properties,
  count: Type.Optional(Type.String({ minLength: 1 })),
});
export type CommandWitnessConfig = Static<typeof CommandWitnessConfig>;

/** Witnesses a commit on whose checkout the operator's command exits 0, unless the work loosened that check. */
export function createCommandBackend(config: CommandWitnessConfig, executor: Executor): Backend {
  const count = config.count === undefined ? undefined : counterOf(config.count);

  function look({ source, subject = '' }: Request, input: WitnessInput): Promise<Conclusion> {
    const { repo, commit, report } = input;
    return executor.withSession(repo, config, input.signal, async (session) => {
      const head = await session.layoutOf(commit);
      const base = input.base ? await session.baseLayout(input.base) : undefined;
      const env = { ...config.env, LOOPGATE_SUBJECT: subject, LOOPGATE_COMMIT: commit };
      const log = executor.log.child({ repo: repo.name, commit });
      // A check may ask about more than its tree, so no result outlasts the verdict.
      const options = { cache: new RunCache(), scope: [], base, log, report };
      const lab = new Lab(plainCommand(session, { ...config, env }), options);
      const isAllowed = gitignoreMatcher(input.allowTestChanges);
      const commits = { head: commit, base: input.base };
      const claim = { ...config, head, base, isAllowed, read: session.read, source, commits, count };
      return applyRules(CHECK_PASSES, claim, lab);
    });
  }

  return codeRunningBackend('command-run', executor.sandbox, look);
}
