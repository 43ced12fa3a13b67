import type { Criterion } from '../../../schemas/turn.js';
import { agentCommand, isAgentName } from '../../agents/programs.js';
import { findRepo } from '../../client/share.js';
import type { Config } from '../../config/schema.js';
import type { LoopOptions, Program } from '../../loop/options.js';
import { SetupError } from '../../support/errors.js';
import { shellLine } from '../../support/shell.js';
import type { Connection } from '../connect.js';
import { INSIDE_RUN, setting } from '../environment.js';
import type { Run, RunOptions } from './run.js';

export function requireAgent(words: readonly string[], { agent, examiner }: RunOptions): void {
  if (!agent && words.length === 0) throw new SetupError('Name the agent: --agent claude, or its command after `--`.');
  if (examiner?.trim() === '') throw new SetupError('--examiner is blank. Is a variable unset?');
}

/** With --agent, a repository that has no config gets one as from `init`. Gives the criteria that fit its base. */
export async function setUpIfNew({ options, checkout, out }: Run): Promise<Criterion[] | undefined> {
  if (!options.agent || options.config || setting('LOOPGATE_URL') || setting(INSIDE_RUN)) return undefined;
  const { loadConfig } = await import('../../config/load.js');
  if ((await loadConfig()).file) return undefined;
  const { setUpConfig } = await import('../init/set-up.js');
  return setUpConfig(checkout, out);
}

/** The agent's and the examiner's commands. One that the user did not type is printed. */
export async function programsOf(run: Run, connection: Connection): Promise<Pick<LoopOptions, 'agent' | 'examiner'>> {
  const { words, options, checkout, out } = run;
  const testCommands = await testCommandsOf(run, connection);
  const isAtTop = checkout.root === process.cwd();
  const commandAt = (root: string, gitDirs: string[]): Program =>
    agentCommand({ agent: options.agent, words, gitDirs, root: isAtTop ? undefined : root, testCommands });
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
async function testCommandsOf({ options, checkout }: Run, connection: Connection): Promise<string[]> {
  if (!options.agent && !options.examiner) return [];
  const config = connection.config ?? (await localConfig());
  if (!config) return [];
  const repo = options.repo ?? (await findRepo(connection.client, checkout, config.repos));
  const checks = Object.values(config.witnesses ?? {}).flatMap((one) => (one.type === 'command' ? one.command : []));
  return [config.repos[repo]?.tests?.command ?? [], checks].flat();
}

async function localConfig(): Promise<Config | undefined> {
  const { loadConfig } = await import('../../config/load.js');
  const config = await loadConfig().catch(() => undefined);
  return config?.file ? config : undefined;
}
