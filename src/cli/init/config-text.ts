import { stringify } from 'yaml';
import type { TestsConfig } from '../../../schemas/config.js';
import { indent } from '../output.js';
import { REPORT } from './project.js';

const EXPLAINED: [key: keyof TestsConfig, comment: string][] = [
  ['setup', 'Runs first, and may use the network.'],
  ['setup_inputs', "Setup's result is reused while these files are unchanged."],
  ['command', 'Runs on a fresh checkout of the commit, with no network.'],
  ['junit', 'The JUnit XML that the command writes.'],
  ['env', "The tests get none of your shell's variables, only these."],
];

const FURTHER = `# Tests that the agent never sees catch a hard-coded answer. Keep them outside this checkout.
# holdout: ../holdout
# timeout_seconds: 600
`;

const NO_RUNNER = `# For tests-pass and red-green, give a command that writes JUnit XML:
# tests:
#   setup: make dependencies
#   command: make test
#   junit: ${REPORT}
`;

/** The text of a new loopgate.yaml. */
export function configText(repo: string, tests: TestsConfig | undefined, sandbox = 'bubblewrap'): string {
  const lines = EXPLAINED.flatMap(([key, comment]) => (tests?.[key] ? [`# ${comment}\n${pair(key, tests[key])}`] : []));
  const section = tests ? `tests:\n${indent(lines.join('') + FURTHER)}` : NO_RUNNER;
  return `# How loopgate judges this repository. Paths are relative to this file.

# bubblewrap (Linux) isolates the code under test. With none, it runs with all your rights.
sandbox: ${sandbox}

repos:
  ${stringify(repo).trim()}:
    path: .
${indent(section, '    ')}`;
}

function pair(key: string, value: unknown): string {
  return stringify({ [key]: value }, { lineWidth: 0 });
}
