import type { Decision } from '../../../schemas/decision.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { Checkout } from '../../client/checkout.js';
import { asCriterion, runsTests } from '../../client/criterion.js';
import { describeUncommitted, judgeWork } from '../../client/judge-checkout.js';
import { findRepo } from '../../client/share.js';
import type { Config } from '../../config/schema.js';
import { withTrialService } from '../connect.js';
import { indent, type Printer } from '../output.js';

/** What a configuration did on HEAD. */
export interface ConfigTrial {
  /** Why it cannot be believed, and what to do about that. */
  fault?: string;
  /** The configured criteria, with the one of the tests that fits this base. */
  criteria: Criterion[];
}

const NO_TEST_SEEN = 'No test was seen to run.';
const IN_CONFIG = 'Put that right, in loopgate.yaml if need be, and run `loopgate init` again.';
/** The findings that leave no test to go by. */
const FAULTS: Record<string, string> = {
  NO_REPORT: 'No report was read. Unless the code crashed the runner, correct `command` or `junit` in loopgate.yaml.',
  NO_TESTS: 'The report holds none that passed or failed. Add a test, or correct `command` in loopgate.yaml.',
  NO_TEST_RAN: `No test file could be loaded or built. ${IN_CONFIG}`,
  RUN_STOPPED: 'The command was stopped at a limit. If it only needs longer, set `timeout_seconds` in loopgate.yaml.',
};

/** Runs the tests, and each command that the criteria name, on a fresh checkout of HEAD. */
export async function tryConfig(checkout: Checkout, config: Config, out: Printer): Promise<ConfigTrial> {
  if (!(await checkout.resolve('HEAD'))) {
    const fault = `${NO_TEST_SEEN} There is no commit yet. Make one, and run \`loopgate init\` again.`;
    return { criteria: [], fault };
  }
  return withTrialService(config, async ({ client }) => {
    const repo = await findRepo(client, checkout, config.repos);
    const { tests, criteria: written = [] } = config.repos[repo] ?? {};
    const others = written.map(asCriterion).filter((one) => !runsTests([one]));
    if (!tests) {
      const fault = `${NO_TEST_SEEN} Fill in \`tests\` in loopgate.yaml, and run \`loopgate init\` again.`;
      return { criteria: others, fault };
    }
    out.line('Trying it on a fresh checkout of HEAD.');
    const uncommitted = await describeUncommitted(checkout);
    if (uncommitted) out.line(indent(`That leaves out ${uncommitted}.`));
    const tryCriterion = async (criterion: Criterion): Promise<Decision> => {
      const turn = { claimed_done: true, criterion, repo };
      const decision = await judgeWork(client, checkout, turn, { onWait: out.progress() });
      out.verdict(decision);
      out.findings(decision);
      return decision;
    };

    const ofTests = await tryCriterion({ kind: 'tests-pass' });
    const criteria = [{ kind: ofTests.verdict === 'WITNESSED' ? 'red-green' : 'tests-pass' }, ...others];
    const fault = faultOf(ofTests);
    if (fault) return { criteria, fault };
    if (ofTests.verdict === 'NOT_YET') out.line("That is no error: making the tests pass can be the agent's task.");
    for (const check of others.filter(({ source = '' }) => config.witnesses?.[source]?.type === 'command')) {
      const { verdict } = await tryCriterion(check);
      if (verdict === 'REFUSED') return { criteria, fault: `The check ${check.source} could not be run. ${IN_CONFIG}` };
      if (verdict === 'NOT_YET')
        out.line(`The agent will have to make ${check.source} pass, unless you take it out of \`criteria\`.`);
    }
    return { criteria };
  });
}

function faultOf({ verdict, findings = [] }: Decision): string | undefined {
  if (verdict === 'REFUSED') return `The tests could not be run. ${IN_CONFIG}`;
  const codes = findings.filter(({ code, blocking }) => blocking || code === 'NO_TEST_RAN').map(({ code }) => code);
  if (codes.includes('EXIT_CODE')) {
    return `The command fails though no test in its report does, so no claim could pass. ${IN_CONFIG}`;
  }
  const cause = codes.map((code) => FAULTS[code]).find(Boolean);
  return cause && `${NO_TEST_SEEN} ${cause}`;
}
