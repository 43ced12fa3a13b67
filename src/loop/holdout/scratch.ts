import { mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { RepoConfig } from '../../../schemas/config.js';
import type { Checkout } from '../../client/checkout.js';
import { removeFolder } from '../../lab/disk.js';
import { startTimeOf } from '../../support/processes.js';
import { checkoutIdOf, type Session } from '../session.js';
import { createWorkspace } from '../workspace/create.js';

/** Gives `work` a workspace at `base`, and then removes it. */
export async function withScratchCopy<T>(
  session: Session,
  { base, settings }: { base: string; settings: RepoConfig },
  work: (copy: Checkout) => Promise<T>,
): Promise<T> {
  const prefix = `loopgate-examiner-${checkoutIdOf(session.checkout)}-`;
  // A run that was killed has left its copy, with tests that the agent must not find.
  for (const name of (await readdir(tmpdir())).filter((one) => one.startsWith(prefix))) {
    if (!(await startTimeOf(Number.parseInt(name.slice(prefix.length), 10)))) await removeFolder(join(tmpdir(), name));
  }
  const scratch = await mkdtemp(join(tmpdir(), `${prefix}${process.pid}-`));
  try {
    const folder = join(scratch, basename(session.checkout.root));
    return await work((await createWorkspace(session, settings, folder, { head: base })).copy);
  } finally {
    await removeFolder(scratch);
  }
}
