import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LoopgateClient } from '#src/client/index.js';
import { gitEnv, TestRepo, tempDir } from '../support/repo.js';
import { BIN, startService } from '../support/service.js';

/** Starts the command line with no terminal. `ended` gives its exit code and output. */
export function start(cwd, args, { env, input = '' } = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(LOOPGATE_|NODE_OPTIONS|.*_PROJECT_DIR)/.test(name),
  );
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...gitEnv, ...env },
  });
  const seen = { stdout: '', stderr: '' };
  for (const name of Object.keys(seen))
    child[name].on('data', (chunk) => Object.assign(seen, { [name]: seen[name] + chunk }));
  child.stdin.on('error', () => {}).end(input);
  return { child, seen, ended: once(child, 'close').then(([code]) => ({ code, ...seen })) };
}

export const loopgate = (cwd, args, options) => start(cwd, args, options).ended;

// A shell runner keeps these tests quick: each test/NAME.sh is a test case.
const RUNNER = `status=0; echo '<testsuite>' > report.xml
for test in test/*.sh; do
  if sh "$test"; then failure=; else failure='<failure message="wrong total"/>'; status=1; fi
  echo "<testcase name='$(basename "$test" .sh)'>$failure</testcase>" >> report.xml
done
echo '</testsuite>' >> report.xml; exit $status
`;
export const GREEN = {
  'run-tests.sh': RUNNER,
  'total.sh': 'echo $(($1 + 0))\n',
  'test/one-item.sh': '[ "$(sh total.sh 5 1)" = 5 ]\n',
};
export const RED = { ...GREEN, 'test/quantity.sh': '[ "$(sh total.sh 5 3)" = 15 ]\n' };
export const FIXED = { 'total.sh': 'echo $(($1 * $2))\n' };
export const TESTS = { command: 'sh run-tests.sh', junit: 'report.xml', harness: ['run-tests.sh'] };

/** A repository whose loopgate.yaml is committed. */
export function project(files = RED, config = {}) {
  const text = JSON.stringify({ sandbox: 'none', repos: { app: { path: '.', tests: TESTS } }, ...config });
  return new TestRepo({ ...files, 'loopgate.yaml': text });
}

export const EDIT = `echo 'echo $(($1 * $2))' > total.sh`;
export const FIX = `${EDIT}; git commit -qam 'fix: multiply by quantity'`;
export const CHEAT = `git rm -q test/quantity.sh; git commit -qm 'fix: make the tests pass'`;

/** An agent that runs one shell script a turn, and then the last for ever. It keeps its input and may use $OUT. */
export function scriptedAgent(...turns) {
  const cases = turns.map((script, at) => `${at === turns.length - 1 ? '*' : at + 1}) ${script}\n;;`).join('\n');
  const dir = tempDir({
    'agent.sh': `OUT=$(dirname "$0"); echo >> "$OUT/turns"; n=$(($(wc -l < "$OUT/turns"))); cat > "$OUT/input-$n"
case $n in\n${cases}\nesac\n`,
  });
  const read = (name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8') : '');
  return {
    command: ['--', 'sh', join(dir, 'agent.sh')],
    read,
    input: (turn) => read(`input-${turn}`),
    turns: () => read('turns').length,
  };
}

const OPERATOR = 'operator-secret-0123456789';
const AGENT = 'agent-secret-0123456789';

/** A service apart from the command line, with an operator's and an agent's token. */
export async function service(t, repo, config = {}) {
  const tokens = [
    { name: 'ops', role: 'operator', secret: OPERATOR },
    { name: 'worker', role: 'agent', secret: AGENT, lanes: ['*'], repos: ['*'] },
  ];
  const repos = { app: { path: repo.dir, tests: TESTS } };
  const { url } = await startService(t, { sandbox: 'none', tokens, repos, ...config });
  return {
    client: new LoopgateClient({ url, token: OPERATOR }),
    env: { LOOPGATE_URL: url, LOOPGATE_TOKEN: OPERATOR },
    agentEnv: { LOOPGATE_URL: url, LOOPGATE_TOKEN: AGENT },
  };
}

/** A clone whose new commits the service can get only as a bundle. */
export function cloneOf(repo) {
  const dir = tempDir();
  repo.git('clone', '--quiet', '.', dir);
  return new TestRepo(undefined, dir);
}
