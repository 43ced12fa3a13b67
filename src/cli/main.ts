#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { registerCopyStore } from './copy-store.js';
import { reportFailure } from './failure.js';
import { registerServe } from './serve.js';

const { version } = createRequire(import.meta.url)('loopgate/package.json') as { version: string };

// Each command imports its code only when it runs, so that hooks start fast and `serve` stays lean.
const program = new Command('loopgate')
  .description('A gate for unattended coding agents: it believes "done" only on evidence that the agent did not write.')
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError('(add --help for the options and examples)')
  .exitOverride();

registerServe(program);
registerCopyStore(program);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
