import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { SandboxKind } from '../../../schemas/witness.js';
import type { Checkout } from '../../client/checkout.js';
import { findSandboxProblem } from '../../lab/sandbox/bubblewrap.js';
import { findRecipes } from '../../project/runners/recipes/index.js';
import type { Project } from '../../project/trees/project.js';
import { SetupError } from '../../support/errors.js';
import { indent, type Printer } from '../output.js';
import { configText } from './config-text.js';
import { projectIn, thisMachine } from './project.js';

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
