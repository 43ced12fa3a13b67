import { constants, existsSync } from 'node:fs';
import { cp, mkdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { RepoConfig, TestsConfig } from '../../../schemas/config.js';
import type { Checkout } from '../../client/checkout.js';
import { stateFolder } from '../../config/data-dir.js';
import { loadConfig } from '../../config/load.js';
import { findToolchains } from '../../lab/sandbox/toolchains.js';
import { isInstalled } from '../../project/roles/dependencies.js';
import { oneLine } from '../../support/text.js';
import { runAgent } from '../agent.js';
import { checkoutIdOf, type Session } from '../session.js';

const OTHER_DEPENDENCIES = /(^|\/)(vendor|\.yarn|\.pnp\.[\w.]+)(\/|$)/;
const SETUP_MS = 1_800_000;

/** A remote service does not tell its settings, so the checkout's own config stands in for it. */
export async function repoSettings({ options }: Session, repo: string): Promise<RepoConfig> {
  const config = options.config ?? (await loadConfig({ cwd: options.folder }).catch(() => undefined));
  const all = Object.values(config?.repos ?? {});
  return config?.repos[repo] ?? (all.length === 1 ? all[0] : undefined) ?? {};
}

/** `setup` installs what the folder's own files ask for. With none, the owner's packages are all that there is. */
export async function installDependencies(
  session: Session,
  tests: TestsConfig | undefined,
  folder: string,
): Promise<void> {
  if (tests?.setup) await runSetup(session, tests.setup, tests.env, folder);
  else await copyInstalled(session.checkout, folder);
}

/** It was written for the sandbox, so it gets neither the user's variables nor their home folder. */
async function runSetup(session: Session, setup: string, variables: TestsConfig['env'], cwd: string): Promise<void> {
  const { emit, signal, budget, checkout } = session;
  emit({ type: 'notice', text: 'Installing the dependencies.' });
  // It is kept for its caches, and since installed packages can point into it.
  const home = join(stateFolder(), 'setup-homes', checkoutIdOf(checkout));
  await mkdir(home, { recursive: true });
  const env = {
    ...(await findToolchains(session.env)).env,
    LANG: session.env.LANG,
    HOME: home,
    CI: 'true',
    ...variables,
  };
  let said = '';
  const show = (text: string): void => {
    said = (said + text).slice(-300);
  };
  const { failure } = await runAgent(
    { command: ['sh', '-c', setup], cwd, env, timeoutMs: budget.within(SETUP_MS), show },
    '',
    signal,
  );
  if (failure)
    emit({
      type: 'warning',
      text: `setup ${failure} in a workspace, so tests may not run there: ${oneLine(said, 300)}`,
    });
}

/** Copies, and not links, so that what is installed or cached there stays out of the checkout. */
async function copyInstalled(checkout: Checkout, folder: string): Promise<void> {
  const listed = await checkout.read(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const paths = listed
    .split('\0')
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => isInstalled(path) || OTHER_DEPENDENCIES.test(path));
  for (const path of paths) {
    const [from, to] = [join(checkout.root, path), join(folder, path)];
    // The programs in a copy of a Python environment would still write to the original.
    const isPythons = /(^|\/)\.?(venv|tox|nox)(\/|$)/.test(path);
    if (isPythons || !existsSync(from) || existsSync(to) || !existsSync(dirname(to))) continue;
    await cp(await realpath(from), to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}
