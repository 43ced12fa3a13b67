import type { Command } from 'commander';
import type { DoctorOptions } from '../doctor/doctor.js';
import { examples, SHARED } from './options.js';

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .summary('find what would leave an agent ungated here')
    .description(
      'Check the config, the sandbox, the service, the test command and the hooks, as seen from this folder, and ' +
        'give the remedy for each problem. Exits 0 with no problem, and 1 with any.',
    )
    .option('--no-try', 'do not run the tests')
    .addOption(SHARED.config)
    .addOption(SHARED.json('the checks'))
    .addHelpText('after', examples('loopgate doctor', 'loopgate doctor --no-try'))
    .action(async (options: DoctorOptions) => {
      process.exitCode = await (await import('../doctor/doctor.js')).doctor(options);
    });
}
