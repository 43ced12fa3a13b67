import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loopgate, TESTS } from '../cli/support.js';
import { tempDir } from '../support/repo.js';

export const HIDDEN = { 'test/held.sh': '[ "$(sh total.sh 7919 2)" = 15838 ]\n' };
export const APP = { path: '.', tests: TESTS, criteria: ['tests-pass'] };
export const ALONE = ['--agent', 'claude', '--no-examiner', '--no-reviewer'];
export const PROMPT = ['--prompt', 'Multiply by quantity'];
/** `can NAME COMMAND` prints whether the command works. */
export const CAN = 'can() { name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "can $name"; fi; }\n';

export const abilitiesIn = ({ stdout }) => [...stdout.matchAll(/^can ([\w-]+)$/gm)].map(([, name]) => name);

/** An owner's home folder, in which `claude` is a shell script. */
export function account(script, files = {}, variables = {}) {
  const home = tempDir({ 'bin/claude': `#!/bin/sh\n${CAN}${script}\n`, '.ssh/id': 'key', ...files });
  chmodSync(join(home, 'bin/claude'), 0o755);
  const unmoved = { XDG_STATE_HOME: undefined, XDG_CACHE_HOME: undefined, XDG_CONFIG_HOME: undefined };
  const env = { ...unmoved, HOME: home, OWNERS_HOME: home, PATH: `${home}/bin:${process.env.PATH}`, ...variables };
  const run = ({ dir }, ...words) =>
    loopgate(dir, ['run', '--max-turns', '1', ...words], { env: { ...env, OWNER: dir } });
  return { home, run, read: (path) => readFileSync(join(home, path), 'utf8') };
}

export function listWith(holdout) {
  const tasks = [{ id: '1', task: 'Multiply by quantity', holdout }];
  return join(tempDir({ 'night.yaml': JSON.stringify({ tasks }) }), 'night.yaml');
}
