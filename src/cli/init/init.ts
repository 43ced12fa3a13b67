import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Decision } from '../../../schemas/decision.js';
import { Checkout } from '../../client/checkout.js';
import { describeUncommitted, judgeWork } from '../../client/judge-checkout.js';
import { loadConfig } from '../../config/load.js';
import type { Config } from '../../config/schema.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../../runs/session.js';
import { messageOf, SetupError } from '../../support/errors.js';
import { repoOf, startOwnService } from '../connect.js';
import { EXIT_ERROR } from '../failure.js';
import { TOOLS, type ToolName } from '../hook/tools.js';
import { indent, Printer, shellLine } from '../output.js';
import { configText } from './config-text.js';
import { installHook } from './install-hook.js';
import { isOnPath, Project } from './project.js';
import { findRecipes } from './recipes.js';

export interface InitOptions {
  hook?: ToolName[];
  snapshot?: boolean;
  sandbox?: 'bubblewrap' | 'none';
  force?: boolean;
  try: boolean;
}

/** The head, the base, the base's tests on the head, red-green and held-out tests, and one more for a flaky failure. */
const RUNS_A_VERDICT = 6;
const out = new Printer();

export async function init(options: InitOptions): Promise<number> {
  if (options.snapshot && !options.hook) throw new SetupError('--snapshot applies only with --hook.');
  const checkout = await Checkout.open(process.cwd());
  const file = join(checkout.root, 'loopgate.yaml');
  if (options.force || !existsSync(file)) await writeConfig(checkout, file, options);
  else if (options.sandbox)
    throw new SetupError('loopgate.yaml exists. Set `sandbox` in it, or add --force to replace it.');
  else out.line('Kept loopgate.yaml, which is there already. --force would replace it.');

  const config = await loadConfig({ file });
  for (const tool of new Set(options.hook)) await addHook(checkout, tool, config, options.snapshot);
  const hasTests = Object.values(config.repos).some(({ tests }) => tests);
  const trial = options.try && hasTests ? await tryTests(checkout, config) : undefined;
  if (trial?.verdict === 'REFUSED') {
    out.line(
      '\nThe tests could not be run. Put that right, in loopgate.yaml if need be, and run `loopgate init` again.',
    );
    return EXIT_ERROR;
  }
  if (trial?.verdict === 'NOT_YET') out.line(`\n${meaningOf(trial)}`);
  const criterion = hasTests ? (trial?.verdict === 'NOT_YET' ? 'tests-pass' : 'red-green') : 'commit-audit';
  sayWhatIsNext(criterion, options.hook?.[0]);
  return 0;
}

async function writeConfig(checkout: Checkout, file: string, { sandbox, force }: InitOptions): Promise<void> {
  const files = await checkout.read(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const [recipe, ...others] = await findRecipes(new Project(checkout.root, files.split('\0')));
  const name = basename(checkout.root)
    .replace(/[^A-Za-z0-9._-]+/g, '-')
    .replace(/^[._-]+/, '');
  await writeFile(file, configText(name.slice(0, 100) || 'app', recipe?.tests, sandbox), { flag: force ? 'w' : 'wx' });
  if (!recipe) {
    out.line('Wrote loopgate.yaml. No test runner was found, so fill in `tests` there to have tests judged.');
    return;
  }
  out.line(`Wrote loopgate.yaml for ${recipe.runner}: ${recipe.tests.command}`);
  if (others.length > 0) out.line(`Also found, and left out: ${others.map(({ runner }) => runner).join(', ')}.`);
}

async function addHook(checkout: Checkout, tool: ToolName, config: Config, snapshot?: boolean): Promise<void> {
  const { title, settings } = TOOLS[tool];
  const limits = Object.values(config.repos).map(({ tests }) => tests?.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS);
  const seconds = Math.ceil(Math.max(...limits) * RUNS_A_VERDICT) + 60;
  const here = [process.execPath, fileURLToPath(new URL('../main.js', import.meta.url))];
  const program = (await isOnPath('loopgate')) ? 'loopgate' : shellLine(here);
  const added = await installHook(checkout.root, tool, { program, seconds, snapshot }).catch((error: unknown) => {
    throw new SetupError(`${settings} was left as it is, since the hook cannot be added to it: ${messageOf(error)}.`);
  });
  out.line(
    added ? `Added ${title}'s stop hook to ${settings}.` : `Kept the loopgate hook that ${settings} has already.`,
  );
  if (added && tool === 'codex') out.line('Codex skips a new hook until you trust it, with /hooks.');
}

async function tryTests(checkout: Checkout, config: Config): Promise<Decision | undefined> {
  if (!(await checkout.resolve('HEAD'))) {
    out.line('There is no commit to try it on yet. Make one, and run `loopgate init` again.');
    return undefined;
  }
  out.line('Trying it on a fresh checkout of HEAD.');
  const uncommitted = await describeUncommitted(checkout);
  if (uncommitted) out.line(indent(`That leaves out ${uncommitted}.`));
  // The trial is not work, so it stays out of the real store.
  const service = await startOwnService({ ...config, store: 'memory', notify: [] });
  try {
    const turn = { claimed_done: true, criterion: { kind: 'tests-pass' }, repo: await repoOf(service, checkout) };
    const decision = await judgeWork(service.client(), checkout, turn, { onWait: out.progress() });
    out.verdict(decision);
    out.findings(decision);
    return decision;
  } finally {
    await service.close();
  }
}

/** Red tests can be the agent's task, but no work on the code mends a report that is looked for in the wrong place. */
function meaningOf({ findings = [] }: Decision): string {
  return findings.some(({ code }) => code === 'NO_REPORT')
    ? 'No test report was read. Unless the code crashed the runner, correct `command` or `junit` in loopgate.yaml first, or no claim can pass.'
    : "That is no error: making the tests pass can be the agent's task.";
}

function sayWhatIsNext(criterion: string, hooked?: ToolName): void {
  const task = criterion === 'red-green' ? 'Fix the bug, with a test that shows it.' : 'Fix the bug.';
  out.line(`\nNext, commit loopgate.yaml and loop any agent that reads its prompt from standard input:
  loopgate run --criterion ${criterion} --prompt "${task} Commit your work." -- claude -p`);
  if (!hooked) return;
  out.line(`\nOr gate a session of ${TOOLS[hooked].title}. Keep \`loopgate serve\` running in one terminal, and in another:
  loopgate goal create my-task --criterion ${criterion}
  LOOPGATE_GOAL=my-task ${hooked}`);
}
