import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Decision } from '../../../schemas/decision.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { SandboxKind } from '../../../schemas/witness.js';
import type { Checkout } from '../../client/checkout.js';
import { asCriterion, runsTests } from '../../client/criterion.js';
import { describeUncommitted, judgeWork } from '../../client/judge-checkout.js';
import { findRepo } from '../../client/share.js';
import { loadConfig } from '../../config/load.js';
import type { Config } from '../../config/schema.js';
import { findSandboxProblem } from '../../lab/sandbox/bubblewrap.js';
import { findRecipes } from '../../project/runners/recipes/index.js';
import type { Project } from '../../project/trees/project.js';
import { SetupError } from '../../support/errors.js';
import { withTrialService } from '../connect.js';
import { indent, type Printer } from '../output.js';
import { configText } from './config-text.js';
import { projectIn, thisMachine } from './project.js';

/**
 * As `init`, for a command that goes on to use the result: writes loopgate.yaml unless it is there, tries it, and gives
 * the criteria that fit HEAD. It throws a `SetupError` where the sandbox does not work or no test was seen to run.
 */
export async function setUpConfig(checkout: Checkout, out: Printer): Promise<Criterion[]> {
  const file = configFileOf(checkout);
  if (!existsSync(file)) await writeConfig(checkout, {}, out);
  const { fault, criteria } = await tryConfig(checkout, await loadConfig({ file }), out);
  if (fault) throw new SetupError(fault);
  return criteria;
}

export interface WriteOptions {
  sandbox?: SandboxKind;
  force?: boolean;
  /** The command that would do the same with no sandbox. */
  withoutSandbox?: string;
}

const SERVICE_CLIENTS: [service: string, client: RegExp][] = [
  ['postgres', /"(pg|postgres)":|\b(psycopg2?|asyncpg|jackc\/pgx|lib\/pq|tokio-postgres|org\.postgresql)\b/],
  ['redis', /\b(ioredis|go-redis|jedis)\b|"redis[">=~[]|^redis\b/m],
];
const MANIFESTS = /^(package\.json|pyproject\.toml|requirements.*\.txt|go\.mod|Cargo\.toml|pom\.xml)$/;

/** The checkout's configuration file, which need not exist. */
export function configFileOf({ root }: Checkout): string {
  const other = join(root, 'loopgate.yml');
  const usual = join(root, 'loopgate.yaml');
  return existsSync(other) && !existsSync(usual) ? other : usual;
}

/** Works out how the project's tests are run, and writes that to its config. It writes nothing that cannot be sandboxed. */
export async function writeConfig(checkout: Checkout, options: WriteOptions, out: Printer): Promise<void> {
  if (options.sandbox !== 'none') await requireSandbox(options.withoutSandbox);
  const project = await projectIn(checkout);
  const [recipe, ...others] = await findRecipes(project, thisMachine(checkout.root));
  const name = basename(checkout.root)
    .replace(/[^A-Za-z0-9._-]+/g, '-')
    .replace(/^[._-]+/, '');
  const text = configText(name.slice(0, 100) || 'app', recipe, options.sandbox);
  await writeFile(configFileOf(checkout), text, { flag: options.force ? 'w' : 'wx' });

  if (recipe?.tests) out.line(`Wrote loopgate.yaml for ${recipe.runner}:\n${indent(recipe.tests.command)}`);
  else out.line(`Wrote loopgate.yaml, with no tests.${recipe ? '' : ' No test runner was found.'}`);
  const checks = Object.keys(recipe?.checks ?? {});
  if (checks.length > 0) out.line(`These checks of the project's own must pass too: ${checks.join(', ')}.`);
  for (const note of recipe?.notes ?? []) out.line(note);
  if (others.length > 0) out.line(`Also found, and left out: ${others.map(({ runner }) => runner).join(', ')}.`);
  const services = await servicesUsedBy(project);
  if (recipe?.tests && services)
    out.line(`If the tests need a server, add \`services: [${services}]\` under \`tests\`.`);
}

async function requireSandbox(withoutSandbox = 'loopgate init --sandbox none'): Promise<void> {
  const problem = await findSandboxProblem();
  if (!problem) return;
  if (problem.kind === 'windows') throw new SetupError(problem.cause);
  const lead = problem.cure ? `${problem.cure} Or, to` : 'To';
  throw new SetupError(
    `${problem.cause} Nothing was written. ${lead} run the tests with no sandbox, and so with all your rights:\n  ${withoutSandbox}`,
  );
}

/** A client library does not show that the tests need its server, so this is only advice. */
async function servicesUsedBy(project: Project): Promise<string> {
  const manifests = (await Promise.all(project.matching(MANIFESTS).map((path) => project.text(path)))).join('\n');
  return SERVICE_CLIENTS.flatMap(([service, client]) => (client.test(manifests) ? service : [])).join(', ');
}

/** What a configuration did on HEAD. */
interface ConfigTrial {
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
