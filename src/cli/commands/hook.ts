import { Argument, type Command } from 'commander';
import { TOOL_NAMES } from '../hook/tools.js';
import { examples, parseDuration, SHARED } from './options.js';

export function registerHook(program: Command): void {
  program
    .command('hook')
    .summary("an agent tool's stop hook")
    .description(
      "An agent tool's stop hook. It sends the agent back to work until the goal in LOOPGATE_GOAL is witnessed. " +
        'With no goal, or one that has ended, it lets the agent stop. The plugin calls it as `hook plugin`. ' +
        "An agent's exit code says nothing of the verdict: in a script, ask `loopgate goal status`.",
    )
    .addArgument(new Argument('<tool>', 'whose protocol to speak').choices([...TOOL_NAMES, 'plugin']))
    .addOption(SHARED.snapshot)
    .option('--timeout <time>', "answer within this time (default: just under the tool's default limit)", parseDuration)
    .addHelpText(
      'after',
      examples('loopgate init --hook claude', 'LOOPGATE_GOAL=fix-totals claude', 'loopgate goal status fix-totals'),
    )
    // These tools read exit code 2 as "go on", so a mistyped hook would trap the agent.
    .exitOverride(({ exitCode }) => process.exit(exitCode))
    .action(async (tool, options) => (await import('../hook/hook.js')).hook(tool, options));
}
