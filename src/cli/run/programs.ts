import type { Criterion } from '../../../schemas/turn.js';
import { type AgentName, agentCommand, isAgentName } from '../../agents/programs.js';
import type { Checkout } from '../../client/checkout.js';
import type { Config } from '../../config/schema.js';
import type { LoopOptions, Program } from '../../loop/options.js';
import { SetupError } from '../../support/errors.js';
import { shellLine } from '../../support/shell.js';
import { type Connection, repoOf } from '../connect.js';
import { INSIDE_RUN, setting } from '../environment.js';
import type { Printer } from '../output.js';
import type { RunOptions } from './run.js';

export function requireAgent(words: readonly string[], { agent, examiner }: RunOptions): void {
  if (!agent && words.length === 0) throw new SetupError('Name the agent: --agent claude, or its command after `--`.');
  if (examiner?.trim() === '') throw new SetupError('--examiner is blank. Is a variable unset?');
}

/** With --agent, a repository that has no config gets one as from `init`. Gives the criteria that fit its base. */
export async function setUpIfNew(
  options: RunOptions,
  checkout: Checkout,
  out: Printer,
): Promise<Criterion[] | undefined> {
  if (!options.agent || options.config || setting('LOOPGATE_URL') || setting(INSIDE_RUN)) return undefined;
  const { loadConfig } = await import('../../config/load.js');
  if ((await loadConfig()).file) return undefined;
  const { setUpConfig } = await import('../init/set-up.js');
  return (await setUpConfig(checkout, {}, out)).criteria;
}

/** The agent's and the examiner's commands. One that the user did not type is printed. */
export async function programsOf(
  words: string[],
  options: RunOptions,
  { connection, checkout, out }: { connection: Connection; checkout: Checkout; out: Printer },
): Promise<Pick<LoopOptions, 'agent' | 'examiner'>> {
  const testCommands = await testCommandsOf(connection, checkout, options);
  const isAtTop = checkout.root === process.cwd();
  const commandAt = (root: string, gitDirs: string[]): Program =>
    agentCommand({
      agent: options.agent as AgentName | undefined,
      words,
      gitDirs,
      root: isAtTop ? undefined : root,
      testCommands,
    });
  const inWorkspace: Program['inWorkspace'] = ({ root, gitDir }) => commandAt(root, [gitDir]);
  const agent =
    options.tasks === undefined
      ? commandAt(checkout.root, [checkout.gitDir, await checkout.commonGitDir()])
      : { ...commandAt('WORKSPACE', ['WORKSPACE/.git']), inWorkspace };
  if (shellLine(agent.command) !== shellLine(words)) out.line(`Agent: ${describe(agent)}`);

  const name = options.examiner?.trim();
  if (name === undefined) return { agent };
  if (!isAgentName(name)) return { agent, examiner: { command: ['sh', '-c', name] } };
  const examiner = agentCommand({ agent: name, words: [], gitDirs: [], testCommands });
  out.line(`Examiner: ${describe(examiner)}`);
  return { agent, examiner };
}

function describe({ command, env = {} }: Program): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellLine([value])}`);
  return [...variables, shellLine(command)].join(' ');
}

/** A remote service does not tell its commands, so the checkout's own config stands in for it. */
async function testCommandsOf(connection: Connection, checkout: Checkout, options: RunOptions): Promise<string[]> {
  if (!options.agent && !options.examiner) return [];
  const config = connection.config ?? (await localConfig());
  if (!config) return [];
  const repo = options.repo ?? (await repoOf({ ...connection, config }, checkout));
  const checks = Object.values(config.witnesses ?? {}).flatMap((one) => (one.type === 'command' ? one.command : []));
  return [config.repos[repo]?.tests?.command ?? [], checks].flat();
}

async function localConfig(): Promise<Config | undefined> {
  const { loadConfig } = await import('../../config/load.js');
  const config = await loadConfig().catch(() => undefined);
  return config?.file ? config : undefined;
}
