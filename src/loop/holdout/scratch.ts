import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import type { TestsConfig } from '../../../schemas/config.js';
import { Checkout } from '../../client/checkout.js';
import { removeFolder } from '../../execution/disk.js';
import { isInstalled } from '../../paths/dependencies.js';
import { digest } from '../../support/digest.js';
import { messageOf } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import type { Session } from '../session.js';

const OTHER_DEPENDENCIES = /(^|\/)(vendor|\.yarn|\.pnp\.[\w.]+)(\/|$)/;
const SETUP_MS = 1_800_000;

/** Gives `work` a copy of `base` with its dependencies. It shares nothing with the checkout that git would write to. */
export async function withScratchCopy<T>(
  session: Session,
  { base, tests }: { base: string; tests?: TestsConfig },
  work: (copy: Checkout) => Promise<T>,
): Promise<T> {
  const { checkout, env } = session;
  const prefix = `loopgate-examiner-${digest(checkout.root, 10)}-`;
  // A run that was killed has left its copy, with tests that the agent must not find.
  for (const name of await readdir(tmpdir())) if (name.startsWith(prefix)) await removeFolder(join(tmpdir(), name));
  const scratch = await mkdtemp(join(tmpdir(), prefix));
  try {
    const folder = join(scratch, 'copy', basename(checkout.root));
    await checkout.read(['clone', '--quiet', '--shared', '--no-checkout', '--origin=origin', '--', '.', folder]);
    const copy = await Checkout.open(folder, env);
    await copy.read(['checkout', '--quiet', '--detach', base]);
    await copy.read(['remote', 'remove', 'origin']);
    const copied = await copyDependencies(checkout, folder);
    if (!copied && tests?.setup) await runSetup(session, tests, folder, join(scratch, 'home'));
    return await work(copy);
  } finally {
    await removeFolder(scratch);
  }
}

/** Copies, and not links, so that what the examiner installs or caches stays out of the checkout. */
async function copyDependencies(checkout: Checkout, folder: string): Promise<boolean> {
  const listed = await checkout.read(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const paths = listed
    .split('\0')
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => isInstalled(path) || OTHER_DEPENDENCIES.test(path));
  for (const path of paths) {
    if (existsSync(join(folder, path))) continue;
    const how = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
    await cp(join(checkout.root, path), join(folder, path), how);
  }
  return paths.length > 0;
}

/** Like the gate's `setup`, it gets neither the user's variables nor their home folder. */
async function runSetup(session: Session, tests: TestsConfig, cwd: string, home: string): Promise<void> {
  const { emit, signal, budget } = session;
  emit({ type: 'notice', text: "Installing the dependencies in the examiner's copy." });
  await mkdir(home);
  const env = { PATH: session.env.PATH, LANG: session.env.LANG, HOME: home, ...tests.env };
  const how = { cwd, env, signal, timeout: Math.ceil(budget.within(SETUP_MS)) + 1, maxBuffer: 2 ** 26 };
  await promisify(execFile)('sh', ['-c', tests.setup ?? ''], how).catch((error: unknown) => {
    signal.throwIfAborted();
    const cause = oneLine(messageOf(error).slice(-300), 300);
    emit({ type: 'warning', text: `setup failed there, so the examiner may be unable to run its tests: ${cause}` });
  });
}
