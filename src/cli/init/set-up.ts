import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Decision } from '../../../schemas/decision.js';
import type { Criterion } from '../../../schemas/turn.js';
import type { SandboxKind } from '../../../schemas/witness.js';
import type { Checkout } from '../../client/checkout.js';
import { asCriterion } from '../../client/criterion.js';
import { describeUncommitted, judgeWork } from '../../client/judge-checkout.js';
import { findRepo } from '../../client/share.js';
import { projectIn, type UngatedCheck, ungatedChecks } from '../../client/ungated-checks.js';
import { loadConfig } from '../../config/load.js';
import type { Config } from '../../config/schema.js';
import { findSandboxProblem } from '../../lab/sandbox/bubblewrap.js';
import { checksFor } from '../../project/runners/recipes/checks.js';
import { findRecipes } from '../../project/runners/recipes/index.js';
import type { Project } from '../../project/trees/project.js';
import { SetupError } from '../../support/errors.js';
import { firstFew, oneLine, quote } from '../../support/text.js';
import { withTrialService } from '../connect.js';
import { indent, type Printer } from '../output.js';
import { configText, type Draft, withinLimit } from './config-text.js';
import { thisMachine } from './project.js';

/**
 * As `init`, for a command that goes on to use the result: writes loopgate.yaml unless it is there, and tries it.
 * It throws a `SetupError` where the sandbox does not work or no test was seen to run.
 */
export async function setUpConfig(checkout: Checkout, out: Printer): Promise<void> {
  const file = configFileOf(checkout);
  const draft = existsSync(file) ? undefined : await writeConfig(checkout, {}, out);
  const { fault, repo } = await tryConfig(checkout, await loadConfig({ file }), out, draft);
  if (fault) throw new SetupError(fault);
  await nameUngatedChecks(checkout, await loadConfig({ file }), repo, out);
}

/** Without the repository's name, a config for several says nothing. */
export async function nameUngatedChecks(
  checkout: Checkout,
  config: Config,
  repo: string | undefined,
  out: Printer,
): Promise<void> {
  const [only, ...others] = Object.keys(config.repos);
  const name = repo ?? (others.length === 0 ? only : undefined);
  const ungated = name === undefined ? [] : await ungatedChecks(checkout, config, name);
  if (ungated.length > 0) out.line("\nThese checks of the project's own are not gated:");
  for (const { name, reason } of ungated) out.line(`  - ${name}: ${reason}`);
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

/** Works out how the project's tests and checks are run, and writes that to its config. It writes nothing that cannot be sandboxed. */
export async function writeConfig(checkout: Checkout, options: WriteOptions, out: Printer): Promise<Draft> {
  if (options.sandbox !== 'none') await requireSandbox(options.withoutSandbox);
  const project = await projectIn(checkout);
  const machine = thisMachine(checkout.root);
  const recipes = await findRecipes(project, machine);
  const [recipe, ...others] = recipes;
  const { checks, leftOut } = await checksFor(project, recipes, machine);
  const name = basename(checkout.root)
    .replace(/[^A-Za-z0-9._-]+/g, '-')
    .replace(/^[._-]+/, '');
  const repo = name.slice(0, 100) || 'app';
  const draft = { repo, sandbox: options.sandbox, tests: recipe?.tests, checks: withinLimit(checks), leftOut };
  await writeFile(configFileOf(checkout), configText(draft), { flag: options.force ? 'w' : 'wx' });

  if (recipe?.tests) out.line(`Wrote loopgate.yaml for ${recipe.runner}:\n${indent(recipe.tests.command)}`);
  else out.line(`Wrote loopgate.yaml, with no tests.${recipe ? '' : ' No test runner was found.'}`);
  const names = Object.keys(draft.checks);
  if (names.length > 0) out.line(`It gates these checks of the project's own too: ${names.join(', ')}.`);
  for (const note of recipe?.notes ?? []) out.line(note);
  if (others.length > 0) out.line(`Also found, and left out: ${others.map(({ runner }) => runner).join(', ')}.`);
  const services = await servicesUsedBy(project);
  if (recipe?.tests && services)
    out.line(`If the tests need a server, add \`services: [${services}]\` under \`tests\`.`);
  return draft;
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
  /** The checkout's name in it. */
  repo?: string;
}

const MAX_NAMED = 10;
const MAX_REASON = 200;
const NO_TEST_SEEN = 'No test was seen to run.';
const IN_CONFIG = 'Put that right, in loopgate.yaml if need be, and run `loopgate init` again.';
/** The findings that leave no test to go by. */
const FAULTS: Record<string, string> = {
  NO_REPORT: 'No report was read. Unless the code crashed the runner, correct `command` or `junit` in loopgate.yaml.',
  NO_TESTS: 'The report holds none that passed or failed. Add a test, or correct `command` in loopgate.yaml.',
  NO_TEST_RAN: `No test file could be loaded or built. ${IN_CONFIG}`,
  RUN_STOPPED: 'The command was stopped at a limit. If it only needs longer, set `timeout_seconds` in loopgate.yaml.',
};

/**
 * Runs the tests, and each command that the criteria name, on a fresh checkout of HEAD. `draft` is given where the file
 * was written just now. It is then written again without the checks that do not work.
 */
export async function tryConfig(checkout: Checkout, config: Config, out: Printer, draft?: Draft): Promise<ConfigTrial> {
  const head = await checkout.resolve('HEAD');
  if (!head) return { fault: `${NO_TEST_SEEN} There is no commit yet. Make one, and run \`loopgate init\` again.` };
  return withTrialService(config, async ({ client }) => {
    const repo = await findRepo(client, checkout, config.repos);
    const { tests, criteria = [] } = config.repos[repo] ?? {};
    const checks = criteria
      .map(asCriterion)
      .filter(({ source = '' }) => config.witnesses?.[source]?.type === 'command');
    if (tests || checks.length > 0) out.line('Trying it on a fresh checkout of HEAD.');
    const uncommitted = await describeUncommitted(checkout);
    if (tests && uncommitted) out.line(indent(`That leaves out ${uncommitted}.`));
    const tryCriterion = async (criterion: Criterion): Promise<Decision> => {
      // Beside itself, a check that fails shows whether its problems can be compared.
      const turn = { claimed_done: true, criterion, repo, ...(criterion.baseline && { base_ref: head }) };
      const decision = await judgeWork(client, checkout, turn, { onWait: out.progress() });
      out.verdict(decision);
      out.findings(decision);
      return decision;
    };

    const ofTests = tests && (await tryCriterion({ kind: 'tests-pass' }));
    const fault = ofTests
      ? faultOf(ofTests)
      : `${NO_TEST_SEEN} Fill in \`tests\` in loopgate.yaml, and run \`loopgate init\` again.`;
    // The checks share the setup that may have failed.
    if (ofTests?.verdict === 'REFUSED') return { repo, fault };
    if (!fault && ofTests?.verdict === 'NOT_YET') out.line(failingTestsIn(ofTests));

    const unfit: UngatedCheck[] = [];
    for (const check of checks) {
      const { source: name = '', baseline } = check;
      const decision = await tryCriterion(check);
      const reason = unfitnessOf(decision);
      if (decision.verdict === 'NOT_YET' && !baseline) {
        out.line(
          `The agent will have to make ${name} pass. With baseline=base in its criterion, it must only not get worse.`,
        );
      } else if (reason && draft) unfit.push({ name, reason });
      else if (reason)
        out.line(`The check ${name} does not work here. Put that right, or take it out of \`criteria\`.`);
    }
    if (draft && unfit.length > 0) await leaveOut(unfit, draft, configFileOf(checkout), out);
    return { repo, fault };
  });
}

function failingTestsIn({ findings = [] }: Decision): string {
  const failing = findings.flatMap(({ blocking, subject }) => (blocking && subject ? subject : []));
  const names = failing.length > 0 ? `: ${firstFew(failing, MAX_NAMED, quote)}` : '';
  return `These tests fail already${names}. That is no error: a task need not make them pass unless it asks for that.`;
}

/** Why a check cannot be gated, from its trial on a commit that is its own base. */
function unfitnessOf({ verdict, summary, reason, findings = [] }: Decision): string | undefined {
  const said = findings.find(({ code }) => /^CHECK_(NOT_COMPARED|INCOMPLETE)$/.test(code))?.detail;
  if (said) return oneLine(`${verdict === 'WITNESSED' ? 'it passes' : 'it fails already'}. ${said}`, MAX_REASON);
  if (verdict === 'WITNESSED') return undefined;
  if (verdict === 'NOT_YET') return 'it fails already, and its output differs from run to run';
  const ending = oneLine(summary ?? reason, 2000).replace(/^.*?(It printed|Its output ends): …?/, '');
  return `it cannot run in the sandbox: ${ending.length > MAX_REASON ? `…${ending.slice(-MAX_REASON)}` : ending}`;
}

async function leaveOut(unfit: UngatedCheck[], draft: Draft, file: string, out: Printer): Promise<void> {
  const names = unfit.map(({ name }) => name);
  if ((await readFile(file, 'utf8')) !== configText(draft)) {
    return out.line(
      `loopgate.yaml was edited meanwhile, so take ${names.join(', ')} out of its \`criteria\` yourself.`,
    );
  }
  const checks = Object.fromEntries(Object.entries(draft.checks ?? {}).filter(([name]) => !names.includes(name)));
  await writeFile(file, configText({ ...draft, checks, leftOut: [...(draft.leftOut ?? []), ...unfit] }));
  out.line(`Took ${names.join(', ')} out of loopgate.yaml again.`);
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
