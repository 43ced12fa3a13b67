import { type Command, Option } from 'commander';
import type { RunOptions } from '../run/run.js';
import {
  allowTestChangesOption,
  configOption,
  criteriaOption,
  examples,
  jsonOption,
  maxTurnsOption,
  parseDuration,
  repoOption,
  snapshotOption,
} from './options.js';

export function registerRun(program: Command): void {
  program
    .command('run')
    .summary('loop an agent until its work is witnessed')
    .description(
      'Pin a goal and loop an agent until the goal is witnessed. Each turn gets the prompt and the last feedback on ' +
        'its standard input. Exits 0 when witnessed, 1 when out of turns, 2 when refused or on an error.',
    )
    .usage('[options] -- <agent...>')
    .argument('<agent...>', "the agent's command and its arguments")
    .passThroughOptions()
    .addOption(criteriaOption())
    .addOption(new Option('--prompt <text>', 'the task').conflicts('promptFile'))
    .option('--prompt-file <file>', 'the task, from a file that is read once')
    .option('--promise <word>', 'a turn claims done only if it ends with this word alone on a line')
    .option('--goal <id>', 'resume this goal, or pin it if it is new (default: $LOOPGATE_GOAL)')
    .option('--base <rev>', 'where the work starts (default: HEAD)')
    .option('--lane <id>', 'the lane that counts stalls (default: one for this checkout)')
    .addOption(allowTestChangesOption())
    .addOption(maxTurnsOption('turns in all (default: 50)'))
    .addOption(snapshotOption())
    .option('--turn-timeout <time>', 'end an agent that runs longer; 0 for no limit (default: 1h)', parseDuration)
    .option('--max-pause <time>', 'give up on an agent that keeps failing at once (default: 6h)', parseDuration)
    .option('--wait <time>', 'wait so long for a retryable decision or a lost service (default: 30m)', parseDuration)
    .option('--fresh', "cancel this checkout's unfinished goal, and take the checkout as it is now")
    .option('--accept-config', 'go on with an unfinished goal although the config has changed')
    .addOption(configOption())
    .addOption(repoOption())
    .addOption(jsonOption('the summary'))
    .addHelpText(
      'after',
      examples(
        'loopgate run --criterion tests-pass --prompt "Make the failing test pass, and commit" -- claude -p',
        'loopgate run --criterion red-green --prompt-file PROMPT.md --promise DONE --snapshot -- codex exec -',
        'loopgate run --goal fix-totals --max-turns 80 --prompt-file PROMPT.md -- ./agent.sh',
      ),
    )
    .action(async (agent: string[], options: RunOptions) => {
      process.exitCode = await (await import('../run/run.js')).run(agent, options);
    });
}
