import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Checkout } from '../../client/checkout.js';
import { loadConfig } from '../../config/load.js';
import { runGit } from '../../git/command.js';
import { requireGit } from '../../git/locate.js';
import { startOwnService } from '../connect.js';
import { EXIT_ERROR } from '../failure.js';
import { interruptible } from '../interrupt.js';
import { formatDuration, Printer, shellLine } from '../output.js';
import { Loop } from '../run/loop.js';
import { PROJECT, SCRIPT } from './project.js';
import { commitFiles } from './scratch-repo.js';

const TEST = ['--test', '--test-reporter=junit', '--test-reporter-destination=report.xml'];

export function demo(): Promise<number> {
  return interruptible(async (signal) => {
    await requireGit();
    const scratch = await mkdtemp(join(tmpdir(), 'loopgate-demo-'));
    try {
      return await play(scratch, signal);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  });
}

async function play(scratch: string, signal: AbortSignal): Promise<number> {
  const out = new Printer();
  const started = Date.now();
  out.line('The agent below is scripted. The repository, the service, the test runs and the verdicts are real.');
  out.line('Task: cart totals ignore quantities, and one test fails. Criterion: tests-pass.');

  const folder = join(scratch, 'shop');
  await mkdir(folder);
  await runGit({ folder }, ['init', '--quiet', '--initial-branch=main']);
  await commitFiles(folder, 'feat: add a cart', PROJECT);
  const file = join(scratch, 'loopgate.yaml');
  const tests = { command: shellLine([process.execPath, ...TEST]), junit: 'report.xml' };
  // The only code that runs is the script's, so the demo also works where there is no bubblewrap.
  await writeFile(file, JSON.stringify({ store: 'memory', sandbox: 'none', repos: { shop: { path: 'shop', tests } } }));

  const service = await startOwnService(await loadConfig({ file }));
  try {
    const client = service.client({ signal });
    const goal = await client.pinGoal('demo', { criteria: [{ kind: 'tests-pass' }], max_turns: SCRIPT.length });
    const env = { PATH: process.env.PATH };
    const command = [process.execPath, fileURLToPath(new URL('agent.js', import.meta.url))];
    const { outcome, why } = await new Loop(goal, {
      client,
      checkout: await Checkout.open(folder, env),
      agent: { command, cwd: folder, env, timeoutSeconds: 0, output: out.stream },
      task: 'Cart totals ignore quantities. Fix that.',
      maxPauseSeconds: 0,
      out,
      signal,
    }).run();
    out.line(`\n${why} That took ${formatDuration(Date.now() - started)}. Next, in your own project: loopgate init`);
    return outcome === 'witnessed' ? 0 : EXIT_ERROR;
  } finally {
    await service.close();
  }
}
